worldkeep_library(chunks
  SOURCES address.cc apply_edit.cc block_change.cc block_ticks.cc cell_request.cc
          cell_scan.cc chunk_store.cc chunk_store_blocks.cc chunk_store_reading.cc
          chunk_store_ticks.cc column.cc column_access.cc entity.cc entity_store.cc environment.cc
          holder_cells.cc holder_values.cc levels.cc light.cc model_form.cc names.cc palette.cc
          placement.cc problem_sink.cc remote_entities.cc sample_terrain.cc schema.cc section.cc
          section_change.cc surface.cc ticking_set.cc unread.cc
  PUBLIC worldkeep::ecs
  PRIVATE absl::flat_hash_map absl::strings PkgConfig::libhwy)

# Highway has this include itself, once for each kind of processor.
set_source_files_properties(cell_scan.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
