worldkeep_library(hytale
  SOURCES export.cc import.cc import_plan.cc patch.cc region_file.cc save.cc
          exporting/file_swaps.cc exporting/render.cc exporting/staged_folder.cc
          exporting/world_config.cc
          files/archive.cc files/file_tree.cc files/live_store.cc files/save_files.cc
          importing/import_writer.cc importing/losses.cc
  PUBLIC worldkeep::hytale_column
  PRIVATE worldkeep::compare absl::strings PkgConfig::libarchive)
