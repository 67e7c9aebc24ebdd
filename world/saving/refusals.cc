#include "world/saving/refusals.h"

#include <algorithm>

#include "util/errors.h"
#include "world/saving/undo.h"

namespace worldkeep {
namespace {

absl::Status NotSaved(const Address& first, size_t others, const absl::Status& cause) {
  return At(fmt::format("{} and {} more were not saved", first.ToString(), others), cause);
}

}  // namespace

Refusal::Object Refusals::ObjectOf(const TrackedObject& object) {
  if (object.is_column()) return {object.address, tracker_.CopyColumn(object)};
  return {object.address, Typed<EntityStore>(*tracker_.ValueOf(*object.body))};
}

std::vector<UnitId> Refusals::OfKind(const std::vector<UnitId>& units, SaveUnit::Kind kind) {
  std::vector<UnitId> found;
  std::ranges::copy_if(units, std::back_inserter(found), [&](UnitId id) {
    const SaveUnit* unit = tracker_.units().Find(id);
    return unit != nullptr && unit->kind == kind;
  });
  return found;
}

void Refusals::Drop(const Address& address, const absl::Status& why) {
  tracker_.PlayBackAndSync();
  TrackedObject* object = tracker_.objects().Find(address);  // the game may have removed it
  if (object == nullptr) return;
  if (object->is_column()) columns_.Forget(address.column);
  Undo(tracker_).Drop(*object, why);
}

absl::Status Refusals::Lose(const Address& address, const absl::Status& why) {
  tracker_.Sync();
  const TrackedObject* object = tracker_.objects().Find(address);
  if (object == nullptr) return absl::OkStatus();
  const std::map<Address, TrackedObject*> others = Undo(tracker_).AffectedBy(*object);
  absl::Status loss = object->unsaved() ? NotSaved(address, others.size(), why) : absl::OkStatus();
  Refusal refusal{why, {}, true};
  if (tracker_.options().on_refusal) {
    refusal.objects.push_back(ObjectOf(*object));
    for (const auto& [at, each] : others) refusal.objects.push_back(ObjectOf(*each));
  }
  tracker_.Report(loss.ok() ? why : loss);
  if (tracker_.options().on_refusal) tracker_.options().on_refusal(refusal);
  first_loss_.Update(loss);
  Drop(address, why);
  return loss;
}

std::map<size_t, Refusals::FailedGroup> Refusals::FailedGroups(const SaveBatch& batch) {
  std::map<size_t, FailedGroup> by_number;
  for (const BatchChange& change : batch.changes) {
    if (change.outcome.ok()) continue;
    FailedGroup& group =
        by_number.try_emplace(change.group, FailedGroup{change.outcome}).first->second;
    group.units.push_back(change.id);
    group.held_back = change.held_back;
    for (const int object : {change.from, change.to}) {
      if (object != kNoObject) group.objects.push_back(batch.objects[object].address);
    }
    if (!change.delivery || !change.delivery->holder) continue;
    group.departed = true;
    departures_.Return(*tracker_.units().Find(change.id), change.outcome);
  }
  tracker_.PlayBackAndSync();
  return by_number;
}

bool Refusals::Repair(const FailedGroup& group, const SaveBatch& batch, bool last_try,
                      Result& result) {
  const auto report = [&](const absl::Status& problem) {
    tracker_.Report(problem);
    result.first.Update(problem);
    first_loss_.Update(problem);
  };
  if (absl::IsInvalidArgument(group.cause)) {
    const std::vector<absl::Status> undone =
        Undo(tracker_, ValueCheck(batch.published)).RefusedValues(group.units);
    std::ranges::for_each(undone, report);
    if (!undone.empty() || group.held_back) return !last_try;
  }
  if (last_try || IsTransient(group.cause)) return false;
  if (group.departed) {
    tracker_.Report(At("an entity could not leave, and stays here", group.cause));
    return true;
  }
  // Another server has taken them first.
  const std::vector<UnitId> letters = OfKind(group.units, SaveUnit::Kind::kTakenLetter);
  if (absl::IsAborted(group.cause) && !letters.empty()) {
    Undo(tracker_).Letters(letters, group.cause);
    return true;
  }
  // Players who have left must not wait for what may never be saved.
  std::vector<UnitId> players = OfKind(group.units, SaveUnit::Kind::kPlayer);
  std::erase_if(players, [this](UnitId id) {
    return tracker_.units().Find(id)->live() || !tracker_.transfers().Concern(id);
  });
  if (players.empty() || absl::IsUnauthenticated(group.cause) ||
      absl::IsPermissionDenied(group.cause))
    return false;
  report(At(fmt::format("{}: its unsaved transfers have been undone",
                        tracker_.units().Find(players.front())->host->address.ToString()),
            group.cause));
  Undo(tracker_).TransfersOf(players);
  return true;
}

absl::Status Refusals::Refuse(const FailedGroup& group, bool closing) {
  std::set<Address> addresses;
  Refusal refusal{group.cause, {}, false};
  for (const Address& address : group.objects) {
    TrackedObject* object = tracker_.objects().Find(address);
    if (object == nullptr || !addresses.insert(address).second) continue;
    object->refused = true;
    if (tracker_.options().on_refusal) refusal.objects.push_back(ObjectOf(*object));
  }
  for (const UnitId id : group.units) {
    if (SaveUnit* unit = tracker_.units().Find(id)) unit->refused = true;
  }
  absl::Status problem = addresses.empty()
                             ? At("a letter was not saved", group.cause)
                             : NotSaved(*addresses.begin(), addresses.size() - 1, group.cause);
  tracker_.Report(problem);
  const RefusalAction action = tracker_.options().on_refusal && !addresses.empty()
                                   ? tracker_.options().on_refusal(refusal)
                                   : RefusalAction::kKeep;
  if (action == RefusalAction::kKeep && !closing) return problem;
  first_loss_.Update(problem);
  for (const Address& address : addresses) Drop(address, problem);
  for (const SaveUnit::Kind kind : {SaveUnit::Kind::kSentLetter, SaveUnit::Kind::kTakenLetter})
    Undo(tracker_).Letters(OfKind(group.units, kind), problem);
  return problem;
}

Refusals::Result Refusals::Handle(const SaveBatch& batch, bool last_try, bool closing) {
  Result result;
  const std::map<size_t, FailedGroup> groups = FailedGroups(batch);
  if (groups.empty()) return result;
  std::set<Address> lost;
  for (const BatchObject& object : batch.objects) {
    const absl::Status why = object.notice ? object.notice->lost() : absl::OkStatus();
    if (why.ok()) continue;
    lost.insert(object.address);
    result.first.Update(Lose(object.address, why));
  }
  std::map<std::string, FailedGroup> by_cause;
  for (const auto& [number, group] : groups) {
    const bool was_lost = std::ranges::any_of(
        group.objects, [&lost](const Address& address) { return lost.contains(address); });
    if (was_lost || Repair(group, batch, last_try, result)) {
      std::ranges::copy(group.units, std::back_inserter(result.retry));
      continue;
    }
    FailedGroup& all =
        by_cause.try_emplace(group.cause.ToString(), FailedGroup{group.cause}).first->second;
    std::ranges::copy(group.units, std::back_inserter(all.units));
    std::ranges::copy(group.objects, std::back_inserter(all.objects));
  }
  for (const auto& [cause, group] : by_cause) result.first.Update(Refuse(group, closing));
  return result;
}

}  // namespace worldkeep
