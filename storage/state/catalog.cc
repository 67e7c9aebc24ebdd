#include "storage/state/catalog.h"

#include "storage/format/entry_io.h"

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
    out.setOriginGame(info.origin.game);
    out.setCreated(created);
    out.setSince(since);
    out.setDeleted(deleted);
    out.setFloor(floor);
    out.setFloorSwept(floor_swept);
    if (to_sweep) out.setToSweep(ToData(*to_sweep));
    out.setForkedFrom(info.forked_from);
    out.setTemporary(info.temporary);
    out.setNamesSince(names_since);
    out.setOccupied(occupied);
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
                             ToString(in.getOriginName()), ToString(in.getOriginGame())};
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
             .floor_swept = in.getFloorSwept(),
             .names_since = in.getNamesSince(),
             .occupied = in.getOccupied()};
    if (in.hasToSweep()) owner.to_sweep = FromData(in.getToSweep());
    if (in.getEndsUnixMicros() != 0) owner.info.ends = WallTimeOf(in.getEndsUnixMicros());
    for (const auto base : in.getBases())
      owner.bases.push_back({OwnerId{base.getOwnerId()}, base.getRevision()});
  });
}

absl::StatusOr<Catalog> Catalog::Load(const EngineSnapshot& snapshot) {
  Catalog catalog;
  WK_RETURN_IF_ERROR(ScanSealed(
      snapshot, kOwnerSpace, [&](std::string_view key, const Envelope& envelope) -> absl::Status {
        WK_ASSIGN_OR_RETURN(Owner owner, Owner::Decode(OwnerOfKey(key), envelope));
        catalog.Put(std::move(owner));
        return absl::OkStatus();
      }));
  for (const auto& [id, owner] : catalog.by_id_) {
    if (owner->since == owner->created) continue;
    const std::string key = OwnerKey(id);
    const absl::Status scanned =
        snapshot.Scan(VersionKey(key, 0), VersionKey(key, UINT64_MAX), [&](auto, auto value) {
          const absl::StatusOr<Envelope> envelope = Unseal(key, std::string(value));
          const auto earlier =
              envelope.ok() ? Owner::Decode(OwnerOfKey(key), *envelope) : envelope.status();
          if (earlier.ok()) catalog.AddName(*earlier);
          return true;
        });
    // Damage to history is for its readers to report.
    if (!absl::IsDataLoss(scanned)) WK_RETURN_IF_ERROR(scanned);
  }
  return catalog;
}

void Catalog::AddName(const Owner& owner) {
  if (names_of_.Find({owner.id, owner.info.name}) != nullptr) return;
  names_of_.Put({owner.id, owner.info.name});
  ever_named_.Put({owner.info.name, owner.id});
}

void Catalog::Index(const Owner& owner, bool add) {
  const auto mark = [add](auto& set, const auto& key) { add ? set.Put(key) : set.Erase(key); };
  const bool live = owner.deleted == 0;
  if (live) {
    const std::pair name(owner.is_group, owner.info.name);
    add ? by_name_.Put(name, &owner) : by_name_.Erase(name);
    if (owner.is_group) groups_ = add ? groups_ + 1 : groups_ - 1;
  } else {
    const bool in_history = !owner.info.temporary && owner.floor < owner.deleted;
    mark(deleted_, std::pair(in_history ? owner.deleted : 0, owner.id));
  }
  for (const Layer& base : owner.bases)
    mark(bases_, std::tuple(base.owner, base.revision, owner.id));
  for (const auto& [kind, is] :
       {std::pair(Kind::kTemporary, live && owner.info.temporary),
        std::pair(Kind::kUnswept, owner.to_sweep.has_value()),
        std::pair(Kind::kForgetting, owner.floor_swept < owner.floor),
        std::pair(Kind::kFloored, owner.floor != 0),
        std::pair(Kind::kPerhapsEmpty, live && owner.is_group && !owner.occupied),
        std::pair(Kind::kWithoutNames, live && owner.is_group && owner.names_since == 0)}) {
    if (is) mark(kinds_, std::pair(kind, owner.id));
  }
}

void Catalog::Put(Owner owner) {
  if (const Owner* old = Find(owner.id)) Index(*old, false);
  const auto kept = std::make_shared<const Owner>(std::move(owner));
  by_id_.Put(kept->id, kept);
  Index(*kept, true);
  AddName(*kept);
}

void Catalog::Erase(OwnerId id) {
  const Owner* owner = Find(id);
  if (owner == nullptr) return;
  Index(*owner, false);
  const auto names = names_of_;
  for (const auto& [name, unused] : names.From({id, ""})) {
    if (name.first != id) break;
    names_of_.Erase(name);
    ever_named_.Erase({name.second, id});
  }
  by_id_.Erase(id);
}

const Owner* Catalog::Find(bool in_world, const std::string& name) const {
  const Owner* const* found = by_name_.Find({!in_world, name});
  return found == nullptr ? nullptr : *found;
}

const Owner* Catalog::Find(OwnerId id) const {
  const auto* found = by_id_.Find(id);
  return found == nullptr ? nullptr : found->get();
}

std::vector<const Owner*> Catalog::Of(Kind kind, size_t limit) const {
  std::vector<const Owner*> owners;
  for (const auto& [key, unused] : kinds_.From({kind, OwnerId{}})) {
    if (key.first != kind || owners.size() == limit) break;
    owners.push_back(Find(key.second));
  }
  return owners;
}

std::vector<const Owner*> Catalog::DeletedBefore(uint64_t start) const {
  std::vector<const Owner*> owners;
  for (const auto& [key, unused] : deleted_) {
    if (key.first > start) break;
    owners.push_back(Find(key.second));
  }
  return owners;
}

std::vector<const Owner*> Catalog::EverNamed(bool in_world, const std::string& name) const {
  std::vector<const Owner*> owners;
  for (const auto& [key, unused] : ever_named_.From({name, OwnerId{}})) {
    if (key.first != name) break;
    if (const Owner* owner = Find(key.second); owner->is_group != in_world) owners.push_back(owner);
  }
  return owners;
}

// The latest, since that is likely to last longest.
std::optional<OwnerId> Catalog::ForkReading(OwnerId world, uint64_t from, uint64_t until) const {
  const auto* last = bases_.Below({world, until, OwnerId{}});
  if (last == nullptr) return std::nullopt;
  const auto [base, revision, fork] = last->first;
  return base == world && revision >= from ? std::optional(fork) : std::nullopt;
}

std::vector<OwnerId> Catalog::ForksReading(OwnerId world, uint64_t from, uint64_t until) const {
  std::vector<OwnerId> forks;
  for (const auto& [key, unused] : bases_.From({world, from, OwnerId{}})) {
    const auto [base, revision, fork] = key;
    if (base != world || revision >= until) break;
    forks.push_back(fork);
  }
  return forks;
}

}  // namespace worldkeep
