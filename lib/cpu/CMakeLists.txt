# The CPU back end. This file is included from lib/, which is where its paths start.
add_library(anyn_cpu OBJECT
  axes/cpu_bundle.c axes/cpu_dispatch.c axes/cpu_exact.c axes/cpu_patch.c
  compare/cpu.c compare/cpu_dispatch.c compare/cpu_meter.c
  count/cpu.c
  cpu/ceiling.c cpu/copy.c cpu/float_mode.c cpu/isa.c cpu/threads.c
  find/cpu.c find/cpu_blocks.c find/cpu_crew.c find/cpu_distances.c find/cpu_fold.c
  find/cpu_plan.c find/cpu_planes.c find/cpu_tiles.c find/cpu_transforms.c
  map/cpu_dispatch.c
  primes/primality_dispatch.c primes/sieve_cpu.c
  reduce/cpu_dispatch.c reduce/cpu_proof.c)
target_link_libraries(anyn_cpu PRIVATE anyn_settings)
set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:anyn_cpu>)

# The loops, each built for every instruction set.
anyn_isa_variants(axes_answers axes/cpu_answers.c)
anyn_isa_variants(axes_centred axes/cpu_centred.c)
anyn_isa_variants(axes_centres axes/cpu_centres.c)
anyn_isa_variants(axes_plain axes/cpu_plain.c)
anyn_isa_variants(axes_runs axes/cpu_runs.c)
anyn_isa_variants(axes_squares axes/cpu_squares.c)
anyn_isa_variants(axes_sums axes/cpu_sums.c)
anyn_isa_variants(compare_gaps compare/cpu_gaps.c)
anyn_isa_variants(count_tasks count/cpu_tasks.c)
anyn_isa_variants(find_correlation find/cpu_correlation.c)
anyn_isa_variants(find_loops find/cpu_loops.c)
anyn_isa_variants(find_runs find/cpu_runs.c)
anyn_isa_variants(find_taps find/cpu_taps.c)
anyn_isa_variants(gather_plane views/gather_plane.c)
anyn_isa_variants(histogram histogram/cpu.c)
anyn_isa_variants(read cpu/ceiling_kernel.c)
anyn_isa_variants(sieve_piece primes/sieve_piece.c)
anyn_isa_variants(sieve_window primes/sieve_window.c)

# These are also built for each element type, size of element or width of arithmetic.
anyn_cpu_variants(compare compare/cpu_elements.c)
anyn_cpu_variants(map map/cpu.c)
anyn_cpu_variants(reduce reduce/cpu.c)
foreach(bytes 1 2 4 8)
  anyn_isa_variants(axes_best_${bytes} axes/cpu_best.c DTYPE_BYTES=${bytes})
  anyn_isa_variants(axes_integers_${bytes} axes/cpu_integers.c DTYPE_BYTES=${bytes})
endforeach()
foreach(bits 32 64)
  anyn_isa_variants(primality_${bits} primes/primality_cpu.c LIMB_BITS=${bits})
endforeach()

# `#pragma omp simd` marks the loops over lanes; it needs no OpenMP library. Left to itself, clang
# unrolls the short ones before its vectoriser sees them, and warns of any that a sanitizer spoils.
set(lane_options -fopenmp-simd)
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  list(APPEND lane_options -mllvm -unroll-full-max-count=4 -Wno-pass-failed)
endif()
set_property(SOURCE
  axes/cpu_answers.c axes/cpu_best.c axes/cpu_centred.c axes/cpu_centres.c axes/cpu_integers.c
  axes/cpu_plain.c axes/cpu_runs.c axes/cpu_squares.c axes/cpu_sums.c
  compare/cpu_elements.c compare/cpu_gaps.c count/cpu_tasks.c
  cpu/ceiling_kernel.c find/cpu_loops.c find/cpu_runs.c histogram/cpu.c map/cpu.c
  primes/primality_cpu.c primes/sieve_window.c reduce/cpu.c
  APPEND PROPERTY COMPILE_OPTIONS ${lane_options})

# Only then may a comparison become a mask. No trap is ever enabled while it runs.
set_property(SOURCE
  axes/cpu_answers.c axes/cpu_best.c axes/cpu_centred.c axes/cpu_centres.c axes/cpu_integers.c
  axes/cpu_plain.c axes/cpu_runs.c axes/cpu_squares.c axes/cpu_sums.c
  compare/cpu_elements.c compare/cpu_gaps.c
  find/cpu_loops.c find/cpu_runs.c histogram/cpu.c
  APPEND PROPERTY COMPILE_OPTIONS -fno-trapping-math)

# Their sums end as exact integers, so fused multiply-adds change no answer.
set_property(SOURCE find/cpu_correlation.c find/cpu_taps.c
  APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)

if(ANYN_SANITIZE) # its unrolled loops, with a check at every step, are slow to optimise
  set_property(SOURCE primes/primality_cpu.c APPEND PROPERTY COMPILE_OPTIONS -O1)
endif()
