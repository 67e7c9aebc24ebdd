#include "world/sharing/post_tracker.h"

namespace worldkeep {

void PostTracker::AddEntities(ColumnPos topic, std::vector<OpenPost>& posts) {
  for (const Ref<EntityStore> ref : keeper_.entities().InColumn(topic)) {
    const SaveUnit* piece = keeper_.pieces().Of(ref.any());
    if (piece == nullptr) continue;
    const auto [entry, added] = entities_.try_emplace(piece->id, PostedEntity{topic, 0, 0});
    const PostedEntity old = std::exchange(entry->second, {topic, piece->version, round_});
    if (!added && old.topic == topic && old.version == piece->version) continue;
    if (old.topic != topic)
      posts.push_back({Address::Column(keeper_.world(), old.topic), piece->id});
    posts.push_back({Address::Column(keeper_.world(), topic), piece->id,
                     PostContent{*keeper_.entities().any().Copy(ref.any()),
                                 piece->kind == SaveUnit::Kind::kPlayer}});
  }
}

PostContent PostTracker::TerrainOf(const TrackedObject& column) {
  PostContent content{.saved = static_cast<int64_t>(column.terrain_saved)};
  if (!column.body->unsaved()) return content;
  Holder<ChunkStore> terrain = keeper_.UnsettledTerrain(column);
  terrain.Remove(keeper_.types().entity_chunk.name());
  if (auto* all = terrain.Get<ChunkColumn>()) {
    std::erase_if(all->sections,
                  [&](const auto& each) { return !column.unsaved_sections.contains(each.first); });
  }
  content.holder = std::move(terrain.any());
  return content;
}

void PostTracker::AddBody(TrackedObject& resident, std::vector<OpenPost>& posts) {
  const SaveUnit& body = *resident.body;
  // A copy is made from what is stored.
  if (resident.is_column() && body.stored_in == nullptr) return keeper_.pieces().Hurry(body);
  const auto posted = bodies_.find(resident.address);
  if (posted == bodies_.end() && resident.is_column() && !body.unsaved()) return;
  const bool same = posted != bodies_.end() && posted->second.id == body.id &&
                    posted->second.version == body.version &&
                    posted->second.unsaved == body.unsaved();
  bodies_[resident.address] = {body.id, body.version, body.unsaved(), round_};
  if (same) return;
  posts.push_back(
      {resident.address, kBodyKey,
       resident.is_column() ? TerrainOf(resident) : PostContent{*keeper_.ValueOf(body)}});
}

std::vector<OpenPost> PostTracker::Next(const std::vector<Address>& watched,
                                       const std::set<ColumnPos>& copies) {
  ++round_;
  std::vector<OpenPost> posts;
  for (const Address& topic : watched) {
    if (TrackedObject* resident = keeper_.residents().Find(topic)) AddBody(*resident, posts);
    if (topic.kind == ObjectKind::kColumn) AddEntities(topic.column, posts);
  }
  for (const ColumnPos topic : copies) AddEntities(topic, posts);
  std::erase_if(entities_, [&](const auto& each) {
    const bool gone = each.second.round != round_;
    if (gone) posts.push_back({Address::Column(keeper_.world(), each.second.topic), each.first});
    return gone;
  });
  std::erase_if(bodies_, [&](const auto& each) {
    const bool gone = each.second.round != round_;
    if (gone) posts.push_back({each.first, kBodyKey});
    return gone;
  });
  return posts;
}

}  // namespace worldkeep
