#include "saves/patch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "chunks/names.h"
#include "codecs/inspect.h"
#include "compare/entity_moves.h"
#include "compare/items.h"
#include "compare/scope_walk.h"
#include "records/when.h"
#include "saves/importing/import_writer.h"
#include "util/errors.h"

namespace worldkeep::saves {
namespace {

namespace fs = std::filesystem;

fs::path DefaultKeep(const Save& save) {
  std::string time = FormatTime(WallNow());
  std::erase_if(time, [](char each) { return each == '-' || each == ':'; });
  return save.Beside() / "worldkeep-replaced" / time;
}

// Null if the save has none that is that world, or is called `as`.
const SaveWorld* FindWorld(const Save& save, const WorldInfo& world,
                           const std::optional<std::string>& as) {
  const SaveWorld* found = nullptr;
  for (const SaveWorld& each : save.worlds) {
    const bool is_it = as                        ? each.name == *as
                       : world.origin.world == 0 ? each.name == world.name
                                                 : each.identity == world.origin.world;
    if (is_it && (found == nullptr || each.name == world.name)) found = &each;
  }
  return found;
}

absl::Status CheckTakesColumns(const SaveWorld* found) {
  return found->readable.ok() ? found->writable : found->readable;
}

class Patcher {
 public:
  Patcher(RecordReader& then, RecordReader& now, const Save& save, const PatchOptions& options)
      : then_(then),
        now_(now),
        save_(save),
        root_(save.tree->root()),
        options_(options),
        files_(root_ / save.path, options.keep_in ? fs::path(*options.keep_in) : DefaultKeep(save),
               options.dry_run) {}

  absl::StatusOr<PatchReport> Run() {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, then_.Describe());
    WK_ASSIGN_OR_RETURN(present_, now_.Describe());
    const Scope& scope = options_.scope;
    std::string group = scope.group;
    if (!scope.world.empty()) {
      const WorldInfo* world = universe.FindWorld(scope.world);
      if (world == nullptr)
        return FailedPrecondition("there is no world \"{}\" at revision {}", scope.world,
                                  universe.revision.number);
      WK_RETURN_IF_ERROR(PatchWorld(*world, FindWorld(save_, *world, options_.as)));
    } else if (scope.is_everything()) {
      const std::vector<const WorldInfo*> worlds = WorldsOfSave(save_, universe);
      if (worlds.empty())
        return FailedPrecondition("no world was imported from {}; say with --world which to write",
                                  root_.string());
      if (save_.universe) group = worlds.front()->origin.group;
      for (const WorldInfo* world : worlds) {
        const SaveWorld* target = FindWorld(save_, *world, {});
        const absl::Status fault = target == nullptr ? absl::OkStatus() : CheckTakesColumns(target);
        if (!world->unreadable.empty() || !fault.ok()) {
          report_.left_out.push_back(fault.ok() ? world->unreadable : MessageOf(fault));
        } else if (target != nullptr || !options_.only_edits) {
          WK_RETURN_IF_ERROR(PatchWorld(*world, target));
        }
      }
    }
    if (!group.empty()) WK_RETURN_IF_ERROR(PatchGroup(group));
    report_.files = files_.paths();
    if (files_.keeps_any()) report_.kept_in = files_.keep_in();
    if (options_.dry_run) return std::move(report_);
    WK_RETURN_IF_ERROR(CheckStopped(save_, options_.server_stopped));  // staging may take long
    WK_RETURN_IF_ERROR(files_.Swap());
    for (const auto& writer : writers_) WK_RETURN_IF_ERROR(writer->Finish());
    return std::move(report_);
  }

 private:
  bool IsWanted(const ListedObject& object) const {
    return !options_.only_edits || ChangedInStore(object);
  }

  bool IsDisbelieved(const Address& address) const {
    return address.kind == ObjectKind::kColumn &&
           options_.disbelieved.contains({known_.value_or(""), RegionPos::Of(address.column)});
  }

  // Whether what the save has there is in worldkeep too, so that replacing it loses nothing.
  // `hash` is none if it has nothing that can be read.
  bool MayReplace(Address address, std::optional<uint64_t> hash, const StoredObjects& imported) {
    if (!known_) return true;
    address.owner = *known_;
    const auto found = imported.find(address);
    const bool listed = found != imported.end();
    const bool is_imported =
        listed && found->second.imported && found->second.imported->content == hash;
    const bool disbelieved =
        !options_.only_edits && (options_.save_is_older || IsDisbelieved(address));
    if (hash && !is_imported && !disbelieved) {
      const bool edited = listed && ChangedInStore(found->second) && !found->second.never_read();
      if (options_.behind && !edited) return options_.of_past;
      report_.left_out.push_back(
          fmt::format("{}: the game has changed it too, and worldkeep does not have that; take it "
                      "in with `import --mirror`, and do this again",
                      address.ToString()));
      return false;
    }
    report_.written.insert(std::move(address));
    return true;
  }

  absl::StatusOr<StoredObjects> Imported(ListRequest request) {
    if (!known_) return StoredObjects();
    request.owner = *known_;
    std::vector<std::string> gaps;  // what they hide is not replaced
    return ListOf(now_, request, gaps);
  }

  absl::Status PatchWorld(const WorldInfo& world, const SaveWorld* target) {
    if (world.incomplete)
      return FailedPrecondition("world \"{}\" is incomplete; finish its import or restore",
                                world.name);
    if (world.origin.game != save_.game().name)
      return FailedPrecondition("world \"{}\" is of {}, and the save of {}", world.name,
                                world.traits().title, save_.game().title);
    const std::optional<Area>& area = options_.scope.area;
    SaveWorld added;
    if (target == nullptr) {
      added.name = options_.as.value_or(
          world.origin.world != 0 && !world.origin.name.empty() ? world.origin.name : world.name);
      std::vector<std::string> names(save_.worlds.size());
      std::ranges::transform(save_.worlds, names.begin(), &SaveWorld::name);
      const auto is_taken = [&](const std::string& name) {
        return absl::EqualsIgnoreCase(name, added.name);
      };
      if (area || !save_.universe || std::ranges::any_of(names, is_taken)) {
        return FailedPrecondition(
            "the save has no world {} \"{}\"; say with --as which to write into: {}",
            options_.as ? "called" : "that is known to be", options_.as.value_or(world.name),
            fmt::join(names, ", "));
      }
      WK_RETURN_IF_ERROR(CheckName("world", added.name));
      added.path = JoinPath(JoinPath(save_.path, "worlds"), added.name);
      target = &added;
    }
    WK_RETURN_IF_ERROR(CheckTakesColumns(target));
    const WorldInfo* known = target == &added ? nullptr : ImportedFrom(*target, present_);
    known_ = known == nullptr ? std::nullopt : std::optional(known->name);
    WK_RETURN_IF_ERROR(PatchColumns(world.name, *target));
    if (area) return absl::OkStatus();
    // A copy needs a UUID of its own.
    std::map<std::string, Document> settings;
    if (world.origin.world != target->identity &&
        (world.origin.world == 0 || target->name != world.origin.name)) {
      WK_ASSIGN_OR_RETURN(settings,
                          save_.SettingsOfCopy(then_, world, target->name, report_.notes));
    }
    return PatchFiles({{ObjectKind::kWorldResource, world.name}}, target->folder, target->path,
                      settings);
  }

  absl::Status PatchColumns(const std::string& world, const SaveWorld& target) {
    const std::optional<Area>& area = options_.scope.area;
    moves_ = {};
    if (options_.of_past) {
      WK_ASSIGN_OR_RETURN(moves_, EntityMoves::Find(then_, now_, {world, area}));
      std::ranges::copy(moves_.notes(), std::back_inserter(report_.notes));
      std::ranges::copy(moves_.unread(), std::back_inserter(report_.left_out));
    }
    std::set<RegionPos> regions;
    WK_RETURN_IF_ERROR(
        then_.ListAll({ObjectKind::kColumn, world, area, "", true}, [&](const Listing& listing) {
          for (const ListedObject& column : listing.objects) {
            if (IsWanted(column)) regions.insert(RegionPos::Of(column.address.column));
          }
          return absl::OkStatus();
        }));
    for (const auto& [region, file] : target.regions) {
      const RegionPos min = RegionPos::Of(area.value_or(region.area()).min);
      const RegionPos max = RegionPos::Of(area.value_or(region.area()).max);
      if (!options_.only_edits &&
          Area{{min.x, min.z}, {max.x, max.z}}.Contains({region.x, region.z}))
        regions.insert(region);
    }
    ColumnWriter& writer = *writers_.emplace_back(save_.WriteColumns(target, files_));
    for (const RegionPos region : regions) {
      WK_RETURN_IF_ERROR(At(writer.PathOf(region).lexically_normal().string(),
                            PatchRegion(world, region, writer)));
    }
    if (!area || report_.columns + report_.removed + report_.unchanged > 0 ||
        !report_.left_out.empty())
      return absl::OkStatus();
    return FailedPrecondition("neither world \"{}\" nor the save has a column in that area", world);
  }

  std::vector<Address> ColumnsToWrite(const std::string& world, RegionPos region,
                                      const StoredObjects& listed) const {
    std::vector<Address> addresses;
    if (options_.only_edits) {
      for (const auto& [address, column] : listed) {
        if (IsWanted(column)) addresses.push_back(address);
      }
    } else {
      region.area().ForEach([&](ColumnPos at) {
        if (options_.scope.area.value_or(region.area()).Contains(at))
          addresses.push_back(Address::Column(world, at));
      });
    }
    return addresses;
  }

  absl::Status PatchRegion(const std::string& world, RegionPos region, ColumnWriter& writer) {
    WK_ASSIGN_OR_RETURN(
        const StoredObjects listed,
        ListOf(then_, {ObjectKind::kColumn, world, region.area()}, report_.left_out));
    const std::vector<Address> addresses = ColumnsToWrite(world, region, listed);
    WK_ASSIGN_OR_RETURN(const Region* reader, writer.Open(region, addresses.size() == kMapCells));
    WK_ASSIGN_OR_RETURN(const StoredObjects imported,
                        Imported({ObjectKind::kColumn, world, region.area()}));

    // A trim is to free space, and a restore point has what it removes.
    bool keep_old = !known_ || options_.keep_in || !options_.has_restore_point ||
                    IsDisbelieved(Address::Column(world, region.area().min));
    const RecordReader::Sink take = [&](const StoredObject& column) -> absl::Status {
      const int slot = IndexInMap(column.address.column.x, column.address.column.z);
      const absl::StatusOr<std::optional<std::string>> old = reader->Read(slot);
      const absl::StatusOr<std::optional<std::string>> wanted = SavedFormOf(column);
      if (IsTransient(wanted.status())) return wanted.status();
      if (!wanted.ok()) {
        // At a partial restore point, no column that it lacks can be read.
        if (!reader->IsEmpty(slot) || listed.contains(column.address))
          report_.left_out.push_back(MessageOf(wanted.status()));
      } else if (old == wanted ||
                 (old.ok() && *old && *wanted && save_.SameColumn(**old, **wanted))) {
        report_.unchanged += *wanted ? 1 : 0;
      } else if (const std::optional<std::string> had = old.value_or(std::nullopt); MayReplace(
                     column.address, had ? std::optional(ContentHash(Bytes(*had))) : std::nullopt,
                     imported)) {
        ++(*wanted ? report_.columns : report_.removed);
        keep_old = keep_old || wanted->has_value() || !old.ok();
        WK_RETURN_IF_ERROR(writer.Put(slot, *wanted));
        for (const auto& [side, sign] : {std::pair(&had, -1), std::pair(&*wanted, 1)}) {
          auto parsed = save_.Parse(column.address.column, side->value_or(""));
          if (parsed.ok()) CountItems(column.address, parsed->column, sign, report_.items);
        }
      }
      return absl::OkStatus();
    };
    WK_RETURN_IF_ERROR(then_.Load(addresses, {}, take).status());
    return writer.Close(keep_old);
  }

  absl::StatusOr<std::optional<std::string>> SavedFormOf(const StoredObject& column) {
    if (absl::IsNotFound(column.status)) return std::nullopt;
    WK_ASSIGN_OR_RETURN(Content content, column.Unpack());
    WK_RETURN_IF_ERROR(moves_.Apply(column.address, std::get<Document>(content)));
    WK_ASSIGN_OR_RETURN(Rendered rendered, save_.Render(column.address, std::move(content)));
    if (!rendered.left_out.empty()) report_.left_out.push_back(std::move(rendered.left_out));
    return std::move(rendered.bytes);
  }

  absl::Status PatchGroup(const std::string& group) {
    if (!save_.universe)
      return FailedPrecondition("{} is a world on its own, and has no players", root_.string());
    const auto came_with = [&](const SaveWorld& world) {
      const WorldInfo* stored = ImportedFrom(world, present_);
      return stored != nullptr && stored->origin.group == group;
    };
    known_ = std::ranges::any_of(save_.worlds, came_with) ? std::optional(group) : std::nullopt;
    const std::optional<Uuid> player = options_.scope.player;
    if (player) {
      // A mistyped UUID or a wrong time must not be taken as a request to delete the player.
      WK_ASSIGN_OR_RETURN(const StoredObject stored,
                          then_.LoadOne(Address::Player(*player, group)));
      WK_RETURN_IF_ERROR(stored.status);
    }
    for (const ScopePart& part : PartsOf({"", {}, group, player}, {}, {group}))
      WK_RETURN_IF_ERROR(PatchFiles(part, *save_.universe, save_.path, {}));
    return absl::OkStatus();
  }

  // `settings` stand in for the resources of their names. A file is removed only if it was
  // imported.
  absl::Status PatchFiles(const ScopePart& part, const SaveFolder& folder, const std::string& place,
                          const std::map<std::string, Document>& settings) {
    WK_ASSIGN_OR_RETURN(StoredObjects listed, ListOf(then_, part.list, report_.left_out));
    WK_ASSIGN_OR_RETURN(const StoredObjects imported, Imported(part.list));
    for (auto [address, object] : imported) {
      object.address.owner = part.list.owner;
      if (!options_.only_edits && object.imported) listed.emplace(object.address, object);
    }
    for (const auto& [name, document] : settings) {
      const Address address = Address::WorldResource(part.list.owner, name);
      listed.try_emplace(address, ListedObject{address});
    }
    for (const auto& [address, object] : listed) {
      if (!IsWanted(object) || part.only.value_or(address) != address) continue;
      WK_ASSIGN_OR_RETURN(const StoredObject stored, then_.LoadOne(address));
      if (IsTransient(stored.status)) return stored.status;
      absl::StatusOr<Content> content = settings.contains(address.name)
                                            ? absl::StatusOr<Content>(settings.at(address.name))
                                            : stored.Unpack();
      if (content.ok() || absl::IsNotFound(content.status())) {
        WK_RETURN_IF_ERROR(
            PatchFile(address, content.ok() ? std::optional(*std::move(content)) : std::nullopt,
                      folder, place, imported));
      } else {
        report_.left_out.push_back(MessageOf(content.status()));
      }
    }
    return absl::OkStatus();
  }

  absl::Status PatchFile(const Address& address, std::optional<Content> content,
                         const SaveFolder& folder, const std::string& place,
                         const StoredObjects& imported) {
    WK_RETURN_IF_ERROR(CheckAddress(address));  // a service is not trusted with our paths
    const std::string name = address.is_resource()
                                 ? address.name
                                 : fmt::format("players/{}.json", address.player.ToString());
    const fs::path path = root_ / place / name;
    const auto file = folder.files.find(name);
    const bool exists = file != folder.files.end();
    std::optional<Content> old;
    if (auto read = exists ? save_.ReadFile(file->second) : NotFound("");
        read.ok() && !read->broken)
      old = std::move(read->content);
    if (content ? old == content : !exists || !known_) {
      report_.unchanged += content ? 1 : 0;
      files_.Leave(path);
      return absl::OkStatus();
    }
    if (exists && options_.of_past && save_.game().keeps_own_files) {  // as in a rollback
      report_.notes.push_back(
          fmt::format("{} stays as it is; an export to a new folder has that of then", name));
      return absl::OkStatus();
    }
    const absl::StatusOr<Rendered> rendered =
        content ? save_.Render(address, *content) : Rendered();
    if (!rendered.ok()) report_.left_out.push_back(MessageOf(rendered.status()));
    if (!rendered.ok() ||
        !MayReplace(address, old ? std::optional(HashOfContent(*old)) : std::nullopt, imported))
      return absl::OkStatus();
    ++(address.is_resource() ? report_.resources : report_.players);
    for (const auto& [side, sign] : {std::pair(&old, -1), std::pair(&content, 1)}) {
      if (auto* document = *side ? std::get_if<Document>(&**side) : nullptr)
        CountItems(address, *document, sign, report_.items);
    }
    if (content) return files_.Replace(path, rendered->bytes, exists && file->second.present);
    // The game would read that in its place.
    if (file->second.has_backup)
      WK_RETURN_IF_ERROR(files_.Replace(path.string() + ".bak", std::nullopt, true));
    return file->second.present ? files_.Replace(path, std::nullopt, true) : absl::OkStatus();
  }

  RecordReader& then_;
  RecordReader& now_;
  const Save& save_;
  const fs::path& root_;
  const PatchOptions& options_;
  Replacements files_;
  std::vector<std::unique_ptr<ColumnWriter>> writers_;
  UniverseInfo present_;
  // The world or group in `now_` that was imported from the one that is being written into.
  std::optional<std::string> known_;
  EntityMoves moves_;
  PatchReport report_;
};

}  // namespace

absl::Status CheckStopped(const Save& save, bool server_stopped) {
  for (const fs::path& file : save.FilesOfServer()) {
    const absl::StatusOr<bool> open = IsOpenElsewhere(file);
    if (open.value_or(false))
      return FailedPrecondition("{} is open in another program; stop the server first",
                                file.string());
    if (!open.ok() && !server_stopped) {
      return FailedPrecondition(
          "cannot tell whether a server has {} open: {}. Run this as the server's user or as root, "
          "or say --server-stopped",
          file.string(), MessageOf(open.status()));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<PatchReport> Patch(RecordReader& then, RecordReader& now, const Save& save,
                                  const PatchOptions& options) {
  return Patcher(then, now, save, options).Run();
}

}  // namespace worldkeep::saves
