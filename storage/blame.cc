// The history of one cell.
#include "chunks/placement.h"
#include "chunks/unread.h"
#include "codecs/compact_json.h"
#include "compare/items.h"
#include "storage/history/journal.h"
#include "storage/history/past.h"
#include "storage/state/job_table.h"
#include "storage/state/pins.h"
#include "storage/universe.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {
namespace {

struct CellState {
  CellChange shown{};  // its items are all that it holds
  int rotation = 0;
  bool absent = false;
  uint64_t read_at = 0;
  uint64_t since = 0;  // the revision that wrote this version of the column

  auto content() const {
    return std::tie(shown.block, shown.fluid, shown.block_entity, shown.unread, rotation, absent);
  }
};

class Blamer {
 public:
  Blamer(const SharedState& now, const BlameQuery& query, const Owner& world)
      : now_(now), query_(query), world_(world) {}

  absl::StatusOr<BlamePage> Run() const {
    constexpr int kMaxVersions = 2000;
    constexpr size_t kMaxBytes = size_t{1} << 20;
    BlamePage page;
    size_t bytes = 0;
    WK_ASSIGN_OR_RETURN(CellState state,
                        Read(query_.up_to == 0 ? now_->universe.revision.number : query_.up_to));
    for (int versions = 0; versions < kMaxVersions && bytes < kMaxBytes; ++versions) {
      if (query_.limit != 0 && page.changes.size() == query_.limit) break;
      const std::optional<uint64_t> before = Before(state.since);
      if (!before) {
        if (!state.absent) page.changes.push_back(Describe(state, nullptr));
        return page;
      }
      WK_ASSIGN_OR_RETURN(CellState earlier, Read(*before));
      if (earlier.content() != state.content()) {
        page.changes.push_back(Describe(state, &earlier));
        const CellChange& change = page.changes.back();
        bytes += change.block_entity.size() + change.unread.size() + size_t{3} * kMaxNameBytes;
        for (const auto& [id, count] : change.items) bytes += id.size() + 2 * sizeof(count);
      }
      state = std::move(earlier);
    }
    page.next = state.read_at;
    return page;
  }

 private:
  // The latest revision before this one at which the world can be read.
  std::optional<uint64_t> Before(uint64_t revision) const {
    if (revision <= world_.created) return std::nullopt;
    if (revision > std::max(now_->universe.trimmed_to, world_.floor)) return revision - 1;
    std::optional<uint64_t> latest;
    for (const auto& [id, pin] : now_->pins->all()) {
      if (pin.revision < revision && pin.revision >= world_.created &&
          !pin.blind.contains(world_.id))
        latest = std::max(latest.value_or(0), pin.revision);
    }
    return latest;
  }

  // An absent column has no revision, so the last version of its head says when it went.
  absl::StatusOr<uint64_t> AbsentSince(const Address& address, uint64_t revision) const {
    const std::string head = HeadKey(ObjectKey(address, world_.id));
    uint64_t since = 0;
    WK_RETURN_IF_ERROR(now_->snapshot->Scan(
        VersionKey(head, 0), VersionKey(head, revision + 1), [&](std::string_view key, auto) {
          since = ByteReader(key.substr(key.size() - sizeof(uint64_t))).Big<uint64_t>();
          return true;
        }));
    return since;
  }

  absl::StatusOr<CellState> Read(uint64_t revision) const {
    WK_ASSIGN_OR_RETURN(const auto then,
                        AsOf(now_, {now_->universe.revision.epoch, revision}, world_.id));
    const Owner* world = then->catalog->Find(world_.id);
    if (world == nullptr)
      return FailedPrecondition("there is no world \"{}\" at revision {}", query_.world, revision);
    UniverseState plain = *then;  // edits count as changes, also at a restore point
    plain.view.reset();
    const Address address = Address::Column(world->info.name, ColumnOf(query_.position));
    const StoredObject stored = plain.Read(address, UniverseState::NotYet::kAbsent);
    CellState state{.absent = absl::IsNotFound(stored.status),
                    .read_at = revision,
                    .since = stored.revision.number};
    if (!stored.status.ok()) {
      WK_ASSIGN_OR_RETURN(state.since, AbsentSince(address, revision));
    }
    if (state.absent) return state;
    const absl::Status read = ReadInto(stored, state);
    if (IsTransient(read)) return read;
    state.shown.unread = MessageOf(read);
    return state;
  }

  absl::Status ReadInto(const StoredObject& stored, CellState& state) const {
    constexpr size_t kLongest = size_t{1} << 20;
    WK_ASSIGN_OR_RETURN(const auto column, stored.ToColumn(Schema::Default()));
    const int32_t y = SectionOf(query_.position).y;
    WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(column, kCells | kBlockEntities, {y, y})));
    WK_ASSIGN_OR_RETURN(const Cell cell, ReadCell(column, query_.position));
    state.shown.block = cell.block;
    state.shown.fluid = cell.fluid;
    state.rotation = cell.rotation;
    if (!cell.block_entity) return absl::OkStatus();
    Document holder = cell.block_entity->Encode();
    CountItems(Address::Player({}), holder, 1, state.shown.items);
    state.shown.block_entity = CompactJson(holder);
    if (state.shown.block_entity.size() <= kLongest) return absl::OkStatus();
    state.shown.block_entity.clear();
    return FailedPrecondition("its block entity is too large to be shown");
  }

  CellChange Describe(const CellState& state, const CellState* earlier) const {
    CellChange change = state.shown;
    change.oldest = earlier == nullptr;
    for (const auto& [id, count] : earlier == nullptr ? ItemChanges() : earlier->shown.items) {
      change.items[id] -= count;
      if (change.items[id] == 0) change.items.erase(id);
    }
    const bool in_history = state.since > now_->universe.trimmed_to;
    change.revision = in_history ? state.since : state.read_at;
    if (const auto entry = ReadJournalEntry(*now_->snapshot, state.since); entry.ok()) {
      change.time = entry->time;
      change.author = entry->author;
    }
    // What an import brought is known by its restore point: the first that is left to have it.
    const std::vector<const Job*>& points = now_->jobs->points;
    for (auto job = std::ranges::lower_bound(points, state.since, {}, &Job::after);
         job != points.end(); ++job) {
      if (in_history ? (*job)->before >= state.since : (*job)->after > state.read_at) break;
      if (!Concerns(**job, true, query_.world)) continue;
      change.revision = (*job)->after;
      change.time = (*job)->time;
      change.author = (*job)->author;
      break;
    }
    if (const Pin* pin = now_->pins->At(change.revision);
        pin != nullptr && change.time == WallTime())
      change.time = pin->time;
    return change;
  }

  const SharedState& now_;
  const BlameQuery& query_;
  const Owner& world_;
};

}  // namespace

absl::StatusOr<BlamePage> Universe::Blame(const BlameQuery& query) const {
  const auto now = feed_.state();
  WK_ASSIGN_OR_RETURN(const Owner* world, now->FindOwner(true, query.world));
  if (world->info.temporary)
    return FailedPrecondition("world \"{}\" is temporary, and has no history", query.world);
  WK_RETURN_IF_ERROR(CheckWithinWorld(query.position));
  return Blamer(now, query, *world).Run();
}

}  // namespace worldkeep
