#include "worldkeep/chunks/entity_store.h"

#include <algorithm>
#include <cmath>

#include "chunks/uuid_index.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;

constexpr double kEdge = 0x1p31;  // of the world, in blocks

int32_t ColumnCoordinate(double block) {
  return static_cast<int32_t>(std::floor(std::clamp(block, -kEdge, kEdge - 1))) >> 5;
}

}  // namespace

std::optional<ColumnPos> ColumnOfPoint(Vector3 position) {
  const bool within = std::abs(position.x) < kEdge && std::abs(position.z) < kEdge;  // NaN is not
  if (!within) return std::nullopt;
  return ColumnPos{ColumnCoordinate(position.x), ColumnCoordinate(position.z)};
}

EntityStore::EntityStore(const Schema& schema, ProblemSink report)
    : Store(schema.entities(), this),
      types_(schema.types()),
      report_(std::move(report)),
      by_uuid_(std::make_unique<UuidIndex>()) {
  const auto index = [this](Entity ref, const UuidComponent& id) { IndexUuid(ref, id.uuid); };
  AddRefChangeSystem(types_.uuid,
                     {.added = index,
                      .set = [index](Entity ref, auto&, auto& after) { index(ref, after); },
                      .removed = [this](Entity ref, auto&) { IndexUuid(ref, std::nullopt); }});
  // The tag is not saved, but it decides what is.
  const auto mark = [this](Entity ref, const Unsaved&) { any().MarkChanged(ref.any()); };
  AddRefChangeSystem(types_.unsaved, {.added = mark, .removed = mark});
}

EntityStore::~EntityStore() = default;

EntityStore::Entry& EntityStore::EntryOf(Entity ref) {
  while (ref.any().index >= entries_.size()) entries_.emplace_back();
  return entries_[ref.any().index];
}

std::string EntityStore::Describe(Entity ref) const {
  std::string text = "entity";
  if (const UuidComponent* id = Get(ref, types_.uuid)) text += " " + id->uuid.ToString();
  if (const Transform* transform = Get(ref, types_.transform)) {
    const auto [x, y, z] = transform->position;
    text += fmt::format(" at {:.1f} {:.1f} {:.1f}", x, y, z);
  }
  return text;
}

bool EntityStore::HearsOfSpawns(const detail::Archetype& archetype) const {
  return archetype.Find(types_.uuid.definition().id) != nullptr ||
         archetype.Find(types_.transform.definition().id) != nullptr;
}

void EntityStore::Added(detail::AnyRef any, AddReason reason) {
  const Entity ref(any);
  const UuidComponent* id = Get(ref, types_.uuid);
  const bool placed = Get(ref, types_.transform) != nullptr;
  if (reason == AddReason::kSpawn && id == nullptr && !placed) return;
  if (id != nullptr) IndexUuid(ref, id->uuid);
  const bool repeated = id != nullptr && by_uuid_->IsShared(id->uuid);
  if (placed) Locate(ref);
  if (on_added_) on_added_(ref);
  const bool missing = id == nullptr && Get(ref, types_.unsaved) == nullptr;
  if (!missing && !repeated) return;
  if (reason == AddReason::kSpawn) {
    ReferenceTo(ref);
  } else {
    report_(missing ? NotFound("{} has no UUID", Describe(ref))
                    : Exists("{} shares its UUID with another", Describe(ref)));
  }
}

void EntityStore::Removing(detail::AnyRef any) {
  if (on_removing_) on_removing_(Entity(any));
  Unindex(Entity(any));
}

void EntityStore::Unindex(Entity ref) {
  if (ref.any().index >= entries_.size()) return;
  IndexUuid(ref, std::nullopt);
  IndexColumn(ref, std::nullopt);
  by_network_id_.erase(std::exchange(EntryOf(ref).network_id, 0));
}

void EntityStore::IndexUuid(Entity ref, std::optional<Uuid> uuid) {
  const std::optional<Uuid> old = std::exchange(EntryOf(ref).uuid, uuid);
  if (old == uuid) return;
  if (old) by_uuid_->Remove(*old, ref);
  if (uuid) by_uuid_->Add(*uuid, ref);
}

Entity EntityStore::FindByUuid(Uuid uuid) const {
  return uuid == Uuid() ? Entity() : by_uuid_->Find(uuid);
}

std::vector<Entity> EntityStore::FindAllByUuid(Uuid uuid) const { return by_uuid_->FindAll(uuid); }

EntityReference EntityStore::ReferenceTo(Entity ref) {
  if (!any().Accepts(ref.any(), types_.uuid.definition())) return {};
  const std::optional<Uuid> own = EntryOf(ref).uuid;
  // A player's UUID is its address, so it is the others that have to give way.
  const bool player = Get(ref, types_.player_revision) != nullptr && own && FindByUuid(*own) == ref;
  if (player || (own && *own != Uuid() && !by_uuid_->IsShared(*own))) return {*own};
  const Uuid fresh = Uuid::Random();
  IndexUuid(ref, fresh);  // at once, since the Put may have to wait
  Put(ref, types_.uuid, {fresh});
  return {fresh};
}

uint32_t EntityStore::NetworkIdOf(Entity ref) {
  if (!Contains(ref)) return 0;
  uint32_t& id = EntryOf(ref).network_id;
  while (id == 0) {
    if (++last_network_id_ != 0 && by_network_id_.emplace(last_network_id_, ref).second) {
      id = last_network_id_;
    }
  }
  return id;
}

Entity EntityStore::FindByNetworkId(uint32_t id) const {
  const auto found = by_network_id_.find(id);
  return found == by_network_id_.end() ? Entity() : found->second;
}

void EntityStore::IndexColumn(Entity ref, std::optional<ColumnPos> column) {
  Entry& entry = EntryOf(ref);
  if (entry.column == column) return;
  if (entry.column) {
    std::vector<Entity>& list = by_column_.at(*entry.column);
    list[entry.place_in_column] = list.back();
    EntryOf(list.back()).place_in_column = entry.place_in_column;
    list.pop_back();
    if (list.empty()) by_column_.erase(*entry.column);
  }
  entry.column = column;
  if (!column) return;
  std::vector<Entity>& list = by_column_[*column];
  entry.place_in_column = list.size();
  list.push_back(ref);
}

void EntityStore::Locate(Entity ref) {
  if (const Transform* transform = Get(ref, types_.transform)) {
    IndexColumn(ref, ColumnOfPoint(transform->position));
  } else if (ref.any().index < entries_.size()) {
    IndexColumn(ref, std::nullopt);
  }
}

void EntityStore::UpdateColumns() {
  for (const detail::AnyRef ref : any().LookAtChanged()) Locate(Entity(ref));
}

std::vector<detail::AnyRef> EntityStore::TakeChanged() {
  std::vector<detail::AnyRef> changed = any().TakeChanged();
  for (const detail::AnyRef ref : changed) Locate(Entity(ref));
  return changed;
}

std::vector<Entity> EntityStore::InColumn(ColumnPos column, const Query<EntityStore>& query) {
  UpdateColumns();
  std::vector<Entity> found;
  if (const auto list = by_column_.find(column); list != by_column_.end()) {
    std::ranges::copy_if(list->second, std::back_inserter(found),
                         [&](Entity ref) { return Matches(ref, query); });
  }
  return found;
}

std::vector<Entity> EntityStore::InRange(Vector3 centre, double radius,
                                         const Query<EntityStore>& query) {
  UpdateColumns();
  std::vector<Entity> found;
  if (!(radius >= 0) || !std::isfinite(centre.x) || !std::isfinite(centre.z)) return found;
  const auto search = [&](const std::vector<Entity>& list) {
    std::ranges::copy_if(list, std::back_inserter(found), [&](Entity ref) {
      const Vector3 offset = Get(ref, types_.transform)->position - centre;
      return Dot(offset, offset) <= radius * radius && Matches(ref, query);
    });
  };
  const Area area{{ColumnCoordinate(centre.x - radius), ColumnCoordinate(centre.z - radius)},
                  {ColumnCoordinate(centre.x + radius), ColumnCoordinate(centre.z + radius)}};
  const int64_t columns = int64_t{area.max.x - area.min.x + 1} * (area.max.z - area.min.z + 1);
  if (columns > std::ssize(by_column_)) {
    for (const auto& [column, list] : by_column_) {
      if (area.Contains(column)) search(list);
    }
    return found;
  }
  area.ForEach([&](ColumnPos column) {
    if (const auto list = by_column_.find(column); list != by_column_.end()) search(list->second);
  });
  return found;
}

}  // namespace worldkeep
