# Apart from the rest of hytale/, since games/ needs it and must not need libarchive.
worldkeep_library(hytale_column
  SOURCES column_document.cc column_height.cc environment_payload.cc layout_note.cc
          map_payloads.cc payload_components.cc section_environments.cc section_holders.cc
          section_payloads.cc
  PUBLIC worldkeep::records
  PRIVATE absl::flat_hash_map)

set_source_files_properties(section_payloads.cc PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
