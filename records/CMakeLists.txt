worldkeep_library(records
  SOURCES column_records.cc health.cc job.cc letters.cc packing.cc partial_unpack.cc
          published.cc record_documents.cc
          record_reader.cc record_store.cc records.cc retention.cc scope.cc stored_object.cc
          view_calls.cc when.cc
          packing/cells.cc packing/dense_cells.cc packing/dense_map.cc packing/dense_runs.cc
          packing/map.cc packing/mixing_coder.cc packing/number_list.cc packing/rows.cc
          packing/runs.cc
  PUBLIC worldkeep::game_traits
  PRIVATE absl::strings absl::time PkgConfig::libhwy PkgConfig::libxxhash)

# The loops of the dense packing need the vectoriser, which g++ 12 barely runs at -O2.
set_source_files_properties(packing/dense_cells.cc packing/mixing_coder.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# Highway has this include itself, once for each kind of processor.
set_source_files_properties(packing/rows.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
