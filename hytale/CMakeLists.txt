worldkeep_library(hytale
  SOURCES export.cc import.cc patch.cc region_file.cc save.cc
          internal/archive.cc internal/export_names.cc internal/file_swaps.cc internal/file_tree.cc
          internal/import_plan.cc internal/import_writer.cc internal/live_store.cc
          internal/loose_json.cc internal/losses.cc internal/render.cc internal/save_files.cc
          internal/staged_folder.cc internal/world_config.cc
  PUBLIC worldkeep::hytale_column
  PRIVATE absl::strings PkgConfig::libarchive)
