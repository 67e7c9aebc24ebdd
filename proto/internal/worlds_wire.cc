#include "worldkeep/proto/internal/worlds_wire.h"

namespace worldkeep {

void ToWire(const WorldInfo& world, v1::World& out) {
  out.set_name(world.name);
  out.set_incomplete(world.incomplete);
  out.set_id(world.id);
  out.set_forked_from(world.forked_from);
  out.set_temporary(world.temporary);
  if (world.ends) out.set_ends_unix_micros(UnixMicros(*world.ends));
  if (!world.origin.is_of_save()) return;
  out.mutable_origin()->set_world(world.origin.world);
  out.mutable_origin()->set_save(world.origin.save);
  out.mutable_origin()->set_group(world.origin.group);
  out.mutable_origin()->set_name(world.origin.name);
}

WorldInfo FromWire(const v1::World& in) {
  WorldInfo world{
      in.name(),
      in.incomplete(),
      {in.origin().world(), in.origin().save(), in.origin().group(), in.origin().name()},
      in.id(),
      in.forked_from(),
      in.temporary()};
  if (in.ends_unix_micros() != 0) world.ends = WallTimeOf(in.ends_unix_micros());
  return world;
}

void ToWire(const UniverseInfo& universe, v1::ListWorldsResponse& out) {
  ToWire(universe.revision, *out.mutable_revision());
  for (const WorldInfo& world : universe.worlds) ToWire(world, *out.add_worlds());
  out.mutable_groups()->Add(universe.groups.begin(), universe.groups.end());
  for (const UnfinishedJob& each : universe.jobs) {
    auto& job = *out.add_jobs();
    job.set_kind(each.kind);
    job.set_before_revision_number(each.before);
    job.mutable_worlds()->Add(each.worlds.begin(), each.worlds.end());
    job.mutable_groups()->Add(each.groups.begin(), each.groups.end());
  }
}

UniverseInfo FromWire(const v1::ListWorldsResponse& in) {
  UniverseInfo universe{FromWire(in.revision()), {}, {in.groups().begin(), in.groups().end()}};
  for (const v1::World& world : in.worlds()) universe.worlds.push_back(FromWire(world));
  for (const auto& job : in.jobs()) {
    universe.jobs.push_back({job.kind(),
                             job.before_revision_number(),
                             {job.worlds().begin(), job.worlds().end()},
                             {job.groups().begin(), job.groups().end()}});
  }
  return universe;
}

}  // namespace worldkeep
