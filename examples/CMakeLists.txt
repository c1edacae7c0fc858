set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

foreach(example compare find max max_on_gpu min_and_max primes sample_array saxpy sum_of_pairs tour)
  add_executable(example_${example} ${example}.c)
  target_link_libraries(example_${example} PRIVATE anyn anyn_settings)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example})
endforeach()

if(TARGET anyn_mpi)
  add_executable(example_sum_over_mpi sum_over_mpi.c)
  target_link_libraries(example_sum_over_mpi PRIVATE anyn_mpi anyn_settings)
  set_target_properties(example_sum_over_mpi PROPERTIES OUTPUT_NAME sum_over_mpi)
endif()

# Hand-written kernels. They need the two headers and nvcc, but not the library.
if(ANYN_HAS_CUDA)
  foreach(example count_differences max_without_a_lock past_32_bits primality)
    anyn_cuda_program(example_${example} SOURCES kernels/${example}.cu)
    set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example})
  endforeach()
endif()
