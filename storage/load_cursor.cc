#include "storage/load_cursor.h"

#include <algorithm>

#include "chunks/names.h"
#include "storage/state/object_cache.h"
#include "util/errors.h"

namespace worldkeep {

absl::StatusOr<LoadCursor> LoadCursor::Start(SharedState state, Selection selection) {
  WK_ASSIGN_OR_RETURN(std::vector<Address> addresses, AddressesOf(std::move(selection)));
  const Address* checked = nullptr;
  for (const Address& address : addresses) {
    if (checked != nullptr && !address.is_resource() && address.kind == checked->kind &&
        address.owner == checked->owner) {
      continue;
    }
    WK_RETURN_IF_ERROR(CheckAddress(address));
    WK_RETURN_IF_ERROR(state->FindOwner(address.in_world(), address.owner).status());
    checked = &address;
  }
  return LoadCursor(std::move(state), std::move(addresses));
}

LoadCursor LoadCursor::OfClaims(SharedState state, const ClaimRequest& request,
                                std::vector<absl::Status> answers, bool takes_deliveries) {
  LoadCursor cursor(std::move(state), request.targets);
  cursor.answers_ = std::move(answers);
  cursor.with_records_ = request.load;
  cursor.takes_deliveries_ = takes_deliveries;
  return cursor;
}

bool LoadCursor::any_refused() const { return !std::ranges::all_of(answers_, &absl::Status::ok); }

StoredObject LoadCursor::Next(absl::FunctionRef<bool(RecordId)> wanted) {
  if (next_ % UniverseState::kAhead == 0)
    state_->ReadAhead(std::min(UniverseState::kAhead, size() - next_),
                      [this](size_t i) { return addresses_[next_ + i]; });
  const absl::Status answer = answers_.empty() ? absl::OkStatus() : answers_[next_];
  const Address& address = addresses_[next_++];
  if (!answer.ok() || address.kind == ObjectKind::kWorld) return {address, answer};
  if (!hidden_.ok() && address.kind == ObjectKind::kWorldResource &&
      state_->catalog->Find(true, address.owner)->info.traits().IsPrivate(address.name))
    return {address, At(address.ToString(), hidden_)};
  if (with_records_) {
    return state_->Read(address, [&](RecordId id, uint64_t) {
      return address.kind != ObjectKind::kColumn || wanted(id);
    });
  }
  StoredObject object = state_->ReadRevision(address);
  if (!takes_deliveries_ || !object.status.ok() || address.kind != ObjectKind::kColumn)
    return object;
  const Owner& world = *state_->catalog->Find(true, address.owner);
  const std::optional<Head> head =
      state_->ReadHead(world, address.kind, ListingKey(address)).value_or(std::nullopt);
  if (head) object.revision.number = std::max(head->revision - head->delivery_age, world.since);
  return object;
}

std::string LoadCursor::EncodedKey(const Address& column, int encoding) const {
  return ObjectKey(column, state_->catalog->Find(true, column.owner)->id) +
         static_cast<char>(encoding);
}

std::optional<std::string> LoadCursor::FindEncoded(const StoredObject& column, int encoding) const {
  if (state_->past) return std::nullopt;
  const auto found = state_->cache->Find(EncodedKey(column.address, encoding));
  if (!found || found->revision != column.revision.number) return std::nullopt;
  return found->records.front().payload;
}

void LoadCursor::KeepEncoded(const StoredObject& column, int encoding, std::string bytes) const {
  if (state_->past || !state_->cache->WantsAnother()) return;
  const auto kept = std::make_shared<CachedObject>();
  kept->revision = column.revision.number;
  kept->records.push_back({{}, std::move(bytes)});
  state_->cache->Put(EncodedKey(column.address, encoding), kept);
}

absl::StatusOr<Revision> LoadCursor::Drain(const std::stop_token& stop,
                                           const RecordStore::Sink& sink) {
  while (!done()) {
    if (stop.stop_requested()) return absl::CancelledError("the load was cancelled");
    WK_RETURN_IF_ERROR(sink(Next([](RecordId) { return true; })));
  }
  return revision();
}

}  // namespace worldkeep
