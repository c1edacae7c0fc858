if(NOT ANYN_HAS_CUDA)
  message(STATUS "anyn: the tests in tests/gpu need nvcc, so they are left out")
  return()
endif()

# add_test_with_gpu(NAME COMMAND...) is skipped, with the reason, where it cannot run.
function(add_test_with_gpu name)
  add_test(NAME ${name}
    COMMAND "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/with-gpu" $<TARGET_FILE:anyn_cli> ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

anyn_add_test(gpu_driver anyn driver.c)
anyn_add_test(gpu_find_plans anyn_internal find_plans.c)
anyn_add_test(gpu_simulated anyn_internal simulated.c)
foreach(name gpu_driver gpu_find_plans gpu_simulated)
  target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endforeach()
foreach(name limits runtime stated_limits views)
  anyn_add_test(gpu_${name} anyn ${name}.c)
  target_link_libraries(gpu_${name} PRIVATE CUDA::cudart_static stdc++)
endforeach()
# One fills the GPU's memory, and the other measures it.
set_tests_properties(gpu_limits gpu_stated_limits PROPERTIES RUN_SERIAL ON)

add_subdirectory(launch)
