#include "worldkeep/chunks/internal/world/keeper.h"

#include <algorithm>

#include "worldkeep/chunks/internal/block_change.h"
#include "worldkeep/chunks/internal/unread.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;
using Lock = detail::AnyStore::Lock;

std::vector<Entity> RefsOf(const Resident& resident) {
  std::vector<Entity> refs;
  refs.reserve(resident.entities.size());
  for (const auto& [rank, ref] : resident.entities) refs.push_back(ref);
  return refs;
}

void ReportUnreadable(const ProblemSink& report, const Resident& resident,
                      const std::vector<const KeptComponent*>& kept, bool of_section = false) {
  for (const KeptComponent* each : kept) {
    if (!each->problem.ok()) {
      report(At(resident.address.ToString(), At("kept as it came, and not live", each->problem)));
    } else if (ContentsOfComponent(each->name, of_section) != 0) {
      report(At(resident.address.ToString(), CheckUnderstood({each}, {each->name})));
    }
  }
}

}  // namespace

Keeper::Keeper(const Schema& schema, Heights heights, std::string group, ProblemSink report)
    : types_(schema.types()),
      group_(std::move(group)),
      report_(std::move(report)),
      entities_(schema, report_),
      chunks_(schema, heights, report_),
      homes_(schema, entities_, residents_, report_) {
  entities_.on_removing_ = [this](Entity ref) { Removing(ref); };
  entities_.AddRefSystem({.query = types_.player_revision && types_.uuid,
                          .added = [this](Entity ref, AddReason reason) {
                            if (reason == AddReason::kLoad) AdoptPlayer(ref);
                          }});
}

// A player that the game loaded and added by itself is saved as a player too, without a claim.
void Keeper::AdoptPlayer(Entity ref) {
  if (homes_.HomeOf(ref) != nullptr) return;
  const Address address = Address::Player(entities_.Get(ref, types_.uuid)->uuid, group_);
  Resident* player = residents_.Find(address);
  if (player != nullptr && player->live) {
    entities_.Put(ref, types_.unsaved);
    return report_(Exists("{}: was added twice, and only the first is saved", address.ToString()));
  }
  if (player == nullptr) {
    player = &residents_.Add(address, *entities_.Get(ref, types_.player_revision));
  }
  player->live = true;
  player->parked.reset();
  homes_.Attach(ref, *player);
}

void Keeper::Enter(Resident& column, Holder<ChunkStore> holder) {
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  column.live = true;
  column.parked.reset();
  column.takes_entities = CheckUnderstood(holder.Kept(), {"EntityChunk"}).ok();
  if (auto* list = holder.Get<EntityChunk>()) {
    for (Holder<EntityStore>& entity : std::exchange(list->entities, {})) {
      const detail::AnyRef ref = entities_.any().Reserve();
      entities_.any().Insert(ref, std::move(entity.any()));
      homes_.Attach(Entity(ref), column);
    }
  }
  chunks_.InsertColumn(column.address.column, std::move(holder));
  homes_.ColumnArrived();
  for (const Ref<ChunkStore> part : chunks_.PartsOf(column.address.column)) {
    ReportUnreadable(report_, column, chunks_.Kept(part),
                     chunks_.PlaceOf(part).kind == ChunkStore::Place::Kind::kSection);
    chunks_.any().AnnounceAdded(part.any(), AddReason::kLoad);
  }
  for (const Entity ref : RefsOf(column)) {
    ReportUnreadable(report_, column, entities_.Kept(ref));
    entities_.any().AnnounceAdded(ref.any(), AddReason::kLoad);
  }
}

Entity Keeper::Enter(Resident& player, Holder<EntityStore> holder) {
  player.live = true;
  player.parked.reset();
  holder.Put(types_.player_revision, player.revision);
  ReportUnreadable(report_, player, holder.Kept());
  const detail::AnyRef ref = entities_.any().Reserve();
  entities_.any().Insert(ref, std::move(holder.any()));
  homes_.Attach(Entity(ref), player);
  entities_.any().AnnounceAdded(ref, AddReason::kLoad);
  return Entity(ref);
}

void Keeper::Removing(Entity ref) {
  Resident* player = homes_.HomeOf(ref);
  if (player == nullptr || !player->is_player()) return homes_.Removed(ref);
  player->dirty = player->dirty || entities_.any().IsChanged(ref.any());
  player->parked = Snapshot(*player);
  player->live = false;
  player_parked_ = true;
  homes_.Forget(ref);
  residents_.EraseIfDone(*player);
}

void Keeper::Leave(Resident& resident, bool park) {
  const std::vector<Entity> entities = RefsOf(resident);
  for (const Entity ref : entities) {
    entities_.any().AnnounceRemoval(ref.any(), RemoveReason::kUnload);
  }
  if (!resident.is_player()) {
    std::vector<Ref<ChunkStore>> parts = chunks_.PartsOf(resident.address.column);
    std::ranges::reverse(parts);
    for (const Ref<ChunkStore> part : parts) {
      chunks_.any().AnnounceRemoval(part.any(), RemoveReason::kUnload);
    }
  }
  resident.live = false;
  if (park) {
    Sync();  // for what the game's systems did on hearing of it
    if (resident.dirty || resident.saving) resident.parked = Snapshot(resident);
  }
  for (const Entity ref : entities) {
    homes_.Forget(ref);
    entities_.Unindex(ref);
    entities_.any().Erase(ref.any());
  }
  if (!resident.is_player()) chunks_.EraseColumn(resident.address.column);
}

void Keeper::Unload(Resident& resident) {
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  Sync();  // so that whoever has walked out is not taken along
  Leave(resident, true);
  if (resident.parked) (resident.is_player() ? player_parked_ : column_parked_) = true;
  residents_.EraseIfDone(resident);
}

void Keeper::Discard(const std::vector<Resident*>& group) {
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  for (Resident* resident : group) {
    if (resident->live) Leave(*resident, false);
    residents_.Erase(*resident);
  }
}

void Keeper::Sync() {
  for (const ColumnPos position : chunks_.TakeChanged()) {
    Resident& column = *residents_.Find(position);
    column.dirty = column.touched = true;
  }
  homes_.Update(entities_.TakeChanged());
  std::erase_if(transfers_, [this](const std::pair<Party, Party>& transfer) {
    const auto waits = [this](const Party& party) {
      const auto* ref = std::get_if<Entity>(&party);
      return ref != nullptr && entities_.any().IsReserved(ref->any());
    };
    if (waits(transfer.first) || waits(transfer.second)) return false;
    Resident* a = ResidentOf(transfer.first);
    Resident* b = ResidentOf(transfer.second);
    if (a != nullptr && b != nullptr) Residents::Join(*a, *b);
    return true;
  });
}

std::shared_ptr<const SavedHolder> Keeper::Snapshot(const Resident& resident) const {
  if (resident.parked) return resident.parked;
  if (resident.is_player()) {
    return std::make_shared<const SavedHolder>(*entities_.Copy(resident.entities.begin()->second));
  }
  Holder<ChunkStore> column = chunks_.CopyColumn(resident.address.column);
  if (!resident.entities.empty()) {
    auto& list = column.Ensure(types_.entity_chunk)->entities;
    list.reserve(list.size() + resident.entities.size());
    for (const auto& [rank, ref] : resident.entities) list.push_back(*entities_.Copy(ref));
  }
  return std::make_shared<const SavedHolder>(std::move(column));
}

absl::StatusOr<Keeper::Party> Keeper::PartyOf(detail::AnyRef ref) {
  if (const std::optional<ColumnPos> column = chunks_.ColumnOfPart(Ref<ChunkStore>(ref))) {
    return Party(residents_.Find(*column)->address);
  }
  if (const Resident* home = homes_.HomeOf(Entity(ref))) return Party(home->address);
  if (entities_.Contains(Entity(ref)) || entities_.any().IsReserved(ref)) return Party(Entity(ref));
  return Absent("a transfer names something that is not in this world, or no longer");
}

Resident* Keeper::ResidentOf(const Party& party) {
  const auto* address = std::get_if<Address>(&party);
  return address != nullptr ? residents_.Find(*address) : homes_.HomeOf(std::get<Entity>(party));
}

absl::Status Keeper::Join(detail::AnyRef a, detail::AnyRef b) {
  WK_ASSIGN_OR_RETURN(Party first, PartyOf(a));
  WK_ASSIGN_OR_RETURN(Party second, PartyOf(b));
  // Dirty at once, so that neither is released before the Sync that joins them.
  for (const Party* party : {&first, &second}) {
    if (Resident* resident = ResidentOf(*party)) resident->dirty = true;
  }
  transfers_.emplace_back(std::move(first), std::move(second));
  return absl::OkStatus();
}

}  // namespace worldkeep
