// The calls of a ChunkStore that read cells, in its own columns and in replicas.
#include <array>
#include <cmath>

#include "chunks/column_access.h"
#include "chunks/live_parts.h"
#include "util/errors.h"

namespace worldkeep {

const Holder<ChunkStore>* ChunkStore::ReadOnlyColumn(ColumnPos position) const {
  const auto replica = replicas_.find(position);
  return replica == replicas_.end() || !replica->second.ok() || columns_.contains(position)
             ? nullptr
             : &*replica->second;
}

absl::Status ChunkStore::NotOurs(BlockPos position) const {
  return AtBlock(position,
                 ReadOnlyColumn(ColumnOf(position)) == nullptr
                     ? Unavailable("its column is not loaded")
                     : Unavailable("its column is a read-only copy: this server has not "
                                   "claimed it, and World::Request asks the one that has"));
}

absl::Status ChunkStore::Check(BlockPos position,
                               std::initializer_list<std::string_view> components) const {
  if (!columns_.contains(ColumnOf(position))) return NotOurs(position);
  return AtBlock(position, CheckCell(Parts(*this, ColumnOf(position)), position, components));
}

absl::StatusOr<std::string> ChunkStore::GetBlock(BlockPos position) const {
  WK_ASSIGN_OR_RETURN(const BlockSection* section, Read(position, schema_.types().block));
  return section == nullptr ? kEmpty : section->blocks.Get(CellOf(position));
}

absl::StatusOr<Fluid> ChunkStore::GetFluid(BlockPos position) const {
  WK_ASSIGN_OR_RETURN(const FluidSection* section, Read(position, schema_.types().fluid));
  if (section == nullptr) return Fluid();
  return Fluid{section->fluids.Get(CellOf(position)), section->levels.Get(CellOf(position))};
}

absl::StatusOr<bool> ChunkStore::IsTicking(BlockPos position) const {
  WK_ASSIGN_OR_RETURN(const BlockSection* section, Read(position, schema_.types().block));
  return section != nullptr && section->ticking.Contains(CellOf(position));
}

absl::StatusOr<Cell> ChunkStore::ReadCell(BlockPos position) const {
  if (const Holder<ChunkStore>* replica = ReadOnlyColumn(ColumnOf(position)))
    return worldkeep::ReadCell(*replica, position);
  WK_RETURN_IF_ERROR(Check(position, {"Block", "Fluid", "BlockPhysics"}));
  const Schema::BuiltIns& types = schema_.types();
  const Ref<ChunkStore> column = ColumnAt(ColumnOf(position));
  const Ref<ChunkStore> section = SectionAt(SectionOf(position));
  Cell cell = CellParts{Get(section, types.block), Get(section, types.fluid),
                        Get(section, types.block_physics), Get(column, types.block_chunk),
                        Get(column, types.environment_chunk)}
                  .At(position);
  if (const Ref<ChunkStore> block_entity = BlockEntityAt(position))
    cell.block_entity = *Copy(block_entity);
  return cell;
}

absl::StatusOr<int32_t> ChunkStore::HeightAt(int32_t x, int32_t z) const {
  const BlockPos foot{x, 0, z};
  const Holder<ChunkStore>* replica = ReadOnlyColumn(ColumnOf(foot));
  const Ref<ChunkStore> column = ColumnAt(ColumnOf(foot));
  if (replica == nullptr && !column) return NotOurs(foot);
  const BlockChunk* surface =
      replica != nullptr ? replica->Get<BlockChunk>() : Get(column, schema_.types().block_chunk);
  if (surface == nullptr)
    return AtBlock(foot, FailedPrecondition("its column has no height map that can be read"));
  const int32_t height = surface->heights[IndexInMap(x, z)];
  // Most versions of the game write 0 both for no block and for one there.
  if (height == kNoHeight || (height == 0 && !schema_.IsOpaque(GetBlock(foot).value_or(kEmpty))))
    return NotFound("there is no opaque block at x {}, z {}", x, z);
  return height;
}

absl::StatusOr<std::optional<RayHit>> ChunkStore::Raycast(
    Vector3 from, Vector3 direction, double reach,
    const std::function<bool(std::string_view)>& stops) const {
  constexpr double kMaxReach = 4096;
  const double length = std::hypot(direction.x, direction.y, direction.z);
  if (length == 0 || !std::isfinite(length)) return Invalid("the ray has no direction");
  if (std::isnan(reach) || reach < 0 || reach > kMaxReach)
    return Invalid("a ray's reach is 0 to {}", kMaxReach);
  const Vector3 margin{kMaxReach + 1, kMaxReach + 1, kMaxReach + 1};
  if (!BlockOf(from - margin) || !BlockOf(from + margin))
    return Invalid("the ray does not start within the world");

  struct Axis {
    int32_t BlockPos::*member;
    int32_t step;
    double stride;  // the distance along the ray from one face to the next
    double next;    // and to the next that it crosses
  };
  const auto axis = [length](int32_t BlockPos::*member, double start, double along) -> Axis {
    if (along == 0) return {member, 0, HUGE_VAL, HUGE_VAL};
    const double within = start - std::floor(start);
    const double stride = length / std::abs(along);
    return {member, along > 0 ? 1 : -1, stride, (along > 0 ? 1 - within : within) * stride};
  };
  std::array axes = {axis(&BlockPos::x, from.x, direction.x),
                     axis(&BlockPos::y, from.y, direction.y),
                     axis(&BlockPos::z, from.z, direction.z)};
  RayHit hit{*BlockOf(from), {}, 0, {}};
  while (hit.distance <= reach) {
    WK_ASSIGN_OR_RETURN(const BlockSection* section, Read(hit.cell, schema_.types().block));
    hit.block =
        section == nullptr ? std::string_view(kEmpty) : section->blocks.Get(CellOf(hit.cell));
    if (stops ? stops(hit.block) : hit.block != kEmpty) return hit;
    Axis& nearest = *std::ranges::min_element(axes, {}, &Axis::next);
    hit.distance = std::exchange(nearest.next, nearest.next + nearest.stride);
    hit.cell.*nearest.member += nearest.step;
    hit.normal = {};
    hit.normal.*nearest.member = -nearest.step;
  }
  return std::nullopt;
}

}  // namespace worldkeep
