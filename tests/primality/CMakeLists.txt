add_library(primality_cases STATIC cases.c)
target_link_libraries(primality_cases PUBLIC test_support)

foreach(name answers calls)
  anyn_add_test(primality_${name} anyn_internal ${name}.c)
  target_link_libraries(primality_${name} PRIVATE primality_cases primesieve)
endforeach()

foreach(bits 32 64)
  anyn_add_test(primality_steps_${bits} primality_cases steps.c)
  target_link_libraries(primality_steps_${bits} PRIVATE anyn)
  target_compile_definitions(primality_steps_${bits} PRIVATE LIMB_BITS=${bits})
  target_compile_options(primality_steps_${bits} PRIVATE -fopenmp-simd)
endforeach()
