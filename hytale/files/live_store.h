// Which of a world's stores the game would take its columns from. A change of provider leaves the
// old one on disk.
#pragma once

#include <optional>
#include <string>

#include "worldkeep/codecs/document.h"

namespace worldkeep::hytale {

inline constexpr const char* kProviderFile = "resources/ChunkStorage.json";
// Our plugin for the game, as a config's RequiredPlugins names it.
inline constexpr const char* kPluginName = "worldkeep:Storage";

// Whether a world's config gives its columns to that plugin.
bool WantsPlugin(const Document& config);

struct LiveStore {
  enum class Kind { kRegions, kRocksDb, kPlugin, kNowhere, kUnknown };

  Kind kind = Kind::kRegions;
  std::string type{};  // as the file names it
  const char* file = "";

  // `config` says what is wanted, and `provider`, which is that of kProviderFile, what the game has
  // last moved the columns to. Nothing if neither says.
  static std::optional<LiveStore> Of(const Document& config, const Document& provider);
};

}  // namespace worldkeep::hytale
