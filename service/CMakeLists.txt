worldkeep_library(service
  SOURCES server.cc internal/decode_write.cc internal/encodings.cc internal/gate.cc
          internal/history_service.cc internal/jobs_service.cc
          internal/leases_service.cc internal/metrics.cc internal/objects_service.cc
          internal/plain_column_edit.cc internal/plain_column_load.cc internal/streams_service.cc
          internal/timers.cc internal/tokens_service.cc internal/upkeep_service.cc
          internal/world_pages.cc internal/worlds_service.cc internal/listening.cc standby.cc
  PUBLIC worldkeep::storage
  PRIVATE worldkeep::api absl::strings gRPC::grpc++_reflection
          OpenSSL::Crypto PkgConfig::prometheus)
