#include "world/loading/resource_loader.h"

#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep {

ResourceLoader::ResourceLoader(WorldStorage& storage, LeaseClient& lease, ObjectTracker& tracker)
    : storage_(storage), lease_(lease), tracker_(tracker) {
  for (const auto& [name, definition] : tracker.schema().resources().any().definitions()) {
    Slot slot{Address::WorldResource(tracker.world(), fmt::format("resources/{}.json", name)),
              tracker.resources().AddEntity({}, AddReason::kLoad).any()};
    if (!definition.codec || definition.Write(definition.defaults).As<Document>() == nullptr) {
      slot.first_outcome = slot.failure =
          Invalid("resource {}: needs a codec that writes a document", name);
    }
    slots_.emplace(&definition, std::move(slot));
  }
}

absl::StatusOr<detail::AnyHolder> ResourceLoader::Decode(
    const Definition& definition, const absl::StatusOr<Resource>& resource) const {
  detail::AnyHolder holder;
  if (absl::IsNotFound(resource.status())) {
    holder.Put(definition, definition.defaults);
    return holder;
  }
  WK_RETURN_IF_ERROR(resource.status());
  const std::string place = slots_.at(&definition).address.ToString();
  const auto* fields = std::get_if<Document>(&resource->content);
  if (fields == nullptr) return Invalid("{}: is a file that is not JSON", place);
  WK_RETURN_IF_ERROR(At(place, definition.Load(*fields).status()));
  WK_RETURN_IF_ERROR(holder.Decode(tracker_.schema().resources().any(),
                                   Document{{"Components", Document{{definition.name, *fields}}}}));
  return holder;
}

void ResourceLoader::StartClaim(Slot& slot) {
  if (slot.claimed) slot.claimed->Cancel();
  slot.asks = !slot.promises.empty();
  slot.notice = std::make_shared<ClaimNotice>();
  slot.claimed = lease_.Want<Arrival>(
      slot.address,
      slot.notice->Options(slot.asks ? ClaimMode::kAsk : ClaimMode::kWait,
                           tracker_.objects().any_notice()),
      [](Claim claim, const StoredObject& object) -> absl::StatusOr<Arrival> {
        absl::StatusOr<Content> content = object.Unpack();
        if (!content.ok()) return Arrival{std::move(claim), content.status()};
        return Arrival{std::move(claim), Resource{*std::move(content), object.revision}};
      });
}

void ResourceLoader::Arrive(const Definition& definition, Slot& slot,
                            absl::StatusOr<Arrival> arrival) {
  absl::StatusOr<detail::AnyHolder> holder =
      arrival.ok() ? Decode(definition, arrival->resource) : arrival.status();
  if (IsTransient(holder.status())) {
    slot.not_before = std::chrono::steady_clock::now() + Backoff(++slot.failures);
  } else if (!holder.ok()) {
    slot.failure = holder.status();
    if (slot.first_outcome) tracker_.Report(slot.failure);
  }
  // With a token that can only read, it stays a replica.
  if (!slot.first_outcome && !absl::IsPermissionDenied(holder.status()))
    slot.first_outcome = holder.status();
  if (!holder.ok()) return;
  slot.failures = 0;
  slot.current = false;
  slot.replica.reset();
  const bool stored = arrival->resource.ok();
  tracker_.Enter(
      tracker_.AddWhole(slot.address, stored ? arrival->resource->revision : Revision(),
                        std::move(arrival->claim), slot.notice,
                        std::make_shared<const detail::AnyHolder>(*std::move(holder)), stored),
      slot.ref);
  tracker_.recorder().next().resources.emplace_back(definition.name);
}

void ResourceLoader::Show(const Definition& definition, Slot& slot, detail::AnyHolder holder) {
  slot.current = true;
  if (!slot.first_outcome) slot.first_outcome = absl::OkStatus();
  tracker_.resources().any().Replace(slot.ref, std::move(holder));
  tracker_.recorder().next().resources.emplace_back(definition.name);
}

void ResourceLoader::Show(const Address& address, detail::AnyHolder holder) {
  for (auto& [definition, slot] : slots_) {
    if (slot.address == address && !Owns(*definition) && holder.Find(*definition) != nullptr)
      return Show(*definition, slot, std::move(holder));
  }
}

void ResourceLoader::LoadReplica(const Definition& definition, Slot& slot) {
  if (!slot.replica) slot.replica = storage_.LoadResource(slot.address);
  if (!slot.replica->ready()) return;
  auto holder = Decode(definition, std::exchange(slot.replica, std::nullopt)->Get());
  if (holder.ok()) return Show(definition, slot, *std::move(holder));
  slot.current = true;  // the old value stays until its owner posts it
  if (slot.first_outcome) tracker_.Report(holder.status());
  if (!slot.first_outcome) slot.first_outcome = holder.status();
}

void ResourceLoader::Update() {
  for (auto& [definition, slot] : slots_) {
    const bool due = std::chrono::steady_clock::now() >= slot.not_before;
    if (tracker_.objects().Find(slot.address) == nullptr && slot.failure.ok() && due) {
      if (!slot.claimed || (!slot.asks && !slot.promises.empty())) StartClaim(slot);
      if (slot.claimed && slot.claimed->ready())
        Arrive(*definition, slot, std::exchange(slot.claimed, std::nullopt)->Get());
    }
    const bool is_foreign =
        (slot.claimed && slot.notice->waiting()) || absl::IsPermissionDenied(slot.failure);
    if (is_foreign && !slot.current) LoadReplica(*definition, slot);
    if (Owns(*definition) || !slot.failure.ok())
      CompleteAll(std::exchange(slot.promises, {}), slot.failure);
  }
}

std::optional<absl::Status> ResourceLoader::FirstOutcome() const {
  absl::Status all;
  for (const auto& [definition, slot] : slots_) {
    if (!slot.first_outcome) return std::nullopt;
    all.Update(*slot.first_outcome);
  }
  return all;
}

detail::AnyRef ResourceLoader::RefOf(const Definition& definition) const {
  const auto slot = slots_.find(&definition);
  return slot == slots_.end() ? detail::AnyRef() : slot->second.ref;
}

bool ResourceLoader::Owns(const Definition& definition) const {
  const auto slot = slots_.find(&definition);
  const TrackedObject* object =
      slot == slots_.end() ? nullptr : tracker_.objects().Find(slot->second.address);
  return object != nullptr && object->live;
}

Future<Done> ResourceLoader::Acquire(const Definition& definition) {
  if (Owns(definition)) return Future<Done>::Ready(Done());
  const auto slot = slots_.find(&definition);
  if (slot == slots_.end() || closed_) {
    return Future<Done>::Ready(FailedPrecondition(
        "resource {} is not of this world, or the world is closed", definition.name));
  }
  return Future<Done>(
      slot->second.promises.emplace_back(std::make_shared<detail::FutureState<Done>>()));
}

std::vector<Address> ResourceLoader::Foreign() const {
  std::vector<Address> addresses;
  for (const auto& [definition, slot] : slots_) {
    if (slot.claimed && slot.notice->waiting()) addresses.push_back(slot.address);
  }
  return addresses;
}

void ResourceLoader::Close() {
  closed_ = true;
  for (auto& [definition, slot] : slots_) {
    if (auto claimed = std::exchange(slot.claimed, std::nullopt)) claimed->Cancel();
    slot.failure.Update(FailedPrecondition("the world is closed"));
    if (Owns(*definition)) tracker_.Unload(*tracker_.objects().Find(slot.address));
  }
  Update();
}

}  // namespace worldkeep
