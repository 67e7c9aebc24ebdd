// The objects that were loaded recently, so that a load costs the engine one read and not ten. An
// entry is only used as far as the head, which is always read, lists the same revisions, so nothing
// has to invalidate it. Threads may share it.
#pragma once

#include <list>
#include <memory>
#include <random>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "records/stored_object.h"
#include "util/mutex.h"

namespace worldkeep {

struct CachedObject {
  uint64_t revision = 0;  // of its head
  std::string name;
  std::vector<Record> records;      // in order
  std::vector<uint64_t> revisions;  // of each
  Readability readability = Readability::kUnknown;
  // The records are made from the stored ones, and all have the revision of the head.
  bool converted = false;
};

class ObjectCache {
 public:
  explicit ObjectCache(size_t capacity) : capacity_(capacity) {}

  // Null if there is none.
  std::shared_ptr<const CachedObject> Find(const std::string& object_key);
  // Whether to Put an object that it lacks. Once full it takes only some, so that reading more than
  // fits, again and again, still finds most of it.
  bool WantsAnother();
  // It keeps the later of two.
  void Put(const std::string& object_key, std::shared_ptr<const CachedObject> object);
  // For when stored bytes change and their revisions do not.
  void Clear();

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const CachedObject> object;
    size_t bytes;
  };

  void Remove(std::list<Entry>::iterator entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  size_t capacity_;
  Mutex mutex_;
  size_t bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  std::minstd_rand random_ ABSL_GUARDED_BY(mutex_);
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // the last used first
  absl::flat_hash_map<std::string, std::list<Entry>::iterator> by_key_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
