cmake_minimum_required(VERSION 3.22)

file(STRINGS include/anyn.h version_line REGEX "define ANYN_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(anyn VERSION ${version} LANGUAGES C ASM
  DESCRIPTION "Exact answers about arrays of any size, from the CPU or a CUDA GPU")

option(ANYN_CUDA "Build the GPU kernels if nvcc is found" ON)
option(ANYN_TESTS "Build the tests" ON)
option(ANYN_WERROR "Treat warnings as errors" OFF)
set(ANYN_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")
set(ANYN_BUILT_LIBRARY "" CACHE FILEPATH
  "For a wheel: libanyn_internal.a from a build of the same source, to save compiling it again")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_package(Threads REQUIRED)

# What all of the project's own C is compiled with. Fused multiply-adds would change the bits.
add_library(anyn_settings INTERFACE)
target_include_directories(anyn_settings INTERFACE include lib .)
target_compile_definitions(anyn_settings INTERFACE _GNU_SOURCE)
target_compile_options(anyn_settings INTERFACE
  -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes
  -Wmissing-prototypes -Wformat=2 -Wvla $<$<BOOL:${ANYN_WERROR}>:-Werror>)
target_link_libraries(anyn_settings INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)
if(ANYN_SANITIZE)
  add_compile_options(-g -fsanitize=${ANYN_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ANYN_SANITIZE})
endif()

include(cmake/Variants.cmake)
include(cmake/Cuda.cmake)

if(SKBUILD AND ANYN_BUILT_LIBRARY)
  add_library(anyn_internal STATIC IMPORTED)
  set_target_properties(anyn_internal PROPERTIES IMPORTED_LOCATION "${ANYN_BUILT_LIBRARY}")
  target_link_libraries(anyn_internal INTERFACE anyn_settings)
else()
  add_subdirectory(lib)
endif()
add_subdirectory(python)
if(SKBUILD) # a wheel holds only the module
  return()
endif()
add_subdirectory(formats)
add_subdirectory(jobs)
add_subdirectory(cli)
add_subdirectory(examples)
add_subdirectory(bench)
if(ANYN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(packaging)
