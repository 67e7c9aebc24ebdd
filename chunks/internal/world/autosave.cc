#include "worldkeep/chunks/internal/world/autosave.h"

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

// Unloaded columns are saved sooner than the interval, to free their memory and their claims, yet
// not one by one, since each cut copies all that is dirty.
constexpr Duration kParkedWait = std::chrono::seconds(1);

}  // namespace

Autosave::Autosave(Lease& lease, Keeper& keeper, const WorldOptions& options, Executor& world,
                   std::function<void(ColumnPos)> discarded)
    : lease_(lease),
      keeper_(keeper),
      options_(options),
      world_(world),
      discarded_(std::move(discarded)) {}

Cut Autosave::TakeCut(bool with_refused) {
  keeper_.Sync();
  Cut cut;
  std::set<const Resident*> passed_over;
  for (Resident* first : keeper_.residents().All()) {
    if (!first->dirty || passed_over.contains(first)) continue;
    const std::vector<Resident*> members = Residents::GroupOf(*first);
    const bool suspect = std::ranges::any_of(members, &Resident::refused);
    if (suspect && !with_refused) {
      passed_over.insert(members.begin(), members.end());
      continue;
    }
    CutGroup& group = cut.emplace_back(CutGroup{{}, suspect});
    for (Resident* member : members) {
      group.objects.push_back(
          {member->address, member->revision, keeper_.Snapshot(*member), member->touched});
      member->dirty = false;
      member->saving = true;
      member->joined.clear();
    }
  }
  return cut;
}

void Autosave::Begin(Duration now) {
  hurry_ = keeper_.TakePlayerParked() || hurry_;
  columns_wait_ = keeper_.TakeColumnParked() || columns_wait_;
  const bool full =
      closing_ || !requested_.empty() || now - last_full_cut_ >= options_.autosave_interval;
  if (writing_ || !(full || hurry_ || (columns_wait_ && now - last_cut_ >= kParkedWait))) return;
  hurry_ = columns_wait_ = false;
  last_cut_ = now;
  if (full) last_full_cut_ = now;
  promised_ = std::exchange(requested_, {});

  const auto start = std::chrono::steady_clock::now();
  Cut cut = TakeCut(full);
  keeper_.homes().CutTaken();
  if (cut.empty()) return Complete(absl::OkStatus());
  writing_ = RunOn<Cut>(writer_, [this, cut = std::move(cut)]() mutable -> absl::StatusOr<Cut> {
    WriteCut(lease_, cut, give_up_.get_token(), [this](const absl::Status& problem) {
      world_.Execute([this, problem] { options_.on_problem(problem); });
    });
    return std::move(cut);
  });
  pause_ = std::chrono::steady_clock::now() - start;
}

void Autosave::Record(const CutGroup& group) {
  Residents& residents = keeper_.residents();
  Resident& first = *residents.Find(group.objects.front().address);
  for (const CutObject& object : group.objects) {
    Resident& resident = *residents.Find(object.address);
    resident.saving = false;
    resident.refused = !group.outcome.ok();
    residents.Resize(resident, object.bytes);
    if (resident.refused) {
      Residents::Join(first, resident);
    } else {
      resident.revision = *group.outcome;
      residents.EraseIfDone(resident);
    }
  }
}

// The group may have grown since the cut. All of it goes to the game, as discarding only a part
// could leave an entity in two places.
void Autosave::Refuse(Resident& member, const absl::Status& cause, bool lost) {
  const Address address = member.address;
  const bool dirty = member.dirty;
  const std::vector<Resident*> group = Residents::GroupOf(member);
  Refusal refusal{cause, {}, lost};
  for (const Resident* each : group) {
    if (options_.on_refusal) refusal.objects.push_back({each->address, *keeper_.Snapshot(*each)});
  }
  const absl::Status problem =
      dirty ? At(fmt::format("{} and {} more were not saved", address.ToString(), group.size() - 1),
                 cause)
            : cause;
  options_.on_problem(problem);
  const RefusalAction action =
      options_.on_refusal ? options_.on_refusal(refusal) : RefusalAction::kKeep;
  if (action == RefusalAction::kKeep && !closing_ && !lost) return;
  if (dirty) {
    first_loss_.Update(problem);
    for (const Promise& promise : std::exchange(requested_, {})) promise->Complete(problem);
  }
  keeper_.Sync();
  Resident* still = keeper_.residents().Find(address);  // the game may have removed it
  if (still == nullptr) return;
  const std::vector<Resident*> all = Residents::GroupOf(*still);
  for (const Resident* each : all) {
    if (!each->is_player()) discarded_(each->address.column);
  }
  keeper_.Discard(all);
}

bool Autosave::Lose(Resident& resident, const absl::Status& why) {
  if (writing_) return false;
  keeper_.Sync();
  Refuse(resident, why, true);
  return true;
}

void Autosave::Finish() {
  if (!writing_ || !writing_->ready()) return;
  const Cut cut = *writing_->Get();
  writing_.reset();
  keeper_.Sync();
  for (const CutGroup& group : cut) Record(group);
  absl::Status first_refusal;
  for (const CutGroup& group : cut) {
    if (group.outcome.ok()) continue;
    first_refusal.Update(group.outcome.status());
    Resident* member = keeper_.residents().Find(group.objects.front().address);
    if (member == nullptr) continue;
    const auto lost = [](const Resident* each) {
      return each->notice && !each->notice->lost().ok();
    };
    Refuse(*member, group.outcome.status(), std::ranges::any_of(Residents::GroupOf(*member), lost));
  }
  Complete(first_refusal);
}

void Autosave::Complete(absl::Status status) {
  if (promised_.empty()) return;
  status.Update(keeper_.homes().CheckAllHoused());
  for (const Promise& promise : std::exchange(promised_, {})) {
    promise->Complete(status.ok() ? absl::StatusOr<Done>(Done()) : status);
  }
}

}  // namespace worldkeep
