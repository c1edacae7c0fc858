if(NOT TARGET anyn_mpi)
  message(STATUS "anyn: the tests in tests/mpi need Open MPI, so they are left out")
  return()
endif()

add_executable(mpi_collectives collectives.c ../compare_cases.c)
target_include_directories(mpi_collectives PRIVATE ..)
target_link_libraries(mpi_collectives PRIVATE test_support anyn_mpi)
set_target_properties(mpi_collectives PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

function(add_mpi_test name module device)
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${module}.py)
  set(environment ANYN_BUILD=${PROJECT_BINARY_DIR} ANYN_TEST_DEVICE=${device}
    ANYN_SANITIZE=${ANYN_SANITIZE} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

foreach(module failures library same_output sharing)
  add_mpi_test(mpi_${module} ${module} cpu)
endforeach()
add_mpi_test(mpi_on_gpu on_gpu gpu)
