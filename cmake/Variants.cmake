# Compiles one ordinary source file many times: once per element type and, for the CPU, per
# instruction set. Each copy sees
#   DTYPE        its type, such as ANYN_F32
#   DTYPE_BYTES  that type's size, for #if
#   VARIANT      the name of the one symbol that it defines, such as reduce_f32_avx2

file(READ "${PROJECT_SOURCE_DIR}/lib/core/dtype.h" dtype_header)
string(REGEX MATCHALL "X\\([A-Z0-9_]+, [a-z0-9_]+" ANYN_DTYPES "${dtype_header}")
list(TRANSFORM ANYN_DTYPES REPLACE ".*, " "")

set(ANYN_ISAS baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND ANYN_ISAS avx2 avx512)
  set(ANYN_FLAGS_avx2 -march=x86-64-v3)
  set(ANYN_FLAGS_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

function(anyn_dtype_definitions out dtype)
  string(TOUPPER "${dtype}" upper)
  set(bytes 1)
  if(dtype MATCHES "(16|32|64)$")
    math(EXPR bytes "${CMAKE_MATCH_1} / 8")
  endif()
  set(${out} DTYPE=ANYN_${upper} DTYPE_BYTES=${bytes} PARENT_SCOPE)
endfunction()

# Adds an object for each instruction set to the library. Further arguments are definitions.
function(anyn_isa_variants name source)
  foreach(isa IN LISTS ANYN_ISAS)
    set(variant ${name}_${isa})
    add_library(${variant} OBJECT ${source})
    target_link_libraries(${variant} PRIVATE anyn_settings)
    target_compile_definitions(${variant} PRIVATE ${ARGN} VARIANT=${variant})
    target_compile_options(${variant} PRIVATE ${ANYN_FLAGS_${isa}})
    set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS $<TARGET_OBJECTS:${variant}>)
  endforeach()
endfunction()

# The same for each element type too.
function(anyn_cpu_variants name source)
  foreach(dtype IN LISTS ANYN_DTYPES)
    anyn_dtype_definitions(definitions ${dtype})
    anyn_isa_variants(${name}_${dtype} ${source} ${definitions})
  endforeach()
endfunction()
