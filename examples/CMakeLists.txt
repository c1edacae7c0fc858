set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/examples")

foreach(example max max_on_gpu sample_array)
  add_executable(example_${example} ${example}.c)
  target_link_libraries(example_${example} PRIVATE anyn anyn_settings)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example})
endforeach()
