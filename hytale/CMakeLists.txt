worldkeep_library(hytale
  SOURCES column_document.cc export.cc import.cc patch.cc region_file.cc save.cc
          internal/file_swaps.cc internal/render.cc
          internal/file_tree.cc internal/import_plan.cc internal/import_writer.cc
          internal/map_payloads.cc internal/save_files.cc internal/section_payloads.cc
          internal/staged_folder.cc
  PUBLIC worldkeep::chunks
  PRIVATE absl::flat_hash_map PkgConfig::libzip)

set_source_files_properties(internal/section_payloads.cc PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
