// Knows what a World has posted, and what of that is out of date.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "world/objects/object_tracker.h"
#include "world/objects/posts.h"

namespace worldkeep {

class PostTracker {
 public:
  explicit PostTracker(ObjectTracker& tracker) : tracker_(tracker) {}

  // The posts that bring the neighbours up to date: about what they watch, and about this server's
  // entities and players in the columns that it watches.
  std::vector<DecodedPost> Next(const std::vector<Address>& watched,
                                const std::set<ColumnPos>& replicas);
  // Storage has none of them.
  void Forget() {
    entities_.clear();
    bodies_.clear();
  }

 private:
  struct PostedEntity {
    ColumnPos topic;
    uint64_t version;
    uint64_t round;
  };
  struct PostedBody {
    UnitId id;
    uint64_t version;
    bool unsaved;
    uint64_t round;
  };

  void AddEntities(ColumnPos topic, std::vector<DecodedPost>& posts);
  void AddBody(TrackedObject& object, std::vector<DecodedPost>& posts);
  PostContent TerrainOf(const TrackedObject& column);

  ObjectTracker& tracker_;
  uint64_t round_ = 0;
  std::unordered_map<UnitId, PostedEntity> entities_;
  std::map<Address, PostedBody> bodies_;
};

}  // namespace worldkeep
