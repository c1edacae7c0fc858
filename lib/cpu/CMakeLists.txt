# The CPU back end. This file is included from lib/, which is where its paths start.
add_library(anyn_cpu OBJECT cpu/isa.c cpu/threads.c reduce/cpu_dispatch.c)
target_link_libraries(anyn_cpu PRIVATE anyn_settings)
set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:anyn_cpu>)

anyn_cpu_variants(reduce reduce/cpu.c)
