#include "wire/history_wire.h"

#include "util/errors.h"
#include "util/overloaded.h"
#include "util/text.h"

namespace worldkeep {

void ToWire(const Scope& scope, v1::Scope& out) {
  out.set_world(Printable(scope.world));
  out.set_group(Printable(scope.group));
  if (scope.area) ToWire(*scope.area, *out.mutable_area());
  if (scope.player) out.set_player(scope.player->ToString());
}

absl::StatusOr<Scope> FromWire(const v1::Scope& in) {
  Scope scope{.world = in.world(), .group = in.group()};
  if (in.has_area()) scope.area = FromWire(in.area());
  if (!in.player().empty()) {
    WK_ASSIGN_OR_RETURN(scope.player, Uuid::Parse(in.player()));
  }
  return scope;
}

void ToWire(const ResolveRequest& request, v1::ResolveRequest& out) {
  std::visit(Overloaded{[](std::monostate) {},
                        [&](uint64_t revision) { out.set_revision_number(revision); },
                        [&](const std::string& name) { out.set_snapshot(Printable(name)); },
                        [&](WallTime time) { out.set_unix_micros(UnixMicros(time)); },
                        [&](std::chrono::microseconds age) { out.set_age_micros(age.count()); }},
             request.when);
  ToWire(request.subject, *out.mutable_subject());
  out.set_hold(request.hold);
}

absl::StatusOr<ResolveRequest> FromWire(const v1::ResolveRequest& in) {
  ResolveRequest request{.hold = in.hold()};
  if (in.age_micros() < 0) return Invalid("an age cannot be negative");
  if (in.has_revision_number()) request.when = uint64_t{in.revision_number()};
  if (in.has_snapshot()) request.when = in.snapshot();
  if (in.has_unix_micros()) request.when = WallTimeOf(in.unix_micros());
  if (in.has_age_micros()) request.when = std::chrono::microseconds(in.age_micros());
  WK_ASSIGN_OR_RETURN(request.subject, FromWire(in.subject()));
  return request;
}

void ToWire(const Point& point, v1::Point& out) {
  ToWire(point.revision, *out.mutable_revision());
  out.set_unix_micros(UnixMicros(point.time));
}

Point FromWire(const v1::Point& in) {
  return {FromWire(in.revision()), WallTimeOf(in.unix_micros())};
}

void ToWire(const LogQuery& query, v1::ReadLogRequest& out) {
  ToWire(query.scope, *out.mutable_scope());
  out.set_author(Printable(query.author));
  out.set_after_revision_number(query.after);
  out.set_up_to_revision_number(query.up_to);
  out.set_limit(query.limit);
}

absl::StatusOr<LogQuery> FromWire(const v1::ReadLogRequest& in) {
  WK_ASSIGN_OR_RETURN(Scope scope, FromWire(in.scope()));
  return LogQuery{std::move(scope), in.author(), in.after_revision_number(),
                  in.up_to_revision_number() == 0 ? UINT64_MAX : in.up_to_revision_number(),
                  in.limit() == 0 ? UINT32_MAX : in.limit()};
}

void ToWire(const LogPage& page, v1::ReadLogResponse& out) {
  for (const LogEntry& each : page.entries) {
    auto& entry = *out.add_entries();
    entry.set_revision_number(each.revision);
    entry.set_unix_micros(UnixMicros(each.time));
    entry.set_author(each.author);
    entry.set_event(each.event);
    entry.set_change_count(each.change_count);
    for (const auto& [address, effect] : each.changes) {
      auto& change = *entry.add_changes();
      ToWire(address, *change.mutable_address());
      change.set_effect(static_cast<v1::ReadLogResponse::Effect>(effect));
    }
  }
  out.set_next_revision_number(page.next);
}

absl::StatusOr<LogPage> FromWire(const v1::ReadLogResponse& in) {
  LogPage page{{}, in.next_revision_number()};
  for (const auto& each : in.entries()) {
    LogEntry& entry = page.entries.emplace_back(LogEntry{each.revision_number(),
                                                         WallTimeOf(each.unix_micros()),
                                                         each.author(),
                                                         each.event(),
                                                         {},
                                                         each.change_count()});
    for (const auto& change : each.changes()) {
      WK_ASSIGN_OR_RETURN(Address address, FromWire(change.address()));
      entry.changes.push_back({std::move(address), static_cast<Effect>(change.effect())});
    }
  }
  return page;
}

void ToWire(const SnapshotInfo& snapshot, v1::Snapshot& out) {
  out.set_name(snapshot.name);
  out.set_revision_number(snapshot.revision);
  out.set_unix_micros(UnixMicros(snapshot.time));
  out.set_author(snapshot.author);
  out.set_expires(snapshot.expires);
  out.mutable_imported()->Add(snapshot.imported.begin(), snapshot.imported.end());
  out.set_pinned(snapshot.pinned);
  out.set_partial(snapshot.partial);
  if (const auto& worlds = snapshot.worlds)
    out.mutable_only()->mutable_names()->Add(worlds->begin(), worlds->end());
}

SnapshotInfo FromWire(const v1::Snapshot& in) {
  SnapshotInfo snapshot{
      in.name(),   in.revision_number(), WallTimeOf(in.unix_micros()),
      in.author(), in.expires(),         {in.imported().begin(), in.imported().end()},
      in.pinned(), in.partial()};
  if (in.has_only()) snapshot.worlds.emplace(in.only().names().begin(), in.only().names().end());
  return snapshot;
}

void ToWire(HistoryLimits limits, v1::HistoryLimits& out) {
  out.set_max_age_seconds(limits.age.count());
  out.set_max_bytes(limits.bytes);
}

HistoryLimits FromWire(const v1::HistoryLimits& in) {
  return {std::chrono::seconds(in.max_age_seconds()), in.max_bytes()};
}

void ToWire(const SnapshotRequest& request, v1::CreateSnapshotRequest& out) {
  out.set_name(request.name);
  out.set_author(Printable(request.author));
  ToWire(request.as_of, *out.mutable_as_of());
  if (const auto& worlds = request.worlds)
    out.mutable_only()->mutable_names()->Add(worlds->begin(), worlds->end());
  out.set_unix_micros(UnixMicros(request.time));
}

SnapshotRequest FromWire(const v1::CreateSnapshotRequest& in) {
  SnapshotRequest request{
      in.name(), FromWire(in.as_of()), in.author(), {}, WallTimeOf(in.unix_micros())};
  if (in.has_only()) request.worlds.emplace(in.only().names().begin(), in.only().names().end());
  return request;
}

void ToWire(BlockPos position, v1::BlockPosition& out) {
  out.set_x(position.x);
  out.set_y(position.y);
  out.set_z(position.z);
}

BlockPos FromWire(const v1::BlockPosition& in) { return {in.x(), in.y(), in.z()}; }

void ToWire(const BlamePage& page, v1::BlameResponse& out) {
  for (const CellChange& each : page.changes) {
    auto& change = *out.add_changes();
    change.set_revision_number(each.revision);
    change.set_unix_micros(UnixMicros(each.time));
    change.set_author(each.author);
    change.set_block(each.block);
    change.set_fluid(each.fluid);
    change.set_block_entity(each.block_entity);
    change.mutable_items()->insert(each.items.begin(), each.items.end());
    change.set_unread(Printable(each.unread));
    change.set_oldest(each.oldest);
  }
  out.set_next_revision_number(page.next);
}

BlamePage FromWire(const v1::BlameResponse& in) {
  BlamePage page{{}, in.next_revision_number()};
  for (const auto& each : in.changes()) {
    page.changes.push_back({each.revision_number(),
                            WallTimeOf(each.unix_micros()),
                            each.author(),
                            each.block(),
                            each.fluid(),
                            each.block_entity(),
                            {each.items().begin(), each.items().end()},
                            each.unread(),
                            each.oldest()});
  }
  return page;
}

}  // namespace worldkeep
