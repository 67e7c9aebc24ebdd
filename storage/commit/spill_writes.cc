#include "storage/commit/spill_writes.h"

#include <algorithm>

#include "chunks/holder_cells.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// What reaches one column from those around it.
struct Inflow {
  std::vector<WholeBlock> removed{};
  std::vector<Heights> light{};
};

// Nothing if no cell is removed and `light_alone` is false.
absl::StatusOr<std::optional<std::vector<Record>>> TakeIn(const StoredObject& stored,
                                                          const Inflow& inflow, bool light_alone) {
  const Schema& schema = Schema::Default();
  absl::StatusOr<Holder<ChunkStore>> column = stored.ToColumn(schema);
  if (!column.ok()) return std::nullopt;  // absent, or for its own reader to report
  Spill ignored;
  WK_ASSIGN_OR_RETURN(const bool removed, RemoveBlocks(schema, *column, stored.address.column,
                                                       inflow.removed, ignored));
  if (!removed && !light_alone) return std::nullopt;
  HolderParts parts(schema, *column);
  for (const Heights heights : inflow.light) InvalidateLight(parts, heights, Lights::kGlobal);
  return PackObject(ObjectKind::kColumn, column->Encode());
}

}  // namespace

absl::Status AddSpills(const UniverseState& state, const std::map<Address, Spill>& spills,
                       std::vector<Write>& writes) {
  if (spills.empty()) return absl::OkStatus();
  std::map<Address, size_t> places;
  for (size_t i = 0; i < writes.size(); ++i) places.emplace(writes[i].address, i);
  std::map<Address, Inflow> inflows;
  for (const auto& each : spills) {
    const Address& from = each.first;
    const Spill& spill = each.second;
    Area::Around(from.column, 1).ForEach([&](ColumnPos position) {
      const Address to = Address::Column(from.owner, position);
      const auto removed = spill.removed.find(position);
      if (to == from || (removed == spill.removed.end() && !places.contains(to))) return;
      Inflow& inflow = inflows[to];
      inflow.light.push_back(*spill.light);
      if (removed != spill.removed.end())
        std::ranges::copy(removed->second, std::back_inserter(inflow.removed));
    });
  }

  for (const auto& [address, inflow] : inflows) {
    Write* given = places.contains(address) ? &writes[places.at(address)] : nullptr;
    if (given != nullptr && !given->edit && !given->rewrite) continue;
    const StoredObject stored =
        given != nullptr ? StoredObject{address, {}, {}, given->records} : state.Read(address);
    if (IsTransient(stored.status) && !state.catalog->Find(true, address.owner)->info.incomplete)
      return stored.status;
    auto records = TakeIn(stored, inflow, given != nullptr);
    WK_RETURN_IF_ERROR(At(address.ToString(), records.status()));
    if (!*records) continue;
    if (given != nullptr) {
      given->records = **std::move(records);
    } else {
      writes.push_back({.address = address,
                        .read = stored.revision,
                        .records = **std::move(records),
                        .unclaimed = true,
                        .readability = stored.readability});
    }
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
