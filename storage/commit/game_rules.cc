#include "storage/commit/game_rules.h"

#include "games/column_rules.h"
#include "storage/state/job_table.h"
#include "util/errors.h"

namespace worldkeep {

GameRules::GameRules(const UniverseState& state, const CommitRequest& request, const Write& write)
    : state_(state), write_(write), game_(&games::TraitsOf("")) {
  const Owner* world =
      write.address.in_world() ? state.catalog->Find(true, write.address.owner) : nullptr;
  if (world != nullptr) game_ = &world->info.traits();
  if (!games::SettlesEdits(*game_) || write.address.kind != ObjectKind::kColumn || write.imported)
    return;
  const auto found = request.job ? state.jobs->jobs.find(request.job->job) : state.jobs->jobs.end();
  const JobOrder* order = found == state.jobs->jobs.end() ? nullptr : &found->second->order;
  const bool of_box = order != nullptr && order->box && order->kind != JobKind::kCopy;
  if (write.edit || write.rewrite || write.delivery) {
    settles_ = true;
  } else if (write.restores && !of_box) {
    if (order != nullptr) replaced_ = order->scope.area;
    settles_ = replaced_.has_value();
  } else {  // what a game saves is right as it is
    settles_ = request.lease == LeaseId{} || request.job.has_value();
  }
}

bool GameRules::beside_claims() const {
  return game_->keeps_own_files && write_.imported && write_.address.is_resource();
}

absl::StatusOr<bool> GameRules::Settle(Content& content) const {
  if (!settles_) return false;
  absl::Status read;
  const auto stored = [&](ColumnPos position) {
    const absl::StatusOr<Content> column =
        state_.Read(Address::Column(write_.address.owner, position), UniverseState::NotYet::kAbsent)
            .Unpack();
    if (IsTransient(column.status())) read = column.status();
    return std::get<Document>(column.value_or(Document()));
  };
  const absl::Status settled = games::SettleEdit(*game_, write_.address.column, stored, replaced_,
                                                 std::get<Document>(content));
  WK_RETURN_IF_ERROR(read);
  WK_RETURN_IF_ERROR(settled);
  return true;
}

absl::Status GameRules::CheckPartial() const {
  if (!settles_) return absl::OkStatus();
  return Invalid("a world of {} takes no delivery, and a patch only from its game", game_->title);
}

}  // namespace worldkeep
