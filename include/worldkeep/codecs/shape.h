// What a codec stores, as data. Replication, the reference page and the conformance check all read
// it, so a component's declaration is their only source. Threads may share a shape.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worldkeep/codecs/document.h"

namespace worldkeep {

// Who is sent a field. An entity's owner also gets what everyone gets.
enum class Audience : uint8_t { kNobody, kOwner, kEveryone };

struct Shape;

struct FieldShape {
  std::string key;           // as it is stored
  std::string declared_key;  // empty unless StoredAs has given it another
  std::shared_ptr<const Shape> shape;
  Value default_value;
  std::vector<std::string> aliases;
  std::string description;
  std::string unit;
  std::optional<double> least;
  std::optional<double> most;
  Audience audience = Audience::kNobody;
  bool required = false;
  bool transient = false;
  bool hidden = false;
};

struct Shape {
  enum class Kind : uint8_t {
    kOpaque,  // a hand-written codec, which says nothing of itself
    kBool,
    kInteger,
    kNumber,
    kString,
    kBytes,
    kUuid,
    kDocument,
    kEnum,
    kList,
    kMap,
    kOptional,
    kStruct,
    kHolder,
  };

  Kind kind = Kind::kOpaque;
  std::shared_ptr<const Shape> element{};  // of a list, a map or an optional
  std::vector<std::string> choices{};      // of an enum
  std::vector<FieldShape> fields{};        // of a struct
  int version = 0;                         // of a struct
  std::string name{};                      // of a type of vocabulary.h
};

}  // namespace worldkeep
