anyn_add_test(find_properties anyn_internal properties.c cases.c expected.c)
anyn_add_test(find_values anyn values.c)

# Sanitizers keep the loops scalar.
if(ANYN_SANITIZE)
  target_compile_definitions(find_properties PRIVATE TRIALS=192)
  target_compile_definitions(find_values PRIVATE LARGE_HEIGHT=40)
else()
  target_compile_definitions(find_properties PRIVATE TRIALS=896)
  target_compile_definitions(find_values PRIVATE LARGE_HEIGHT=2000)
endif()
