# The CPU back end. This file is included from lib/, which is where its paths start.
add_library(anyn_cpu OBJECT cpu/ceiling.c cpu/isa.c cpu/threads.c
  compare/cpu.c compare/cpu_dispatch.c map/cpu_dispatch.c primes/primality_dispatch.c
  reduce/cpu_dispatch.c)
target_link_libraries(anyn_cpu PRIVATE anyn_settings)
set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:anyn_cpu>)

# `#pragma omp simd` marks the loops over lanes; it needs no OpenMP library. Left to itself, clang
# unrolls the short ones before its vectoriser sees them, and warns of any that a sanitizer spoils.
set(lane_options -fopenmp-simd)
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  list(APPEND lane_options -mllvm -unroll-full-max-count=4 -Wno-pass-failed)
endif()
set_source_files_properties(compare/cpu_elements.c cpu/ceiling_kernel.c map/cpu.c
  primes/primality_cpu.c reduce/cpu.c PROPERTIES COMPILE_OPTIONS "${lane_options}")

# Only then may a comparison become a mask. No trap is ever enabled while it runs.
set_property(SOURCE compare/cpu_elements.c compare/cpu_gaps.c APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)

anyn_cpu_variants(compare compare/cpu_elements.c)
anyn_cpu_variants(map map/cpu.c)
anyn_cpu_variants(reduce reduce/cpu.c)
foreach(bits 32 64)
  anyn_isa_variants(primality_${bits} primes/primality_cpu.c LIMB_BITS=${bits})
endforeach()
if(ANYN_SANITIZE) # its unrolled loops, with a check at every step, are slow to optimise
  set_property(SOURCE primes/primality_cpu.c APPEND PROPERTY COMPILE_OPTIONS -O1)
endif()

target_sources(anyn_cpu PRIVATE axes/cpu_bundle.c axes/cpu_dispatch.c)
set_source_files_properties(axes/cpu_answers.c axes/cpu_best.c axes/cpu_sums.c
  PROPERTIES COMPILE_OPTIONS "${lane_options};-fno-trapping-math")
foreach(bytes 1 2 4 8)
  anyn_isa_variants(axes_best_${bytes} axes/cpu_best.c DTYPE_BYTES=${bytes})
endforeach()
anyn_isa_variants(axes_sums axes/cpu_sums.c)
anyn_isa_variants(axes_answers axes/cpu_answers.c)

target_sources(anyn_cpu PRIVATE primes/sieve_cpu.c)
set_source_files_properties(primes/sieve_window.c PROPERTIES COMPILE_OPTIONS "${lane_options}")
anyn_isa_variants(sieve_piece primes/sieve_piece.c)
anyn_isa_variants(sieve_window primes/sieve_window.c)

target_sources(anyn_cpu PRIVATE count/cpu.c)
set_source_files_properties(count/cpu_tasks.c PROPERTIES COMPILE_OPTIONS "${lane_options}")
anyn_isa_variants(count_tasks count/cpu_tasks.c)

set_source_files_properties(histogram/cpu.c PROPERTIES COMPILE_OPTIONS "${lane_options};-fno-trapping-math")
anyn_isa_variants(histogram histogram/cpu.c)

target_sources(anyn_cpu PRIVATE find/cpu.c find/cpu_blocks.c find/cpu_crew.c find/cpu_distances.c
  find/cpu_plan.c find/cpu_planes.c find/cpu_tiles.c find/cpu_transforms.c)
set_source_files_properties(find/cpu_loops.c find/cpu_runs.c
  PROPERTIES COMPILE_OPTIONS "${lane_options};-fno-trapping-math")
set_source_files_properties(find/cpu_correlation.c PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
foreach(part correlation loops runs)
  anyn_isa_variants(find_${part} find/cpu_${part}.c)
endforeach()

anyn_isa_variants(compare_gaps compare/cpu_gaps.c)
anyn_isa_variants(read cpu/ceiling_kernel.c)
