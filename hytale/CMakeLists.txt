worldkeep_library(hytale
  SOURCES export.cc find_save.cc materials.cc region_file.cc save.cc
          exporting/region_rewriter.cc exporting/render.cc exporting/world_config.cc
          files/live_store.cc files/save_files.cc
  PUBLIC worldkeep::hytale_column worldkeep::map worldkeep::saves
  PRIVATE absl::strings)
