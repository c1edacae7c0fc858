# `make bench` builds these; nothing else does, since the peers take minutes to compile.
set(ANYN_CCCL_DIR "" CACHE PATH "A CCCL include folder to benchmark in place of the toolkit's")
add_custom_target(benchmarks)

add_library(bench-ceiling MODULE EXCLUDE_FROM_ALL host_ceiling.c)
target_link_libraries(bench-ceiling PRIVATE anyn_internal)
add_dependencies(benchmarks bench-ceiling anyn)

if(ANYN_HAS_CUDA AND TARGET CUDA::cublas)
  set(flags -I${PROJECT_SOURCE_DIR}/lib)
  if(ANYN_CCCL_DIR)
    list(APPEND flags -I${ANYN_CCCL_DIR})
  endif()
  anyn_cuda_program(bench-gpu EXCLUDE_FROM_ALL
    SOURCES gpu.cu ceiling.cu compare.cu peers.cu samples.cu LIBRARIES anyn CUDA::cublas FLAGS ${flags})
  add_dependencies(benchmarks bench-gpu)
endif()

if(ANYN_HAS_CUDA)
  anyn_cuda_program(bench-launch EXCLUDE_FROM_ALL SOURCES launch.cu LIBRARIES anyn)
  add_dependencies(benchmarks bench-launch)
endif()
