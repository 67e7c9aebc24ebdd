worldkeep_library(luanti
  SOURCES block_column.cc connection.cc export.cc find_save.cc map_block.cc materials.cc
          players.cc save.cc
          files/compression.cc files/database.cc files/map_file.cc files/map_writer.cc
          files/saved_column.cc files/settings.cc
  PUBLIC worldkeep::luanti_column worldkeep::map worldkeep::saves
  PRIVATE absl::strings PkgConfig::libzstd PkgConfig::sqlite PkgConfig::zlib)

# The loops over a map block's nodes are most of what a game waits for.
set_source_files_properties(map_block.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

add_subdirectory(bridge)
