foreach(name checker geometries plans)
  anyn_add_test(launch_${name} anyn_internal ${name}.c)
endforeach()

add_header_test(launch_header_c99 header.c)
if(CMAKE_CXX_COMPILER)
  add_header_test(launch_header_cxx header.cpp)
endif()

# These run on the GPU if there is one, and else on the CPU.
add_test(NAME example_min_and_max COMMAND example_min_and_max)
add_test(NAME example_sum_of_pairs COMMAND example_sum_of_pairs)
set_tests_properties(example_min_and_max PROPERTIES PASS_REGULAR_EXPRESSION "^min -32768, max 32767,")
set_tests_properties(example_sum_of_pairs PROPERTIES PASS_REGULAR_EXPRESSION " 131072256000.48828125,")
