#include "worldkeep/ecs/detail/any_store.h"

#include <algorithm>
#include <atomic>

#include "util/errors.h"

namespace worldkeep::detail {
namespace {

uint32_t NextStoreId() {
  static std::atomic<uint32_t> last = 0;
  return ++last;
}

}  // namespace

AnyStore::AnyStore(const AnyRegistry& registry, StoreHooks* hooks)
    : registry_(registry), hooks_(hooks), id_(NextStoreId()) {
  archetypes_.push_back(std::make_unique<Archetype>(std::span<const ComponentDefinition*>()));
  archetype_by_components_[{}] = archetypes_.front().get();
}

AnyStore::~AnyStore() = default;

absl::Status AnyStore::CheckContains(AnyRef ref) const {
  if (ArchetypeOf(ref) != nullptr) return absl::OkStatus();
  if (ref.store != id_) return NotFound("the Ref is empty, or from another store");
  return IsCurrent(ref) ? NotFound("the entity is not added until the commands are played back")
                        : NotFound("the entity has been removed");
}

size_t AnyStore::size() const {
  size_t count = 0;
  for (const auto& archetype : archetypes_) count += archetype->size();
  return count;
}

inline AnyHolder* AnyStore::ShellOf(AnyRef ref) const {
  return ref.index < shells_.size() && IsCurrent(ref) ? shells_[ref.index].get() : nullptr;
}

std::vector<const KeptComponent*> AnyStore::Kept(AnyRef ref) const {
  const AnyHolder* shell = ShellOf(ref);
  return shell == nullptr ? std::vector<const KeptComponent*>() : shell->Kept();
}

AnyHolder AnyStore::Gather(AnyRef ref, AnyHolder shell, bool move) const {
  const Slot& slot = slots_[ref.index];
  shell.entries_.reserve(slot.archetype->arrays().size());
  for (const Archetype::Array& array : slot.archetype->arrays()) {
    auto entry = std::ranges::find(shell.entries_, array.definition, &AnyHolder::Entry::definition);
    if (entry == shell.entries_.end()) {
      entry = shell.entries_.insert(entry, {array.definition, {}, nullptr});
    }
    const TypeOps& ops = *array.definition->ops;
    entry->value = move ? ops.move_out(array.At(slot.row)) : ops.copy_out(array.At(slot.row));
  }
  return shell;
}

absl::StatusOr<AnyHolder> AnyStore::Copy(AnyRef ref) const {
  WK_RETURN_IF_ERROR(CheckContains(ref));
  const AnyHolder* shell = ShellOf(ref);
  return Gather(ref, shell == nullptr ? AnyHolder() : *shell, false);
}

void AnyStore::UpdateSpawnsHeard(Archetype& archetype) const {
  archetype.spawns_heard = (hooks_ != nullptr && hooks_->HearsOfSpawns(archetype)) ||
                           std::ranges::any_of(entity_watchers_, [&](const EntityWatcher& each) {
                             return Matches(each.query, archetype);
                           });
}

Archetype& AnyStore::Toggle(Archetype& from, const ComponentDefinition& definition) {
  std::vector<const ComponentDefinition*> components;
  for (const Archetype::Array& array : from.arrays()) components.push_back(array.definition);
  if (std::erase(components, &definition) == 0) components.push_back(&definition);
  std::ranges::sort(components, {}, &ComponentDefinition::id);
  Archetype*& to = archetype_by_components_[components];
  if (to == nullptr) {
    to = archetypes_.emplace_back(std::make_unique<Archetype>(components)).get();
    UpdateSpawnsHeard(*to);
  }
  from.SetNeighbour(definition.id, to);
  to->SetNeighbour(definition.id, &from);
  return *to;
}

void AnyStore::Insert(AnyRef reserved, AnyHolder holder) {
  Archetype* archetype = &empty_archetype();
  for (AnyHolder::Entry& entry : holder.entries_) {
    if (entry.definition == nullptr) continue;
    // A holder made with another registry has the same components under other ids.
    const ComponentDefinition* ours = registry_.Find(entry.definition->name);
    if (ours != nullptr && ours->ops->type == entry.definition->ops->type) entry.definition = ours;
    archetype = &With(*archetype, *entry.definition);
  }
  const uint32_t row = Place(reserved, *archetype);
  for (AnyHolder::Entry& entry : holder.entries_) {
    if (entry.definition == nullptr) continue;
    const TypeOps& ops = *entry.definition->ops;
    ops.move_construct(archetype->Find(entry.definition->id)->At(row), ops.address(entry.value));
    entry.value.reset();
  }
  if (reserved.index >= shells_.size()) shells_.resize(reserved.index + 1);
  shells_[reserved.index] = std::make_unique<AnyHolder>(std::move(holder));
}

void AnyStore::Add(AnyRef reserved, AnyHolder holder, AddReason reason) {
  Insert(reserved, std::move(holder));
  MarkChanged(reserved);
  AnnounceAdded(reserved, reason);
}

void AnyStore::AnnounceAdded(AnyRef ref, AddReason reason) {
  const Lock lock(*this);
  if (hooks_ != nullptr) hooks_->Added(ref, reason);
  for (const EntityWatcher& watcher : entity_watchers_) {
    if (watcher.added && Matches(watcher.query, *ArchetypeOf(ref))) watcher.added(ref, reason);
  }
}

void AnyStore::AnnounceRemoval(AnyRef ref, RemoveReason reason) {
  const Lock lock(*this);
  for (const EntityWatcher& watcher : entity_watchers_) {
    if (watcher.removed && Matches(watcher.query, *ArchetypeOf(ref))) watcher.removed(ref, reason);
  }
}

void AnyStore::RemoveRow(Slot& slot) {
  slots_[slot.archetype->slots()[slot.archetype->size() - 1]].row = slot.row;
  std::exchange(slot.archetype, nullptr)->RemoveRow(slot.row);
}

void AnyStore::Replace(AnyRef ref, AnyHolder holder) {
  RemoveRow(slots_[ref.index]);
  Insert(ref, std::move(holder));
}

void AnyStore::Erase(AnyRef ref) {
  if (ref.index < shells_.size()) shells_[ref.index].reset();
  changes_.Forget(ref.index);
  Slot& slot = slots_[ref.index];
  RemoveRow(slot);
  // A slot that has used up its generations is never used again.
  if (++slot.generation != UINT32_MAX) slot.row = std::exchange(first_free_, ref.index);
}

absl::Status AnyStore::Remove(AnyRef ref, RemoveReason reason, AnyHolder* holder) {
  WK_RETURN_IF_ERROR(CheckContains(ref));
  if (hooks_ != nullptr) WK_RETURN_IF_ERROR(hooks_->CheckRemovable(ref));
  if (locked())
    return FailedPrecondition("in a system or a loop, remove an entity through commands()");
  const Lock lock(*this);
  AnnounceRemoval(ref, reason);
  if (hooks_ != nullptr) hooks_->Removing(ref);
  if (holder != nullptr) {
    AnyHolder* shell = ShellOf(ref);
    *holder = Gather(ref, shell == nullptr ? AnyHolder() : std::move(*shell), true);
  }
  Erase(ref);
  return absl::OkStatus();
}

absl::StatusOr<AnyHolder> AnyStore::Remove(AnyRef ref, RemoveReason reason) {
  AnyHolder holder;
  WK_RETURN_IF_ERROR(Remove(ref, reason, &holder));
  return holder;
}

absl::Status AnyStore::Destroy(AnyRef ref, RemoveReason reason) {
  return Remove(ref, reason, nullptr);
}

inline void AnyStore::Move(Slot& slot, uint32_t index, Archetype& to) {
  Archetype& from = *std::exchange(slot.archetype, &to);
  if (from.all_changed) changes_.Mark(index);
  const uint32_t row = slot.row;
  Slot& last = slots_[from.slots()[from.size() - 1]];  // which fills the gap, unless it is this one
  const uint32_t new_row = from.MoveRow(row, to);
  last.row = row;
  slot.row = new_row;
}

bool AnyStore::Accepts(AnyRef ref, const ComponentDefinition& definition) const {
  if (!IsCurrent(ref)) return false;
  const AnyHolder* shell = definition.codec ? ShellOf(ref) : nullptr;
  if (shell == nullptr || Find(ref, definition.id) != nullptr) return true;
  return std::ranges::none_of(shell->entries_, [&](const AnyHolder::Entry& entry) {
    return entry.definition == nullptr && entry.name() == definition.name;
  });
}

inline bool AnyStore::IsWatched(const ComponentDefinition& definition) const {
  return definition.id < watchers_by_id_.size() && !watchers_by_id_[definition.id].empty();
}

void AnyStore::Notify(AnyRef ref, const ComponentDefinition& definition, const void* before,
                      const void* after) {
  for (const ComponentWatcher& watcher : watchers_by_id_[definition.id]) {
    if (Matches(watcher.query, *ArchetypeOf(ref))) watcher.changed(ref, before, after);
  }
}

bool AnyStore::Put(AnyRef ref, const ComponentDefinition& definition, void* value) {
  if (ArchetypeOf(ref) == nullptr) return false;
  if (ref.index < shells_.size() && !Accepts(ref, definition)) return false;
  Slot& slot = slots_[ref.index];
  const TypeOps& ops = *definition.ops;
  const bool had = slot.archetype->Find(definition.id) != nullptr;
  if (!had) Move(slot, ref.index, With(*slot.archetype, definition));
  if (definition.codec) MarkChanged(ref, definition);
  void* place = slot.archetype->Find(definition.id)->At(slot.row);
  if (!IsWatched(definition)) {
    if (had) ops.destroy(place);
    ops.move_construct(place, value);
    return true;
  }
  std::any before = had ? ops.move_out(place) : std::any();
  if (had) ops.destroy(place);
  ops.move_construct(place, value);
  const Lock lock(*this);
  Notify(ref, definition, had ? ops.address(before) : nullptr, place);
  return true;
}

bool AnyStore::Remove(AnyRef ref, const ComponentDefinition& definition) {
  const void* value = Find(ref, definition.id);
  if (value == nullptr) return false;
  const Lock lock(*this);
  if (IsWatched(definition)) Notify(ref, definition, value, nullptr);
  if (AnyHolder* shell = ShellOf(ref)) {
    std::erase_if(shell->entries_,
                  [&](const auto& each) { return each.definition == &definition; });
  }
  Slot& slot = slots_[ref.index];
  Archetype* known = slot.archetype->Neighbour(definition.id);
  Move(slot, ref.index, known != nullptr ? *known : Toggle(*slot.archetype, definition));
  if (definition.codec) MarkChanged(ref, definition);
  return true;
}

bool AnyStore::RemoveKept(AnyRef ref, std::string_view name) {
  AnyHolder* shell = ShellOf(ref);
  const auto named = [wanted = std::string(name)](const AnyHolder::Entry& entry) {
    return entry.definition == nullptr && entry.name() == wanted;
  };
  if (shell == nullptr || std::erase_if(shell->entries_, named) == 0) return false;
  MarkChanged(ref);
  return true;
}

bool AnyStore::PlayBack() {
  if (playing_ || locked() || commands_.empty()) return false;
  playing_ = true;
  while (!commands_.empty()) {
    for (const auto& command : std::exchange(commands_, {})) command();
  }
  playing_ = false;
  return true;
}

void AnyStore::Watch(EntityWatcher watcher) {
  Queue([this, watcher = std::move(watcher)] {
    entity_watchers_.push_back(watcher);
    for (const auto& archetype : archetypes_) UpdateSpawnsHeard(*archetype);
  });
  PlayBack();
}

void AnyStore::Watch(const ComponentDefinition& definition, ComponentWatcher watcher) {
  Queue([this, id = definition.id, watcher = std::move(watcher)] {
    if (id >= watchers_by_id_.size()) watchers_by_id_.resize(id + 1);
    watchers_by_id_[id].push_back(watcher);
  });
  PlayBack();
}

void AnyStore::SpreadChanges() {
  for (Archetype* archetype : all_changed_) {
    archetype->all_changed = false;
    for (uint32_t row = 0; row < archetype->size(); ++row) changes_.Mark(archetype->slots()[row]);
  }
  all_changed_.clear();
}

std::vector<AnyRef> AnyStore::RefsOfSlots(const std::vector<uint32_t>& indices) const {
  std::vector<AnyRef> refs(indices.size());
  std::ranges::transform(indices, refs.begin(), [this](uint32_t each) { return RefOfSlot(each); });
  return refs;
}

std::vector<AnyRef> AnyStore::LookAtChanged() {
  SpreadChanges();
  return RefsOfSlots(changes_.Look());
}

std::vector<AnyRef> AnyStore::TakeChanged() {
  SpreadChanges();
  return RefsOfSlots(changes_.Take());
}

}  // namespace worldkeep::detail
