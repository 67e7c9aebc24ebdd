#include "storage/engines/mongodb/cache.h"

namespace worldkeep::mongodb {

std::shared_ptr<const Unit> Cache::Find(const std::string& name, uint64_t version) {
  const MutexLock lock(mutex_);
  for (const uint64_t of : {kOngoing, version}) {
    const auto found = by_key_.find(Key(name, of));
    if (found == by_key_.end() || found->second->since > version) continue;
    entries_.splice(entries_.begin(), entries_, found->second);
    return entries_.front().unit;
  }
  return nullptr;
}

void Cache::Put(const std::string& name, uint64_t version, std::shared_ptr<const Unit> unit) {
  const MutexLock lock(mutex_);
  Insert({name, version == version_ ? kOngoing : version}, version, std::move(unit));
}

uint64_t Cache::Advance(const Batch& batch,
                        absl::FunctionRef<std::string(std::string_view)> name_of) {
  std::map<Key, std::vector<const Mutation*>> changes;
  for (const Mutation& each : batch) changes[{name_of(each.key), kOngoing}].push_back(&each);
  const MutexLock lock(mutex_);
  ++version_;
  for (const auto& [key, mutations] : changes) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) continue;
    const auto unit = std::make_shared<Unit>(*found->second->unit);
    for (const Mutation* each : mutations) {
      unit->values.erase(each->key);
      if (each->value) unit->values[each->key] = *each->value;
    }
    if (unit->too_large) {
      Remove(key);
    } else {
      Insert(key, version_, unit);
    }
  }
  return version_;
}

void Cache::Clear() {
  const MutexLock lock(mutex_);
  by_key_.clear();
  entries_.clear();
  bytes_ = 0;
}

void Cache::Insert(const Key& key, uint64_t since, std::shared_ptr<const Unit> unit) {
  constexpr size_t kOverhead = 192;
  Remove(key);
  size_t bytes = 2 * kOverhead;
  for (const auto& [name, value] : unit->values) bytes += value.size() + kOverhead;
  if (bytes > std::min(capacity_ / 2, 2 * Unit::kMaxBytes)) {
    unit = std::make_shared<const Unit>(Unit{{}, true});
    bytes = 2 * kOverhead;
  }
  while (!entries_.empty() && bytes_ + bytes > capacity_) Remove(Key(entries_.back().key));
  entries_.push_front({key, since, std::move(unit), bytes});
  by_key_[key] = entries_.begin();
  bytes_ += bytes;
}

void Cache::Remove(const Key& key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return;
  bytes_ -= found->second->bytes;
  entries_.erase(found->second);
  by_key_.erase(found);
}

}  // namespace worldkeep::mongodb
