# The CPU back end. This file is included from lib/, which is where its paths start.
add_library(anyn_cpu OBJECT cpu/ceiling.c cpu/isa.c cpu/threads.c reduce/cpu_dispatch.c)
target_link_libraries(anyn_cpu PRIVATE anyn_settings)
set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:anyn_cpu>)

# `#pragma omp simd` marks the loops over lanes. It needs no OpenMP library. Where one cannot be
# vectorised, as under a sanitizer, clang would warn; tools/check-vectorised is the judge of that.
set_source_files_properties(cpu/ceiling_kernel.c reduce/cpu.c PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;$<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>")

anyn_cpu_variants(reduce reduce/cpu.c)

foreach(isa IN LISTS ANYN_ISAS)
  add_library(read_${isa} OBJECT cpu/ceiling_kernel.c)
  target_link_libraries(read_${isa} PRIVATE anyn_settings)
  target_compile_definitions(read_${isa} PRIVATE VARIANT=read_${isa})
  target_compile_options(read_${isa} PRIVATE ${ANYN_FLAGS_${isa}})
  set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:read_${isa}>)
endforeach()
