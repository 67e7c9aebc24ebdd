#include "backup/earlier.h"

namespace worldkeep::backup {
namespace {

template <class Roots>
BlobId RootIn(const Roots& roots, const typename Roots::key_type& key) {
  const auto found = roots.find(key);
  return found == roots.end() ? BlobId() : found->second;
}

}  // namespace

Earlier::Earlier(const Packs& packs, const std::vector<Manifest::Tree>& trees) : packs_(packs) {
  for (const Manifest::Tree& tree : trees) {
    by_name_.try_emplace({tree.kind, tree.owner}, tree.root);
    if (tree.world_id != 0) by_id_.try_emplace({tree.kind, tree.world_id}, tree.root);
  }
}

void Earlier::Begin(const ListRequest& request, const WorldInfo* world) {
  kind_ = request.kind;
  namesake_ = RootIn(by_name_, {kind_, request.owner});
  own_ = world == nullptr ? BlobId() : RootIn(by_id_, {kind_, world->id});
  parent_ = world == nullptr ? BlobId() : RootIn(by_name_, {kind_, world->forked_from});
  readers_.clear();
}

Earlier::Shared Earlier::SharedOf(const TreeEntry& entry) const {
  return {kind_, entry.key, entry.object.stamp.owner, entry.object.stamp.revision};
}

std::optional<BlobId> Earlier::Find(const TreeEntry& entry) {
  const ListedObject& object = entry.object;
  if (object.damaged) return std::nullopt;
  if (const auto found = remembered_.find(SharedOf(entry)); found != remembered_.end())
    return found->second;
  for (const BlobId& root :
       {namesake_, own_, parent_, RootIn(by_id_, {kind_, object.stamp.owner})}) {
    if (IsNone(root)) continue;
    TreeReader& reader = readers_.try_emplace(root, packs_, root, kind_).first->second;
    const TreeEntry* old = reader.Seek(entry.key).value_or(nullptr);
    if (old == nullptr || old->key != entry.key || IsNone(old->id)) continue;
    // Format 1 has no stamps, and a revision counts only under one name.
    const bool stamped = object.stamp.owner != 0 && old->object.stamp.owner != 0;
    if (stamped ? old->object.stamp == object.stamp
                : root == namesake_ && old->object.revision.number == object.revision.number)
      return old->id;
  }
  return std::nullopt;
}

void Earlier::Remember(const TreeEntry& entry) {
  if (entry.object.stamp.owner != 0 && !IsNone(entry.id)) remembered_[SharedOf(entry)] = entry.id;
}

}  // namespace worldkeep::backup
