# The tests of anyn/launch.h and anyn/block.h, of the checker and the sweep, and of the examples
# that use the two headers.

function(add_launch_program name)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  anyn_cuda_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE anyn_settings PkgConfig::TEST_LIBRARIES)
  target_include_directories(${name} PRIVATE ../../support)
endfunction()

add_launch_program(gpu_block SOURCES block.cu)
add_launch_program(gpu_launch_runtime SOURCES cases.c runtime.cu)
add_launch_program(gpu_launch_sweep SOURCES sweep.cu LIBRARIES anyn)
add_launch_program(gpu_launch_verdicts SOURCES verdicts.cu LIBRARIES anyn)
foreach(name gpu_block gpu_launch_runtime gpu_launch_sweep gpu_launch_verdicts)
  add_test_with_gpu(${name} $<TARGET_FILE:${name}>)
endforeach()
# Another test's kernels would be in its times.
set_tests_properties(gpu_launch_sweep PROPERTIES RUN_SERIAL ON)

# Cards before 8.0 take other paths, which a newer one runs if it is given only their PTX.
function(add_oldest_block_test)
  list(FILTER ANYN_NVCC EXCLUDE REGEX "^-gencode")
  set(oldest $<IF:$<EQUAL:${CUDAToolkit_VERSION_MAJOR},12>,60,75>)
  add_launch_program(gpu_block_oldest SOURCES block.cu
    FLAGS -gencode=arch=compute_${oldest},code=compute_${oldest})
  add_test_with_gpu(gpu_block_oldest $<TARGET_FILE:gpu_block_oldest>)
endfunction()
add_oldest_block_test()

if(NOT ANYN_SANITIZE)
  foreach(tool racecheck synccheck)
    add_test_with_gpu(gpu_block_${tool}
      compute-sanitizer --tool ${tool} --error-exitcode 1 $<TARGET_FILE:gpu_block> few)
  endforeach()
endif()

if(TARGET CUDA::cuda_driver)
  set(fatbin "${PROJECT_BINARY_DIR}/tests/launch_kernels.fatbin")
  add_custom_command(OUTPUT ${fatbin}
    COMMAND ${ANYN_NVCC} -fatbin -o ${fatbin} "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu"
    DEPENDS kernels.cu "${PROJECT_SOURCE_DIR}/include/anyn/launch.h" VERBATIM)
  add_launch_program(gpu_launch_driver
    SOURCES cases.c driver.c ${fatbin} LIBRARIES CUDA::cuda_driver)
  set_target_properties(gpu_launch_driver PROPERTIES C_STANDARD 99)
  add_test_with_gpu(gpu_launch_driver $<TARGET_FILE:gpu_launch_driver> ${fatbin})
endif()

function(add_kernel_example_test name output)
  add_test_with_gpu(example_${name} $<TARGET_FILE:example_${name}>)
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}")
endfunction()
add_kernel_example_test(count_differences "500 of 50000 differ: 99% match")
add_kernel_example_test(max_without_a_lock "the max is -7.5\n")
add_kernel_example_test(past_32_bits "the sum is 12499999997500000000,")
add_kernel_example_test(primality "258689 primes below 3628800")
