// Documents a game's components from their definitions.
#pragma once

#include <string>

#include "worldkeep/ecs/registry.h"

namespace worldkeep {
namespace detail {

std::string ReferencePage(const AnyRegistry& registry);

}  // namespace detail

// Markdown, with a third-level heading for each component in the order of their names.
template <class Store>
std::string ReferencePage(const Registry<Store>& registry) {
  return detail::ReferencePage(registry.any());
}

}  // namespace worldkeep
