#include "worldkeep/chunks/internal/world/cut_writer.h"

#include <algorithm>
#include <span>

#include "worldkeep/chunks/internal/backoff.h"
#include "worldkeep/chunks/internal/world/residents.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

Changes ChangesOf(std::span<const CutGroup> groups) {
  Changes changes;
  for (const CutGroup& group : groups) {
    for (const auto& [address, read, holder, touched, bytes] : group.objects) {
      if (const auto* column = std::get_if<Holder<ChunkStore>>(holder.get())) {
        changes.PutColumn(address.owner, address.column, *column, read);
        if (touched) changes.MarkTouched();
      } else {
        changes.PutPlayer(address.player, std::get<Holder<EntityStore>>(*holder), read,
                          address.owner);
      }
    }
  }
  return changes;
}

class Writer {
 public:
  Writer(Lease& lease, const std::stop_token& give_up, const ProblemSink& report)
      : lease_(lease), give_up_(give_up), report_(report) {}

  void Write(std::span<CutGroup> groups) {
    if (groups.empty()) return;
    const absl::StatusOr<Revision> outcome = Commit(ChangesOf(groups));
    if (outcome.ok() || IsPassing(outcome.status()) || groups.size() == 1) {
      for (CutGroup& group : groups) group.outcome = outcome;
      return;
    }
    Write(groups.first(groups.size() / 2));
    Write(groups.subspan(groups.size() / 2));
  }

 private:
  // Each copy of the changes has their request id, so one whose answer was lost is applied once.
  absl::StatusOr<Revision> Commit(const Changes& changes) {
    for (int failures = 1; given_up_on_.ok(); ++failures) {
      absl::StatusOr<Revision> outcome = lease_.Commit(changes).Get();
      if (!IsPassing(outcome.status())) return outcome;
      if (failures == 1) report_(At("saving failed, and is being tried again", outcome.status()));
      WaitOrStop(Backoff(failures), give_up_);
      if (give_up_.stop_requested()) given_up_on_ = outcome.status();
    }
    return given_up_on_;
  }

  Lease& lease_;
  const std::stop_token& give_up_;
  const ProblemSink& report_;
  absl::Status given_up_on_;
};

}  // namespace

void WriteCut(Lease& lease, Cut& cut, const std::stop_token& give_up, const ProblemSink& report) {
  Writer writer(lease, give_up, report);
  const auto suspects = std::ranges::stable_partition(cut, std::not_fn(&CutGroup::suspect));
  writer.Write({cut.begin(), suspects.begin()});
  for (CutGroup& group : suspects) writer.Write({&group, 1});
  for (CutGroup& group : cut) {
    for (CutObject& object : group.objects) {
      const auto* column = std::get_if<Holder<ChunkStore>>(object.holder.get());
      if (column != nullptr) object.bytes = EstimateBytes(*column);
      object.holder.reset();
    }
  }
}

}  // namespace worldkeep
