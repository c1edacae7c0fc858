# `make bench` builds these; nothing else does, since the peers take minutes to compile.
set(ANYN_CCCL_DIR "" CACHE PATH "A CCCL include folder to benchmark in place of the toolkit's")
add_custom_target(benchmarks)

# anyn_add_benchmark(NAME LIBRARIES...) builds bench-NAME from NAME.c.
function(anyn_add_benchmark name)
  add_executable(bench-${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(bench-${name} PRIVATE anyn_settings ${ARGN})
  add_dependencies(benchmarks bench-${name})
endfunction()

add_library(bench-ceiling MODULE EXCLUDE_FROM_ALL host_ceiling.c)
target_link_libraries(bench-ceiling PRIVATE anyn_internal)
add_dependencies(benchmarks bench-ceiling)

anyn_add_benchmark(views anyn)
if(TARGET anyn_mpi)
  anyn_add_benchmark(collectives anyn_mpi)
endif()

# FLINT is a peer if it is installed, or under -DCMAKE_PREFIX_PATH.
anyn_add_benchmark(primality anyn)
find_path(FLINT_HEADERS flint/ulong_extras.h)
find_library(FLINT_LIBRARY flint)
if(FLINT_HEADERS AND FLINT_LIBRARY)
  target_compile_definitions(bench-primality PRIVATE HAS_FLINT)
  target_include_directories(bench-primality SYSTEM PRIVATE ${FLINT_HEADERS})
  target_link_libraries(bench-primality PRIVATE ${FLINT_LIBRARY})
endif()

find_library(PRIMESIEVE_LIBRARY primesieve)
if(PRIMESIEVE_LIBRARY)
  anyn_add_benchmark(sieve anyn ${PRIMESIEVE_LIBRARY})
endif()

find_library(PRIMECOUNT_LIBRARY primecount)
if(PRIMECOUNT_LIBRARY)
  anyn_add_benchmark(count anyn ${PRIMECOUNT_LIBRARY})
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

# NPP is a peer if the toolkit has it.
if(ANYN_HAS_CUDA AND TARGET CUDA::cufft)
  set(peers CUDA::cufft)
  set(flags "")
  if(TARGET CUDA::nppist)
    list(APPEND peers CUDA::nppist)
    set(flags -DHAS_NPP)
  endif()
  anyn_cuda_program(bench-find-gpu EXCLUDE_FROM_ALL SOURCES find.cu LIBRARIES anyn ${peers} FLAGS ${flags})
  add_dependencies(benchmarks bench-find-gpu)
endif()
