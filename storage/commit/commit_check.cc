#include "storage/commit/commit_check.h"

#include <set>

#include "chunks/apply_edit.h"
#include "chunks/block_change.h"
#include "chunks/column_access.h"
#include "chunks/model_form.h"
#include "chunks/names.h"
#include "chunks/section_change.h"
#include "chunks/unread.h"
#include "codecs/inspect.h"
#include "games/column_rules.h"
#include "records/packing.h"
#include "records/record_documents.h"
#include "storage/commit/column_patch.h"
#include "storage/commit/game_rules.h"
#include "storage/commit/section_patch.h"
#include "storage/commit/spill_writes.h"
#include "storage/state/definitions.h"
#include "util/errors.h"
#include "util/fault_point.h"

namespace worldkeep {
namespace {

// Twice what 10,000 full sections come to. A few bytes can stand for a record of any size.
constexpr size_t kMaxUnpackedCommitBytes = size_t{2} << 30;

using Faults = std::vector<Definitions::Fault>;

struct Checked {
  Faults faults{};
  bool converted = false;  // the content is no longer that which was given
};

// Each with its section.
std::set<std::pair<int32_t, int32_t>> RotationsBeyond(Document& column, int rotations) {
  std::set<std::pair<int32_t, int32_t>> beyond;
  for (const auto& [y, section] : SectionsOf(column)) {
    const auto* holder = section->As<Document>();
    const Array* keys = holder == nullptr ? nullptr : PaletteKeys(*holder, "Block", "Rotation");
    for (size_t i = 0; keys != nullptr && i < keys->size(); ++i) {
      const auto* rotation = (*keys)[i].As<int32_t>();
      if (rotation != nullptr && *rotation >= rotations) beyond.emplace(y, *rotation);
    }
  }
  return beyond;
}

// A world that came from a save has to fit in one again, and its game has to be able to load that.
// Fails if `column` has something outside such a world's heights, or a rotation that the game
// lacks, where the stored column has none. It may have only some of its sections.
absl::Status CheckFitsInSave(const UniverseState& state, const Address& address, Document& column) {
  const Owner* world = state.catalog->Find(true, address.owner);
  if (world == nullptr || !world->info.origin.is_of_save()) return absl::OkStatus();
  const games::Traits& game = world->info.traits();
  const std::set<int32_t> sections = games::SectionsBeyondSave(game, column);
  const auto rotations = RotationsBeyond(column, game.rotations);
  if (sections.empty() && rotations.empty()) return absl::OkStatus();

  // What a save or an earlier release has brought must not keep the rest from being saved.
  Document stored = std::get<Document>(state.Read(address).Unpack().value_or(Document()));
  std::set<int32_t> had = games::SectionsBeyondSave(game, stored);
  if (!ListsSectionYs(stored)) {
    for (const SectionSlot& section : SectionsOf(stored)) had.insert(section.y);
  }
  for (const int32_t y : sections) {
    if (!had.contains(y)) WK_RETURN_IF_ERROR(CheckHeight(y, world->info.heights()));
  }
  const auto known = RotationsBeyond(stored, game.rotations);
  for (const auto& [y, rotation] : rotations) {
    if (!known.contains({y, rotation}))
      return At(fmt::format("section {}", y), CheckRotation(rotation));
  }
  return absl::OkStatus();
}

absl::Status CheckColumn(const UniverseState& state, Write& write, Document& column,
                         Checked& checked) {
  WK_RETURN_IF_ERROR(CheckDocument(column));  // joined, it nests deeper than any one record
  WK_RETURN_IF_ERROR(CheckModelForms(column));
  WK_RETURN_IF_ERROR(games::CheckLayout(column));
  // A client of an earlier release sends in Hytale's form what it could not read.
  checked.converted = games::ConvertKeptParts(column);
  write.readability = UnreadPartsOf(column).empty() ? Readability::kWhole : Readability::kPartial;
  return write.imported || write.restores ? absl::OkStatus()
                                          : CheckFitsInSave(state, write.address, column);
}

absl::StatusOr<Checked> CheckContent(const UniverseState& state, Write& write, Content& content) {
  Checked checked;
  if (write.address.is_resource()) return checked;
  auto& holder = std::get<Document>(content);
  if (holder.Find("Components") != nullptr && ComponentsOf(holder) == nullptr) {
    return Invalid("Components: expected a document");
  }
  if (write.address.kind == ObjectKind::kPlayer) write.player_name = NameOfPlayer(holder);
  if (write.address.kind == ObjectKind::kColumn)
    WK_RETURN_IF_ERROR(CheckColumn(state, write, holder, checked));
  if (!write.imported && !write.restores)
    checked.faults = state.definitions->FindFaults(write.address, holder);
  return checked;
}

// A component that is already stored, in any object of the commit, may stay or move: a game keeps
// what it cannot read, and must still be able to save.
// `faults` has those of each write.
absl::Status CheckNoneIsNew(const UniverseState& state, const std::vector<Write>& writes,
                            const std::map<size_t, Faults>& faults, CommitRefusal& refusal) {
  const auto hash = [](const Definitions::Fault& fault) {
    return ContentHash(Document{fault.component});
  };
  std::set<uint64_t> unmatched;
  std::vector<size_t> order;  // most have stayed where they were, so those writes come first
  for (const auto& [index, found] : faults) {
    order.push_back(index);
    for (const auto& fault : found) unmatched.insert(hash(fault));
  }
  for (size_t i = 0; !faults.empty() && i < writes.size(); ++i) {
    if (!faults.contains(i)) order.push_back(i);
  }
  for (auto next = order.begin(); next != order.end() && !unmatched.empty(); ++next) {
    const Address& address = writes[*next].address;
    Content content = state.Read(address).Unpack().value_or(Content());
    auto* stored = std::get_if<Document>(&content);
    if (stored == nullptr) continue;
    for (const auto& fault : state.definitions->FindFaults(address, *stored))
      unmatched.erase(hash(fault));
  }
  for (const auto& [index, found] : faults) {
    for (const auto& fault : found) {
      const Address& address = writes[index].address;
      if (unmatched.contains(hash(fault)))
        return refusal.Blame(address, At(address.ToString(), fault.cause));
    }
  }
  return absl::OkStatus();
}

// Comparing means unpacking both, so it is done here, where no other commit waits for it.
void FindSameRecords(const UniverseState& state, Write& write) {
  write.compared = 0;
  write.same.clear();
  if (write.records.empty() || (write.read == Revision() && !write.edit)) return;
  const StoredObject object = state.Read(write.address, [&write](RecordId id, uint64_t) {
    return !std::ranges::binary_search(write.kept, id);
  });
  if (!object.status.ok() || object.converted) return;
  for (const Record& given : write.records) {
    const auto stored = std::ranges::lower_bound(object.records, given.id, {}, &Record::id);
    if (stored != object.records.end() && stored->id == given.id &&
        SamePayloads(stored->payload, given.payload))
      write.same.insert(given.id);
  }
  write.compared = object.revision.number;
}

absl::StatusOr<Faults> CheckRecords(const UniverseState& state, Write& write,
                                    const GameRules& rules) {
  if (write.records.empty()) return Faults();
  WK_ASSIGN_OR_RETURN(Content content, UnpackObject(write.address.kind, write.records));
  WK_ASSIGN_OR_RETURN(const bool settled, rules.Settle(content));
  WK_ASSIGN_OR_RETURN(Checked checked, CheckContent(state, write, content));
  if (checked.converted || settled) {
    WK_ASSIGN_OR_RETURN(write.records, PackObject(write.address.kind, std::move(content)));
  }
  return std::move(checked.faults);
}

absl::StatusOr<Faults> CheckEntities(const UniverseState& state, const Address& address,
                                     Array entities) {
  if (!std::ranges::all_of(entities, IsHolder)) return Invalid("an entity is not a holder");
  Document column = ColumnWith(std::move(entities));
  WK_RETURN_IF_ERROR(CheckDocument(column));
  return state.definitions->FindFaults(address, column);
}

// Whether the patch passes all checks, going by the parts of the column that it touches. If not,
// the whole column has to tell.
bool PartsAreSound(const UniverseState& state, Write& write) {
  if (write.readability != Readability::kWhole) return false;
  std::optional<Document> parts = PatchedParts(write);
  if (!parts) return false;
  Content content = *std::move(parts);
  const absl::StatusOr<Checked> checked = CheckContent(state, write, content);
  return checked.ok() && checked->faults.empty() && !checked->converted &&
         write.readability == Readability::kWhole;
}

// One of entities alone leaves the rest of the column packed.
absl::StatusOr<Faults> CheckPatch(const UniverseState& state, Write& write, const GameRules& rules,
                                  std::optional<Revision>& base) {
  WK_RETURN_IF_ERROR(rules.CheckPartial());
  WK_ASSIGN_OR_RETURN(base, MergePatch(state, write));
  if (write.kept.empty())
    return PartsAreSound(state, write) ? Faults() : CheckRecords(state, write, rules);
  WK_ASSIGN_OR_RETURN(Array entities, UnpackEntities(write.patch->put));
  return CheckEntities(state, write.address, std::move(entities));
}

absl::StatusOr<Content> Rewrite(const Write& write, std::optional<Document> stored, Spill& spill) {
  if (write.rewrite) return write.rewrite(std::move(stored), spill);
  if (!stored) return Aborted("is absent, so there is nothing to edit");
  return ApplyEdit(*std::move(stored), write.address.column, *write.edit, spill);
}

// Gives an edit or a rewrite its records. Only those that it changes are packed anew.
absl::StatusOr<Faults> Resolve(const UniverseState& state, const StoredObject& object, Write& write,
                               const GameRules& rules, Spill& spill) {
  if (std::optional<SectionPatch> patch =
          rules.settles() ? std::nullopt : SectionPatch::Of(object, write)) {
    WK_ASSIGN_OR_RETURN(Checked checked, CheckContent(state, write, patch->column()));
    WK_ASSIGN_OR_RETURN(std::optional<std::vector<Record>> records, patch->Apply());
    if (records) {
      write.records = *std::move(records);
      for (const int32_t y : patch->shaded()) spill.AddLight({y, y});
      return std::move(checked.faults);
    }
  }
  const ObjectKind kind = write.address.kind;
  RecordDocuments before;
  std::optional<Document> stored;
  if (object.status.ok()) {
    WK_ASSIGN_OR_RETURN(before, AsStored(UnpackRecords(object.records)));
    WK_ASSIGN_OR_RETURN(Content content, AsStored(JoinObject(kind, before)));
    stored = std::get<Document>(std::move(content));
  }
  WK_ASSIGN_OR_RETURN(Content content, Rewrite(write, std::move(stored), spill));
  WK_RETURN_IF_ERROR(rules.Settle(content).status());
  if (rules.settles()) spill = {};
  WK_ASSIGN_OR_RETURN(Checked checked, CheckContent(state, write, content));
  WK_ASSIGN_OR_RETURN(const RecordDocuments after, SplitObject(kind, std::move(content)));
  write.records.clear();
  for (const auto& [id, document] : after) {
    const auto old = before.find(id);
    if (old != before.end() && old->second == document) {
      write.records.push_back(*std::ranges::lower_bound(object.records, id, {}, &Record::id));
    } else {
      WK_ASSIGN_OR_RETURN(write.records.emplace_back(), PackRecord(id, document));
    }
  }
  return std::move(checked.faults);
}

absl::Status CheckWrite(const Write& write, std::set<Address>& seen) {
  WK_RETURN_IF_ERROR(CheckAddress(write.address));
  const auto fault = [&write](const char* what) {
    return Invalid("{}: {}", write.address.ToString(), what);
  };
  // One that an earlier release took can still be deleted.
  if (!write.deletes() || write.edited) WK_RETURN_IF_ERROR(CheckPosition(write.address));
  if (!seen.insert(write.address).second) return fault("is written twice in one commit");
  if (write.imported && write.imported->save == 0) return fault("its import mark names no save");
  if ((write.edit || write.patch || write.delivery) && write.address.kind != ObjectKind::kColumn)
    return fault("only a column takes an edit, a patch or a delivery");
  if ((write.patch || write.delivery) && (write.imported || write.restores))
    return fault("a patch or a delivery neither imports nor restores");
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckRequest(const CommitRequest& request, CommitRefusal& refusal) {
  WK_RETURN_IF_ERROR(CheckAuthor(request.author));
  if (request.lease == LeaseId{} ? !request.release.empty() : request.sequence == 0) {
    return Invalid("a release needs a lease, and a lease a sequence number from 1");
  }
  if (request.release.size() > kMaxLoadAddresses)
    return Invalid("more releases than the limit of {}", kMaxLoadAddresses);
  for (const Address& target : request.release) WK_RETURN_IF_ERROR(CheckTarget(target));
  CommitSize size;
  size_t unpacked = 0;
  std::set<Address> seen;
  for (const Write& write : request.writes) {
    WK_RETURN_IF_ERROR(refusal.Blame(write.address, CheckWrite(write, seen)));
    size.Add(write);
    unpacked += UnpackedBytesOf(write.patch ? write.patch->put : write.records);
  }
  if (unpacked > kMaxUnpackedCommitBytes)
    return Invalid("the commit is beyond the limit of {} GiB unpacked",
                   kMaxUnpackedCommitBytes >> 30);
  return size.Check(request.large);
}

absl::StatusOr<std::vector<std::optional<Revision>>> PrepareWrites(const UniverseState& state,
                                                                   CommitRequest& request,
                                                                   CommitRefusal& refusal) {
  FaultPoint("prepare-writes", &request);
  std::vector<Write>& writes = request.writes;
  std::vector<std::optional<Revision>> bases(writes.size());
  CommitSize size;
  std::map<size_t, Faults> faults;
  std::map<Address, Spill> spills;
  size_t spilled = 0;
  for (size_t i = 0; i < writes.size(); ++i) {
    Write& write = writes[i];
    const GameRules rules(state, request, write);
    write.beside_claims = rules.beside_claims();
    absl::StatusOr<Faults> found;
    if (write.edit || write.rewrite) {
      const StoredObject object = state.Read(write.address, UniverseState::NotYet::kAbsent);
      if (!absl::IsNotFound(object.status))
        WK_RETURN_IF_ERROR(refusal.Blame(write.address, object.status));
      bases[i] = object.revision;
      Spill spill;
      found = Resolve(state, object, write, rules, spill);
      for (const auto& [column, blocks] : spill.removed) spilled += blocks.size();
      WK_RETURN_IF_ERROR(MakeRoomForReplaced(spilled));
      if (object.status.ok() && spill.light) spills.emplace(write.address, std::move(spill));
    } else if (write.patch) {
      found = CheckPatch(state, write, rules, bases[i]);
    } else if (write.delivery) {
      found = rules.settles() ? rules.CheckPartial()
                              : CheckEntities(state, write.address, *write.delivery);
    } else {
      found = CheckRecords(state, write, rules);
    }
    if (!found.ok())
      return refusal.Blame(write.address, At(write.address.ToString(), found.status()));
    size.Add(write);
    WK_RETURN_IF_ERROR(size.Check(request.large));
    if (!found->empty()) faults.emplace(i, *std::move(found));
  }
  WK_RETURN_IF_ERROR(CheckNoneIsNew(state, writes, faults, refusal));
  WK_RETURN_IF_ERROR(AddSpills(state, spills, writes));
  for (Write& write : writes) FindSameRecords(state, write);
  for (size_t i = bases.size(); i < writes.size(); ++i) bases.emplace_back(writes[i].read);
  return bases;
}

}  // namespace worldkeep
