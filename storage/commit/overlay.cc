#include "storage/commit/overlay.h"

#include "worldkeep/codecs/status.h"

namespace worldkeep {

absl::StatusOr<std::optional<std::string>> Overlay::Get(std::string_view key) const {
  const auto changed = changes_.find(key);
  return changed == changes_.end() ? base_->Get(key) : changed->second;
}

absl::Status Overlay::Scan(std::string_view begin, std::string_view end, Visitor visit) const {
  auto next = changes_.lower_bound(begin);
  bool going = true;
  const auto visit_changes_before = [&](std::string_view bound) {
    for (; going && next != changes_.end() && next->first < bound; ++next) {
      if (next->second) going = visit(next->first, *next->second);
    }
  };
  WK_RETURN_IF_ERROR(base_->Scan(begin, end, [&](std::string_view key, std::string_view value) {
    visit_changes_before(key);
    if (going && (next == changes_.end() || next->first != key)) going = visit(key, value);
    return going;
  }));
  visit_changes_before(end);
  return absl::OkStatus();
}

void Overlay::Add(Batch batch) {
  for (Mutation& each : batch) {
    bytes_ += each.key.size() + (each.value ? each.value->size() : 0);
    changes_.insert_or_assign(std::move(each.key), std::move(each.value));
  }
}

Batch Overlay::Take() {
  Batch batch;
  batch.reserve(changes_.size());
  for (auto& [key, value] : std::exchange(changes_, {})) batch.push_back({key, std::move(value)});
  return batch;
}

}  // namespace worldkeep
