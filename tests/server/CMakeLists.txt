anyn_add_test(server_forged_copy anyn_server forged_copy.c)
anyn_add_test(server_trials anyn_server trials.c)

foreach(module access api limits soak)
  anyn_add_script_test(server_${module} ${module})
endforeach()
anyn_add_script_test(server_api_gpu api ANYN_TEST_DEVICE=gpu)

if(ANYN_HAS_CUDA)
  add_library(failing_driver SHARED failing_calls.c failing_driver.c)
  target_link_libraries(failing_driver PRIVATE anyn_settings)
  target_include_directories(failing_driver SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  set_target_properties(failing_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/failing-driver)
endif()

if(ANYN_SANITIZE)
  return()
endif()
anyn_add_script_test(server_page page)

# The program again, with ThreadSanitizer in the server and in what hands its work between threads.
# These objects take the place of the libraries' own; the vector loops would take minutes to build.
get_target_property(sources anyn_server SOURCES)
list(FILTER sources EXCLUDE REGEX "^(assets|http)\\.")
list(TRANSFORM sources PREPEND server/)
list(APPEND sources cli/main.c jobs/shared/scan.c lib/cpu/threads.c)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(anyn_with_tsan ${sources})
target_link_libraries(anyn_with_tsan PRIVATE anyn_commands)
target_compile_options(anyn_with_tsan PRIVATE -O1 -g1 -fsanitize=thread)
target_link_options(anyn_with_tsan PRIVATE -fsanitize=thread)
set_target_properties(anyn_with_tsan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Its shadow memory has no room for the wider random addresses of recent kernels.
anyn_add_script_test(server_soak_tsan soak ANYN_SANITIZE=thread ANYN_SOAK_ROUNDS=1
  "ANYN_SERVER=setarch -R $<TARGET_FILE:anyn_with_tsan>")
