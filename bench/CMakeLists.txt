# `make bench` builds these; nothing else does, since the peers take minutes to compile.
set(ANYN_CCCL_DIR "" CACHE PATH "A CCCL include folder to benchmark in place of the toolkit's")
add_custom_target(benchmarks)

add_library(bench-ceiling MODULE EXCLUDE_FROM_ALL host_ceiling.c)
target_link_libraries(bench-ceiling PRIVATE anyn_internal)
add_dependencies(benchmarks bench-ceiling)

add_executable(bench-views EXCLUDE_FROM_ALL views.c)
target_link_libraries(bench-views PRIVATE anyn anyn_settings)
add_dependencies(benchmarks bench-views)

if(TARGET anyn_mpi)
  add_executable(bench-collectives EXCLUDE_FROM_ALL collectives.c)
  target_link_libraries(bench-collectives PRIVATE anyn_mpi anyn_settings)
  add_dependencies(benchmarks bench-collectives)
endif()

# FLINT is a peer if it is installed, or under -DCMAKE_PREFIX_PATH.
add_executable(bench-primality EXCLUDE_FROM_ALL primality.c)
target_link_libraries(bench-primality PRIVATE anyn anyn_settings)
add_dependencies(benchmarks bench-primality)
find_path(FLINT_HEADERS flint/ulong_extras.h)
find_library(FLINT_LIBRARY flint)
if(FLINT_HEADERS AND FLINT_LIBRARY)
  target_compile_definitions(bench-primality PRIVATE HAS_FLINT)
  target_include_directories(bench-primality SYSTEM PRIVATE ${FLINT_HEADERS})
  target_link_libraries(bench-primality PRIVATE ${FLINT_LIBRARY})
endif()

find_library(PRIMESIEVE_LIBRARY primesieve)
if(PRIMESIEVE_LIBRARY)
  add_executable(bench-sieve EXCLUDE_FROM_ALL sieve.c)
  target_link_libraries(bench-sieve PRIVATE anyn anyn_settings ${PRIMESIEVE_LIBRARY})
  add_dependencies(benchmarks bench-sieve)
endif()

find_library(PRIMECOUNT_LIBRARY primecount)
if(PRIMECOUNT_LIBRARY)
  add_executable(bench-count EXCLUDE_FROM_ALL count.c)
  target_link_libraries(bench-count PRIVATE anyn anyn_settings ${PRIMECOUNT_LIBRARY})
  add_dependencies(benchmarks bench-count)
endif()

if(ANYN_HAS_CUDA AND TARGET CUDA::cublas)
  set(flags -I${PROJECT_SOURCE_DIR}/lib)
  if(ANYN_CCCL_DIR)
    list(APPEND flags -I${ANYN_CCCL_DIR})
  endif()
  anyn_cuda_program(bench-gpu EXCLUDE_FROM_ALL
    SOURCES gpu.cu axes.cu ceiling.cu compare.cu peers.cu samples.cu LIBRARIES anyn CUDA::cublas FLAGS ${flags})
  add_dependencies(benchmarks bench-gpu)
endif()

if(ANYN_HAS_CUDA)
  anyn_cuda_program(bench-launch EXCLUDE_FROM_ALL SOURCES launch.cu LIBRARIES anyn)
  add_dependencies(benchmarks bench-launch)
endif()
