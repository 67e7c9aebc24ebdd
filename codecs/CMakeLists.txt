worldkeep_library(codecs
  SOURCES bson.cc builder_codec.cc bytes.cc capnp.cc capnp_io.cc codec.cc data_codec.cc document.cc
          duration.cc inspect.cc json_reader.cc json_writer.cc same_type.cc
          shape_definition.cc standard_codecs.cc uuid.cc validators.cc vocabulary.cc
  PUBLIC worldkeep::util
  PRIVATE worldkeep::schemas absl::strings $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          PkgConfig::libbson PkgConfig::libxxhash)
