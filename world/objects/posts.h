// What a World posts for its neighbours, and its form on the wire. Threads may share all of these.
#pragma once

#include <optional>
#include <vector>

#include "records/share_calls.h"
#include "world/objects/save_units.h"

namespace worldkeep {

// The key of a column's terrain, or of a resource. An entity's is the id of its unit.
inline constexpr uint64_t kBodyKey = 0;

struct PostContent {
  // For terrain, only its unsaved parts, or none if all is saved. Anything else is whole.
  std::optional<detail::AnyHolder> holder{};
  bool is_player = false;
  // For terrain: the revision that it differs from.
  int64_t saved = 0;
};

struct DecodedPost {
  Address topic;
  uint64_t key = 0;
  std::optional<PostContent> content{};  // none: withdrawn or, when received, unchanged
  LeaseId by{};
};

// A post that cannot be packed is withdrawn, and one that cannot be read is left out.
Topics PackPosts(const std::vector<DecodedPost>& posts);
std::vector<DecodedPost> UnpackPosts(const Schema& schema, const Topics& topics);

}  // namespace worldkeep
