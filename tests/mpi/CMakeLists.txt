if(NOT TARGET anyn_mpi)
  message(STATUS "anyn: the tests in tests/mpi need Open MPI, so they are left out")
  return()
endif()

add_executable(mpi_collectives collectives.c ../compare/cases.c)
target_link_libraries(mpi_collectives PRIVATE test_support anyn_mpi)
set_target_properties(mpi_collectives PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

foreach(module failures library same_output sharing)
  anyn_add_script_test(mpi_${module} ${module})
endforeach()
anyn_add_script_test(mpi_on_gpu on_gpu ANYN_TEST_DEVICE=gpu)
