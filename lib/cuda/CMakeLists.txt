# The GPU back end. This file is included from lib/, which is where its paths start.
target_sources(anyn_objects PRIVATE
  axes/gpu.c axes/gpu_plan.c
  compare/gpu.c compare/moduli_gpu.c
  count/gpu.c
  cuda/ceiling.c cuda/context.c cuda/devices.c cuda/driver.c cuda/feed.c cuda/kernels.c
  cuda/memory.c cuda/scratch.c cuda/spare.c cuda/staging.c cuda/workspace.c
  find/gpu.c find/gpu_kernels.c find/gpu_matches.c find/gpu_move.c find/gpu_plan.c
  find/gpu_scores.c find/gpu_transform_plan.c find/gpu_transforms.c
  histogram/gpu.c
  launch/gpu.c
  map/gpu.c
  primes/primality_gpu.c primes/sieve_gpu.c primes/sieve_tables.c
  reduce/gpu.c
  views/gather_gpu.c views/tiebreak.c
  warm_up_gpu.c)
target_include_directories(anyn_objects SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

# Kernels that are built once.
anyn_embed_kernels(axes_exact axes/gpu_exact.cu)
anyn_embed_kernels(ceiling cuda/ceiling.cu)
anyn_embed_kernels(count count/gpu.cu)
anyn_embed_kernels(find_bounds find/gpu_bounds.cu)
anyn_embed_kernels(find_fold find/gpu_fold.cu)
anyn_embed_kernels(find_layout find/gpu_layout.cu)
anyn_embed_kernels(find_picks find/gpu_picks.cu)
anyn_embed_kernels(find_transforms find/gpu_transforms.cu)
anyn_embed_kernels(gather views/gather_gpu.cu)
anyn_embed_kernels(histogram histogram/gpu.cu)
anyn_embed_kernels(launch launch/gpu.cu)
anyn_embed_kernels(moduli compare/moduli_gpu.cu)
anyn_embed_kernels(reduce_tiebreak reduce/gpu_tiebreak.cu)
anyn_embed_kernels(sieve primes/sieve_gpu.cu)

# For each element type; and for arrays of two types, which are compared as one of four.
foreach(dtype IN LISTS ANYN_DTYPES)
  anyn_dtype_definitions(definitions ${dtype})
  if(dtype MATCHES "^i")
    list(APPEND definitions COUNTED_AS_UNSIGNED)
  endif()
  anyn_embed_kernels(compare_${dtype} compare/gpu.cu ${definitions})
endforeach()
anyn_gpu_variants(map map/gpu.cu)
anyn_gpu_variants(reduce reduce/gpu.cu)
anyn_embed_kernels(compare_as_i32 compare/gpu.cu MIXED DTYPE=ANYN_I32 DTYPE_BYTES=4)
anyn_embed_kernels(compare_as_i64 compare/gpu.cu MIXED DTYPE=ANYN_I64 DTYPE_BYTES=8)
anyn_embed_kernels(compare_as_f32 compare/gpu.cu MIXED DTYPE=ANYN_F32 DTYPE_BYTES=4)
anyn_embed_kernels(compare_as_f64 compare/gpu.cu MIXED ANY_TWO_TYPES DTYPE=ANYN_F64 DTYPE_BYTES=8)

# For each size of element.
foreach(bytes 1 2 4 8)
  math(EXPR bits "8 * ${bytes}")
  foreach(work FIND_BEST ADD_INTEGERS ADD_FLOATS ADD_SQUARES)
    anyn_embed_kernels(axes_${work}_${bytes} axes/gpu.cu
      WORK=${work} DTYPE=ANYN_U${bits} DTYPE_BYTES=${bytes})
  endforeach()
endforeach()

# For each width of arithmetic.
foreach(bits 32 64)
  anyn_embed_kernels(primality_${bits} primes/primality_gpu.cu LIMB_BITS=${bits})
  anyn_embed_kernels(find_scores_${bits} find/gpu_scores.cu SUM_BITS=${bits})
endforeach()

if(ANYN_HAS_HOPPER)
  anyn_embed_hopper_kernels(find_hopper find/gpu_hopper.cu SUM_BITS=32)
  set_property(SOURCE find/gpu_kernels.c PROPERTY COMPILE_DEFINITIONS HAS_HOPPER_KERNELS)
endif()
