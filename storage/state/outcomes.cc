#include "storage/state/outcomes.h"

#include "storage/format/entry_io.h"
#include "storage/format/keys.h"
#include "util/text.h"

namespace worldkeep {
namespace {

void Abridge(std::string& text) {
  constexpr size_t kMaxBytes = 1000;
  text = Printable(std::string_view(text).substr(0, kMaxBytes));
}

Mutation EncodeOutcomes(const std::vector<Outcome>& outcomes) {
  return Build<records::Outcomes>(std::string(kOutcomesKey), 0, [&](auto out) {
    auto list = out.initOutcomes(outcomes.size());
    for (uint32_t i = 0; i < list.size(); ++i) {
      list[i].setTask(static_cast<uint8_t>(outcomes[i].task));
      list[i].setPlace(outcomes[i].place);
      list[i].setFailure(outcomes[i].failure);
      list[i].setLeftOut(outcomes[i].left_out);
      list[i].setUnixMicros(UnixMicros(outcomes[i].time));
      list[i].setSucceededUnixMicros(UnixMicros(outcomes[i].succeeded));
    }
  });
}

}  // namespace

absl::StatusOr<std::vector<Outcome>> ReadOutcomes(const EngineSnapshot& snapshot) {
  const absl::StatusOr<std::optional<Envelope>> sealed = GetSealed(snapshot, kOutcomesKey);
  if (!absl::IsDataLoss(sealed.status())) WK_RETURN_IF_ERROR(sealed.status());
  if (!sealed.ok() || !*sealed) return std::vector<Outcome>();
  return Parse<records::Outcomes, std::vector<Outcome>>(**sealed, [](auto in, auto& outcomes) {
    for (const auto each : in.getOutcomes()) {
      outcomes.push_back({Outcome::Task{each.getTask()}, ToString(each.getPlace()),
                          ToString(each.getFailure()), ToString(each.getLeftOut()),
                          WallTimeOf(each.getUnixMicros()),
                          WallTimeOf(each.getSucceededUnixMicros())});
    }
  });
}

absl::Status AddOutcome(const EngineSnapshot& snapshot, Outcome outcome, Batch& batch) {
  constexpr size_t kPlacesOfTask = 16;
  if (outcome.task == Outcome::Task{} || outcome.place.empty())
    return Invalid("an outcome needs a task and a place");
  for (std::string* text : {&outcome.place, &outcome.failure, &outcome.left_out}) Abridge(*text);
  const bool worked = outcome.failure.empty();
  outcome.succeeded = worked ? outcome.time : WallTime();
  WK_ASSIGN_OR_RETURN(std::vector<Outcome> earlier, ReadOutcomes(snapshot));
  std::vector<Outcome> kept = {outcome};
  size_t places = 1;
  for (Outcome& each : earlier) {
    if (each.task == outcome.task) {
      if (each.place == outcome.place && !worked) kept.front().succeeded = each.succeeded;
      const bool mistyped = worked && each.succeeded == WallTime();
      if (each.place == outcome.place || mistyped || ++places > kPlacesOfTask) continue;
    }
    kept.push_back(std::move(each));
  }
  batch.push_back(EncodeOutcomes(kept));
  return absl::OkStatus();
}

}  // namespace worldkeep
