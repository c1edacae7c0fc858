find_package(PkgConfig REQUIRED)
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL cmocka mpfr gmp)

# It calls the public API, and leaves it to each program to say which library provides that.
add_library(test_support STATIC support/reference.c support/samples.c support/testing.c)
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC anyn_settings PkgConfig::TEST_LIBRARIES)
target_compile_options(test_support INTERFACE -Wno-unused-parameter) # cmocka's `state`

# anyn_add_test(NAME LIBRARY SOURCES...) builds the program tests/NAME and has ctest run it.
# LIBRARY is anyn or anyn_static, or anyn_internal for a test that reaches past the public API.
function(anyn_add_test name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support ${library})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

anyn_add_test(harness anyn_internal harness.c harness_backends.c harness_check.c)

foreach(folder gpu cli)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
    add_subdirectory(${folder})
  endif()
endforeach()
