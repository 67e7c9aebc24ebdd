#include "worldkeep/ecs/view.h"

#include <algorithm>

namespace worldkeep::detail {

AnyView::AnyView(AnyStore& store, std::vector<const ComponentDefinition*> components,
                 std::span<const bool> writes)
    : store_(&store), components_(std::move(components)) {
  for (size_t i = 0; i < components_.size(); ++i) {
    if (!writes[i]) continue;
    written_.push_back(components_[i]);
    writes_saved_ = writes_saved_ || components_[i]->codec;
  }
}

void AnyView::Narrow(AnyQuery query) {
  query_ = Both(std::move(query_), std::move(query));
  matches_.clear();
  examined_ = 0;
}

void AnyView::Visit(absl::FunctionRef<void(const Archetype&)> visit) {
  for (; examined_ < store_->archetypes().size(); ++examined_) {
    Archetype& archetype = *store_->archetypes()[examined_];
    const auto has = [&](const ComponentDefinition* each) { return archetype.Find(each->id); };
    if (std::ranges::all_of(components_, has) && Matches(query_, archetype)) {
      matches_.push_back(&archetype);
    }
  }
  const AnyStore::Lock lock(*store_);
  for (Archetype* archetype : matches_) {
    if (archetype->size() == 0) continue;
    visit(*archetype);
    if (writes_saved_) store_->MarkAllChanged(*archetype);
  }
}

}  // namespace worldkeep::detail
