#include "world/saving/batch_writer.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "util/backoff.h"
#include "records/record_documents.h"
#include "world/saving/batch_commit.h"
#include "world/objects/value_check.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using Group = std::vector<CutChange*>;

// Those of neighbouring columns follow each other, so that few columns are in two commits.
std::vector<Group> GroupsOf(SaveBatch& cut) {
  std::vector<size_t> leaders(cut.changes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&leaders](size_t each) {
    while (leaders[each] != each) each = leaders[each] = leaders[leaders[each]];
    return each;
  };
  for (const auto& [a, b] : cut.joins) leaders[leader_of(a)] = leader_of(b);
  std::vector<Group> groups(cut.changes.size());
  for (size_t i = 0; i < cut.changes.size(); ++i) {
    cut.changes[i].group = leader_of(i);
    groups[cut.changes[i].group].push_back(&cut.changes[i]);
  }
  std::erase_if(groups, std::mem_fn(&Group::empty));
  std::ranges::sort(groups, {}, [&cut](const Group& group) {
    const CutChange& first = *group.front();
    const int object = first.to != kNoObject ? first.to : first.from;
    return std::pair(object == kNoObject ? ColumnPos() : cut.objects[object].address.column,
                     first.id);
  });
  return groups;
}

void SetOutcome(const Group& group, const absl::Status& outcome) {
  for (CutChange* change : group) change->outcome = outcome;
}

class Writer {
 public:
  Writer(const CutStorage& storage, SaveBatch& cut) : storage_(storage), cut_(cut) {}

  void Run() {
    std::vector<Group> fresh;
    std::vector<Group> suspects;
    for (Group& group : GroupsOf(cut_)) {
      if (!Prepare(group)) continue;
      (std::ranges::any_of(group, &CutChange::suspect) ? suspects : fresh)
          .push_back(std::move(group));
    }
    WriteInBatches(fresh);
    WriteInBatches(suspects);
    if (value_refused_) cut_.published = storage_.records.ListPublished().value_or(cut_.published);
    std::erase_if(cut_.published, [this](const PublishedComponent& each) {
      return std::ranges::none_of(cut_.objects, [&](const CutObject& object) {
        return each.access.Has(object.address.in_world(), object.address.owner);
      });
    });
    ReadArrivals();
  }

 private:
  // Returns whether the group can be sent.
  bool Prepare(const Group& group) {
    absl::Status unreadable;
    absl::Status unpackable;
    for (const CutChange* change : group) {
      if (!change->value) continue;
      ForEachValue(change->id, change->kind, *change->value, change->sections,
                   [&](const Touch& at, const detail::AnyHolder& holder) {
                     unreadable.Update(CheckReadable(*at.component, holder.Encode(*at.component)));
                   });
      if (change->kind != SaveUnit::Kind::kTerrain) continue;
      const CutObject& column = cut_.objects[change->to];
      auto patch = PatchTerrain(column.stored, *change->value, change->sections);
      if (!patch.ok()) unpackable.Update(At(column.address.ToString(), patch.status()));
      if (patch.ok()) terrain_.emplace(change->id, *std::move(patch));
    }
    for (CutChange* change : group) change->held_back = !unreadable.ok();
    unpackable.Update(unreadable);
    SetOutcome(group, unpackable);
    return unpackable.ok();
  }

  // The records of entities are known only once they are packed, so this goes by their number.
  void WriteInBatches(std::span<const Group> groups) {
    CommitSize size;
    std::set<int> objects;
    size_t first = 0;
    for (size_t i = 0; i < groups.size();) {
      for (const CutChange* change : groups[i]) {
        for (const int object : {change->from, change->to})
          size.records += object != kNoObject && objects.insert(object).second ? 1 : 0;
        size.records += change->errand ? 1 : 0;
        if (change->kind != SaveUnit::Kind::kTerrain) continue;
        for (const Record& record : terrain_.at(change->id).patch.put) {
          ++size.records;
          size.bytes += record.payload.size();
        }
      }
      if (i == first || !size.Exceeds({kMaxCommitBytes / 4 * 3, kMaxCommitRecords})) {
        ++i;
        continue;
      }
      Write(groups.subspan(first, i - first));
      first = i;
      size = {};
      objects.clear();
    }
    Write(groups.subspan(first));
  }

  absl::Status CheckNotLost(const Group& group) const {
    for (const CutChange* change : group) {
      for (const int object : {change->from, change->to}) {
        if (object != kNoObject && cut_.objects[object].notice)
          WK_RETURN_IF_ERROR(cut_.objects[object].notice->lost());
      }
    }
    return absl::OkStatus();
  }

  void Write(std::span<const Group> groups) {
    Group changes;
    size_t count = 0;
    for (const Group& group : groups) {
      const absl::Status lost = CheckNotLost(group);
      SetOutcome(group, lost);
      if (!lost.ok()) continue;
      changes.insert(changes.end(), group.begin(), group.end());
      ++count;
    }
    const absl::Status outcome = hopeless_.ok() ? Commit(changes, count == 1) : hopeless_;
    if (absl::IsUnauthenticated(outcome) || absl::IsPermissionDenied(outcome)) hopeless_ = outcome;
    if (outcome.ok() || !hopeless_.ok() || count == 1) {
      value_refused_ = value_refused_ || absl::IsInvalidArgument(outcome);
      return SetOutcome(changes, outcome);
    }
    Write(groups.first(groups.size() / 2));
    Write(groups.subspan(groups.size() / 2));
  }

  // Each try has the same request id, so one whose answer was lost is applied once.
  absl::Status Commit(const Group& changes, bool indivisible) {
    WK_ASSIGN_OR_RETURN(BatchCommit commit, BatchCommit::Of(cut_, changes, terrain_, indivisible));
    commit.request.author = storage_.lease.holder();
    absl::StatusOr<Revision> revision = Revision();
    for (int failures = 1; !commit.request.writes.empty(); ++failures) {
      revision = storage_.lease.Commit([&commit] { return commit.request; }).Get();
      if (!IsTransient(revision.status())) break;
      if (!std::exchange(reported_, true))
        storage_.report(At("saving failed, and is being tried again", revision.status()));
      WaitOrStop(Backoff(failures), storage_.give_up);
      if (storage_.give_up.stop_requested()) return hopeless_ = revision.status();
    }
    WK_RETURN_IF_ERROR(revision.status());
    commit.NoteApplied(cut_, *revision);
    return absl::OkStatus();
  }

  absl::Status TakeArrivals(const StoredObject& stored, CutObject& column) const {
    WK_RETURN_IF_ERROR(stored.status);
    WK_ASSIGN_OR_RETURN(const Array entities, AsStored(UnpackEntities(stored.records)));
    std::vector<SharedHolder> arrivals;
    for (size_t i = column.stored.entities->size(); i < entities.size(); ++i) {
      WK_ASSIGN_OR_RETURN(auto entity,
                          Holder<EntityStore>::Decode(storage_.schema.entities(), entities[i]));
      arrivals.push_back(Shared(std::move(entity)));
    }
    column.arrivals = std::move(arrivals);
    return absl::OkStatus();
  }

  // No commit of ours is under way, so all beyond the entities that we know of have been delivered.
  void ReadArrivals() {
    std::map<Address, CutObject*> unread;
    std::vector<Address> addresses;
    for (CutObject& object : cut_.objects) {
      if (object.unread) unread.emplace(addresses.emplace_back(object.address), &object);
    }
    if (addresses.empty() || !hopeless_.ok()) return;
    const auto take = [&](const StoredObject& stored) {
      CutObject& column = *unread.at(stored.address);
      const absl::Status status = TakeArrivals(stored, column);
      column.unread = IsTransient(status);
      if (!status.ok() && !column.unread && !absl::IsNotFound(status)) storage_.report(status);
      return absl::OkStatus();
    };
    storage_.records.Load(addresses, storage_.give_up, take).IgnoreError();  // they stay unread
  }

  const CutStorage& storage_;
  SaveBatch& cut_;
  std::map<PieceId, TerrainPatch> terrain_;
  absl::Status hopeless_;  // every further commit would fail so
  bool reported_ = false;
  bool value_refused_ = false;
};

}  // namespace

void WriteCut(const CutStorage& storage, SaveBatch& cut) { Writer(storage, cut).Run(); }

}  // namespace worldkeep
