worldkeep_library(storage
  SOURCES open.cc engines/rocksdb_engine.cc
          internal/commit_check.cc internal/data_directory.cc internal/entries.cc
          internal/envelope.cc internal/keys.cc internal/listing.cc internal/load_cursor.cc
          internal/transaction.cc internal/universe.cc internal/moment.cc
  PUBLIC worldkeep::chunks
  PRIVATE worldkeep::records RocksDB::rocksdb-shared PkgConfig::libxxhash)
