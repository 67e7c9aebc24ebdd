// Keeps what was used last, within a budget. Threads may share it.
#pragma once

#include <xxhash.h>

#include <initializer_list>
#include <list>
#include <memory>
#include <unordered_map>

#include "util/mutex.h"

namespace worldkeep::console {

// Never 0.
inline uint64_t KeyOf(std::initializer_list<uint64_t> parts) {
  return XXH3_64bits(parts.begin(), parts.size() * sizeof(uint64_t)) | 1;
}
inline uint64_t KeyOf(std::string_view text) { return XXH3_64bits(text.data(), text.size()) | 1; }
inline uint64_t Pair(int32_t x, int32_t z) {
  return uint64_t{static_cast<uint32_t>(x)} << 32 | static_cast<uint32_t>(z);
}

template <class T>
class Cache {
 public:
  explicit Cache(size_t budget) : budget_(budget) {}

  // Null if there is none.
  std::shared_ptr<T> Find(uint64_t key) {
    const MutexLock lock(mutex_);
    return Use(key);
  }

  // Returns the one that it then has, which is not `value` if it had one.
  std::shared_ptr<T> Add(uint64_t key, std::shared_ptr<T> value, size_t cost) {
    const MutexLock lock(mutex_);
    if (std::shared_ptr<T> known = Use(key)) return known;
    for (used_ += cost; used_ > budget_ && !entries_.empty(); entries_.pop_back()) {
      used_ -= entries_.back().cost;
      places_.erase(entries_.back().key);
    }
    places_[key] = entries_.insert(entries_.begin(), {key, value, cost});
    return value;
  }

 private:
  struct Entry {
    uint64_t key;
    std::shared_ptr<T> value;
    size_t cost;
  };

  std::shared_ptr<T> Use(uint64_t key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  const size_t budget_;
  Mutex mutex_;
  size_t used_ ABSL_GUARDED_BY(mutex_) = 0;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // the latest first
  std::unordered_map<uint64_t, typename std::list<Entry>::iterator> places_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep::console
