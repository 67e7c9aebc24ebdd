#include "saves/import.h"

#include <algorithm>

#include "chunks/names.h"
#include "chunks/unread.h"
#include "codecs/inspect.h"
#include "saves/import_plan.h"
#include "saves/importing/import_writer.h"
#include "saves/importing/losses.h"
#include "util/errors.h"
#include "util/thread_pool.h"

namespace worldkeep::saves {
namespace {

constexpr int kSlotsAtOnce = 128;
constexpr uint64_t kFaultsListed = 100;

const ListedObject* Find(const StoredObjects& stored, const Address& address) {
  const auto found = stored.find(address);
  return found == stored.end() ? nullptr : &found->second;
}

// A file of the universe is a player if it is players/UUID.json, as the game spells that.
Address AddressInGroup(const std::string& name, const std::string& group) {
  const auto uuid = Uuid::Parse(std::filesystem::path(name).stem().string());
  if (uuid.ok() && name == fmt::format("players/{}.json", uuid->ToString())) {
    return Address::Player(*uuid, group);
  }
  return Address::GroupResource(name, group);
}

struct SlotContent {
  bool empty = false;
  uint64_t hash = 0;
  std::vector<Record> records{};  // only if the writer needs them
  std::vector<UnreadPart> unread{};
  std::vector<std::string> faults{};
  bool shrunk = false;  // it lacks a part that the last import brought
};

class Importer {
 public:
  Importer(const Save& save, RecordStore& store, const ImportOptions& options, ImportPlan plan)
      : save_(save),
        store_(store),
        options_(options),
        plan_(std::move(plan)),
        writer_(store, options, plan_, std::vector<std::string>(save.universe ? 1 : 0, plan_.group),
                options.dated ? *options.dated : save.Modified(), report_),
        losses_(store, writer_, options, report_) {
    report_.left_out = plan_.left_out;
    report_.group = plan_.group;
    for (const ImportPlan::World& world : plan_.worlds) {
      report_.worlds.push_back(world.target.name);
      total_ += world.source->regions.size() * kMapCells;
    }
  }

  absl::StatusOr<ImportReport> Run() {
    StoredObjects in_group;
    if (save_.universe) {
      WK_RETURN_IF_ERROR(writer_.List({ObjectKind::kPlayer, plan_.group}, in_group));
      WK_RETURN_IF_ERROR(writer_.List({ObjectKind::kGroupResource, plan_.group}, in_group));
      WK_RETURN_IF_ERROR(RefuseClashingPlayers(*save_.universe, in_group));
    }
    if (std::ranges::any_of(plan_.worlds, &ImportPlan::World::is_new)) {
      WK_RETURN_IF_ERROR(writer_.Begin());
    }
    for (const ImportPlan::World& world : plan_.worlds) WK_RETURN_IF_ERROR(ImportWorld(world));
    if (save_.universe) {
      WK_RETURN_IF_ERROR(ImportFiles(*save_.universe, std::move(in_group), [&](const auto& name) {
        return AddressInGroup(name, plan_.group);
      }));
    }

    WK_RETURN_IF_ERROR(losses_.Apply());
    for (const std::string& world : plan_.gone_worlds) WK_RETURN_IF_ERROR(MirrorGoneWorld(world));
    WK_RETURN_IF_ERROR(writer_.Finish(losses_.incomplete()));
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
    report_.revision = universe.revision;
    report_.kept_payloads = unread_.count() + faults_;
    if (faults_ > kFaultsListed)
      report_.left_out.push_back(fmt::format("{} more like those", faults_ - kFaultsListed));
    std::ranges::copy(unread_.Lines(kCellsAndHolders), std::back_inserter(report_.left_out));
    std::ranges::copy(unread_.Lines(kAnyContents, kCellsAndHolders),
                      std::back_inserter(report_.notes));
    return std::move(report_);
  }

 private:
  void LeaveOut(const std::string& place, const absl::Status& cause) {
    report_.left_out.push_back(MessageOf(At(place, cause)));
  }

  absl::Status RefuseClashingPlayers(const SaveFolder& universe, const StoredObjects& stored) {
    for (const auto& [name, file] : universe.files) {
      const ListedObject* player = Find(stored, AddressInGroup(name, plan_.group));
      if (player == nullptr || player->never_read() || player->address.is_resource() ||
          !writer_.FromOtherSave(*player)) {
        continue;
      }
      const auto read = save_.ReadFile(file);
      if (!read.ok() || !writer_.Needs(player, HashOfContent(read->content))) continue;
      return Exists(
          "{} came from another save, and differs from {}; use --group NAME to keep this "
          "save's players apart",
          player->address.ToString(), file.path);
    }
    return absl::OkStatus();
  }

  absl::Status ImportWorld(const ImportPlan::World& world) {
    const std::string& name = world.target.name;
    const SaveWorld& source = *world.source;
    std::ranges::copy(source.notes, std::back_inserter(report_.notes));
    StoredObjects resources;
    if (!world.is_new)
      WK_RETURN_IF_ERROR(writer_.List({ObjectKind::kWorldResource, name}, resources));
    WK_RETURN_IF_ERROR(ImportFiles(source.folder, std::move(resources), [&](const auto& file) {
      return Address::WorldResource(name, file);
    }));
    for (const auto& [region, path] : source.regions) {
      StoredObjects columns;
      if (!world.is_new) {
        WK_RETURN_IF_ERROR(writer_.List({ObjectKind::kColumn, name, region.area()}, columns));
      }
      WK_RETURN_IF_ERROR(ImportRegion(name, source, region, columns));
      done_ += kMapCells;
    }
    if (world.is_new || source.only_files || !source.folder.unreadable.empty())
      return absl::OkStatus();
    return store_.ListAll({.kind = ObjectKind::kColumn, .owner = name, .include_deleted = true},
                          [&](const Listing& listing) {
                            for (const ListedObject& column : listing.objects) {
                              if (source.regions.contains(RegionPos::Of(column.address.column)))
                                continue;
                              losses_.Expect(column);
                              losses_.Gone(column);
                            }
                            return absl::OkStatus();
                          });
  }

  absl::Status ImportFiles(const SaveFolder& folder, StoredObjects stored,
                           const std::function<Address(const std::string&)>& address_of) {
    const auto may_be_lost = [this](const Address& address) {
      return address.is_resource() || !save_.has_plugin;
    };
    for (const auto& [address, object] : stored) {
      if (may_be_lost(address)) losses_.Expect(object);
    }
    for (const auto& [name, file] : folder.files) {
      const Address address = address_of(name);
      WK_RETURN_IF_ERROR(ImportFile(file, address, Find(stored, address)));
      stored.erase(address);
    }
    for (const std::string& place : folder.unreadable) report_.left_out.push_back(place);
    if (!folder.unreadable.empty()) return absl::OkStatus();
    for (const auto& [address, object] : stored) {
      // A file in a folder of accounts is a database's, which comes and goes.
      if (save_.game().HasAccounts(address.name) && address.name.find('/') == std::string::npos &&
          writer_.Expects(object) && !options_.overwrite) {
        report_.notes.push_back(fmt::format(
            "{} is gone from the save, and is kept since it has accounts; --mirror --overwrite "
            "deletes it",
            address.name));
      } else if (may_be_lost(address)) {
        losses_.Gone(object);
      }
    }
    return absl::OkStatus();
  }

  absl::Status ImportFile(const SaveFile& file, const Address& address,
                          const ListedObject* stored) {
    uint64_t hash = 0;
    const auto read_and_pack = [&]() -> absl::StatusOr<std::vector<Record>> {
      WK_RETURN_IF_ERROR(CheckAddress(address));
      WK_ASSIGN_OR_RETURN(FileContent read, save_.ReadFile(file));
      const bool bytes = std::holds_alternative<Bytes>(read.content);
      // Broken text is no player, and does not replace a resource that was once whole.
      if (bytes && (!address.is_resource() ||
                    (read.broken && stored != nullptr && writer_.HasDocument(address)))) {
        return Invalid("{}", read.note);
      }
      if (!read.note.empty()) {
        report_.notes.push_back(
            fmt::format("{}: {}{}", file.path, read.note, bytes ? "; kept as it came" : ""));
      }
      hash = HashOfContent(read.content);
      if (!writer_.Needs(stored, hash)) return std::vector<Record>();
      if (!read.doubt.empty() && stored != nullptr && writer_.Expects(*stored) &&
          !options_.overwrite)
        return Invalid("{}, so worldkeep keeps the copy that it has; --overwrite takes this one",
                       read.doubt);
      return PackObject(address.kind, std::move(read.content));
    };
    absl::StatusOr<std::vector<Record>> records = read_and_pack();
    if (records.ok()) return writer_.Put(address, stored, hash, *std::move(records));
    LeaveOut(file.path, records.status());
    // An export must know if it lacks the accounts.
    if (address.is_resource() && !save_.game().HasAccounts(address.name)) return absl::OkStatus();
    return writer_.MarkUnreadable(address, stored);
  }

  absl::StatusOr<SlotContent> ReadSlot(const Region& reader, ColumnPos position,
                                       const ListedObject* stored) const {
    WK_ASSIGN_OR_RETURN(std::optional<std::string> read,
                        reader.Read(IndexInMap(position.x, position.z)));
    if (!read) return SlotContent{true};
    const Bytes saved(*std::move(read));
    SlotContent content{false, ContentHash(saved)};
    const bool needed = writer_.Needs(stored, content.hash);
    if (!needed && !stored->unread) return content;
    WK_ASSIGN_OR_RETURN(ParsedColumn parsed, save_.Parse(position, saved.view()));
    content.faults = std::move(parsed.faults);
    if (content.faults.empty()) content.unread = UnreadPartsOf(parsed.column);
    if (!needed) return content;
    content.shrunk = stored != nullptr && !stored->edited && writer_.Expects(*stored) &&
                     save_.HasShrunk(store_, stored->address, saved.view());
    WK_ASSIGN_OR_RETURN(content.records, PackObject(ObjectKind::kColumn, std::move(parsed.column)));
    return content;
  }

  absl::Status ImportRegion(const std::string& world, const SaveWorld& source, RegionPos region,
                            const StoredObjects& stored) {
    const std::string& path = source.regions.at(region);
    if (const absl::Status far = CheckPosition(Address::Column(world, region.ColumnAt(0)));
        !far.ok()) {
      LeaveOut(path, far);
      return absl::OkStatus();
    }
    const absl::StatusOr<std::unique_ptr<Region>> opened = save_.OpenRegion(source, region);
    const auto address_at = [&](int slot) { return Address::Column(world, region.ColumnAt(slot)); };
    if (!opened.ok()) {
      LeaveOut(path, opened.status());
      losses_.NoteIncomplete();
      // Any slot may hold a column, unless an earlier import has shown which, or the file is empty.
      const bool unknown = stored.empty() && !save_.tree->PathOf(path, 0).ok();
      for (int slot = 0; unknown && slot < kMapCells; ++slot)
        WK_RETURN_IF_ERROR(writer_.MarkUnreadable(address_at(slot), nullptr));
      return absl::OkStatus();
    }
    const Region& reader = **opened;
    size_t expected = 0;
    size_t lost = 0;
    for (const auto& [address, column] : stored) {
      losses_.Expect(column);
      if (!writer_.Expects(column)) continue;
      ++expected;
      lost += reader.IsEmpty(IndexInMap(address.column.x, address.column.z)) ? 1 : 0;
    }
    WK_ASSIGN_OR_RETURN(const bool wiped, losses_.LooksWiped(world, path, lost, expected));
    const auto hold = [&] {
      report_.disbelieved.emplace(world, region);
      return absl::OkStatus();
    };
    if (wiped) return hold();
    bool dated = false;
    size_t shrunk = 0;
    for (int first = 0; first < kMapCells; first += kSlotsAtOnce) {
      std::vector<absl::StatusOr<SlotContent>> slots(kSlotsAtOnce);
      ParallelFor(kSlotsAtOnce, [&](size_t i) {
        const int slot = first + static_cast<int>(i);
        slots[i] = ReadSlot(reader, region.ColumnAt(slot), Find(stored, address_at(slot)));
      });
      const size_t more =
          std::ranges::count_if(slots, [](const auto& slot) { return slot.ok() && slot->shrunk; });
      WK_ASSIGN_OR_RETURN(const bool thinned,
                          losses_.LooksThinned(world, path, shrunk, more, expected));
      if (thinned) return hold();
      shrunk += more;
      for (int i = 0; i < kSlotsAtOnce; ++i) {
        const Address address = address_at(first + i);
        const ListedObject* column = Find(stored, address);
        const bool replaces = slots[i].ok() && !slots[i]->records.empty() && column != nullptr &&
                              !column->edited && writer_.Expects(*column);
        if (replaces && !std::exchange(dated, true)) {
          WK_ASSIGN_OR_RETURN(const bool old,
                              losses_.WentBack(world, path, save_.ModifiedAt(path)));
          if (old) return hold();
        }
        if (!slots[i].ok() && reader.IsCutShort(slots[i].status())) losses_.NoteIncomplete();
        WK_RETURN_IF_ERROR(ImportSlot(path, address, column, std::move(slots[i])));
      }
      if (options_.progress) options_.progress(done_ + first + kSlotsAtOnce, total_);
    }
    return absl::OkStatus();
  }

  absl::Status ImportSlot(const std::string& path, const Address& address,
                          const ListedObject* stored, absl::StatusOr<SlotContent> slot) {
    if (!slot.ok()) {
      const auto [x, z] = address.column;
      LeaveOut(fmt::format("{}, slot {} (column {},{})", path, IndexInMap(x, z), x, z),
               slot.status());
      return writer_.MarkUnreadable(address, stored);
    }
    if (slot->empty) {
      if (stored != nullptr) losses_.Gone(*stored);
      return absl::OkStatus();
    }
    unread_.Add(address, slot->unread);
    for (const std::string& fault : slot->faults) {
      if (++faults_ <= kFaultsListed)
        report_.left_out.push_back(fmt::format("{}, {}", path, fault));
    }
    return writer_.Put(address, stored, slot->hash, std::move(slot->records));
  }

  absl::Status MirrorGoneWorld(const std::string& world) {
    if (!options_.mirror || losses_.incomplete()) {
      report_.notes.push_back(fmt::format(
          "world \"{}\" is gone from the save{}", world,
          options_.mirror ? ", and stays while that looks incomplete" : "; --mirror deletes it"));
      return absl::OkStatus();
    }
    bool changed = false;
    for (const ObjectKind kind : {ObjectKind::kColumn, ObjectKind::kWorldResource}) {
      WK_RETURN_IF_ERROR(store_.ListAll({kind, world}, [&](const Listing& listing) {
        changed = changed || std::ranges::any_of(listing.objects, ChangedInStore);
        return absl::OkStatus();
      }));
    }
    if (changed && !options_.overwrite) {
      LeaveOut(fmt::format("world \"{}\"", world),
               Aborted("is gone from the save but changed in worldkeep; --overwrite deletes it"));
      return absl::OkStatus();
    }
    if (!world.starts_with(kInstancePrefix)) {
      WK_ASSIGN_OR_RETURN(const std::string kept, writer_.KeepLastCopy(world));
      report_.notes.push_back(fmt::format(
          "world \"{}\" is gone from the save; snapshot {} keeps the last copy", world, kept));
    }
    absl::Status status = writer_.DeleteWorld(world);
    if (!absl::IsAborted(status)) return status;
    report_.left_out.push_back(MessageOf(status));  // it is claimed
    return absl::OkStatus();
  }

  const Save& save_;
  RecordStore& store_;
  const ImportOptions& options_;
  ImportPlan plan_;
  ImportReport report_;
  ImportWriter writer_;
  Losses losses_;
  UnreadTally unread_;
  uint64_t faults_ = 0;
  uint64_t done_ = 0;  // these two count slots
  uint64_t total_ = 0;
};

}  // namespace

absl::StatusOr<ImportReport> Import(const Save& save, RecordStore& store,
                                    const ImportOptions& options) {
  WK_ASSIGN_OR_RETURN(ImportPlan plan, PlanImport(save, store, options));
  return Importer(save, store, options, std::move(plan)).Run();
}

}  // namespace worldkeep::saves
