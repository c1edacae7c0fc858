add_library(anyn_formats STATIC array.c file.c npy.c npy_header.c raw.c shape.c source.c)
target_link_libraries(anyn_formats PUBLIC anyn_internal)
