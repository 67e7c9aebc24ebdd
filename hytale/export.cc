#include "worldkeep/hytale/export.h"

#include <algorithm>

#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/hytale/internal/render.h"
#include "worldkeep/hytale/internal/staged_folder.h"
#include "worldkeep/hytale/region_file.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;

constexpr size_t kColumnsAtOnce = 64;

// A column as a region's blob, or anything else as a file.
absl::StatusOr<std::string> StoredForm(const StoredObject& object) {
  WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
  WK_ASSIGN_OR_RETURN(std::string bytes, Render(object.address, std::move(content)));
  return object.address.kind == ObjectKind::kColumn ? RegionWriter::MakeBlob(bytes)
                                                    : std::move(bytes);
}

absl::StatusOr<std::vector<WorldInfo>> ChooseWorlds(const UniverseInfo& universe,
                                                    const ExportOptions& options) {
  std::vector<WorldInfo> worlds = universe.worlds;
  if (options.world) {
    std::erase_if(worlds, [&](const WorldInfo& world) { return world.name != options.world; });
    if (worlds.empty()) return Refused("there is no world \"{}\"", *options.world);
  }
  if (worlds.empty()) return Refused("there is no world to export");
  if (options.as) {
    if (worlds.size() > 1)
      return Refused("there are several worlds; say with --world which to rename");
    WK_RETURN_IF_ERROR(CheckName("world", *options.as));
  }
  for (const WorldInfo& world : worlds) {
    if (world.incomplete) {
      return Refused("world \"{}\" is incomplete; run its import or restore again to finish it",
                     world.name);
    }
  }
  return worlds;
}

absl::Status ChooseGroup(const UniverseInfo& universe, const ExportOptions& options,
                         const WorldInfo& first_world, ExportReport& report) {
  const std::vector<std::string>& groups = universe.groups;
  if (options.group) {
    report.group = *options.group;
    if (std::ranges::count(groups, report.group) > 0 || report.group == kDefaultGroup) {
      return absl::OkStatus();
    }
    return Refused("there is no group \"{}\"", report.group);
  }
  if (options.world && !first_world.origin.group.empty()) {
    report.group = first_world.origin.group;
    return absl::OkStatus();
  }
  report.group = groups.size() == 1 ? groups.front() : kDefaultGroup;
  for (const std::string& other : groups) {
    if (other == report.group) continue;
    report.left_out.push_back(fmt::format(
        "group \"{}\": a save holds the players of one group; choose it with --group", other));
  }
  return absl::OkStatus();
}

class Exporter {
 public:
  Exporter(RecordReader& store, StagedFolder& folder, const ExportOptions& options,
           ExportReport& report)
      : store_(store), folder_(folder), options_(options), report_(report) {}

  absl::Status Run() {
    for (const std::string& world : report_.worlds) {
      if (!options_.progress) break;
      WK_ASSIGN_OR_RETURN(const uint64_t columns, store_.Count({ObjectKind::kColumn, world}));
      total_ += columns;
    }
    for (const std::string& world : report_.worlds) {
      const fs::path place = fs::path("worlds") / options_.as.value_or(world);
      WK_RETURN_IF_ERROR(folder_.PathFor(place / "chunks/").status());
      WK_RETURN_IF_ERROR(Copy({ObjectKind::kColumn, world}, place));
      WK_RETURN_IF_ERROR(FinishRegion());
      WK_RETURN_IF_ERROR(Copy({ObjectKind::kWorldResource, world}, place));
    }
    WK_RETURN_IF_ERROR(Copy({ObjectKind::kPlayer, report_.group}, "players"));
    return Copy({ObjectKind::kGroupResource, report_.group}, "");
  }

 private:
  absl::Status Copy(const ListRequest& request, const fs::path& place) {
    std::vector<StoredObject> objects;
    const size_t at_once = request.kind == ObjectKind::kColumn ? kColumnsAtOnce : 1;
    WK_RETURN_IF_ERROR(store_.LoadAll(request, report_.left_out, [&](StoredObject object) {
      objects.push_back(std::move(object));
      return objects.size() < at_once ? absl::OkStatus()
                                      : WriteAll(std::exchange(objects, {}), place);
    }));
    return WriteAll(objects, place);
  }

  absl::Status WriteAll(const std::vector<StoredObject>& objects, const fs::path& place) {
    std::vector<absl::StatusOr<std::string>> rendered(objects.size());
    ParallelFor(objects.size(), [&](size_t i) { rendered[i] = StoredForm(objects[i]); });
    for (size_t i = 0; i < objects.size(); ++i) {
      const Address& address = objects[i].address;
      if (absl::IsDataLoss(rendered[i].status())) {
        report_.left_out.push_back(MessageOf(rendered[i].status()));
        continue;
      }
      WK_ASSIGN_OR_RETURN(std::string bytes, std::move(rendered[i]));
      WK_RETURN_IF_ERROR(
          At(address.ToString(), address.kind == ObjectKind::kColumn
                                     ? WriteColumn(address.column, std::move(bytes), place)
                                     : WriteFile(address, bytes, place)));
    }
    if (options_.progress) options_.progress(report_.columns, total_);
    return absl::OkStatus();
  }

  absl::Status WriteFile(const Address& address, std::string_view bytes, const fs::path& place) {
    const bool player = address.kind == ObjectKind::kPlayer;
    WK_RETURN_IF_ERROR(CheckAddress(address));  // a service is not trusted with our paths
    if (address.in_world() && address.name.starts_with("chunks/") &&
        RegionPos::FromFileName(address.name.substr(address.name.find('/') + 1))) {
      return Refused("has the name of a region file");
    }
    WK_ASSIGN_OR_RETURN(
        const fs::path path,
        folder_.PathFor(place / (player ? address.player.ToString() + ".json" : address.name)));
    ++(player ? report_.players : report_.resources);
    return WriteNewFile(path, bytes);
  }

  absl::Status WriteColumn(ColumnPos column, std::string blob, const fs::path& place) {
    if (writer_ == nullptr || RegionPos::Of(column) != region_) {
      WK_RETURN_IF_ERROR(FinishRegion());
      region_ = RegionPos::Of(column);
      WK_ASSIGN_OR_RETURN(const fs::path path,
                          folder_.PathFor(place / "chunks" / region_.FileName()));
      WK_ASSIGN_OR_RETURN(RegionWriter writer, RegionWriter::Create(path));
      writer_ = std::make_unique<RegionWriter>(std::move(writer));
    }
    ++report_.columns;
    return writer_->Add(IndexInMap(column.x, column.z), std::move(blob));
  }

  absl::Status FinishRegion() {
    return writer_ == nullptr ? absl::OkStatus() : std::exchange(writer_, nullptr)->Finish();
  }

  RecordReader& store_;
  StagedFolder& folder_;
  const ExportOptions& options_;
  ExportReport& report_;
  uint64_t total_ = 0;
  RegionPos region_;
  std::unique_ptr<RegionWriter> writer_;
};

}  // namespace

absl::StatusOr<ExportReport> Export(RecordReader& store, const fs::path& folder,
                                    const ExportOptions& options) {
  ExportReport report;
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  WK_ASSIGN_OR_RETURN(const std::vector<WorldInfo> worlds, ChooseWorlds(universe, options));
  WK_RETURN_IF_ERROR(ChooseGroup(universe, options, worlds.front(), report));
  for (const WorldInfo& world : worlds) report.worlds.push_back(world.name);

  WK_ASSIGN_OR_RETURN(const auto staged, StagedFolder::Create(folder));
  WK_RETURN_IF_ERROR(Exporter(store, *staged, options, report).Run());
  WK_RETURN_IF_ERROR(staged->Publish());
  report.revision = universe.revision;
  return report;
}

}  // namespace worldkeep::hytale
