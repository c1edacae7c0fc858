# The examples start Python, compilers and curl, which were not built with the sanitizer.
if(ANYN_SANITIZE OR NOT TARGET anyn_python)
  return()
endif()

# Further arguments are more of its environment.
function(add_docs_test name python module)
  add_test(NAME ${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${module}.py)
  set(tests ${PROJECT_SOURCE_DIR}/tests)
  set(environment ANYN_BUILD=${PROJECT_BINARY_DIR} ${ARGN}
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${tests}/cli:${tests}/mpi:${tests}/server)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
add_docs_test(docs_references ${Python_EXECUTABLE} references)
add_docs_test(docs_examples_gpu ${Python_EXECUTABLE} examples ANYN_TEST_DEVICE=gpu)

add_docs_test(docs_examples ${ANYN_TEST_VENV}/bin/python examples) # which has NumPy
set_tests_properties(docs_examples PROPERTIES FIXTURES_REQUIRED python_packages)
