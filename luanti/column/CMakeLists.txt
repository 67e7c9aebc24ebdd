# Apart from the rest of luanti/, since games/ needs it and must not need SQLite.
worldkeep_library(luanti_column
  SOURCES inventory.cc light.cc node_holders.cc node_light.cc objects.cc section.cc settle.cc
          text.cc
  PUBLIC worldkeep::records
  PRIVATE absl::strings)

set_source_files_properties(section.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
