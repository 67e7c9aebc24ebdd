worldkeep_library(service
  SOURCES server.cc internal/encodings.cc internal/load_stream.cc internal/plain_column_edit.cc
          internal/plain_column_load.cc internal/plain_document.cc internal/services.cc
  PUBLIC worldkeep::storage
  PRIVATE worldkeep::api worldkeep::hytale)
