// What a universe stores, and how each such object is named.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// A group is a named set of players and shared resources. It exists once something is put in it.
inline constexpr const char* kDefaultGroup = "default";

// These numbers are stored.
enum class ObjectKind : uint8_t {
  kColumn = 1,
  kPlayer = 2,
  kWorldResource = 3,
  kGroupResource = 4,
  kWorld = 5,  // only to claim it
};

constexpr bool InWorld(ObjectKind kind) {
  return kind != ObjectKind::kPlayer && kind != ObjectKind::kGroupResource;
}
constexpr bool IsResource(ObjectKind kind) {
  return kind == ObjectKind::kWorldResource || kind == ObjectKind::kGroupResource;
}

// A resource is a document, or the bytes of a file that is not JSON.
using Content = std::variant<Document, Bytes>;

struct Address {
  ObjectKind kind = ObjectKind::kColumn;
  std::string owner;  // a world or a group, by kind
  ColumnPos column{};
  Uuid player{};
  // A resource's name is its path in a Hytale world or universe folder: "resources/Time.json".
  std::string name{};

  static Address Column(std::string world, ColumnPos column) {
    return {ObjectKind::kColumn, std::move(world), column};
  }
  static Address World(std::string world) { return {ObjectKind::kWorld, std::move(world)}; }
  static Address Player(Uuid player, std::string group = kDefaultGroup) {
    return {ObjectKind::kPlayer, std::move(group), {}, player};
  }
  static Address WorldResource(std::string world, std::string name) {
    return {ObjectKind::kWorldResource, std::move(world), {}, {}, std::move(name)};
  }
  static Address GroupResource(std::string name, std::string group = kDefaultGroup) {
    return {ObjectKind::kGroupResource, std::move(group), {}, {}, std::move(name)};
  }

  bool in_world() const { return InWorld(kind); }
  bool is_resource() const { return IsResource(kind); }

  // For messages: `world "default", column -32,32`.
  std::string ToString() const;

  friend auto operator<=>(const Address&, const Address&) = default;
};

}  // namespace worldkeep
