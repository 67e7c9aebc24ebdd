#include "world/saving/refusals.h"

#include <algorithm>

#include "world/saving/undo.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

absl::Status NotSaved(const Address& first, size_t others, const absl::Status& cause) {
  return At(fmt::format("{} and {} more were not saved", first.ToString(), others), cause);
}

}  // namespace

Refusal::Object Refusals::ObjectOf(const TrackedObject& resident) {
  if (resident.is_column()) return {resident.address, keeper_.CopyColumn(resident)};
  return {resident.address, Typed<EntityStore>(*keeper_.ValueOf(*resident.body))};
}

std::vector<PieceId> Refusals::OfKind(const std::vector<PieceId>& pieces, SaveUnit::Kind kind) {
  std::vector<PieceId> found;
  std::ranges::copy_if(pieces, std::back_inserter(found), [&](PieceId id) {
    const SaveUnit* piece = keeper_.pieces().Find(id);
    return piece != nullptr && piece->kind == kind;
  });
  return found;
}

void Refusals::Drop(const Address& address, const absl::Status& why) {
  keeper_.PlayBack();
  keeper_.Sync();
  TrackedObject* resident = keeper_.residents().Find(address);  // the game may have removed it
  if (resident == nullptr) return;
  if (resident->is_column()) discarded_(address.column);
  Undo(keeper_, ValueCheck()).Drop(*resident, why);
}

absl::Status Refusals::Lose(const Address& address, const absl::Status& why) {
  keeper_.Sync();
  const TrackedObject* resident = keeper_.residents().Find(address);
  if (resident == nullptr) return absl::OkStatus();
  const std::vector<TrackedObject*> others = Undo(keeper_, ValueCheck()).AffectedBy(*resident);
  absl::Status loss =
      resident->unsaved() ? NotSaved(address, others.size(), why) : absl::OkStatus();
  Refusal refusal{why, {}, true};
  if (options_.on_refusal) {
    refusal.objects.push_back(ObjectOf(*resident));
    for (const TrackedObject* each : others) refusal.objects.push_back(ObjectOf(*each));
  }
  options_.on_problem(loss.ok() ? why : loss);
  if (options_.on_refusal) options_.on_refusal(refusal);
  first_loss_.Update(loss);
  Drop(address, why);
  return loss;
}

std::vector<Refusals::Group> Refusals::FailedGroups(const SaveBatch& cut) {
  std::map<size_t, Group> by_number;
  for (const CutChange& change : cut.changes) {
    if (change.outcome.ok()) continue;
    Group& group = by_number.try_emplace(change.group, Group{change.outcome}).first->second;
    group.pieces.push_back(change.id);
    group.held_back = change.held_back;
    for (const int object : {change.from, change.to}) {
      if (object != kNoObject) group.objects.push_back(cut.objects[object].address);
    }
    if (!change.errand || !change.errand->holder) continue;
    group.departed = true;
    departures_.Return(*keeper_.pieces().Find(change.id), change.outcome);
  }
  keeper_.PlayBack();
  keeper_.Sync();
  std::vector<Group> groups;
  groups.reserve(by_number.size());
  for (auto& [number, group] : by_number) groups.push_back(std::move(group));
  return groups;
}

bool Refusals::Mend(const Group& group, const SaveBatch& cut, bool last_try, Verdict& verdict) {
  const auto report = [&](const absl::Status& problem) {
    options_.on_problem(problem);
    verdict.first.Update(problem);
    first_loss_.Update(problem);
  };
  if (absl::IsInvalidArgument(group.cause)) {
    const std::vector<absl::Status> undone =
        Undo(keeper_, ValueCheck(cut.published)).RefusedValues(group.pieces);
    std::ranges::for_each(undone, report);
    if (!undone.empty() || group.held_back) return !last_try;
  }
  if (last_try || IsTransient(group.cause)) return false;
  if (group.departed) {
    options_.on_problem(At("an entity could not leave, and stays here", group.cause));
    return true;
  }
  // Another server has taken them first.
  const std::vector<PieceId> letters = OfKind(group.pieces, SaveUnit::Kind::kTakenLetter);
  if (absl::IsAborted(group.cause) && !letters.empty()) {
    Undo(keeper_, ValueCheck()).Letters(letters, group.cause);
    return true;
  }
  // Players who have left must not wait for what may never be saved.
  std::vector<PieceId> players = OfKind(group.pieces, SaveUnit::Kind::kPlayer);
  std::erase_if(players, [this](PieceId id) {
    return keeper_.pieces().Find(id)->live() || !keeper_.transfers().Concern(id);
  });
  if (players.empty() || absl::IsUnauthenticated(group.cause) ||
      absl::IsPermissionDenied(group.cause))
    return false;
  report(At(fmt::format("{}: its unsaved transfers have been undone",
                        keeper_.pieces().Find(players.front())->home->address.ToString()),
            group.cause));
  Undo(keeper_, ValueCheck()).TransfersOf(players);
  return true;
}

absl::Status Refusals::Refuse(const Group& group) {
  std::set<Address> addresses;
  Refusal refusal{group.cause, {}, false};
  for (const Address& address : group.objects) {
    TrackedObject* resident = keeper_.residents().Find(address);
    if (resident == nullptr || !addresses.insert(address).second) continue;
    resident->refused = true;
    if (options_.on_refusal) refusal.objects.push_back(ObjectOf(*resident));
  }
  for (const PieceId id : group.pieces) {
    if (SaveUnit* piece = keeper_.pieces().Find(id)) piece->refused = true;
  }
  absl::Status problem = addresses.empty()
                             ? At("a letter was not saved", group.cause)
                             : NotSaved(*addresses.begin(), addresses.size() - 1, group.cause);
  options_.on_problem(problem);
  const RefusalAction action = options_.on_refusal && !addresses.empty()
                                   ? options_.on_refusal(refusal)
                                   : RefusalAction::kKeep;
  if (action == RefusalAction::kKeep && !closing_) return problem;
  first_loss_.Update(problem);
  for (const Address& address : addresses) Drop(address, problem);
  for (const SaveUnit::Kind kind : {SaveUnit::Kind::kSentLetter, SaveUnit::Kind::kTakenLetter})
    Undo(keeper_, ValueCheck()).Letters(OfKind(group.pieces, kind), problem);
  return problem;
}

Refusals::Verdict Refusals::Judge(const SaveBatch& cut, bool last_try) {
  Verdict verdict;
  const std::vector<Group> groups = FailedGroups(cut);
  if (groups.empty()) return verdict;
  std::set<Address> lost;
  for (const CutObject& object : cut.objects) {
    const absl::Status why = object.notice ? object.notice->lost() : absl::OkStatus();
    if (why.ok()) continue;
    lost.insert(object.address);
    verdict.first.Update(Lose(object.address, why));
  }
  std::map<std::string, Group> by_cause;
  for (const Group& group : groups) {
    const bool was_lost = std::ranges::any_of(
        group.objects, [&lost](const Address& address) { return lost.contains(address); });
    if (was_lost || Mend(group, cut, last_try, verdict)) {
      std::ranges::copy(group.pieces, std::back_inserter(verdict.retry));
      continue;
    }
    Group& all = by_cause.try_emplace(group.cause.ToString(), Group{group.cause}).first->second;
    std::ranges::copy(group.pieces, std::back_inserter(all.pieces));
    std::ranges::copy(group.objects, std::back_inserter(all.objects));
  }
  for (const auto& [cause, group] : by_cause) verdict.first.Update(Refuse(group));
  return verdict;
}

}  // namespace worldkeep
