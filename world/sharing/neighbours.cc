#include "world/sharing/neighbours.h"

#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep {

Neighbours::Neighbours(LeaseClient& lease, RecordStore& records, ObjectTracker& tracker,
                       Readers readers)
    : lease_(lease),
      records_(records),
      tracker_(tracker),
      readers_(readers),
      posts_(tracker),
      remote_(tracker.schema()) {
  // An entity that has been handed over arrives before its last server has withdrawn its post.
  const auto uuid = tracker.types().uuid;
  tracker.entities().AddRefSystem(
      {.query = uuid, .added = [this, uuid](Ref<EntityStore> ref, AddReason reason) {
         if (reason == AddReason::kLoad)
           Hide(remote_.FindByUuid(tracker_.entities().Get(ref, uuid)->uuid));
       }});
}

void Neighbours::Hide(Ref<EntityStore> ref) {
  if (!remote_.Contains(ref)) return;
  tracker_.recorder().next().remote.removed.push_back(
      {ref, remote_.Erase(ref), 0, RemoveReason::kUnload});
}

Ref<EntityStore> Neighbours::Show(Ref<EntityStore> ref, Holder<EntityStore> holder) {
  EntityChanges& changes = tracker_.recorder().next().remote;
  if (remote_.Contains(ref)) {
    for (const detail::ComponentDefinition* each : remote_.Replace(ref, std::move(holder)))
      changes.changed.push_back({ref, each->name});
    return ref;
  }
  const auto* id = holder.Get<UuidComponent>();
  if (id != nullptr && tracker_.entities().FindByUuid(id->uuid)) return {};
  return changes.added.emplace_back(remote_.Add(std::move(holder)));
}

void Neighbours::ShowStored(ColumnPos position) {
  const auto shown = unattended_.find(position);
  if (shown == unattended_.end()) return;
  for (const Ref<EntityStore> ref : std::exchange(shown->second, {})) Hide(ref);
  const Holder<ChunkStore>* replica = tracker_.chunks().ReadOnlyColumn(position);
  const auto* list = replica == nullptr ? nullptr : replica->Get<EntityChunk>();
  if (list == nullptr) return;
  for (const Holder<EntityStore>& entity : list->entities)
    shown->second.push_back(Show({}, entity));
}

void Neighbours::SetUnattended(std::set<ColumnPos> unattended) {
  std::erase_if(unattended_, [&](const auto& each) {
    if (unattended.erase(each.first) > 0) return false;
    for (const Ref<EntityStore> ref : each.second) Hide(ref);
    return true;
  });
  for (const ColumnPos position : unattended) {
    unattended_[position];
    ShowStored(position);
  }
}

void Neighbours::TakePosts(const Topics& topics, std::vector<DecodedPost>&& posts) {
  std::map<ColumnPos, std::set<Poster>> listed;
  std::set<ColumnPos> with_terrain;
  for (auto& [topic, key, content, by] : posts) {
    if (topic.is_resource()) {
      if (content && content->holder) readers_.resources.Show(topic, *std::move(content->holder));
    } else if (key == kBodyKey) {
      with_terrain.insert(topic.column);
      if (content) readers_.replicas.SetPost(topic.column, std::move(content));
    } else {
      listed[topic.column].emplace(by, key);
      if (!content || !content->holder) continue;
      Holder<EntityStore> holder;
      holder.any() = *std::move(content->holder);
      if (content->is_player) holder.Put(tracker_.types().player_revision);
      Shown& shown = shown_[{by, key}];
      shown = {topic.column, Show(shown.ref, std::move(holder))};
    }
  }
  for (const auto& [topic, unused] : topics) {
    if (topic.is_resource()) continue;
    if (!with_terrain.contains(topic.column)) readers_.replicas.SetPost(topic.column, std::nullopt);
    std::set<Poster>& now = listed[topic.column];
    for (const Poster& poster : shown_in_[topic.column]) {
      const auto shown = shown_.find(poster);
      if (now.contains(poster) || shown == shown_.end() || shown->second.topic != topic.column)
        continue;
      Hide(shown->second.ref);
      shown_.erase(shown);
    }
    if (now.empty() && !with_terrain.contains(topic.column)) {
      shown_in_.erase(topic.column);
    } else {
      shown_in_[topic.column] = std::move(now);
    }
  }
}

void Neighbours::Take(Update update) {
  ShareUpdate& share = update.share;
  version_ = share.version;
  watched_ = std::move(share.watched);
  if (share.afresh) {
    posts_.Forget();
    next_call_ = {};
    for (const auto& [position, posters] : shown_in_) share.topics[tracker_.AddressOf(position)];
    for (const ColumnPos position : readers_.columns.ClaimedOrAwaited())
      readers_.autosave.NoteDelivery(position, false);
  }
  if (share.full && !std::exchange(full_, true))
    tracker_.Report(Exhausted(
        "the neighbours cannot be shown all that they watch: storage's limit for that is reached"));
  for (const ColumnPos position : share.delivered) readers_.autosave.NoteDelivery(position, true);
  for (const auto& [name, is_there] : share.letters) readers_.mailboxes.NoteLetter(name, is_there);
  std::set<ColumnPos> unattended;
  for (const Address& topic : share.unattended) {
    if (!topic.is_resource()) unattended.insert(topic.column);
  }
  SetUnattended(std::move(unattended));
  TakePosts(share.topics, std::move(update.posts));
}

void Neighbours::Receive() {
  if (call_ && call_->ready()) {
    absl::StatusOr<Update> update = std::exchange(call_, std::nullopt)->Get();
    started_ = true;
    failures_ = update.ok() ? 0 : failures_ + 1;
    if (update.ok()) {
      Take(*std::move(update));
    } else {
      version_ = 0;
      next_call_ = Clock::now() + Backoff(std::min(failures_, 5));
      refused_ =
          absl::IsPermissionDenied(update.status()) || absl::IsUnimplemented(update.status());
    }
  }
  const std::vector<ColumnPos> arrived = readers_.replicas.Update();
  if (refused_ && !arrived.empty()) SetUnattended(readers_.replicas.wanted());
  for (const ColumnPos position : arrived) ShowStored(position);
}

absl::StatusOr<Neighbours::Update> Neighbours::Exchange(ShareRequest request,
                                                        const std::vector<DecodedPost>& posts) {
  request.lease = lease_.id();
  if (request.lease == LeaseId{}) {
    Future<LeaseId> opened = lease_.Open();
    while (!opened.WaitFor(std::chrono::milliseconds(10))) {
      if (closing_.stop_requested()) return absl::CancelledError();
    }
    WK_ASSIGN_OR_RETURN(request.lease, opened.Get());
  }
  request.topics = PackPosts(posts);
  WK_ASSIGN_OR_RETURN(ShareUpdate share, records_.Share(std::move(request), closing_.get_token()));
  if (share.afresh) {
    WK_RETURN_IF_ERROR(
        records_.ListAll({ObjectKind::kWorldResource, tracker_.world()}, [&](const Listing& page) {
          for (const ListedObject& each : page.objects) share.letters[each.address.name] = true;
          return absl::OkStatus();
        }));
  }
  std::vector<DecodedPost> theirs = UnpackPosts(tracker_.schema(), share.topics);
  return Update{std::move(share), std::move(theirs)};
}

void Neighbours::Call() {
  if (call_ || refused_ || closing_.stop_requested()) return;
  std::vector<Address> watch = readers_.resources.Foreign();
  const std::set<ColumnPos>& replicas = readers_.replicas.wanted();
  const bool busy =
      version_ == 0 || watches_ || !watch.empty() || !replicas.empty() || !watched_.empty();
  const bool in_turn = Clock::now() >= next_call_;
  const bool due = (busy && in_turn) || (version_ != 0 && lease_.TakeHeartbeat());
  if (!due) return;
  next_call_ = Clock::now() + tracker_.options().share_interval;
  for (const ColumnPos position : replicas) watch.push_back(tracker_.AddressOf(position));
  watches_ = !watch.empty();
  call_ = RunOn<Update>(
      caller_, [this, request = ShareRequest{{}, tracker_.world(), version_, std::move(watch)},
                posts = version_ == 0 ? std::vector<DecodedPost>()
                                      : posts_.Next(watched_, replicas)]() mutable {
        return Exchange(std::move(request), posts);
      });
}

void Neighbours::Close() {
  closing_.request_stop();
  caller_.Finish();
  call_.reset();
}

}  // namespace worldkeep
