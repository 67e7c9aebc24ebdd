// The facts about a game that the core needs. Threads may share these.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "worldkeep/chunks/streams.h"

namespace worldkeep::games {

struct Traits {
  // As in WorldOrigin. Empty for Hytale, whose model is also that of a game's own worlds.
  std::string_view name;
  std::string_view title;
  Heights heights;  // the sections that a save holds
  int rotations = 0;
  // The block of a cell that the game has yet to generate, in a column that is stored. A game that
  // has one names its air too, and "Empty" is then a cell of which nothing is stored.
  std::string_view ungenerated{};
  // The game writes its files itself, also while it plays from worldkeep, so a claim of the world
  // does not keep an import from bringing them in. No rollback changes them.
  bool keeps_own_files = false;
  // If there are any, every other file of a world is for admins alone.
  std::span<const std::string_view> public_files{};
  // The files with accounts, or the folders, which end in a slash.
  std::span<const std::string_view> account_files{};
  std::string_view on_removal{};  // for a person: what follows if land is removed
  std::string_view air{};         // its name for that, beside "Empty"

  bool IsVoid(std::string_view block) const;
  bool IsPrivate(std::string_view file) const;
  bool HasAccounts(std::string_view file) const;
};

inline constexpr std::string_view kLuanti = "luanti";

// Hytale's for a name that CheckGame refuses.
const Traits& TraitsOf(std::string_view game);

absl::Status CheckGame(std::string_view game);

}  // namespace worldkeep::games
