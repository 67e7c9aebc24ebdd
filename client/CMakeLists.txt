worldkeep_library(client
  SOURCES connect.cc internal/remote_store.cc
  PUBLIC worldkeep::chunks
  PRIVATE worldkeep::api)
