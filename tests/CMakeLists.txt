find_package(PkgConfig REQUIRED)
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL cmocka mpfr gmp)

# It calls the public API, and leaves it to each program to say which library provides that.
add_library(test_support STATIC
  support/reference.c support/running.c support/samples.c support/testing.c)
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC anyn_settings PkgConfig::TEST_LIBRARIES)

# anyn_add_test(NAME LIBRARY SOURCES... [ARGS ...]) builds the program tests/NAME and has ctest run it.
# LIBRARY is anyn or anyn_static, or anyn_internal for a test that reaches past the public API.
function(anyn_add_test name library)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" ARGS)
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE test_support ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND ${name} ${test_ARGS})
endfunction()

find_program(PYTHON python3 REQUIRED)

# anyn_add_script_test(NAME MODULE [VARIABLE=VALUE ...]) has ctest run this folder's test_MODULE.py,
# which drives the built programs.
function(anyn_add_script_test name module)
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${module}.py)
  set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli ANYN_BUILD=${PROJECT_BINARY_DIR}
    ANYN_SANITIZE=${ANYN_SANITIZE} ANYN_TEST_DEVICE=cpu ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

# Sanitizers keep the loops scalar, which leaves time for only some of the trials.
if(ANYN_SANITIZE)
  set(share --every 11)
  set(extent --quick)
endif()
anyn_add_test(harness anyn_internal
  reduce/harness.c reduce/harness_backends.c reduce/harness_check.c ARGS ${share})
anyn_add_test(estimates anyn_internal reduce/estimates.c)
anyn_add_test(into anyn reduce/into.c)
anyn_add_test(partials anyn reduce/partials.c)
anyn_add_test(right_values anyn_static reduce/right_values.c)

anyn_add_test(compare anyn_internal
  compare/properties.c compare/cases.c compare/expected.c ARGS ${share})
anyn_add_test(compare_squares anyn_internal compare/squares.c)
anyn_add_test(compare_values anyn compare/values.c)

anyn_add_test(map anyn_internal map/properties.c map/expected.c)
anyn_add_test(map_values anyn map/values.c)

# What holds of every operation.
foreach(name read_ceiling thread_pool)
  anyn_add_test(${name} anyn_internal library/${name}.c)
endforeach()
foreach(name concurrency environment errors float_modes large_counts)
  anyn_add_test(${name} anyn library/${name}.c)
endforeach()

# A sanitizer brings its own allocator, symbols and library.
if(NOT ANYN_SANITIZE)
  anyn_add_test(no_allocation anyn
    library/no_allocation.c failures/allocator.c failures/injection.c)
  add_test(NAME symbols COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/library/symbols.sh"
    "${PROJECT_SOURCE_DIR}/include/anyn.h" $<TARGET_FILE:anyn> $<TARGET_FILE:anyn_static>)
endif()

# The header as users compile it: with none of the project's settings.
function(add_header_test name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE anyn)
  target_compile_options(${name} PRIVATE -pedantic-errors -Wall -Wextra -Werror)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests"
    C_STANDARD 99 C_EXTENSIONS OFF CXX_STANDARD 11 CXX_EXTENSIONS OFF)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_header_test(macros_c99 library/macros.c)
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_header_test(macros_cxx library/macros.cpp)
else()
  message(STATUS "anyn: there is no C++ compiler, so the header is tested only as C")
endif()

add_subdirectory(axes)
add_subdirectory(cli)
add_subdirectory(count)
add_subdirectory(failures)
add_subdirectory(find)
add_subdirectory(fuzz)
add_subdirectory(gpu)
add_subdirectory(launch)
add_subdirectory(mpi)
add_subdirectory(primality)
add_subdirectory(python)
add_subdirectory(server)
add_subdirectory(sieve)
add_subdirectory(views)
add_subdirectory(docs) # after python, whose packages it uses
