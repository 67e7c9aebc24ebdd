worldkeep_library(storage
  SOURCES open.cc engines/rocksdb_engine.cc
          internal/claims.cc internal/commit_check.cc internal/committer.cc
          internal/data_directory.cc internal/definitions.cc internal/entries.cc
          internal/envelope.cc internal/feed.cc internal/journal.cc internal/keys.cc
          internal/lease_entries.cc internal/leases.cc internal/listing.cc internal/load_cursor.cc
          internal/moment.cc internal/overlay.cc internal/ticking_cells.cc
          internal/ticking_cursor.cc internal/tokens.cc internal/transaction.cc
          internal/universe.cc internal/universe_live.cc internal/view_cursor.cc
  PUBLIC worldkeep::chunks
  PRIVATE worldkeep::records OpenSSL::Crypto RocksDB::rocksdb-shared PkgConfig::libxxhash)
