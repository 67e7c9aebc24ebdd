worldkeep_library(chunks
  SOURCES address.cc cell.cc changes.cc chunk_store.cc chunk_store_cells.cc column.cc entity.cc
          entity_store.cc environment.cc lease.cc levels.cc light.cc palette.cc problem_sink.cc
          schema.cc section.cc subscription.cc surface.cc ticking_set.cc world.cc world_storage.cc
          internal/apply_edit.cc internal/block_change.cc internal/claim_book.cc
          internal/column_records.cc internal/compression.cc internal/files.cc
          internal/model_form.cc internal/names.cc internal/pack_map.cc internal/pack_rows.cc
          internal/pack_runs.cc internal/packing.cc internal/published.cc internal/record_store.cc
          internal/records.cc internal/sample_terrain.cc internal/stored_object.cc
          internal/record_documents.cc internal/record_reader.cc internal/thread_pool.cc internal/view_calls.cc
          internal/history/entity_moves.cc internal/history/object_diff.cc
          internal/history/past_reader.cc internal/history/scope.cc internal/history/when.cc
          internal/jobs/job.cc internal/jobs/job_claims.cc internal/jobs/job_run.cc
          internal/jobs/upgrade_job.cc
          internal/world/autosave.cc internal/world/built_in_systems.cc
          internal/world/column_loader.cc internal/world/copies.cc internal/world/cut_writer.cc
          internal/world/entity_homes.cc internal/world/keeper.cc internal/world/player_loader.cc
          internal/world/residents.cc
  PUBLIC worldkeep::ecs Threads::Threads
  PRIVATE absl::strings absl::time PkgConfig::libxxhash PkgConfig::libzstd)

# The loops over cells need the vectoriser, which g++ 12 barely runs at -O2.
set_source_files_properties(levels.cc palette.cc internal/pack_rows.cc PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
