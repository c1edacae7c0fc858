add_library(anyn_objects OBJECT
  compare/compare.c compare/terms.c core/dtype.c core/memory.c core/placement.c core/status.c
  launch/findings.c launch/launch.c launch/sweep.c launch/target.c
  map/map.c primes/primality.c reduce/fortran.c reduce/into.c reduce/reduce.c warm_up.c)
target_sources(anyn_objects PRIVATE core/gpu_choice.c primes/range.c primes/range_job.c
  primes/wheel_patterns.c)
target_sources(anyn_objects PRIVATE count/count.c count/nth.c count/plan.c count/schedule.c
  count/tables.c)
target_sources(anyn_objects PRIVATE compare/moduli.c compare/moduli_cpu.c)
target_sources(anyn_objects PRIVATE core/view.c compare/strided.c reduce/strided.c
  histogram/edges.c histogram/histogram.c views/box.c views/gather_cpu.c views/lattice.c
  views/ranking.c views/traverse.c)
target_sources(anyn_objects PRIVATE find/checks.c find/find.c find/selection.c)
target_sources(anyn_objects PRIVATE axes/axes.c axes/request.c axes/slabs.c)
target_link_libraries(anyn_objects PRIVATE anyn_settings)
set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:anyn_objects>)

include(cpu/CMakeLists.txt)

if(ANYN_HAS_CUDA)
  target_sources(anyn_objects PRIVATE
    compare/gpu.c cuda/ceiling.c cuda/context.c cuda/devices.c cuda/driver.c cuda/feed.c
    cuda/kernels.c cuda/memory.c
    cuda/scratch.c cuda/staging.c cuda/workspace.c launch/gpu.c map/gpu.c reduce/gpu.c)
  target_include_directories(anyn_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_sources(anyn_objects PRIVATE primes/sieve_gpu.c primes/sieve_tables.c)
  anyn_embed_kernels(sieve primes/sieve_gpu.cu)
  target_sources(anyn_objects PRIVATE count/gpu.c)
  anyn_embed_kernels(count count/gpu.cu)
  target_sources(anyn_objects PRIVATE cuda/spare.c histogram/gpu.c views/gather_gpu.c views/tiebreak.c)
  anyn_embed_kernels(histogram histogram/gpu.cu)
  anyn_embed_kernels(gather views/gather_gpu.cu)
  anyn_embed_kernels(reduce_tiebreak reduce/gpu_tiebreak.cu)
  target_sources(anyn_objects PRIVATE compare/moduli_gpu.c)
  anyn_embed_kernels(moduli compare/moduli_gpu.cu)
  anyn_embed_kernels(ceiling cuda/ceiling.cu)
  anyn_embed_kernels(launch launch/gpu.cu)
  anyn_embed_kernels(compare_as_f32 compare/gpu.cu MIXED DTYPE=ANYN_F32 DTYPE_BYTES=4)
  anyn_embed_kernels(compare_as_f64 compare/gpu.cu MIXED DTYPE=ANYN_F64 DTYPE_BYTES=8)
  target_sources(anyn_objects PRIVATE primes/primality_gpu.c)
  foreach(bits 32 64)
    anyn_embed_kernels(primality_${bits} primes/primality_gpu.cu LIMB_BITS=${bits})
  endforeach()
  target_sources(anyn_objects PRIVATE axes/gpu.c axes/gpu_plan.c)
  foreach(bytes 1 2 4 8)
    math(EXPR bits "8 * ${bytes}")
    foreach(work FIND_BEST ADD_INTEGERS ADD_FLOATS ADD_SQUARES)
      anyn_embed_kernels(axes_${work}_${bytes} axes/gpu.cu
        WORK=${work} DTYPE=ANYN_U${bits} DTYPE_BYTES=${bytes})
    endforeach()
  endforeach()
  anyn_embed_kernels(axes_exact axes/gpu_exact.cu)
  target_sources(anyn_objects PRIVATE find/gpu.c find/gpu_kernels.c find/gpu_move.c find/gpu_plan.c)
  anyn_embed_kernels(find_layout find/gpu_layout.cu)
  anyn_embed_kernels(find_bounds find/gpu_bounds.cu)
  foreach(bits 32 64)
    anyn_embed_kernels(find_scores_${bits} find/gpu_scores.cu SUM_BITS=${bits})
    if(ANYN_HAS_HOPPER)
      anyn_embed_hopper_kernels(find_hopper_${bits} find/gpu_hopper.cu SUM_BITS=${bits})
      set_property(SOURCE find/gpu_kernels.c PROPERTY COMPILE_DEFINITIONS HAS_HOPPER_KERNELS)
    endif()
  endforeach()
  anyn_gpu_variants(compare compare/gpu.cu)
  anyn_gpu_variants(map map/gpu.cu)
  anyn_gpu_variants(reduce reduce/gpu.cu)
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
