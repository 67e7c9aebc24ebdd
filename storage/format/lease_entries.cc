#include "storage/format/lease_entries.h"

#include "storage/format/entry_io.h"

namespace worldkeep {

Mutation LeaseEntry::Encode() const {
  return Build<records::Lease>(LeaseKey(id), 0, [&](auto out) {
    out.setHolder(holder);
    out.setMillis(time.count());
    out.setTakesDeliveries(takes_deliveries);
    if (token) out.setToken(*token);
    out.setLastRevision(last_revision);
    out.setLastSequence(last_sequence);
    out.setLastRequest(ToData(last_request.ToBytes()));
  });
}

absl::StatusOr<LeaseEntry> LeaseEntry::Decode(std::string_view key, const Envelope& envelope) {
  return Parse<records::Lease, LeaseEntry>(envelope, [&](auto in, LeaseEntry& entry) {
    entry = {LeaseOfKey(key),
             ToString(in.getHolder()),
             std::chrono::milliseconds(in.getMillis()),
             in.getTakesDeliveries(),
             in.getLastSequence(),
             ToUuid(in.getLastRequest()),
             in.getLastRevision()};
    if (in.hasToken()) entry.token = ToString(in.getToken());
  });
}

Mutation ClaimEntry::Encode() const {
  return Build<records::Claim>(ClaimKey(lease, target), since, [&](auto out) {
    out.setKind(static_cast<uint8_t>(target.kind));
    out.setOwner(target.owner);
    out.setX(target.column.x);
    out.setZ(target.column.z);
    if (target.kind == ObjectKind::kPlayer) out.setPlayer(ToData(target.player.ToBytes()));
    if (target.is_resource()) out.setName(target.name);
    out.setLost(lost);
  });
}

absl::StatusOr<ClaimEntry> ClaimEntry::Decode(std::string_view key, const Envelope& envelope) {
  return Parse<records::Claim, ClaimEntry>(envelope, [&](auto in, ClaimEntry& entry) {
    const Address target{ObjectKind{in.getKind()},
                         ToString(in.getOwner()),
                         {in.getX(), in.getZ()},
                         ToUuid(in.getPlayer()),
                         ToString(in.getName())};
    entry = {LeaseOfKey(key), target, envelope.revision, in.getLost()};
  });
}

}  // namespace worldkeep
