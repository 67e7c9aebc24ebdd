// A check for a game's tests: that its components really save what they declare.
#pragma once

#include <vector>

#include "worldkeep/ecs/holder.h"

namespace worldkeep {
namespace detail {

absl::Status CheckConformance(const AnyRegistry& registry,
                              const std::vector<const AnyHolder*>& samples);

}  // namespace detail

// For every saved field of every component, at any depth, checks that some value other than the
// default changes the encoding there and nowhere else, and comes back from the stored form as it
// went in. A failure has a line for each field that does not.
//
// It makes up values from each field's type and range. Where it cannot, as for a hand-written codec
// or a strict validator, give it holders with such values as `samples`.
template <class Store>
absl::Status CheckConformance(const Registry<Store>& registry,
                              const std::vector<Holder<Store>>& samples = {}) {
  std::vector<const detail::AnyHolder*> untyped;
  untyped.reserve(samples.size());
  for (const Holder<Store>& sample : samples) untyped.push_back(&sample.any());
  return detail::CheckConformance(registry.any(), untyped);
}

}  // namespace worldkeep
