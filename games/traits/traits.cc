#include "games/traits/traits.h"

#include <algorithm>
#include <array>

#include "chunks/block_change.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::games {
namespace {

// Its world.mt can have the password of a database, and a mod keeps what it likes in the folder.
constexpr auto kLuantiPublic =
    std::to_array<std::string_view>({"colors.txt", "env_meta.txt", "map_meta.txt"});
constexpr auto kLuantiAccounts =
    std::to_array<std::string_view>({"auth.db/", "auth.sqlite", "auth.txt", "ipban.txt"});

constexpr auto kGames = std::to_array<Traits>({
    {"", "Hytale", {0, kStandardSections - 1}, kRotations},
    {kLuanti,
     "Luanti",
     {-1024, 1023},
     256,
     "ignore",
     true,
     kLuantiPublic,
     kLuantiAccounts,
     "Luanti generates anew any land that this removes, in cubes of 80 nodes. Caves, ores and "
     "trees can then appear in what stayed, up to 96 nodes away",
     "air"},
});

}  // namespace

bool Traits::IsVoid(std::string_view block) const {
  return !ungenerated.empty() && (block == ungenerated || block == kEmpty);
}

bool Traits::IsPrivate(std::string_view file) const {
  return !public_files.empty() && std::ranges::count(public_files, file) == 0;
}

bool Traits::HasAccounts(std::string_view file) const {
  return std::ranges::any_of(account_files, [file](std::string_view each) {
    return each.ends_with('/') ? file.starts_with(each) : file == each;
  });
}

const Traits& TraitsOf(std::string_view game) {
  const auto* found = std::ranges::find(kGames, game, &Traits::name);
  return found == kGames.end() ? kGames.front() : *found;
}

absl::Status CheckGame(std::string_view game) {
  if (TraitsOf(game).name == game) return absl::OkStatus();
  return Invalid("this release knows no game \"{}\"", Printable(game.substr(0, kMaxNameBytes)));
}

}  // namespace worldkeep::games
