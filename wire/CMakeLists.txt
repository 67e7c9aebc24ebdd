worldkeep_library(wire
  SOURCES acceptor.cc admin_wire.cc history_wire.cc jobs_wire.cc live_wire.cc plain_document.cc wire.cc
          worlds_wire.cc
  PUBLIC worldkeep::api worldkeep::records
  PRIVATE absl::synchronization)
