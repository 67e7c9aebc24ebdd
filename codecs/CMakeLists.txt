worldkeep_library(codecs
  SOURCES bson.cc builder_codec.cc bytes.cc capnp.cc codec.cc data_codec.cc shape_definition.cc document.cc
          duration.cc json_reader.cc json_writer.cc standard_codecs.cc status.cc uuid.cc
          validators.cc vocabulary.cc
          internal/capnp_io.cc internal/compact_json.cc internal/inspect.cc
          internal/payload_size.cc internal/same_type.cc internal/text.cc
  PUBLIC absl::status absl::statusor fmt::fmt
  PRIVATE worldkeep::records absl::cord absl::strings nlohmann_json::nlohmann_json
          PkgConfig::libbson PkgConfig::libxxhash)
