# CPack runs this on the installed files, to put them where Debian looks for them.
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(RENAME "${share}/doc/anyn/LICENSE" "${share}/doc/anyn/copyright")
if(EXISTS "${share}/man")
  execute_process(COMMAND gzip -9 --no-name --recursive "${share}/man" COMMAND_ERROR_IS_FATAL ANY)
endif()
