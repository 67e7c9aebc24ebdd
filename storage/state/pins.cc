#include "storage/state/pins.h"

#include "storage/format/entry_io.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

Mutation Pin::Encode() const {
  return Build<records::Pin>(PinKey(id), revision, [&](auto out) {
    out.setName(name);
    out.setAuthor(author);
    out.setUnixMicros(UnixMicros(time));
    out.setOfRestorePoint(of_point);
    out.setNarrow(narrow);
    auto ids = out.initBlindOwnerIds(blind.size());
    uint32_t next = 0;
    for (const OwnerId owner : blind) ids.set(next++, static_cast<uint32_t>(owner));
  });
}

absl::StatusOr<Pins> Pins::Load(const EngineSnapshot& snapshot) {
  Pins pins;
  WK_RETURN_IF_ERROR(ScanSealed(
      snapshot, kPinSpace, [&](std::string_view key, const Envelope& envelope) -> absl::Status {
        const auto read = [&](auto in, Pin& pin) {
          pin = {NumberOfKey(key), envelope.revision, ToString(in.getName()),
                 ToString(in.getAuthor()), WallTimeOf(in.getUnixMicros())};
          for (const uint32_t id : in.getBlindOwnerIds()) pin.blind.insert(OwnerId{id});
          pin.of_point = in.getOfRestorePoint();
          pin.narrow = in.getNarrow();
        };
        WK_ASSIGN_OR_RETURN(Pin pin, (Parse<records::Pin, Pin>(envelope, read)));
        pins.Put(std::move(pin));
        return absl::OkStatus();
      }));
  return pins;
}

void Pins::Put(Pin pin) {
  by_revision_.emplace(pin.revision, pin.id);
  by_id_[pin.id] = std::move(pin);
}

void Pins::Add(Pin pin, const UniverseState& now, Batch& batch) {
  for (const auto& [id, owner] : now.catalog->all()) {
    if (owner->info.temporary || owner->created > pin.revision ||
        std::max(owner->floor, now.universe.trimmed_to) <= pin.revision)
      continue;
    if (!Seeing(id, pin.revision, pin.revision + 1)) pin.blind.insert(id);
  }
  Remove(pin.id, batch);
  if (!pin.idle) batch.push_back(pin.Encode());
  Put(std::move(pin));
}

void Pins::Remove(uint64_t id, Batch& batch) {
  const auto pin = by_id_.extract(id);
  if (pin.empty()) return;
  by_revision_.erase({pin.mapped().revision, id});
  if (!pin.mapped().idle) batch.push_back({PinKey(id), std::nullopt});
}

const Pin* Pins::Named(const std::string& name) const {
  for (const auto& [id, pin] : by_id_) {
    if (!name.empty() && pin.name == name) return &pin;
  }
  return nullptr;
}

const Pin* Pins::At(uint64_t revision) const {
  const auto found = by_revision_.lower_bound({revision, 0});
  return found == by_revision_.end() || found->first != revision ? nullptr
                                                                 : &by_id_.at(found->second);
}

const Pin* Pins::OfPoint(uint64_t revision) const {
  for (auto each = by_revision_.lower_bound({revision, 0});
       each != by_revision_.end() && each->first == revision; ++each) {
    if (const Pin& pin = by_id_.at(each->second); pin.of_point) return &pin;
  }
  return nullptr;
}

// The latest snapshot if there is one, since that is likely to last longest.
std::optional<uint64_t> Pins::Seeing(OwnerId owner, uint64_t from, uint64_t until) const {
  std::optional<uint64_t> found;
  for (auto each = std::make_reverse_iterator(by_revision_.lower_bound({until, 0}));
       each != by_revision_.rend() && each->first >= from; ++each) {
    const Pin& pin = by_id_.at(each->second);
    if (pin.blind.contains(owner)) continue;
    if (!pin.name.empty()) return pin.id;
    found = pin.id;
  }
  return found;
}

void Pins::NoteRead(uint64_t revision) const {
  for (auto each = by_revision_.lower_bound({revision, 0});
       each != by_revision_.end() && each->first == revision; ++each) {
    if (const auto& idle = by_id_.at(each->second).idle) *idle = 0;
  }
}

}  // namespace worldkeep
