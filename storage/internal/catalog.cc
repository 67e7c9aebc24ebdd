#include "worldkeep/storage/internal/catalog.h"

#include "worldkeep/storage/internal/entry_io.h"

namespace worldkeep {

OwnerId Owner::WriterOf(uint64_t revision) const {
  OwnerId writer = id;
  for (const Layer& base : bases) {
    if (revision <= base.revision) writer = base.owner;
  }
  return writer;
}

Mutation Owner::Encode() const {
  return Build<records::Owner>(OwnerKey(id), written, [&](auto out) {
    out.setName(info.name);
    out.setIsGroup(is_group);
    out.setIncomplete(info.incomplete);
    out.setOriginWorld(info.origin.world);
    out.setOriginSave(info.origin.save);
    out.setOriginGroup(info.origin.group);
    out.setOriginName(info.origin.name);
    out.setCreated(created);
    out.setSince(since);
    out.setDeleted(deleted);
    out.setFloor(floor);
    out.setFloorSwept(floor_swept);
    if (to_sweep) out.setToSweep(ToData(*to_sweep));
    out.setForkedFrom(info.forked_from);
    out.setTemporary(info.temporary);
    out.setLease(static_cast<uint64_t>(lease));
    if (info.ends) out.setEndsUnixMicros(UnixMicros(*info.ends));
    auto list = out.initBases(bases.size());
    for (size_t i = 0; i < bases.size(); ++i) {
      list[i].setOwnerId(static_cast<uint32_t>(bases[i].owner));
      list[i].setRevision(bases[i].revision);
    }
  });
}

absl::StatusOr<Owner> Owner::Decode(OwnerId id, const Envelope& envelope) {
  return Parse<records::Owner, Owner>(envelope, [&](auto in, Owner& owner) {
    const WorldOrigin origin{in.getOriginWorld(), in.getOriginSave(), ToString(in.getOriginGroup()),
                             ToString(in.getOriginName())};
    owner = {.id = id,
             .is_group = in.getIsGroup(),
             .info = {ToString(in.getName()), in.getIncomplete(), origin, static_cast<uint32_t>(id),
                      ToString(in.getForkedFrom()), in.getTemporary()},
             .lease = LeaseId{in.getLease()},
             .created = in.getCreated(),
             .since = in.getSince(),
             .written = envelope.revision,
             .deleted = in.getDeleted(),
             .floor = in.getFloor(),
             .floor_swept = in.getFloorSwept()};
    if (in.hasToSweep()) owner.to_sweep = FromData(in.getToSweep());
    if (in.getEndsUnixMicros() != 0) owner.info.ends = WallTimeOf(in.getEndsUnixMicros());
    for (const auto base : in.getBases())
      owner.bases.push_back({OwnerId{base.getOwnerId()}, base.getRevision()});
  });
}

absl::StatusOr<Catalog> Catalog::Load(const Snapshot& snapshot) {
  Catalog catalog;
  WK_RETURN_IF_ERROR(ScanSealed(
      snapshot, kOwnerSpace, [&](std::string_view key, const Envelope& envelope) -> absl::Status {
        WK_ASSIGN_OR_RETURN(Owner owner, Owner::Decode(OwnerOfKey(key), envelope));
        catalog.Put(std::move(owner));
        return absl::OkStatus();
      }));
  return catalog;
}

void Catalog::Put(Owner owner) {
  Erase(owner.id);
  const auto kept = std::make_shared<const Owner>(std::move(owner));
  by_id_[kept->id] = kept;
  if (kept->deleted == 0) by_name_[{kept->is_group, kept->info.name}] = kept.get();
  for (const Layer& base : kept->bases) bases_.emplace(base.owner, base.revision, kept->id);
}

void Catalog::Erase(OwnerId id) {
  const Owner* owner = Find(id);
  if (owner == nullptr) return;
  if (owner->deleted == 0) by_name_.erase({owner->is_group, owner->info.name});
  for (const Layer& base : owner->bases) bases_.erase({base.owner, base.revision, id});
  by_id_.erase(id);
}

const Owner* Catalog::Find(bool in_world, const std::string& name) const {
  const auto found = by_name_.find({!in_world, name});
  return found == by_name_.end() ? nullptr : found->second;
}

const Owner* Catalog::Find(OwnerId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second.get();
}

// The latest, since that is likely to last longest.
std::optional<OwnerId> Catalog::ForkReading(OwnerId world, uint64_t from, uint64_t until) const {
  const auto above = bases_.lower_bound({world, until, OwnerId{}});
  if (above == bases_.begin()) return std::nullopt;
  const auto [base, revision, fork] = *std::prev(above);
  return base == world && revision >= from ? std::optional(fork) : std::nullopt;
}

}  // namespace worldkeep
