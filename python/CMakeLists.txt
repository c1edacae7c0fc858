# The package is laid out in the build folder, so PYTHONPATH=build/python imports it.
if(SKBUILD)
  set(need REQUIRED)
endif()
find_package(Python 3.11 ${need} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(STATUS "anyn: there are no headers of Python 3.11 or later, so the module is left out")
  return()
endif()

set(package "${CMAKE_CURRENT_BINARY_DIR}/anyn")
add_library(anyn_python MODULE
  core/axes.c core/buffer.c core/call.c core/compare.c core/comparison.c core/dlpack.c core/entry.c
  core/find.c core/histogram.c core/lending.c core/machine.c core/map.c core/module.c core/moduli.c
  core/numpy.c core/objects.c core/partials.c core/primes.c core/queued.c core/reduce.c
  core/slabs.c core/sweep.c core/text.c core/view.c ../jobs/shared/digits.c)
target_compile_definitions(anyn_python PRIVATE Py_LIMITED_API=0x030B0000)
# The compiler's own way to clear a request would be a tenth of a small call.
set_source_files_properties(core/entry.c PROPERTIES COMPILE_OPTIONS -fno-builtin-memset)
target_link_libraries(anyn_python PRIVATE anyn_internal Python::Module)
# The library's names stay inside, where no other copy of libanyn in the process can replace them.
target_link_options(anyn_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(anyn_python PROPERTIES
  OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY "${package}")

if(SKBUILD)
  install(TARGETS anyn_python DESTINATION anyn COMPONENT python)
else()
  file(GLOB sources CONFIGURE_DEPENDS anyn/*.py anyn/*.pyi anyn/py.typed)
  file(MAKE_DIRECTORY "${package}")
  foreach(source ${sources})
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
  endforeach()
endif()
