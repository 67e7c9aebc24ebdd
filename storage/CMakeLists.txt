worldkeep_library(storage
  SOURCES blame.cc cluster.cc data_directory.cc job_runner.cc load_cursor.cc open.cc
          recover_records.cc ticking_cursor.cc transfer.cc universe.cc universe_history.cc
          universe_live.cc universe_maintenance.cc universe_settings.cc universe_worlds.cc
          view_cursor.cc
          commit/column_patch.cc commit/commit_check.cc commit/committer.cc commit/game_rules.cc commit/job_changes.cc
          commit/name_index.cc commit/overlay.cc commit/section_patch.cc
          commit/spill_writes.cc commit/thinning.cc commit/transaction.cc
          engines/mongodb_engine.cc engines/rocksdb_engine.cc
          engines/rocksdb/damage.cc engines/rocksdb/damage_report.cc engines/rocksdb/database.cc
          engines/rocksdb/fail_stop_file_system.cc engines/rocksdb/generations.cc
          engines/rocksdb/last_ack_file.cc engines/rocksdb/log_check.cc
          engines/rocksdb/shortages.cc
          format/entries.cc format/envelope.cc format/job_entry.cc format/keys.cc
          format/lease_entries.cc
          history/journal.cc history/past.cc history/retention_index.cc history/timeline.cc
          leases/board.cc leases/claims.cc leases/leases.cc
          maintenance/fork_review.cc maintenance/garbage_collector.cc
          maintenance/repair_copy.cc maintenance/salvage.cc
          state/catalog.cc state/definitions.cc state/job_table.cc state/listing.cc
          state/object_cache.cc state/outcomes.cc state/pins.cc
          state/tokens.cc state/universe_state.cc
          streams/change_feed.cc streams/ticking_cells.cc
  PUBLIC worldkeep::world absl::flat_hash_map
  PRIVATE worldkeep::games worldkeep::schemas absl::strings absl::time OpenSSL::Crypto
          RocksDB::rocksdb-shared PkgConfig::libxxhash)

if(WORLDKEEP_MONGODB)
  target_sources(worldkeep_storage PRIVATE
    engines/mongodb/cache.cc engines/mongodb/collections.cc engines/mongodb/connection.cc
    engines/mongodb/election.cc engines/mongodb/leader_engine.cc
    engines/mongodb/pace.cc engines/mongodb/writer.cc)
  target_compile_definitions(worldkeep_storage PRIVATE WORLDKEEP_MONGODB)
  target_link_libraries(worldkeep_storage PRIVATE PkgConfig::libmongoc)
endif()
