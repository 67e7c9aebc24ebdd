#include "world/sharing/post_tracker.h"

namespace worldkeep {

void PostTracker::AddEntities(ColumnPos topic, std::vector<DecodedPost>& posts) {
  for (const Ref<EntityStore> ref : tracker_.entities().InColumn(topic)) {
    const SaveUnit* unit = tracker_.units().Of(ref.any());
    if (unit == nullptr) continue;
    const auto [entry, added] = entities_.try_emplace(unit->id, PostedEntity{topic, 0, 0});
    const PostedEntity old = std::exchange(entry->second, {topic, unit->version, round_});
    if (!added && old.topic == topic && old.version == unit->version) continue;
    if (old.topic != topic) posts.push_back({tracker_.AddressOf(old.topic), unit->id});
    posts.push_back({tracker_.AddressOf(topic), unit->id,
                     PostContent{*tracker_.entities().any().Copy(ref.any()),
                                 unit->kind == SaveUnit::Kind::kPlayer}});
  }
}

PostContent PostTracker::TerrainOf(const TrackedObject& column) {
  PostContent content{.saved = static_cast<int64_t>(column.terrain_saved)};
  if (!column.body->unsaved()) return content;
  Holder<ChunkStore> terrain = tracker_.ChangedTerrain(column);
  terrain.Remove(tracker_.types().entity_chunk.name());
  if (auto* all = terrain.Get<ChunkColumn>()) {
    std::erase_if(all->sections,
                  [&](const auto& each) { return !column.unsaved_sections.contains(each.first); });
  }
  content.holder = std::move(terrain.any());
  return content;
}

void PostTracker::AddBody(TrackedObject& object, std::vector<DecodedPost>& posts) {
  const SaveUnit& body = *object.body;
  // A replica is made from what is stored.
  if (object.is_column() && body.stored_in == nullptr) return tracker_.units().SaveSoon(body);
  const auto posted = bodies_.find(object.address);
  if (posted == bodies_.end() && object.is_column() && !body.unsaved()) return;
  const bool same = posted != bodies_.end() && posted->second.id == body.id &&
                    posted->second.version == body.version &&
                    posted->second.unsaved == body.unsaved();
  bodies_[object.address] = {body.id, body.version, body.unsaved(), round_};
  if (same) return;
  posts.push_back({object.address, kBodyKey,
                   object.is_column() ? TerrainOf(object) : PostContent{*tracker_.ValueOf(body)}});
}

std::vector<DecodedPost> PostTracker::Next(const std::vector<Address>& watched,
                                           const std::set<ColumnPos>& replicas) {
  ++round_;
  std::vector<DecodedPost> posts;
  for (const Address& topic : watched) {
    if (TrackedObject* object = tracker_.objects().Find(topic)) AddBody(*object, posts);
    if (topic.kind == ObjectKind::kColumn) AddEntities(topic.column, posts);
  }
  for (const ColumnPos topic : replicas) AddEntities(topic, posts);
  std::erase_if(entities_, [&](const auto& each) {
    const bool gone = each.second.round != round_;
    if (gone) posts.push_back({tracker_.AddressOf(each.second.topic), each.first});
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
