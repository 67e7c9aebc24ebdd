worldkeep_library(world
  SOURCES built_in_systems.cc changes.cc hytale_items.cc lease.cc subscription.cc world.cc
          world_storage.cc
          leases/claim_tracker.cc leases/lease_client.cc
          loading/column_decoder.cc loading/column_loader.cc loading/column_replicas.cc loading/player_loader.cc
          loading/resource_loader.cc
          objects/entity_placement.cc objects/object_tracker.cc objects/object_tracker_sync.cc
          objects/posts.cc objects/save_units.cc objects/stored_column.cc objects/tick_recorder.cc
          objects/tracked_objects.cc objects/transfers.cc objects/value_check.cc
          saving/autosave.cc saving/batch_writer.cc saving/departures.cc
          saving/refusals.cc saving/save_batch.cc saving/undo.cc
          sharing/mailboxes.cc sharing/neighbours.cc sharing/post_tracker.cc
  PUBLIC worldkeep::jobs
  PRIVATE absl::strings PkgConfig::libxxhash)
