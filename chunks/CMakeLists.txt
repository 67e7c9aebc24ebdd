worldkeep_library(chunks
  SOURCES address.cc cell.cc changes.cc chunk_store.cc chunk_store_blocks.cc
          chunk_store_reading.cc chunk_store_ticks.cc column.cc entity.cc hytale_items.cc
          remote_entities.cc internal/block_ticks.cc internal/cell_request.cc
          entity_store.cc environment.cc lease.cc levels.cc light.cc palette.cc problem_sink.cc
          schema.cc section.cc subscription.cc surface.cc ticking_set.cc world.cc world_storage.cc
          internal/apply_edit.cc internal/block_change.cc internal/cell_scan.cc
          internal/claim_book.cc internal/lease_client.cc internal/letters.cc internal/column_access.cc internal/holder_cells.cc
          internal/holder_values.cc internal/items.cc internal/placement.cc
          internal/section_change.cc internal/unread.cc
          internal/column_records.cc internal/compression.cc internal/files.cc
          internal/model_form.cc internal/names.cc internal/packing.cc internal/priority.cc
          internal/published.cc internal/record_documents.cc internal/record_reader.cc
          internal/record_store.cc internal/records.cc internal/sample_terrain.cc
          internal/stored_object.cc internal/thread_pool.cc internal/view_calls.cc
          internal/packing/cells.cc internal/packing/dense_cells.cc internal/packing/dense_map.cc
          internal/packing/dense_runs.cc internal/packing/map.cc internal/packing/mixing_coder.cc
          internal/packing/number_list.cc internal/packing/rows.cc internal/packing/runs.cc
          internal/history/entity_moves.cc internal/history/object_diff.cc
          internal/history/past_reader.cc internal/history/retention.cc internal/history/scope.cc
          internal/history/scope_walk.cc internal/history/when.cc
          internal/jobs/job.cc internal/jobs/job_claims.cc internal/jobs/job_run.cc
          internal/jobs/upgrade_job.cc
          internal/world/autosave.cc internal/world/built_in_systems.cc
          internal/world/change_feed.cc internal/world/column_loader.cc internal/world/copies.cc
          internal/world/cut.cc internal/world/cut_commit.cc internal/world/post_keeper.cc
          internal/world/refusals.cc internal/world/cut_writer.cc internal/world/departures.cc
          internal/world/entity_homes.cc internal/world/keeper.cc internal/world/keeper_sync.cc
          internal/world/neighbours.cc internal/world/pieces.cc internal/world/player_loader.cc
          internal/world/post_office.cc internal/world/posts.cc internal/world/residents.cc
          internal/world/resource_loader.cc internal/world/stored_column.cc
          internal/world/transfers.cc internal/world/undo.cc internal/world/value_check.cc
          internal/working_memory.cc
  PUBLIC worldkeep::ecs Threads::Threads
  PRIVATE absl::strings absl::time PkgConfig::libhwy PkgConfig::libxxhash PkgConfig::libzstd)

# The loops of the dense packing need the vectoriser, which g++ 12 barely runs at -O2.
set_source_files_properties(internal/packing/dense_cells.cc internal/packing/mixing_coder.cc
  PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

# Highway has these include themselves, once for each kind of processor.
set_source_files_properties(internal/cell_scan.cc internal/packing/rows.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
