worldkeep_library(service
  SOURCES certificate.cc server.cc standby.cc internal/acceptor.cc internal/calls.cc
          internal/listening.cc internal/request.cc
          internal/fair_pool.cc internal/gate.cc internal/metrics.cc internal/shares.cc
          internal/timers.cc internal/workers.cc internal/workspace.cc
          internal/decode_write.cc internal/encodings.cc internal/plain_column_edit.cc
          internal/plain_column_load.cc internal/authority.cc
          internal/history_service.cc internal/jobs_service.cc internal/leases_service.cc
          internal/objects_service.cc internal/streams_service.cc internal/tokens_service.cc
          internal/upkeep_service.cc internal/world_pages.cc internal/worlds_service.cc
  PUBLIC worldkeep::storage
  PRIVATE worldkeep::api absl::strings gRPC::grpc++_reflection OpenSSL::SSL PkgConfig::prometheus)
