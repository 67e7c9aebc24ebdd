worldkeep_library(service
  SOURCES certificate.cc server.cc standby.cc
          calls/admission.cc calls/authority.cc calls/calls.cc calls/metrics.cc calls/request.cc
          calls/timers.cc
          encodings/column_changes.cc encodings/decode_write.cc encodings/encodings.cc
          encodings/form.cc encodings/plain_column_edit.cc encodings/plain_column_load.cc
          handlers/admin_service.cc handlers/history_service.cc handlers/jobs_service.cc
          handlers/live_service.cc handlers/objects_service.cc handlers/worlds_service.cc
          limits/fair_pool.cc limits/shares.cc limits/workers.cc limits/workspace.cc
          network/listening.cc
  PUBLIC worldkeep::storage
  PRIVATE worldkeep::hytale_column worldkeep::wire absl::strings gRPC::grpc++_reflection
          OpenSSL::SSL PkgConfig::prometheus)
