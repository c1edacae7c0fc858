# The table of commands also names their files.
file(STRINGS commands.def commands REGEX "^COMMAND")
list(TRANSFORM commands REPLACE "COMMAND\\((.*)\\)" "\\1.c")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands.def)

add_executable(anyn_cli main.c completion.c help.c interrupt.c manual.c options.c output.c
  picture_file.c progress_bar.c ${commands})
target_link_libraries(anyn_cli PRIVATE anyn_jobs)
set_target_properties(anyn_cli PROPERTIES OUTPUT_NAME anyn)
