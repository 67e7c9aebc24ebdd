worldkeep_library(backup
  SOURCES backup_reader.cc create.cc manifest.cc packs.cc prune.cc replay.cc repository.cc
          tree.cc verify.cc walk.cc
  PUBLIC worldkeep::compare
  PRIVATE worldkeep::games absl::flat_hash_map absl::strings absl::time
          OpenSSL::Crypto PkgConfig::libxxhash)
