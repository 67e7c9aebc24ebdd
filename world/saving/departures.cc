#include "world/saving/departures.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "chunks/names.h"
#include "util/errors.h"

namespace worldkeep {

Future<Done> Departures::Move(Ref<EntityStore> ref, std::string world, const Transform& to) {
  const std::optional<ColumnPos> column = ColumnOfPoint(to.position);
  absl::Status status = CheckName("world", world);
  if (!column) status.Update(Invalid("the place to move to is not within the world"));
  if (!keeper_.entities().any().IsReserved(ref.any()))
    status.Update(keeper_.entities().any().CheckContains(ref.any()));
  if (!column || !status.ok()) return Future<Done>::Ready(status);
  if (world == keeper_.world()) {
    keeper_.entities().Put(ref, keeper_.types().transform, to);
    return Future<Done>::Ready(Done());
  }
  const auto promise = std::make_shared<detail::FutureState<Done>>();
  moves_.push_back({ref, Address::Column(std::move(world), *column), to, promise});
  return Future<Done>(promise);
}

Departures::Children Departures::FindChildren() {
  Children children;
  EntityStore& entities = keeper_.entities();
  entities.Select(keeper_.types().parent).ForEach([&](Ref<EntityStore> ref, const Parent& link) {
    if (const Ref<EntityStore> parent = entities.Resolve(link.entity))
      children.emplace(parent, ref);
  });
  return children;
}

std::vector<SaveUnit*> Departures::FamilyOf(SaveUnit& piece, const Children& children) {
  std::vector<Ref<EntityStore>> refs = {Ref<EntityStore>(piece.ref)};
  std::vector<SaveUnit*> family;
  for (size_t i = 0; i < refs.size(); ++i) {
    if (SaveUnit* member = keeper_.pieces().Of(refs[i].any())) family.push_back(member);
    for (auto [each, end] = children.equal_range(refs[i]); each != end; ++each) {
      if (each->second != refs.front()) refs.push_back(each->second);  // parents may form a cycle
    }
  }
  return family;
}

SharedHolder Departures::Moved(const SaveUnit& piece, const PendingMove& move,
                               std::optional<Vector3> by) const {
  const Schema& schema = keeper_.schema();
  Holder<EntityStore> holder = Typed<EntityStore>(*piece.parked);
  if (!by) {
    holder.Put(schema.types().transform, move.to);
  } else if (auto* transform = holder.Get<Transform>()) {
    transform->position = transform->position + *by;
  }
  if (piece.kind != SaveUnit::Kind::kPlayer) return Shared(std::move(holder));
  holder.Put(schema.types().current_world, {move.column.owner});
  Document encoded = holder.Encode();
  Value* as_hytale_has_it = ValueAt(encoded, "Components.Player.PlayerData.World");
  if (as_hytale_has_it == nullptr) return Shared(std::move(holder));
  *as_hytale_has_it = move.column.owner;
  return Shared(Holder<EntityStore>::Decode(schema.entities(), encoded).value());
}

void Departures::Depart(const std::vector<SaveUnit*>& family, const Address& column,
                        const PendingMove* move, std::vector<PieceId>& departed) {
  // What the game's systems do on hearing of it must find the errands set.
  const detail::AnyStore::Lock lock(keeper_.entities().any());
  const Transform* from =
      keeper_.entities().Get(Ref<EntityStore>(family.front()->ref), keeper_.types().transform);
  const Vector3 by =
      move == nullptr || from == nullptr ? Vector3() : move->to.position - from->position;
  keeper_.Park(family);
  std::vector<Touch> ties;
  for (SaveUnit* piece : family) {
    const bool first = piece == family.front();
    Errand errand{.address = column, .holder = piece->parked};
    if (move != nullptr) {
      errand.holder = Moved(*piece, *move, first ? std::nullopt : std::optional(by));
      if (first) errand.promise = move->promise;
    }
    piece->errand = std::make_shared<const Errand>(std::move(errand));
    if (piece->kind == SaveUnit::Kind::kPlayer) piece->home->live = false;
    keeper_.pieces().MarkChanged(*piece);
    ties.push_back({piece->id, Touch::Part::kTie});
    departed.push_back(piece->id);
  }
  keeper_.transfers().Link(ties);
}

std::vector<PieceId> Departures::Take(bool again) {
  std::vector<PieceId> departed;
  const std::vector<PieceId> leavers = keeper_.homes().TakeLeavers();
  if (moves_.empty() && leavers.empty()) return departed;
  const Children children = FindChildren();
  for (const PendingMove& move : std::exchange(moves_, {})) {
    keeper_.Sync();
    SaveUnit* piece = keeper_.pieces().Of(move.ref.any());
    if (move.promise->stop().stop_requested()) {
      move.promise->Complete(absl::CancelledError("the move was cancelled"));
    } else if (piece == nullptr) {
      move.promise->Complete(NotFound("the entity has left this world, or is one that is not saved"));
    } else {
      Depart(FamilyOf(*piece, children), move.column, &move, departed);
    }
  }
  for (const PieceId id : leavers) {
    const auto still_strays = [this, id]() -> SaveUnit* {  // the game may have moved or removed it
      SaveUnit* piece = keeper_.pieces().Find(id);
      return piece != nullptr && piece->strayed_into &&
                     keeper_.residents().Find(*piece->strayed_into) == nullptr
                 ? piece
                 : nullptr;
    };
    SaveUnit* piece = still_strays();
    if (piece == nullptr || (piece->bounced && !again)) continue;
    const Ref<EntityStore> ref(piece->ref);
    const ColumnPos to = piece->strayed_into.value_or(ColumnPos());
    // A child goes with its parent, and a mount stays with its rider.
    const Parent* link = keeper_.entities().Get(ref, keeper_.types().parent);
    if (link != nullptr && keeper_.entities().Resolve(link->entity)) continue;
    if (std::ranges::count(FamilyOf(*piece, children), SaveUnit::Kind::kPlayer, &SaveUnit::kind) > 0)
      continue;
    if (options_.on_leave && !options_.on_leave(ref, to)) continue;
    keeper_.Sync();
    piece = still_strays();
    if (piece != nullptr && piece->strayed_into == to)
      Depart(FamilyOf(*piece, children), Address::Column(keeper_.world(), to), nullptr, departed);
  }
  return departed;
}

void Departures::Return(SaveUnit& piece, const absl::Status& why) {
  std::exchange(piece.errand, nullptr)->Complete(why);
  if (piece.kind == SaveUnit::Kind::kPlayer) return keeper_.Enter(*piece.home);
  if (piece.home != nullptr && !piece.home->live) return;
  const detail::AnyStore::Lock lock(keeper_.entities().any());  // until it is settled
  keeper_.Unpark(piece);
  keeper_.homes().Settle(piece);
  piece.bounced = piece.strayed_into.has_value();
}

void Departures::Cancel(const absl::Status& why) {
  for (const PendingMove& move : std::exchange(moves_, {})) move.promise->Complete(why);
}

}  // namespace worldkeep
