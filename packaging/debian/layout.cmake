# CPack runs this on the staged files. It moves those for which Debian has places of its own.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(root ${CPACK_TEMPORARY_DIRECTORY})
file(RENAME ${root}/usr/etc ${root}/etc)
file(MAKE_DIRECTORY ${root}/lib)
file(RENAME ${root}/usr/lib/systemd ${root}/lib/systemd)
file(RENAME ${root}/usr/share/zsh/site-functions ${root}/usr/share/zsh/vendor-completions)
file(RENAME ${root}/usr/share/doc/worldkeep/LICENSE ${root}/usr/share/doc/worldkeep/copyright)
execute_process(COMMAND gzip -9n ${root}/usr/share/man/man1/worldkeep.1 COMMAND_ERROR_IS_FATAL ANY)
