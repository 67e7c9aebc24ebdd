#include "hytale/export.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "chunks/names.h"
#include "hytale/exporting/render.h"
#include "hytale/exporting/world_config.h"
#include "hytale/region_file.h"
#include "saves/staged_folder.h"
#include "util/errors.h"
#include "util/thread_pool.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;
using saves::ExportOptions;
using saves::ExportReport;
using saves::kUnfinishedExport;
using saves::StagedFolder;

constexpr size_t kColumnsAtOnce = 64;

// A column as a region's blob, or anything else as a file.
absl::StatusOr<Rendered> StoredForm(const StoredObject& object) {
  WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
  WK_ASSIGN_OR_RETURN(Rendered rendered, Render(object.address, std::move(content)));
  if (object.address.kind == ObjectKind::kColumn)
    rendered.bytes = RegionWriter::MakeBlob(rendered.bytes);
  return rendered;
}

// Oldest first.
absl::StatusOr<std::vector<WorldInfo>> ChooseWorlds(const UniverseInfo& universe,
                                                    const ExportOptions& options,
                                                    ExportReport& report) {
  std::vector<WorldInfo> worlds = universe.worlds;
  if (options.world) {
    std::erase_if(worlds, [&](const WorldInfo& world) { return world.name != options.world; });
    if (worlds.empty()) return FailedPrecondition("there is no world \"{}\"", *options.world);
  }
  if (worlds.empty()) return FailedPrecondition("there is no world to export");
  if (options.as) {
    if (worlds.size() > 1)
      return FailedPrecondition("there are several worlds; say with --world which to rename");
    WK_RETURN_IF_ERROR(CheckName("world", *options.as));
  }
  std::ranges::stable_sort(worlds, {}, &WorldInfo::id);
  std::vector<WorldInfo> chosen;
  std::map<std::string, std::string> by_lower_case;
  for (WorldInfo& world : worlds) {
    if (!world.unreadable.empty()) {
      report.left_out.push_back(world.unreadable);
    } else if (!world.origin.game.empty()) {
      report.left_out.push_back(fmt::format("world \"{}\" is of {}; export it alone with --world",
                                            world.name, world.traits().title));
    } else if (world.incomplete) {
      report.left_out.push_back(fmt::format(
          "world \"{}\" is incomplete; run its import or restore again to finish it", world.name));
    } else if (const auto [other, added] =
                   by_lower_case.emplace(absl::AsciiStrToLower(world.name), world.name);
               !added) {
      report.left_out.push_back(fmt::format(
          "world \"{}\": the game takes its name for that of \"{}\", and would load only one; "
          "rename it, or export it with --world and --as",
          world.name, other->second));
    } else {
      chosen.push_back(std::move(world));
    }
  }
  if (chosen.empty() && (options.world || options.as || universe.groups.empty()))
    return FailedPrecondition("{}", report.left_out.front());
  return chosen;
}

absl::Status ChooseGroup(const UniverseInfo& universe, const ExportOptions& options,
                         const std::vector<WorldInfo>& worlds, ExportReport& report) {
  const std::vector<std::string>& groups = universe.groups;
  if (options.group) {
    report.group = *options.group;
    if (std::ranges::count(groups, report.group) > 0 || report.group == kDefaultGroup) {
      return absl::OkStatus();
    }
    return FailedPrecondition("there is no group \"{}\"", report.group);
  }
  if (options.world && !worlds.front().origin.group.empty()) {
    report.group = worlds.front().origin.group;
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

// The paths that an export has taken, relative to its folder. A resource can have any name, and a
// save has room for one file or one folder of each.
class ExportNames {
 public:
  void AddFolder(const fs::path& folder) {
    for (fs::path each = folder; !each.empty(); each = each.parent_path()) folders_.insert(each);
  }

  // Fails if the path is taken, or would be a region's.
  absl::Status AddFile(const fs::path& file) {
    if (folders_.contains(file) || *file.begin() == kUnfinishedExport)
      return FailedPrecondition("cannot be written as {}, since that is a folder", file.string());
    for (fs::path each = file; !each.empty(); each = each.parent_path()) {
      if (files_.contains(each))
        return FailedPrecondition("cannot be written as {}, since {} is another file",
                                  file.string(), each.string());
      if (each.parent_path().filename() == "chunks" && *each.begin() == "worlds" &&
          RegionOfFileName(each.filename().string()))
        return FailedPrecondition("has the name of a region file");
    }
    AddFolder(file.parent_path());
    files_.insert(file);
    return absl::OkStatus();
  }

 private:
  std::set<fs::path> folders_;
  std::set<fs::path> files_;
};

class Exporter {
 public:
  Exporter(RecordReader& store, StagedFolder& folder, const ExportOptions& options,
           ExportReport& report)
      : store_(store), folder_(folder), options_(options), report_(report) {}

  absl::Status Run(const std::vector<WorldInfo>& worlds) {
    for (const WorldInfo& world : worlds) {
      if (!options_.progress) break;
      WK_ASSIGN_OR_RETURN(const uint64_t columns, store_.Count({ObjectKind::kColumn, world.name}));
      total_ += columns;
    }
    WorldConfigs configs(store_, report_.notes);
    for (const WorldInfo& world : worlds) {
      const std::string name = options_.as.value_or(world.name);
      WK_RETURN_IF_ERROR(CheckName("world", name));  // a service is not trusted with our paths
      WK_ASSIGN_OR_RETURN(settings_, configs.FilesFor(world, name));
      WK_RETURN_IF_ERROR(CopyWorld(world.name, fs::path("worlds") / name));
    }
    names_.AddFolder("players");
    WK_ASSIGN_OR_RETURN(const std::string players, GroupOfPlayers(worlds));
    WK_RETURN_IF_ERROR(Copy({ObjectKind::kPlayer, players}, "players"));
    return Copy({ObjectKind::kGroupResource, report_.group}, "");
  }

 private:
  // A server of a network has the files of its own group, and may have the players of another.
  absl::StatusOr<std::string> GroupOfPlayers(const std::vector<WorldInfo>& worlds) {
    if (options_.group || !options_.world) return report_.group;
    const std::string& world = worlds.front().name;
    WK_ASSIGN_OR_RETURN(const std::optional<std::string> played, GroupOfPlugin(store_, world));
    if (!played || *played == report_.group) return report_.group;
    report_.notes.push_back(
        fmt::format("world \"{}\" plays with the players of group \"{}\", so those are written",
                    world, *played));
    return *played;
  }

  absl::Status CopyWorld(const std::string& world, const fs::path& place) {
    WK_RETURN_IF_ERROR(folder_.PathFor(place / "chunks/").status());
    names_.AddFolder(place / "chunks");
    WK_RETURN_IF_ERROR(Copy({ObjectKind::kColumn, world}, place));
    WK_RETURN_IF_ERROR(FinishRegion());
    // The settings go first, so that no other name can take their place.
    for (const auto& [name, document] : settings_) {
      const Address address = Address::WorldResource(world, name);
      WK_RETURN_IF_ERROR(Write(address, Render(address, document), place));
    }
    if (!settings_.contains("config.json")) {
      WK_ASSIGN_OR_RETURN(const StoredObject config,
                          store_.LoadOne(Address::WorldResource(world, "config.json")));
      WK_RETURN_IF_ERROR(Write(config.address, StoredForm(config), place));
      settings_.emplace("config.json", Document());
    }
    settings_.emplace(kPluginFile, Document());
    WK_RETURN_IF_ERROR(Copy({ObjectKind::kWorldResource, world}, place));
    settings_.clear();
    return absl::OkStatus();
  }

  absl::Status Copy(const ListRequest& request, const fs::path& place) {
    std::vector<StoredObject> objects;
    const size_t at_once = request.kind == ObjectKind::kColumn ? kColumnsAtOnce : 1;
    WK_RETURN_IF_ERROR(store_.LoadAll(request, report_.left_out, [&](StoredObject object) {
      if (settings_.contains(object.address.name)) return absl::OkStatus();
      objects.push_back(std::move(object));
      return objects.size() < at_once ? absl::OkStatus()
                                      : WriteAll(std::exchange(objects, {}), place);
    }));
    return WriteAll(objects, place);
  }

  absl::Status WriteAll(const std::vector<StoredObject>& objects, const fs::path& place) {
    std::vector<absl::StatusOr<Rendered>> rendered(objects.size());
    ParallelFor(objects.size(), [&](size_t i) { rendered[i] = StoredForm(objects[i]); });
    for (size_t i = 0; i < objects.size(); ++i) {
      if (!absl::IsDataLoss(objects[i].status)) WK_RETURN_IF_ERROR(objects[i].status);
      WK_RETURN_IF_ERROR(Write(objects[i].address, std::move(rendered[i]), place));
    }
    if (options_.progress) options_.progress(report_.columns, total_);
    return absl::OkStatus();
  }

  // Fails only if the disk does. An object that is at fault is left out.
  absl::Status Write(const Address& address, absl::StatusOr<Rendered> rendered,
                     const fs::path& place) {
    const bool player = address.kind == ObjectKind::kPlayer;
    const fs::path file = place / (player ? address.player.ToString() + ".json" : address.name);
    absl::Status fault = rendered.status();
    if (fault.ok()) fault = CheckAddress(address);
    if (fault.ok() && address.kind != ObjectKind::kColumn)
      fault = At(address.ToString(), names_.AddFile(file));
    if (!fault.ok()) {
      report_.left_out.push_back(MessageOf(fault));
      return absl::OkStatus();
    }
    if (!rendered->left_out.empty()) report_.left_out.push_back(std::move(rendered->left_out));
    if (address.kind == ObjectKind::kColumn)
      return At(address.ToString(), WriteColumn(address.column, std::move(rendered->bytes), place));
    ++(player ? report_.players : report_.resources);
    WK_ASSIGN_OR_RETURN(const fs::path path, folder_.PathFor(file));
    return At(address.ToString(), WriteNewFile(path, rendered->bytes));
  }

  absl::Status WriteColumn(ColumnPos column, std::string blob, const fs::path& place) {
    if (writer_ == nullptr || RegionPos::Of(column) != region_) {
      WK_RETURN_IF_ERROR(FinishRegion());
      region_ = RegionPos::Of(column);
      WK_ASSIGN_OR_RETURN(const fs::path path,
                          folder_.PathFor(place / "chunks" / RegionFileName(region_)));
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
  ExportNames names_;
  std::map<std::string, Document> settings_;  // of the world at hand, which are not copied
  uint64_t total_ = 0;
  RegionPos region_;
  std::unique_ptr<RegionWriter> writer_;
};

}  // namespace

absl::StatusOr<ExportReport> Export(RecordReader& store, const fs::path& folder,
                                    const ExportOptions& options) {
  ExportReport report;
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  WK_ASSIGN_OR_RETURN(const std::vector<WorldInfo> worlds, ChooseWorlds(universe, options, report));
  WK_RETURN_IF_ERROR(ChooseGroup(universe, options, worlds, report));
  for (const WorldInfo& world : worlds) report.worlds.push_back(world.name);
  std::ranges::sort(report.worlds);

  WK_ASSIGN_OR_RETURN(const auto staged, StagedFolder::Create(folder));
  WK_RETURN_IF_ERROR(Exporter(store, *staged, options, report).Run(worlds));
  WK_RETURN_IF_ERROR(staged->Publish("worlds"));
  report.revision = universe.revision;
  return report;
}

}  // namespace worldkeep::hytale
