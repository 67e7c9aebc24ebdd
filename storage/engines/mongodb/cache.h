// What the leader has read lately, so that an object costs one query and not one for each key.
// Nobody else writes, so the leader's writes keep it right. Threads may share it.
#pragma once

#include <list>
#include <map>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "storage/engines/engine.h"
#include "util/mutex.h"

namespace worldkeep::mongodb {

// The keys that are read together.
struct Unit {
  static constexpr size_t kMaxBytes = size_t{1} << 20;

  std::map<std::string, std::string, std::less<>> values;
  bool too_large = false;  // so it has none, and they are read one by one
};

// A version is the number of batches written so far.
class Cache {
 public:
  explicit Cache(size_t capacity) : capacity_(capacity) {}

  // Null if it is not known.
  std::shared_ptr<const Unit> Find(const std::string& name, uint64_t version);
  void Put(const std::string& name, uint64_t version, std::shared_ptr<const Unit> unit);
  // Returns the next version.
  uint64_t Advance(const Batch& batch, absl::FunctionRef<std::string(std::string_view)> name_of);
  void Clear();

 private:
  // A name, with the one version that the entry is for, or with kOngoing if writes keep it current.
  using Key = std::pair<std::string, uint64_t>;
  static constexpr uint64_t kOngoing = UINT64_MAX;

  struct Entry {
    Key key;
    uint64_t since;
    std::shared_ptr<const Unit> unit;
    size_t bytes;
  };

  void Insert(const Key& key, uint64_t since, std::shared_ptr<const Unit> unit)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Remove(const Key& key) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t capacity_;
  Mutex mutex_;
  uint64_t version_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // the last used first
  absl::flat_hash_map<Key, std::list<Entry>::iterator> by_key_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep::mongodb
