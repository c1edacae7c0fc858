if(NOT TARGET anyn_python)
  return()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
set(ANYN_TEST_VENV "${CMAKE_CURRENT_BINARY_DIR}/venv" CACHE PATH "Where pytest is installed")

set(environment "PYTHONPATH=${PROJECT_BINARY_DIR}/python" "ANYN_SANITIZE=${ANYN_SANITIZE}")
if(ANYN_SANITIZE MATCHES address)
  # Python was not built with the sanitizer, and does not free everything at exit. One test asks
  # for more memory than there is.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment "LD_PRELOAD=${asan}"
    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)
endif()

add_test(NAME python_packages
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/prepare" "${Python_EXECUTABLE}" "${ANYN_TEST_VENV}")
set_tests_properties(python_packages PROPERTIES FIXTURES_SETUP python_packages)

add_test(NAME python COMMAND "${ANYN_TEST_VENV}/bin/python" -m pytest --quiet --capture=sys
  -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(python PROPERTIES
  FIXTURES_REQUIRED python_packages ENVIRONMENT "${environment}")

# With the machine's own Python, which is where PyTorch, CuPy and JAX would be.
add_test(NAME python_frameworks
  COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/frameworks.py")
set_tests_properties(python_frameworks PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
