pkg_check_modules(PRIMECOUNT REQUIRED IMPORTED_TARGET primecount)

anyn_add_test(count_values anyn_internal values.c ARGS ${extent})
anyn_add_test(count_calls anyn calls.c)
anyn_add_test(count_arithmetic anyn_internal arithmetic.c)
target_link_libraries(count_values PRIVATE PkgConfig::PRIMECOUNT)
set_tests_properties(count_calls PROPERTIES RUN_SERIAL ON) # it fills the GPU for a moment
