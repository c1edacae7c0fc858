add_executable(fail_in_turn allocator.c command.c injection.c main.c operations.c trial.c)
target_link_libraries(fail_in_turn PRIVATE anyn_commands)
set_target_properties(fail_in_turn PROPERTIES ENABLE_EXPORTS ON
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
if(ANYN_SANITIZE MATCHES address) # the allocator is called before ASan has started
  set_source_files_properties(allocator.c injection.c PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize=all;-DBEFORE_ASAN")
endif()
if(ANYN_HAS_CUDA)
  target_sources(fail_in_turn PRIVATE driver.c)
  target_include_directories(fail_in_turn SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_options(fail_in_turn PRIVATE LINKER:--wrap=dlopen,--wrap=dlsym,--wrap=scratch_poll)
endif()

find_program(PYTHON python3 REQUIRED)
add_test(NAME failures COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_failures.py)
set_tests_properties(failures PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli;ANYN_BUILD=${PROJECT_BINARY_DIR}")
