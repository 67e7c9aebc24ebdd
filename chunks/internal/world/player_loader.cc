#include "worldkeep/chunks/internal/world/player_loader.h"

#include "worldkeep/chunks/internal/backoff.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;

absl::Status AlreadyHere(const Address& address) {
  return Exists("{}: is already in this world", address.ToString());
}

}  // namespace

void PlayerLoader::Add(Uuid uuid, Holder<EntityStore> first_time, Promise promise) {
  if (loads_.contains(uuid)) {
    return promise->Complete(AlreadyHere(Address::Player(uuid, options_.group)));
  }
  loads_.emplace(uuid, Load{std::move(first_time), std::move(promise)});
}

Entity PlayerLoader::Arrive(Uuid uuid, Claimed<EntityStore> claimed, Load& load) {
  Resident& player =
      keeper_.residents().Add(Address::Player(uuid, options_.group),
                              claimed.holder ? RevisionOf(*claimed.holder) : Revision(),
                              std::move(claimed.claim), load.notice);
  if (claimed.holder) return keeper_.Enter(player, *std::move(claimed.holder));
  player.dirty = true;
  load.first_time.Put(keeper_.types().uuid, {uuid});
  return keeper_.Enter(player, std::move(load.first_time));
}

std::optional<absl::StatusOr<Entity>> PlayerLoader::Advance(Uuid uuid, Load& load) {
  if (closed_ || load.promise->stop().stop_requested()) {
    return absl::CancelledError("the player's load was cancelled");
  }
  if (Resident* player = keeper_.residents().Find(uuid)) {
    if (player->live) return AlreadyHere(player->address);
    return keeper_.Enter(*player, std::get<Holder<EntityStore>>(*player->parked));
  }
  if (!load.claimed && Clock::now() >= load.not_before) {
    load.notice = std::make_shared<ClaimNotice>();
    load.claimed =
        lease_.ClaimPlayer(uuid, options_.group,
                           load.notice->Options(ClaimMode::kAsk, keeper_.residents().any_notice()));
  }
  if (!load.claimed || !load.claimed->ready()) return std::nullopt;
  absl::StatusOr<Claimed<EntityStore>> claimed = std::exchange(load.claimed, std::nullopt)->Get();
  if (claimed.ok()) return Arrive(uuid, *std::move(claimed), load);
  if (!IsPassing(claimed.status())) return claimed.status();
  load.not_before = Clock::now() + Backoff(++load.failures);
  if (load.failures == 1) {
    options_.on_problem(At("loading failed, and is being tried again", claimed.status()));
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
  for (const auto& [uuid, player] : keeper_.residents().players()) {
    if (!player.live) continue;
    const Transform* transform =
        keeper_.entities().Get(player.entities.begin()->second, keeper_.types().transform);
    const auto column = transform == nullptr ? std::nullopt : ColumnOfPoint(transform->position);
    if (!column) continue;
    const Area view = views[uuid] = Area::Around(*column, options_.view_radius);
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
    const auto& players = keeper_.residents().players();
    const auto live = std::ranges::find_if(players, [](auto& each) { return each.second.live; });
    if (live == players.end()) return;
    keeper_.Unload(*keeper_.residents().Find(live->first));
  }
}

}  // namespace worldkeep
