#include "chunks/placement.h"

#include "chunks/column_access.h"
#include "util/errors.h"

namespace worldkeep {

BlockPos Plus(BlockPos a, BlockPos b, int sign) {
  return {a.x + sign * b.x, a.y + sign * b.y, a.z + sign * b.z};
}

void Shift(Document& entity, BlockPos by, int sign) {
  const std::optional<Vector3> at = PositionOf(entity);
  if (!at) return;
  Document& position = *ValueAt(entity, "Components.Transform.Position")->As<Document>();
  position.Set("X", at->x + 1.0 * sign * by.x);
  position.Set("Y", at->y + 1.0 * sign * by.y);
  position.Set("Z", at->z + 1.0 * sign * by.z);
}

void RenewUuid(Document& entity) {
  if (ComponentsOf(entity) == nullptr) return;
  const std::optional<Uuid> old = UuidOf(entity);
  const Uuid uuid = Uuid::Random();
  for (Field& component : ComponentsOf(entity)->fields()) {
    auto* fields = component.value.As<Document>();
    Uuid* own = fields == nullptr ? nullptr : fields->Get<Uuid>("UUID");
    if (own != nullptr && *own == old) *own = uuid;
  }
  if (!old) ComponentsOf(entity)->Set("UUID", Document{{"UUID", uuid}});
}

void PlaceBlockEntity(Document& holder, BlockPos at) {
  if (ComponentsOf(holder) == nullptr) return;
  for (Field& component : ComponentsOf(holder)->fields()) {
    auto* fields = component.value.As<Document>();
    Document* position = fields == nullptr ? nullptr : fields->Get<Document>("Position");
    if (position != nullptr && position->Get<int32_t>("X") != nullptr &&
        position->fields().size() == 3)
      *position = {{"X", at.x & 31}, {"Y", at.y}, {"Z", at.z & 31}};
  }
}

absl::Status CheckWithinWorld(BlockPos at) {
  constexpr int64_t kFarthest = INT32_MAX - (int64_t{1} << 22);
  const bool within = std::abs(int64_t{at.x}) < kFarthest && std::abs(int64_t{at.z}) < kFarthest &&
                      std::abs(int64_t{at.y}) < kMaxSectionY * kSectionSize;
  return within ? absl::OkStatus()
                : Invalid("{} {} {} is at the limits of the world, or beyond", at.x, at.y, at.z);
}

}  // namespace worldkeep
