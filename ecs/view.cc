#include "worldkeep/ecs/view.h"

#include <algorithm>
#include <cstring>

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

void AnyView::VisitAndCompare(const Archetype& archetype,
                              absl::FunctionRef<void(const Archetype&)> visit) {
  std::vector<std::byte> before = std::exchange(scratch_, {});  // loops over a view may nest
  for (const ComponentDefinition* each : written_) {
    const Archetype::Array& array = *archetype.Find(each->id);
    if (each->codec && array.trivial)
      before.insert(before.end(), array.data, array.At(archetype.size()));
  }
  visit(archetype);
  size_t offset = 0;
  for (const ComponentDefinition* each : written_) {
    const Archetype::Array& array = *archetype.Find(each->id);
    for (uint32_t row = 0; each->codec && row < archetype.size(); ++row) {
      if (!array.trivial || std::memcmp(&before[offset], array.At(row), array.stride) != 0)
        store_->MarkChanged(store_->RefOfSlot(archetype.slots()[row]), *each);
      if (array.trivial) offset += array.stride;
    }
  }
  before.clear();
  scratch_ = std::move(before);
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
    if (writes_saved_ && store_->tracks_components()) {
      VisitAndCompare(*archetype, visit);
      continue;
    }
    visit(*archetype);
    if (writes_saved_) store_->MarkAllChanged(*archetype);
  }
}

}  // namespace worldkeep::detail
