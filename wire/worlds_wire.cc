#include "wire/worlds_wire.h"
#include "util/text.h"

#include <algorithm>

namespace worldkeep {

void ToWire(const WorldInfo& world, v1::World& out) {
  out.set_name(world.name);
  out.set_incomplete(world.incomplete);
  out.set_id(world.id);
  out.set_forked_from(world.forked_from);
  out.set_temporary(world.temporary);
  out.set_unreadable(Printable(world.unreadable));
  if (world.ends) out.set_ends_unix_micros(UnixMicros(*world.ends));
  if (!world.origin.is_of_save()) return;
  out.mutable_origin()->set_world(world.origin.world);
  out.mutable_origin()->set_save(world.origin.save);
  out.mutable_origin()->set_group(world.origin.group);
  out.mutable_origin()->set_name(world.origin.name);
  out.mutable_origin()->set_game(world.origin.game);
}

WorldInfo FromWire(const v1::World& in) {
  WorldInfo world{in.name(),
                  in.incomplete(),
                  {in.origin().world(), in.origin().save(), in.origin().group(), in.origin().name(),
                   in.origin().game()},
                  in.id(),
                  in.forked_from(),
                  in.temporary()};
  if (in.ends_unix_micros() != 0) world.ends = WallTimeOf(in.ends_unix_micros());
  world.unreadable = in.unreadable();
  return world;
}

void ToWire(const UnfinishedJob& job, v1::ListWorldsResponse::Unfinished& out) {
  out.set_kind(job.kind);
  out.set_before_revision_number(job.before);
  out.mutable_worlds()->Add(job.worlds.begin(), job.worlds.end());
  out.mutable_groups()->Add(job.groups.begin(), job.groups.end());
}

UniverseInfo FromWire(const v1::ListWorldsResponse& in) {
  UniverseInfo universe{FromWire(in.revision()), {}, {in.groups().begin(), in.groups().end()}};
  for (const v1::World& world : in.worlds()) universe.worlds.push_back(FromWire(world));
  std::ranges::sort(universe.worlds, {}, &WorldInfo::name);
  for (const auto& job : in.jobs()) {
    universe.jobs.push_back({job.kind(),
                             job.before_revision_number(),
                             {job.worlds().begin(), job.worlds().end()},
                             {job.groups().begin(), job.groups().end()}});
  }
  return universe;
}

}  // namespace worldkeep
