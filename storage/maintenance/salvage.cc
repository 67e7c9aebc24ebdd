#include "storage/maintenance/salvage.h"

#include <fmt/ranges.h>

#include "storage/commit/overlay.h"
#include "storage/maintenance/repair_copy.h"
#include "storage/state/job_table.h"
#include "storage/state/pins.h"
#include "storage/state/tokens.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kListed = 20;  // objects of one commit

class Salvager {
 public:
  Salvager(const EngineSnapshot& copy, DamageReport damage, SalvageReport& report)
      : copy_(std::shared_ptr<const EngineSnapshot>(&copy, [](const EngineSnapshot*) {})),
        damage_(std::move(damage)),
        report_(report) {}

  absl::StatusOr<Batch> Run(uint64_t epoch) {
    WK_RETURN_IF_ERROR(DropDamagedEntries());
    WK_ASSIGN_OR_RETURN(catalog_, Catalog::Load(copy_));
    WK_RETURN_IF_ERROR(FindUniverse());
    universe_.revision.epoch = epoch;
    report_.revision = universe_.revision.number;
    ListLostCommits();
    WK_RETURN_IF_ERROR(KeepTokenChanges());
    WK_RETURN_IF_ERROR(ListLostSettings());
    if (MayLack(kOwnerSpace)) NameOrphans();
    if (MayLack(kVersionSpace)) {
      WK_RETURN_IF_ERROR(ForgetHistory());
    } else if (MayLack(kJobSpace)) {
      WK_RETURN_IF_ERROR(UnpinLostJobs());
    }
    if (MayLack(kNameSpace) || MayLack(kVersionSpace)) DistrustNames();
    ListDoubts();
    // With the files unlisted, a table may be missing unseen.
    const std::vector<KeyRange> everything = {{"A", "Z"}};
    WK_RETURN_IF_ERROR(
        MarkLostHeads(catalog_, copy_, damage_.unlisted ? everything : damage_.lost, batch_));
    for (const std::string_view space : {kLeaseSpace, kClaimSpace})
      WK_RETURN_IF_ERROR(Empty(space));
    batch_.push_back(universe_.Encode());
    return std::move(batch_);
  }

 private:
  bool MayLack(std::string_view space) const {
    return damage_.tables_lost || Touches(damage_.lost, space);
  }

  absl::Status Empty(std::string_view space) {
    return copy_.Scan(space, KeyAfter(space), [this](std::string_view key, auto) {
      batch_.push_back({std::string(key), std::nullopt});
      return true;
    });
  }

  void Add(const Mutation& mutation) {
    batch_.push_back(mutation);
    copy_.Add({mutation});
  }

  // Any one of these would keep the universe from opening.
  absl::Status DropDamagedEntries() {
    std::vector<std::string> damaged;
    for (const auto space : {kOwnerSpace, kPinSpace, kJobSpace, kDefinitionSpace, kTokenSpace}) {
      WK_RETURN_IF_ERROR(copy_.Scan(space, KeyAfter(space), [&](auto key, auto value) {
        if (!Unseal(key, std::string(value)).ok()) damaged.emplace_back(key);
        return true;
      }));
    }
    for (const std::string& key : damaged) {
      Add({key, std::nullopt});
      damage_.lost.push_back({key, key + '\0'});
    }
    return absl::OkStatus();
  }

  // These build on no other write, so those that can be read are made. To lose one would let in
  // whom an admin has shut out.
  absl::Status KeepTokenChanges() {
    for (const Mutation& each : damage_.dropped) {
      if (each.key.starts_with(kTokenSpace) && (!each.value || Unseal(each.key, *each.value).ok()))
        Add(each);
    }
    if (damage_.writes_lost == 0 && !damage_.end_unknown && !damage_.tables_lost)
      return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(const Tokens tokens, Tokens::Load(copy_));
    std::vector<std::string> names;
    for (const TokenInfo& token : tokens.List()) names.push_back(fmt::format("\"{}\"", token.name));
    report_.notes.push_back(
        names.empty() ? "there are no tokens, so a service on loopback asks for none"
                      : fmt::format("a token that a lost write revoked works again, and one that "
                                    "it made is gone; check those that work now: {}",
                                    fmt::join(names, ", ")));
    return absl::OkStatus();
  }

  // What the dropped writes did that is no part of any revision.
  absl::Status ListLostSettings() {
    WK_ASSIGN_OR_RETURN(const Pins pins, Pins::Load(copy_));
    Overlay later(std::shared_ptr<const EngineSnapshot>(&copy_, [](const EngineSnapshot*) {}));
    std::set<std::string> lost;
    for (const Mutation& each : damage_.dropped) {
      const auto envelope = each.value ? Unseal(each.key, *each.value) : Envelope();
      if (!envelope.ok()) continue;
      if (each.key.starts_with(kPinSpace)) later.Add({each});
      if (each.key.starts_with(kDefinitionSpace))
        lost.emplace(
            "later changes to the published definitions; each game publishes its own again when it "
            "starts");
      if (each.key.starts_with(kJobSpace))
        lost.emplace("later restore points, and the later progress of jobs; see `worldkeep jobs`");
      if (each.key == kUniverseKey &&
          UniverseEntry::Decode(*envelope).value_or(universe_).limits != universe_.limits)
        lost.emplace("a later change to the limits of history; see `worldkeep history`");
    }
    WK_ASSIGN_OR_RETURN(const Pins last, Pins::Load(later));
    for (const auto& [id, pin] : last.all()) {
      if (!pin.name.empty() && !pins.all().contains(id))
        lost.insert(fmt::format("snapshot \"{}\"", pin.name));
    }
    for (const auto& [id, pin] : pins.all()) {
      if (!pin.name.empty() && !last.all().contains(id))
        lost.insert(fmt::format("the deletion of snapshot \"{}\"", pin.name));
    }
    std::ranges::copy(lost, std::back_inserter(report_.lost));
    return absl::OkStatus();
  }

  void DistrustNames() {
    for (const auto& [id, owner] : Catalog::ById(catalog_.all())) {
      if (owner->names_since == 0) continue;
      Owner group = *owner;
      group.names_since = 0;
      Put(std::move(group));
    }
  }

  // Its entry may be lost, or older than the rest.
  absl::Status FindUniverse() {
    const auto sealed = GetSealed(copy_, kUniverseKey);
    const bool found = sealed.ok() && *sealed;
    if (found) universe_ = UniverseEntry::Decode(**sealed).value_or(UniverseEntry());
    uint64_t& revision = universe_.revision.number;
    std::optional<uint64_t> first_entry;
    for (const std::string_view space : {kOwnerSpace, kHeadSpace, kRecordSpace, kJournalSpace}) {
      WK_RETURN_IF_ERROR(
          copy_.Scan(space, KeyAfter(space), [&](std::string_view key, std::string_view value) {
            revision =
                std::max(revision, Unseal(key, std::string(value)).value_or(Envelope()).revision);
            if (space == kJournalSpace) {
              first_entry = first_entry.value_or(NumberOfKey(key));
              return true;
            }
            const OwnerId owner = OwnerOfStoredKey(key);
            universe_.last_owner_id =
                std::max(universe_.last_owner_id, static_cast<uint32_t>(owner));
            if (space != kOwnerSpace) is_group_[owner] = !AddressOfKey(key.substr(1)).in_world();
            return true;
          }));
    }
    if (!found) universe_.trimmed_to = first_entry.value_or(revision + 1) - 1;
    return absl::OkStatus();
  }

  void ListLostCommits() {
    if (damage_.writes_lost > 0) {
      report_.lost.push_back(fmt::format("all after revision {}: {} of the log's writes",
                                         universe_.revision.number, damage_.writes_lost));
    } else if (damage_.end_unknown) {
      report_.lost.push_back(
          fmt::format("anything after revision {}; nothing tells whether there was any",
                      universe_.revision.number));
    }
    for (const auto& [key, value] : damage_.dropped) {
      if (!key.starts_with(kJournalSpace) || !value) continue;
      const JournalEntry entry = JournalEntry::Decode(key, *value).value_or(JournalEntry());
      std::vector<std::string> what;
      if (!entry.event.empty()) what.push_back(entry.event);
      for (const JournalEntry::Change& change : entry.changes) {
        if (what.size() == kListed) {
          what.emplace_back("and more");
          break;
        }
        const Owner* owner = catalog_.Find(OwnerOfKey(change.object_key));
        Address address = AddressOfKey(change.object_key);
        address.owner = owner == nullptr ? "?" : owner->info.name;
        address.name = change.name;
        what.push_back(address.ToString());
      }
      report_.lost.push_back(fmt::format("revision {}, by \"{}\": {}", NumberOfKey(key),
                                         entry.author, fmt::join(what, "; ")));
    }
  }

  void Put(Owner owner) {
    batch_.push_back(owner.Encode());
    catalog_.Put(std::move(owner));
  }

  void NameOrphans() {
    // What is left of a deleted world for its forks is no world.
    for (const auto& [id, owner] : catalog_.all()) {
      is_group_.erase(id);
      for (const Layer& base : owner->bases) is_group_.erase(base.owner);
    }
    for (const auto& [id, is_group] : is_group_) {
      const auto number = static_cast<uint32_t>(id);
      const WorldInfo info{.name = fmt::format("salvaged-{}", number), .id = number};
      report_.lost.push_back(fmt::format(
          "the name of a {}, which is now \"{}\"{}", is_group ? "group" : "world", info.name,
          is_group ? "" : "; if it was a fork, it has only what was changed in it"));
      Put({.id = id, .is_group = is_group, .info = info, .floor = universe_.revision.number});
    }
  }

  // A version that is missing would read as an object that was absent.
  absl::Status ForgetHistory() {
    report_.lost.emplace_back("history, of which a part is damaged");
    WK_ASSIGN_OR_RETURN(const Pins pins, Pins::Load(copy_));
    for (const auto& [id, pin] : pins.all()) {
      if (!pin.name.empty()) report_.lost.push_back(fmt::format("snapshot \"{}\"", pin.name));
    }
    for (const auto& [id, stored] : Catalog::ById(catalog_.all())) {
      if (!stored->bases.empty() && stored->deleted == 0)
        report_.lost.push_back(
            fmt::format("world \"{}\" is a fork, and may lack what its parent has changed since",
                        stored->info.name));
      Owner owner = *stored;
      owner.floor = universe_.revision.number;
      Put(std::move(owner));
    }
    return Empty(kPinSpace);
  }

  // Only the end of a job removes its pins.
  absl::Status UnpinLostJobs() {
    WK_ASSIGN_OR_RETURN(const Pins pins, Pins::Load(copy_));
    WK_ASSIGN_OR_RETURN(const JobTable jobs, JobTable::Load(copy_));
    for (const auto& [id, pin] : pins.all()) {
      if (pin.name.empty() && !pin.of_point && !jobs.NeedsPin(id))
        batch_.push_back({PinKey(id), std::nullopt});
    }
    return absl::OkStatus();
  }

  void ListDoubts() {
    const auto doubt = [this](std::string_view space, const char* what) {
      if (MayLack(space)) report_.lost.emplace_back(what);
    };
    doubt(kOwnerSpace, "perhaps worlds that have no objects of their own");
    doubt(kTokenSpace, "perhaps tokens; with none left, a service on loopback asks for none");
    doubt(kDefinitionSpace, "perhaps published definitions");
    doubt(kPinSpace, "perhaps snapshots");
    doubt(kJobSpace, "perhaps unfinished jobs, whose changes then stay made in part");
    doubt(kJournalSpace, "perhaps entries of the log of changes");
    doubt(kHeadSpace,
          "perhaps objects whose last change is older than history; compare with a backup");
    if (damage_.tables_lost)
      report_.lost.emplace_back(
          "a table of which nothing is known, so anything may be older than it was");
    if (damage_.unlisted)
      report_.notes.emplace_back(
          "the engine's list of its files was lost, so all that lay in its folder were read");
  }

  Overlay copy_;
  DamageReport damage_;
  SalvageReport& report_;
  Catalog catalog_;
  UniverseEntry universe_;
  std::map<OwnerId, bool> is_group_;  // each owner that has objects
  Batch batch_;
};

}  // namespace

absl::StatusOr<Batch> SalvageCopy(const EngineSnapshot& copy, const DamageReport& damage,
                                  uint64_t epoch, SalvageReport& report) {
  return Salvager(copy, damage, report).Run(epoch);
}

}  // namespace worldkeep
