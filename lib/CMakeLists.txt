# The entry points, and what both devices share.
add_library(anyn_objects OBJECT
  axes/axes.c axes/request.c axes/slabs.c
  compare/compare.c compare/moduli.c compare/moduli_cpu.c compare/strided.c compare/terms.c
  core/dtype.c core/gpu_choice.c core/memory.c core/placement.c core/status.c core/view.c
  count/count.c count/nth.c count/plan.c count/schedule.c count/tables.c
  find/checks.c find/find.c find/fold_plan.c find/selection.c
  histogram/edges.c histogram/histogram.c
  launch/findings.c launch/launch.c launch/sweep.c launch/target.c
  map/map.c
  primes/primality.c primes/range.c primes/range_job.c primes/wheel_patterns.c
  reduce/fortran.c reduce/into.c reduce/reduce.c reduce/strided.c
  views/box.c views/gather_cpu.c views/itinerary.c views/lattice.c views/pair.c
  views/ranking.c views/stencil.c views/traverse.c
  warm_up.c)
target_link_libraries(anyn_objects PRIVATE anyn_settings)
set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:anyn_objects>)

include(cpu/CMakeLists.txt)
if(ANYN_HAS_CUDA)
  include(cuda/CMakeLists.txt)
else()
  target_sources(anyn_objects PRIVATE cuda/absent.c)
endif()

get_property(objects GLOBAL PROPERTY ANYN_OBJECTS)

# For the project's own programs, which also call what the library does not export.
add_library(anyn_internal STATIC ${objects})
target_link_libraries(anyn_internal PUBLIC anyn_settings)

# The pool's threads outlive a dlclose, so the code must too.
add_library(anyn SHARED ${objects})
target_link_libraries(anyn PRIVATE anyn_settings)
target_include_directories(anyn INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(anyn PRIVATE LINKER:-z,nodelete)
set_target_properties(anyn PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Linked into one object first, so that internal names can be made local and clash with nobody's.
add_custom_command(OUTPUT whole.o
  COMMAND ${CMAKE_LINKER} -r -o whole.o --whole-archive $<TARGET_FILE:anyn_internal>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden whole.o
  DEPENDS anyn_internal VERBATIM)
add_library(anyn_static STATIC whole.o)
target_link_libraries(anyn_static INTERFACE pthread ${CMAKE_DL_LIBS} m)
target_include_directories(anyn_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(anyn_static PROPERTIES
  OUTPUT_NAME anyn LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
