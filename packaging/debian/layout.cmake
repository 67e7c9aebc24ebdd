# CPack runs this on the staged files. It moves those for which Debian has places of its own.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(root ${CPACK_TEMPORARY_DIRECTORY})
file(RENAME ${root}/usr/etc ${root}/etc)
file(RENAME ${root}/usr/share/zsh/site-functions ${root}/usr/share/zsh/vendor-completions)

# The copyright file points to the system's copy of the licence.
set(doc ${root}/usr/share/doc/worldkeep)
file(REMOVE ${doc}/LICENSE)
configure_file(${CMAKE_CURRENT_LIST_DIR}/copyright ${doc}/copyright COPYONLY NO_SOURCE_PERMISSIONS)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file(${CMAKE_CURRENT_LIST_DIR}/changelog.in ${doc}/changelog @ONLY NO_SOURCE_PERMISSIONS)

execute_process(COMMAND gzip -9n ${root}/usr/share/man/man1/worldkeep.1 ${doc}/changelog
  COMMAND_ERROR_IS_FATAL ANY)
