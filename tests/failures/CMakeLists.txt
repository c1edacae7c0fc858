add_executable(fail_in_turn allocator.c command.c injection.c main.c operations.c request.c
  trial.c)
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

anyn_add_script_test(failures failures)
