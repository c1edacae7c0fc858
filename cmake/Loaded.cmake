# For a library that formats/loader.h loads on first use. The target gets its headers, and as
# LIBNAME_FILE the name that linking it would have recorded.
function(anyn_load_library target name header)
  string(TOUPPER ${name} upper)
  string(MAKE_C_IDENTIFIER ${upper} upper)
  find_path(${upper}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${upper}_LIBRARY ${name} REQUIRED)
  file(REAL_PATH ${${upper}_LIBRARY} file)
  string(REGEX MATCH "lib[^/]*\\.so\\.[0-9]+" file ${file})
  target_compile_definitions(${target} PUBLIC LIB${upper}_FILE="${file}")
  target_include_directories(${target} SYSTEM PUBLIC ${${upper}_INCLUDE_DIR})
  set_property(GLOBAL APPEND PROPERTY ANYN_LOADED_FILES ${file})
endfunction()
