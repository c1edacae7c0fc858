pkg_check_modules(PRIMESIEVE REQUIRED IMPORTED_TARGET primesieve)

anyn_add_test(sieve_ranges anyn_internal ranges.c ARGS ${extent})
anyn_add_test(sieve_calls anyn calls.c)
anyn_add_test(sieve_wheel anyn_internal wheel.c)
anyn_add_test(sieve_on_gpu anyn on_gpu.c)
foreach(name sieve_calls sieve_ranges)
  target_link_libraries(${name} PRIVATE PkgConfig::PRIMESIEVE)
endforeach()
