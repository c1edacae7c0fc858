# The table of commands also names their files.
file(STRINGS commands.def commands REGEX "^COMMAND")
list(TRANSFORM commands REPLACE "COMMAND\\((.*)\\)" "\\1.c")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands.def)

# anyn-mpi takes some of these too.
add_library(anyn_commands STATIC completion.c help.c interrupt.c manual.c options.c output.c
  picture_file.c progress_bar.c ${commands})
target_link_libraries(anyn_commands PUBLIC anyn_jobs PRIVATE anyn_server)

add_executable(anyn_cli main.c)
target_link_libraries(anyn_cli PRIVATE anyn_commands)
set_target_properties(anyn_cli PROPERTIES OUTPUT_NAME anyn)
