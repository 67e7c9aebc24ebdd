worldkeep_library(storage
  SOURCES open.cc
          engines/acknowledged.cc engines/generations.cc engines/mongodb_engine.cc
          engines/rocksdb_damage.cc engines/rocksdb_database.cc engines/rocksdb_engine.cc
          engines/rocksdb_fence.cc engines/rocksdb_gather.cc engines/rocksdb_log.cc
          engines/rocksdb_manifest.cc engines/rocksdb_screen.cc engines/rocksdb_shortages.cc
          engines/rocksdb_wreck.cc
          backup/backup_reader.cc backup/create.cc backup/manifest.cc backup/packs.cc
          backup/prune.cc backup/replay.cc backup/repository.cc
          backup/earlier.cc backup/tree.cc backup/verify.cc backup/walk.cc
          internal/blame.cc internal/board.cc internal/catalog.cc internal/column_patch.cc internal/claims.cc internal/cluster.cc internal/commit_check.cc
          internal/committer.cc internal/data_directory.cc internal/definitions.cc
          internal/entries.cc internal/envelope.cc internal/feed.cc internal/job_book.cc
          internal/job_entry.cc internal/journal.cc internal/keys.cc internal/lease_entries.cc
          internal/leases.cc internal/ledger.cc internal/listing.cc internal/load_cursor.cc
          internal/mend_copy.cc internal/moment.cc internal/object_cache.cc internal/overlay.cc
          internal/past.cc internal/pins.cc internal/remains.cc internal/repack.cc
          internal/salvage.cc internal/save_limits.cc internal/section_patch.cc
          internal/spill_writes.cc internal/ticking_cells.cc
          internal/ticking_cursor.cc internal/tidier.cc internal/timeline.cc internal/tokens.cc
          internal/fork_review.cc internal/name_index.cc
          internal/transaction.cc internal/transfer.cc internal/universe.cc
          internal/universe_history.cc internal/universe_live.cc internal/universe_worlds.cc
          internal/thinning.cc internal/universe_settings.cc internal/upkeep.cc internal/view_cursor.cc
          jobs/box_copy.cc jobs/cell_steps.cc jobs/copy_task.cc jobs/mod_step.cc jobs/partial_restore.cc
          jobs/document_steps.cc jobs/job_runner.cc jobs/migration.cc
          jobs/plan.cc jobs/prune_task.cc jobs/restore_task.cc
  PUBLIC worldkeep::chunks worldkeep::hytale_column absl::flat_hash_map
  PRIVATE worldkeep::records absl::strings absl::time OpenSSL::Crypto
          RocksDB::rocksdb-shared PkgConfig::libxxhash)

if(WORLDKEEP_MONGODB)
  target_sources(worldkeep_storage PRIVATE
    engines/mongodb/cache.cc engines/mongodb/collections.cc engines/mongodb/failures.cc
    engines/mongodb/lead.cc engines/mongodb/leader.cc engines/mongodb/link.cc
    engines/mongodb/pace.cc engines/mongodb/writer.cc)
  target_compile_definitions(worldkeep_storage PRIVATE WORLDKEEP_MONGODB)
  target_link_libraries(worldkeep_storage PRIVATE PkgConfig::libmongoc)
endif()
