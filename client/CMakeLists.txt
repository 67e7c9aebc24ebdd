worldkeep_library(client
  SOURCES connect.cc internal/caller.cc internal/nodes.cc internal/remote_admin.cc
          internal/remote_history.cc internal/remote_jobs.cc internal/remote_live.cc
          internal/remote_store.cc internal/remote_worlds.cc
  PUBLIC worldkeep::chunks
  PRIVATE worldkeep::api)
