// A part of a universe.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/record_reader.h"

namespace worldkeep {

// All that it names; with nothing named, all worlds that are not temporary and all groups.
struct Scope {
  std::string world{};           // its columns and resources
  std::optional<Area> area{};    // narrows the world to these columns
  std::string group{};           // its players and resources
  std::optional<Uuid> player{};  // narrows the group to this player

  bool is_everything() const { return world.empty() && group.empty(); }
  bool Contains(const Address& address) const;
  absl::Status Check() const;

  // The worlds and groups in the scope. A group need not exist.
  std::vector<std::string> WorldsOf(const UniverseInfo& universe) const;
  // If the scope is everything, this skips unreadable worlds and adds the causes to `left_out`.
  std::vector<std::string> WorldsOf(const UniverseInfo& universe,
                                    std::vector<std::string>& left_out) const;
  std::vector<std::string> GroupsOf(const UniverseInfo& universe) const;

  friend bool operator==(const Scope&, const Scope&) = default;
};

}  // namespace worldkeep
