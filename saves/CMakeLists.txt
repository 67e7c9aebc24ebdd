worldkeep_library(saves
  SOURCES archive.cc file_swaps.cc file_tree.cc import.cc import_plan.cc patch.cc replacements.cc
          save.cc staged_folder.cc
          importing/import_writer.cc importing/losses.cc
  PUBLIC worldkeep::records
  PRIVATE worldkeep::compare absl::strings PkgConfig::libarchive)
