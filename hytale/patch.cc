#include "worldkeep/hytale/patch.h"

#include <fcntl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "worldkeep/chunks/internal/history/entity_moves.h"
#include "worldkeep/chunks/internal/history/when.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/json.h"
#include "worldkeep/hytale/internal/file_swaps.h"
#include "worldkeep/hytale/internal/render.h"
#include "worldkeep/hytale/save.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{2} << 30;

// Empty if there is none.
absl::StatusOr<std::string> ReadIfThere(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error) && !error) return "";
  WK_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  WK_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  if (size > kLargestFile)
    return Invalid("{} is larger than the limit of {} GiB", path.string(), kLargestFile >> 30);
  return file.Read(0, size);
}

// Outside the universe, where neither the game nor an import takes the old files for data.
fs::path DefaultKeep(const Save& save) {
  fs::path beside = save.place;
  if (!save.universe && beside.parent_path().filename() == "worlds")
    beside = beside.parent_path().parent_path();
  std::string time = FormatTime(WallNow());
  std::erase_if(time, [](char each) { return each == '-' || each == ':'; });
  return beside.parent_path() / "worldkeep-replaced" / time;
}

absl::StatusOr<const SaveWorld*> FindWorld(const Save& save, const WorldInfo& world,
                                           const std::optional<std::string>& as) {
  std::vector<std::string> names;
  const SaveWorld* found = nullptr;
  for (const SaveWorld& each : save.worlds) {
    names.push_back(each.name);
    const bool is_it = as                        ? each.name == *as
                       : world.origin.world == 0 ? each.name == world.name
                                                 : each.identity == world.origin.world;
    if (is_it && (found == nullptr || each.name == world.name)) found = &each;
  }
  if (found == nullptr) {
    return Refused("the save has no world {} \"{}\"; say with --as which to write into: {}",
                   as ? "called" : "that is known to be", as.value_or(world.name),
                   fmt::join(names, ", "));
  }
  WK_RETURN_IF_ERROR(found->readable);
  if (found->stores_nothing)
    return Refused("the game keeps no columns of world \"{}\", whose chunk storage is \"Empty\"",
                   found->name);
  return found;
}

class Patcher {
 public:
  Patcher(RecordReader& then, const Save& save, const fs::path& root, const PatchOptions& options)
      : then_(then),
        save_(save),
        root_(root),
        options_(options),
        keep_in_(options.keep_in ? fs::path(*options.keep_in) : DefaultKeep(save)),
        swaps_(root / save.path, keep_in_) {}

  absl::StatusOr<PatchReport> Run(RecordReader& now) {
    if (options_.scope.area) WK_RETURN_IF_ERROR(PatchArea(now));
    if (options_.scope.player) WK_RETURN_IF_ERROR(PatchPlayer());
    if (!options_.dry_run) WK_RETURN_IF_ERROR(swaps_.Swap());
    return std::move(report_);
  }

 private:
  absl::Status Replace(const fs::path& path, bool exists, std::string_view content) {
    report_.files.push_back(path.lexically_normal());
    if (options_.dry_run) return absl::OkStatus();
    if (exists) report_.kept_in = keep_in_;
    return swaps_.Stage(path, content);
  }

  absl::Status PatchArea(RecordReader& now) {
    const Scope& scope = options_.scope;
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, then_.Describe());
    const WorldInfo* world = universe.FindWorld(scope.world);
    if (world == nullptr)
      return Refused("there is no world \"{}\" at revision {}", scope.world,
                     universe.revision.number);
    if (world->incomplete)
      return Refused("world \"{}\" is incomplete at revision {}", scope.world,
                     universe.revision.number);
    WK_ASSIGN_OR_RETURN(const SaveWorld* target, FindWorld(save_, *world, options_.as));
    WK_ASSIGN_OR_RETURN(moves_, EntityMoves::Find(then_, now, scope));
    report_.remarks = moves_.notes();
    report_.left_out = moves_.unread();
    if (save_.Modified() > options_.imported) {
      report_.remarks.emplace_back(
          "the save is newer than its last import, so an entity that has crossed the area's border "
          "since is doubled or lost; import it first");
    }

    std::set<RegionPos> regions;
    WK_RETURN_IF_ERROR(
        then_.ListAll({ObjectKind::kColumn, scope.world, scope.area}, [&](const Listing& listing) {
          for (const ListedObject& column : listing.objects)
            regions.insert(RegionPos::Of(column.address.column));
          return absl::OkStatus();
        }));
    const RegionPos min = RegionPos::Of(scope.area->min);
    const RegionPos max = RegionPos::Of(scope.area->max);
    for (const auto& [region, file] : target->regions) {
      if (Area{{min.x, min.z}, {max.x, max.z}}.Contains({region.x, region.z}))
        regions.insert(region);
    }
    for (const RegionPos region : regions) {
      const fs::path path = root_ / target->path / "chunks" / region.FileName();
      WK_RETURN_IF_ERROR(At(path.lexically_normal().string(), PatchRegion(region, path)));
    }
    if (report_.columns + report_.removed + report_.unchanged > 0 || !report_.left_out.empty())
      return absl::OkStatus();
    return Refused("neither world \"{}\" nor the save has a column in that area", scope.world);
  }

  absl::Status PatchRegion(RegionPos region, const fs::path& path) {
    const Area& area = *options_.scope.area;
    WK_ASSIGN_OR_RETURN(std::string file, ReadIfThere(path));
    const bool exists = !file.empty();
    const RegionReader::Source source = [&file](uint64_t offset, size_t size) {
      return file.substr(std::min(offset, file.size()), size);
    };
    // Nothing is lost by replacing a file that is damaged throughout, if all of it is to be
    // written.
    const bool covered = area.Contains(region.area().min) && area.Contains(region.area().max);
    if (!exists || (covered && absl::IsDataLoss(RegionReader::Open(source).status())))
      file = RegionWriter::EmptyFile();
    WK_ASSIGN_OR_RETURN(const RegionReader reader, RegionReader::Open(source));

    std::vector<Address> addresses;
    region.area().ForEach([&](ColumnPos at) {
      if (area.Contains(at)) addresses.push_back(Address::Column(options_.scope.world, at));
    });
    std::map<int, std::string> blobs;
    WK_RETURN_IF_ERROR(then_
                           .Load(std::move(addresses), {},
                                 [&](const StoredObject& column) -> absl::Status {
                                   const absl::StatusOr<std::optional<std::string>> bson =
                                       BsonOf(column);
                                   if (!bson.ok() && !IsPassing(bson.status())) {
                                     report_.left_out.push_back(MessageOf(bson.status()));
                                     return absl::OkStatus();
                                   }
                                   WK_RETURN_IF_ERROR(bson.status());
                                   const int slot =
                                       IndexInMap(column.address.column.x, column.address.column.z);
                                   if (reader.Read(slot) == bson) {
                                     report_.unchanged += *bson ? 1 : 0;
                                   } else {
                                     ++(*bson ? report_.columns : report_.removed);
                                     blobs[slot] = *bson ? RegionWriter::MakeBlob(**bson) : "";
                                   }
                                   return absl::OkStatus();
                                 })
                           .status());
    if (blobs.empty()) {
      swaps_.Leave(path);
      return absl::OkStatus();
    }
    WK_ASSIGN_OR_RETURN(const std::string patched, reader.WithBlobs(std::move(blobs)));
    return Replace(path, exists, patched);
  }

  absl::StatusOr<std::optional<std::string>> BsonOf(const StoredObject& column) {
    if (absl::IsNotFound(column.status)) return std::nullopt;
    WK_ASSIGN_OR_RETURN(Content content, column.Unpack());
    WK_RETURN_IF_ERROR(moves_.Apply(column.address, std::get<Document>(content)));
    WK_ASSIGN_OR_RETURN(Rendered rendered, Render(column.address, std::move(content)));
    if (!rendered.left_out.empty()) report_.left_out.push_back(std::move(rendered.left_out));
    return std::move(rendered.bytes);
  }

  absl::Status PatchPlayer() {
    if (!save_.universe)
      return Refused("{} is a world on its own, and has no players", root_.string());
    const Address address = Address::Player(*options_.scope.player, options_.scope.group);
    WK_ASSIGN_OR_RETURN(const StoredObject player, then_.LoadOne(address));
    WK_ASSIGN_OR_RETURN(Content content, player.Unpack());
    WK_ASSIGN_OR_RETURN(const Rendered rendered, Render(address, std::move(content)));
    const std::string& text = rendered.bytes;
    const fs::path path = root_ / save_.path / "players" / (address.player.ToString() + ".json");
    WK_ASSIGN_OR_RETURN(const std::string old, ReadIfThere(path));
    if (FromJson(old, JsonDialect::kHytale) == FromJson(text, JsonDialect::kHytale)) {
      ++report_.unchanged;
      swaps_.Leave(path);
      return absl::OkStatus();
    }
    ++report_.players;
    return Replace(path, !old.empty(), text);
  }

  RecordReader& then_;
  const Save& save_;
  const fs::path& root_;
  const PatchOptions& options_;
  fs::path keep_in_;
  FileSwaps swaps_;
  EntityMoves moves_;
  PatchReport report_;
};

}  // namespace

absl::StatusOr<PatchReport> Patch(RecordReader& then, RecordReader& now, const fs::path& path,
                                  const PatchOptions& options) {
  WK_ASSIGN_OR_RETURN(const Save save, Save::Find(path));
  std::error_code ignored;
  if (!fs::is_directory(path, ignored))
    return Refused("{} is an archive; only a folder can be written into", path.string());
  for (const SaveWorld& world : save.worlds) {
    for (const auto& [region, file] : world.regions) {
      if (!options.dry_run && IsOpenElsewhere(path / file))
        return Refused("{} is open in another program; stop the server first",
                       (path / file).string());
    }
  }
  return Patcher(then, save, path, options).Run(now);
}

}  // namespace worldkeep::hytale
