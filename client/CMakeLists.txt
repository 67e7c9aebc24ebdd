worldkeep_library(client
  SOURCES connect.cc find_claims.cc nodes.cc remote_admin.cc remote_history.cc remote_jobs.cc remote_live.cc
          remote_store.cc remote_worlds.cc rpc_client.cc
  PUBLIC worldkeep::world
  PRIVATE worldkeep::wire)
