#include "worldkeep/storage/internal/load_cursor.h"

#include <algorithm>
#include <numeric>

#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/internal/moment.h"

namespace worldkeep {
namespace {

absl::StatusOr<std::vector<Address>> NearestFirst(const AreaSelection& selection) {
  constexpr int64_t kMaxSide = 2 * kMaxViewRadius + 1;
  const auto [min, max] = selection.area;
  const int64_t width = int64_t{max.x} - min.x + 1;
  const int64_t depth = int64_t{max.z} - min.z + 1;
  if (width < 1 || depth < 1) return Invalid("the area's minimum lies beyond its maximum");
  if (width > kMaxSide || depth > kMaxSide) {
    return Invalid("an area of {} x {} columns is beyond the limit of {} a side (a radius of {})",
                   width, depth, kMaxSide, kMaxViewRadius);
  }
  const ColumnPos centre = selection.centre.value_or(
      ColumnPos{std::midpoint(min.x, max.x), std::midpoint(min.z, max.z)});
  std::vector<std::pair<double, ColumnPos>> columns;
  for (int32_t i = 0; i < width * depth; ++i) {
    const ColumnPos column{static_cast<int32_t>(min.x + i % width),
                           static_cast<int32_t>(min.z + i / width)};
    columns.emplace_back(SquareDistance(column, centre), column);
  }
  std::ranges::sort(columns);
  std::vector<Address> addresses;
  addresses.reserve(columns.size());
  for (const auto& each : columns)
    addresses.push_back(Address::Column(selection.world, each.second));
  return addresses;
}

}  // namespace

absl::StatusOr<LoadCursor> LoadCursor::Start(std::shared_ptr<const Moment> moment,
                                             Selection selection) {
  if (const auto* area = std::get_if<AreaSelection>(&selection)) {
    WK_RETURN_IF_ERROR(CheckName("world", area->world));
    WK_ASSIGN_OR_RETURN(selection, NearestFirst(*area));
  }
  auto& addresses = std::get<std::vector<Address>>(selection);
  if (addresses.size() > kMaxLoadAddresses) {
    return Invalid("{} objects are beyond the limit of {} for a load", addresses.size(),
                   kMaxLoadAddresses);
  }
  const Address* checked = nullptr;
  for (const Address& address : addresses) {
    if (checked != nullptr && !address.is_resource() && address.kind == checked->kind &&
        address.owner == checked->owner) {
      continue;
    }
    WK_RETURN_IF_ERROR(CheckAddress(address));
    WK_RETURN_IF_ERROR(moment->FindOwner(address.in_world(), address.owner).status());
    checked = &address;
  }
  return LoadCursor(std::move(moment), std::move(addresses));
}

Revision LoadCursor::revision() const { return moment_->universe.revision; }

LoadCursor LoadCursor::OfClaims(std::shared_ptr<const Moment> moment, const ClaimRequest& request,
                                std::vector<absl::Status> answers) {
  LoadCursor cursor(std::move(moment), request.targets);
  cursor.answers_ = std::move(answers);
  cursor.with_records_ = request.load;
  return cursor;
}

bool LoadCursor::any_refused() const { return !std::ranges::all_of(answers_, &absl::Status::ok); }

StoredObject LoadCursor::Next() {
  const absl::Status answer = answers_.empty() ? absl::OkStatus() : answers_[next_];
  const Address& address = addresses_[next_++];
  if (!answer.ok() || address.kind == ObjectKind::kWorld) return {address, answer};
  return with_records_ ? moment_->Read(address) : moment_->ReadRevision(address);
}

absl::StatusOr<Revision> LoadCursor::Drain(const std::stop_token& stop,
                                           const RecordStore::Sink& sink) {
  while (!done()) {
    if (stop.stop_requested()) return absl::CancelledError("the load was cancelled");
    WK_RETURN_IF_ERROR(sink(Next()));
  }
  return revision();
}

}  // namespace worldkeep
