worldkeep_library(codecs
  SOURCES bson.cc builder_codec.cc bytes.cc capnp.cc codec.cc document.cc duration.cc json_reader.cc
          json_writer.cc standard_codecs.cc status.cc uuid.cc validators.cc vocabulary.cc
          internal/capnp_io.cc internal/compact_json.cc internal/data_codec.cc internal/inspect.cc
          internal/payload_size.cc internal/same_type.cc internal/shape_definition.cc
          internal/text.cc
  # No installed header includes fmt.
  PUBLIC absl::status absl::statusor $<BUILD_INTERFACE:fmt::fmt>
  PRIVATE worldkeep::records absl::cord absl::strings fmt::fmt
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PkgConfig::libbson PkgConfig::libxxhash)
