#include "luanti/export.h"

#include "chunks/names.h"
#include "luanti/files/saved_column.h"
#include "luanti/files/settings.h"
#include "luanti/save.h"
#include "saves/staged_folder.h"
#include "util/errors.h"
#include "util/thread_pool.h"

namespace worldkeep::luanti {
namespace {

class WorldExporter {
 public:
  WorldExporter(RecordReader& store, const WorldInfo& world, saves::StagedFolder& folder,
                saves::ExportReport& report)
      : store_(store), world_(world), folder_(folder), report_(report) {}

  absl::Status WriteFiles() {
    std::vector<std::string> gaps;
    WK_RETURN_IF_ERROR(store_.LoadAll({ObjectKind::kWorldResource, world_.name}, gaps,
                                      std::bind_front(&WorldExporter::WriteFile, this)));
    if (!gaps.empty()) return LacksAccounts(DataLoss("{}", gaps.front()));
    if (played_here_) {
      report_.notes.emplace_back(
          "its accounts, players and mods' data are as of the last import of its folder; the "
          "server's folder has any that came since");
    }
    if (has_settings_ && !has_accounts_) {
      report_.notes.emplace_back(
          "it has no file of accounts. If the server had one, copy it into this folder, or anyone "
          "can take a player's name");
    }
    if (has_settings_) return absl::OkStatus();
    report_.notes.emplace_back(
        "worldkeep has only its map. Copy the other files of the server's folder into this one, "
        "but "
        "for world.mt's `backend`: without them it has no seed and no accounts, so that anyone can "
        "take a player's name");
    WK_ASSIGN_OR_RETURN(const auto path, folder_.PathFor(kWorldSettings));
    return WriteNewFile(path, WithSqliteMap(""));
  }

  absl::Status WriteMap(const std::function<void(uint64_t, uint64_t)>& progress) {
    constexpr size_t kAtOnce = 32;
    const ListRequest all{ObjectKind::kColumn, world_.name};
    WK_ASSIGN_OR_RETURN(const uint64_t total, progress ? store_.Count(all) : uint64_t{0});
    WK_ASSIGN_OR_RETURN(const auto path, folder_.PathFor(kMapFile));
    WK_ASSIGN_OR_RETURN(MapFile map, MapFile::ToWrite(path));
    WK_RETURN_IF_ERROR(map.Begin());
    std::vector<StoredObject> columns;
    WK_RETURN_IF_ERROR(store_.LoadAll(all, report_.left_out, [&](StoredObject column) {
      if (progress) progress(report_.columns, total);
      columns.push_back(std::move(column));
      return columns.size() < kAtOnce ? absl::OkStatus()
                                      : WriteColumns(std::exchange(columns, {}), map);
    }));
    WK_RETURN_IF_ERROR(WriteColumns(columns, map));
    return map.Commit();
  }

 private:
  static absl::Status LacksAccounts(const absl::Status& cause) {
    return At("nothing was exported, since without its accounts anyone could take a player's name",
              cause);
  }

  absl::Status WriteFile(const StoredObject& file) {
    const std::string& name = file.address.name;
    const absl::StatusOr<Content> content = file.Unpack();
    absl::StatusOr<std::string> bytes =
        content.ok() ? RenderFile(name, *content) : content.status();
    if (const absl::Status safe = CheckAddress(file.address); !safe.ok()) bytes = safe;
    if (IsTransient(bytes.status())) return bytes.status();
    if (!bytes.ok()) {
      // The settings say where the accounts are, and what no import could read has no name.
      if (world_.traits().HasAccounts(name) || name == kWorldSettings || name.empty())
        return LacksAccounts(bytes.status());
      report_.left_out.push_back(MessageOf(bytes.status()));
      return absl::OkStatus();
    }
    if (name == kWorldSettings) {
      has_settings_ = true;
      played_here_ = *content != Content(Bytes(*bytes));
    }
    has_accounts_ = has_accounts_ || (name.starts_with("auth.") && !bytes->empty());
    ++report_.resources;
    WK_ASSIGN_OR_RETURN(const auto path, folder_.PathFor(name));
    return WriteNewFile(path, *bytes);
  }

  absl::Status WriteColumns(const std::vector<StoredObject>& columns, MapFile& map) {
    std::vector<absl::StatusOr<Blocks>> blocks(columns.size());
    ParallelFor(columns.size(), [&](size_t i) {
      absl::StatusOr<Content> content = columns[i].Unpack();
      blocks[i] = content.ok()
                      ? BlocksOf(columns[i].address.column, std::get<Document>(*std::move(content)))
                      : content.status();
    });
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!absl::IsDataLoss(columns[i].status)) WK_RETURN_IF_ERROR(columns[i].status);
      if (!blocks[i].ok()) {
        report_.left_out.push_back(
            MessageOf(At(columns[i].address.ToString(), blocks[i].status())));
        continue;
      }
      WK_RETURN_IF_ERROR(map.Write(*blocks[i]));
      ++report_.columns;
    }
    return absl::OkStatus();
  }

  RecordReader& store_;
  const WorldInfo& world_;
  saves::StagedFolder& folder_;
  saves::ExportReport& report_;
  bool has_settings_ = false;
  bool has_accounts_ = false;
  bool played_here_ = false;
};

}  // namespace

absl::StatusOr<saves::ExportReport> Export(RecordReader& store, const std::filesystem::path& folder,
                                           const saves::ExportOptions& options) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  const WorldInfo* world = universe.FindWorld(options.world.value_or(""));
  if (world == nullptr)
    return FailedPrecondition("say with --world which to export: a folder of Luanti holds one");
  if (!world->unreadable.empty()) return FailedPrecondition("{}", world->unreadable);
  if (world->incomplete)
    return FailedPrecondition(
        "world \"{}\" is incomplete; run its import or restore again to finish it", world->name);
  if (options.as || options.group)
    return FailedPrecondition("a world of Luanti has the name of its folder, and no group");
  saves::ExportReport report;
  report.worlds = {world->name};
  report.revision = universe.revision;
  WK_ASSIGN_OR_RETURN(const auto staged, saves::StagedFolder::Create(folder));
  WorldExporter exporter(store, *world, *staged, report);
  WK_RETURN_IF_ERROR(exporter.WriteFiles());
  WK_RETURN_IF_ERROR(exporter.WriteMap(options.progress));
  WK_RETURN_IF_ERROR(staged->Publish(kWorldSettings));
  return report;
}

}  // namespace worldkeep::luanti
