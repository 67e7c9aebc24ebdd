# What `cmake --install` and `./dev package` deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(share ${CMAKE_INSTALL_DATAROOTDIR})

# The command

install(TARGETS worldkeep)

# Installs what the command prints, given the remaining arguments.
function(worldkeep_install_output file destination)
  add_custom_command(OUTPUT printed/${file}
    COMMAND ${CMAKE_COMMAND} -E make_directory printed
    COMMAND worldkeep ${ARGN} > printed/${file}
    DEPENDS worldkeep
    VERBATIM)
  target_sources(printed_files PRIVATE printed/${file})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/printed/${file} DESTINATION ${destination})
endfunction()

add_custom_target(printed_files ALL)
worldkeep_install_output(worldkeep.1 ${CMAKE_INSTALL_MANDIR}/man1 __manual)
worldkeep_install_output(worldkeep ${share}/bash-completion/completions completion bash)
worldkeep_install_output(_worldkeep ${share}/zsh/site-functions completion zsh)
worldkeep_install_output(worldkeep.fish ${share}/fish/vendor_completions.d completion fish)

install(FILES worldkeep.service DESTINATION lib/systemd/system)
install(FILES worldkeep.conf DESTINATION ${CMAKE_INSTALL_SYSCONFDIR}/worldkeep)

install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS)

# The libraries

# In two sets, so that a game that only connects never looks for RocksDB.
set(client_libraries schemas api util codecs ecs chunks game_traits records compare jobs world wire client)
set(storage_libraries hytale_column luanti_column games storage)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/worldkeep)
foreach(set client storage)
  foreach(name IN LISTS ${set}_libraries)
    if(name STREQUAL set)
      set_target_properties(worldkeep_${name} PROPERTIES EXPORT_NAME ${name})
    else()
      set_target_properties(worldkeep_${name} PROPERTIES EXPORT_NAME detail_${name})
    endif()
    install(TARGETS worldkeep_${name}
      EXPORT ${set} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endforeach()
  install(EXPORT ${set} NAMESPACE worldkeep:: FILE worldkeep-${set}-targets.cmake
    DESTINATION ${package})
endforeach()

configure_file(worldkeep-config.cmake.in worldkeep-config.cmake @ONLY)
write_basic_package_version_file(worldkeep-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/worldkeep-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/worldkeep-config-version.cmake
              ../cmake/LinkedLibraries.cmake
  DESTINATION ${package})

install(FILES /usr/share/doc/libjs-leaflet/copyright TYPE DOC RENAME leaflet.copyright OPTIONAL)

install(DIRECTORY ../include/worldkeep TYPE INCLUDE)
install(DIRECTORY ../proto DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/worldkeep
  FILES_MATCHING PATTERN *.proto PATTERN *.capnp)

install(DIRECTORY ${PROJECT_BINARY_DIR}/python/worldkeep DESTINATION lib/python3/dist-packages
  PATTERN __pycache__ EXCLUDE)
add_dependencies(printed_files python_stubs)

# The packages

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME worldkeep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
# The maintainer of the .deb needs an address.
if(NOT CPACK_PACKAGE_CONTACT MATCHES "@")
  set(CPACK_PACKAGE_CONTACT "The worldkeep project <packages@worldkeep.example>")
endif()
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/layout.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The service and its command, which also imports, exports, inspects and backs
up Hytale saves; and the C++ libraries and gRPC definitions for game servers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
# Only to build a game against it, or to run one in Python.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, pkg-config, libabsl-dev, libbson-dev, libcapnp-dev, \
libfmt-dev, libgrpc++-dev, libhwy-dev, libprotobuf-dev, libxxhash-dev, libzstd-dev, \
protobuf-compiler-grpc, python3, python3-grpcio, python3-numpy, python3-protobuf, \
python3-zstandard")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
