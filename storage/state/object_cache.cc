#include "storage/state/object_cache.h"

namespace worldkeep {

std::shared_ptr<const CachedObject> ObjectCache::Find(const std::string& object_key) {
  const MutexLock lock(mutex_);
  const auto found = by_key_.find(object_key);
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->object;
}

bool ObjectCache::WantsAnother() {
  constexpr int kOneIn = 4;
  const MutexLock lock(mutex_);
  return bytes_ < capacity_ - capacity_ / 16 || random_() % kOneIn == 0;
}

void ObjectCache::Put(const std::string& object_key, std::shared_ptr<const CachedObject> object) {
  constexpr size_t kEntryOverhead = 400;
  constexpr size_t kRecordOverhead = 80;
  size_t bytes = kEntryOverhead + object->name.size();
  for (const Record& record : object->records) bytes += kRecordOverhead + record.payload.capacity();
  if (bytes > capacity_ / 16) return;
  const MutexLock lock(mutex_);
  if (const auto old = by_key_.find(object_key); old != by_key_.end()) {
    if (old->second->object->revision >= object->revision) return;
    Remove(old->second);
  }
  entries_.push_front({object_key, std::move(object), bytes});
  by_key_.emplace(object_key, entries_.begin());
  for (bytes_ += bytes; bytes_ > capacity_;) Remove(std::prev(entries_.end()));
}

void ObjectCache::Remove(std::list<Entry>::iterator entry) {
  bytes_ -= entry->bytes;
  by_key_.erase(entry->key);
  entries_.erase(entry);
}

void ObjectCache::Clear() {
  const MutexLock lock(mutex_);
  while (!entries_.empty()) Remove(entries_.begin());
}

}  // namespace worldkeep
