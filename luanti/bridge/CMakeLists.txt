# Apart from the rest, so that its fuzzer needs no gRPC.
worldkeep_library(luanti_pg
  SOURCES pg_channel.cc pg_session.cc pg_start.cc statements.cc
  PUBLIC worldkeep::luanti
  PRIVATE absl::strings OpenSSL::Crypto)

worldkeep_library(luanti_bridge
  SOURCES bridge.cc played_map.cc world_claim.cc
  PUBLIC worldkeep::client worldkeep::luanti_pg
  PRIVATE worldkeep::wire)
