#include "world/loading/player_loader.h"

#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;

constexpr std::chrono::seconds kTimeForLastTry(2);

absl::Status AlreadyHere(const Address& address) {
  return Exists("{}: is already in this world", address.ToString());
}

}  // namespace

void PlayerLoader::Add(Uuid uuid, Holder<EntityStore> first_time, std::optional<Duration> patience,
                       Promise promise) {
  if (loads_.contains(uuid)) {
    return promise->Complete(AlreadyHere(tracker_.AddressOf(uuid)));
  }
  Load load{std::move(first_time), std::move(promise), std::nullopt};
  if (patience) load.deadline = Clock::now() + std::min<Duration>(*patience, std::chrono::years(1));
  loads_.emplace(uuid, std::move(load));
}

Entity PlayerLoader::Enter(TrackedObject& player) {
  // The game's systems may remove it as it is added, but not before its world has been set.
  const detail::AnyStore::Lock lock(tracker_.entities().any());
  tracker_.Enter(player);
  const Entity ref(player.body->ref);
  const CurrentWorld* current = tracker_.entities().Get(ref, tracker_.types().current_world);
  if (current != nullptr && current->name != tracker_.world())
    tracker_.entities().Edit(ref, tracker_.types().current_world)->name = tracker_.world();
  return ref;
}

Entity PlayerLoader::Arrive(Uuid uuid, Claimed<EntityStore> claimed, Load& load) {
  const bool stored = claimed.holder.has_value();
  load.first_time.Put(tracker_.types().uuid, {uuid});
  Holder<EntityStore> holder = std::move(claimed.holder).value_or(std::move(load.first_time));
  const Revision revision = stored ? RevisionOf(holder) : Revision();
  TrackedObject& player =
      tracker_.AddWhole(tracker_.AddressOf(uuid), revision, std::move(claimed.claim), load.notice,
                        Shared(std::move(holder)), stored);
  if (!stored) tracker_.units().MarkChanged(*player.body);
  return Enter(player);
}

void PlayerLoader::StartClaim(Uuid uuid, Load& load) {
  if (load.claimed) load.claimed->Cancel();
  load.notice = std::make_shared<ClaimNotice>();
  load.claimed = lease_.Want<Claimed<EntityStore>>(
      tracker_.AddressOf(uuid),
      load.notice->Options(load.last_try ? ClaimMode::kTry : ClaimMode::kAsk,
                           tracker_.objects().any_notice()),
      [&schema = tracker_.schema()](Claim claim, const StoredObject& object) {
        return WithClaim(std::move(claim), object.ToPlayer(schema));
      });
}

std::optional<absl::StatusOr<Entity>> PlayerLoader::Advance(Uuid uuid, Load& load) {
  if (closed_ || load.promise->stop().stop_requested()) {
    return absl::CancelledError("the player's load was cancelled");
  }
  const bool late = load.deadline && Clock::now() >= *load.deadline;
  if (late && Clock::now() >= *load.deadline + kTimeForLastTry) {
    return absl::DeadlineExceededError(tracker_.AddressOf(uuid).ToString() +
                                       ": storage has not answered in time");
  }
  if (TrackedObject* player = tracker_.objects().Find(uuid)) {
    if (player->live) return AlreadyHere(player->address);
    if (player->body->delivery) return std::nullopt;  // it is on its way to another world
    return Enter(*player);
  }
  const bool in_line = load.claimed && !load.claimed->ready() && load.notice->waiting();
  if (late && in_line) load.last_try = true;
  if ((late && in_line) || (!load.claimed && Clock::now() >= load.not_before))
    StartClaim(uuid, load);
  if (!load.claimed || !load.claimed->ready()) return std::nullopt;
  absl::StatusOr<Claimed<EntityStore>> claimed = std::exchange(load.claimed, std::nullopt)->Get();
  if (claimed.ok()) return Arrive(uuid, *std::move(claimed), load);
  if (!IsTransient(claimed.status())) return claimed.status();
  load.not_before = Clock::now() + Backoff(++load.failures);
  if (load.failures == 1) {
    tracker_.Report(At("loading failed, and is being tried again", claimed.status()));
  }
  return std::nullopt;
}

void PlayerLoader::TakeArrivals() {
  for (auto next = loads_.begin(); next != loads_.end();) {
    auto& [uuid, load] = *next;
    std::optional<absl::StatusOr<Entity>> outcome = Advance(uuid, load);
    if (!outcome) {
      ++next;
      continue;
    }
    if (load.claimed) load.claimed->Cancel();
    load.promise->Complete(*std::move(outcome));
    next = loads_.erase(next);
  }
}

void PlayerLoader::MoveViews() {
  std::map<Uuid, Area> views;
  for (const auto& [uuid, player] : tracker_.objects().players()) {
    if (!player.live) continue;
    const auto column = tracker_.placement().ColumnUnder(player.body->ref);
    if (!column) continue;
    const Area view = views[uuid] = Area::Around(*column, tracker_.options().view_radius);
    const auto old = views_.find(uuid);
    if (old != views_.end() && old->second == view) {
      views_.erase(old);
    } else {
      columns_.Hold(view);
    }
  }
  for (const auto& [uuid, view] : std::exchange(views_, std::move(views))) columns_.Release(view);
}

void PlayerLoader::Close() {
  closed_ = true;
  TakeArrivals();
  // One at a time, since the game's systems may remove others on hearing of each.
  while (true) {
    const auto& players = tracker_.objects().players();
    const auto live = std::ranges::find_if(players, [](auto& each) { return each.second.live; });
    if (live == players.end()) return;
    tracker_.Unload(*tracker_.objects().Find(live->first));
  }
}

}  // namespace worldkeep
