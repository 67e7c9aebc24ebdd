#include "cli/games.h"

#include <fmt/ranges.h>

#include "cli/text_file.h"
#include "codecs/inspect.h"
#include "hytale/export.h"
#include "hytale/materials.h"
#include "hytale/save.h"
#include "luanti/export.h"
#include "luanti/materials.h"
#include "luanti/players.h"
#include "luanti/save.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

absl::StatusOr<std::unique_ptr<saves::Save>> FindOfAnyGame(std::filesystem::path path,
                                                           bool may_be_empty) {
  constexpr int kDeepest = 4;
  if (path.filename() == "map.sqlite" || path.filename() == "world.mt")
    path = path.has_parent_path() ? path.parent_path() : ".";
  WK_ASSIGN_OR_RETURN(const std::shared_ptr<saves::FileTree> tree, saves::FileTree::Open(path));
  std::vector<std::string> worlds = luanti::Save::WorldsIn(*tree, 0);
  if (worlds.empty()) {
    absl::StatusOr<hytale::Save> save = hytale::Save::Find(tree, may_be_empty);
    if (save.ok() ? save->worlds.empty() : IsNoSave(save.status()))
      worlds = luanti::Save::WorldsIn(*tree, kDeepest);
    if (worlds.empty() && IsNoSave(save.status()))
      return FailedPrecondition("{}; nor is there one of Luanti (with world.mt)",
                                MessageOf(save.status()));
    if (worlds.empty()) {
      WK_RETURN_IF_ERROR(save.status());
      return std::make_unique<hytale::Save>(*std::move(save));
    }
  }
  if (worlds.size() > 1)
    return FailedPrecondition("{} holds several worlds of Luanti ({}); name the folder of one",
                              path.string(), fmt::join(worlds, ", "));
  WK_ASSIGN_OR_RETURN(luanti::Save save, luanti::Save::Survey(tree, worlds.front()));
  return std::make_unique<luanti::Save>(std::move(save));
}

}  // namespace

absl::StatusOr<std::unique_ptr<saves::Save>> FindSave(const std::filesystem::path& path) {
  return FindOfAnyGame(path, false);
}

bool IsNoSave(const absl::Status& failure) {
  return MessageOf(failure).starts_with(hytale::kNoWorldFound);
}

absl::StatusOr<std::unique_ptr<saves::Save>> FindSaveToFill(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored))
    return FailedPrecondition("{} is an archive or another file; only a folder can be written into",
                              path.string());
  return FindOfAnyGame(path, true);
}

absl::StatusOr<saves::ExportReport> ExportSave(RecordReader& store,
                                               const std::filesystem::path& folder,
                                               saves::ExportOptions options) {
  WK_ASSIGN_OR_RETURN(UniverseInfo universe, store.Describe());
  std::vector<WorldInfo>& worlds = universe.worlds;
  std::erase_if(worlds, [&](const WorldInfo& world) {
    return options.world ? world.name != options.world : world.temporary;
  });
  const auto is_luanti = [](const WorldInfo& world) { return world.origin.game == games::kLuanti; };
  if (worlds.empty() || !std::ranges::all_of(worlds, is_luanti))
    return hytale::Export(store, folder, options);
  if (worlds.size() == 1) options.world = worlds.front().name;
  return luanti::Export(store, folder, options);
}

std::map<std::string, console::PlayerFile> PlayerFiles() {
  return {{std::string(games::kLuanti), {luanti::kPlayersFile, luanti::ReadPlayers}}};
}

absl::StatusOr<map::Looks> LooksOf(RecordReader& store, const WorldInfo& world,
                                   const std::optional<std::string>& colours_file) {
  if (world.origin.game != games::kLuanti) {
    if (colours_file) return FailedPrecondition("--colors is for a world of Luanti");
    return hytale::MapLooks();
  }
  const Address own = Address::WorldResource(world.name, luanti::kColoursFile);
  std::string colours;
  if (colours_file) {
    WK_ASSIGN_OR_RETURN(colours, ReadTextFile(*colours_file));
  } else {
    WK_ASSIGN_OR_RETURN(const StoredObject stored, store.LoadOne(own));
    const Content content = stored.Unpack().value_or(Content());
    if (const auto* bytes = std::get_if<Bytes>(&content)) colours = bytes->view();
  }
  absl::StatusOr<map::Looks> looks = luanti::MapLooks(colours);
  if (!looks.ok()) return At(colours_file.value_or(own.ToString()), looks.status());
  looks->edition = ContentHash(Bytes(colours));
  return looks;
}

}  // namespace worldkeep::cli
