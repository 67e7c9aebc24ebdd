#include "compare/entity_moves.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "chunks/column_access.h"
#include "chunks/unread.h"
#include "compare/scope_walk.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

struct Population {
  std::multimap<Uuid, Value> named;
  size_t nameless = 0;
  std::vector<UnreadPart> unread;
};

absl::StatusOr<Population> PopulationOf(const StoredObject& column) {
  Population population;
  if (absl::IsNotFound(column.status)) return population;
  WK_ASSIGN_OR_RETURN(Content content, column.Unpack());
  population.unread = UnreadPartsOf(std::get<Document>(content), kEntities | kForeignEntities);
  Array* entities = EntitiesOf(std::get<Document>(content));
  if (entities == nullptr) return population;
  for (Value& entity : *entities) {
    if (const auto uuid = UuidOfEntity(entity)) {
      population.named.emplace(*uuid, std::move(entity));
    } else {
      ++population.nameless;
    }
  }
  return population;
}

}  // namespace

class EntityMoves::Search {
 public:
  Search(RecordReader& then, RecordReader& now, const Scope& scope, const std::stop_token& stop)
      : then_(then), now_(now), scope_(scope), stop_(stop) {}

  absl::StatusOr<EntityMoves> Run() {
    WK_ASSIGN_OR_RETURN(const UniverseInfo was, then_.Describe());
    WK_ASSIGN_OR_RETURN(const UniverseInfo is, now_.Describe());
    const auto in_both = [&](const std::string& name) {
      return was.FindWorld(name) != nullptr && is.FindWorld(name) != nullptr;
    };
    if (!in_both(scope_.world)) return EntityMoves();
    WK_RETURN_IF_ERROR(Compare({{ObjectKind::kColumn, scope_.world, scope_.area}}, true));
    std::erase_if(tracks_, [](const auto& each) {
      return each.second.lost.size() == each.second.gained.size();
    });
    std::vector<std::string> unsearched;
    for (const WorldInfo& world : is.worlds) {
      if (tracks_.empty() || (world.name == scope_.world && !scope_.area)) continue;
      const absl::Status status =
          in_both(world.name) && was.FindWorld(world.name)->unreadable.empty()
              ? Compare({{ObjectKind::kColumn, world.name}}, false)
              : absl::OutOfRangeError("");
      if (!absl::IsOutOfRange(status)) WK_RETURN_IF_ERROR(status);  // else its past is unknown
      if (!status.ok()) unsearched.push_back(world.name);
    }
    bool any_returns = false;
    for (auto& [uuid, track] : tracks_) {
      WK_RETURN_IF_ERROR(Decide(uuid, track));
      any_returns = any_returns || track.lost.size() > track.gained.size();
    }
    if (any_returns && !unsearched.empty()) {
      doubts_.push_back(fmt::format(
          "doubtful: entities come back that may have moved to a world with no past to compare: {}",
          fmt::join(unsearched, ", ")));
    }
    moves_.notes_.insert(moves_.notes_.begin(), doubts_.begin(), doubts_.end());
    for (const std::string& line : unread_.Lines(kAnyContents))
      moves_.unread_.push_back("entities that have moved may be doubled or lost: " + line);
    return std::move(moves_);
  }

 private:
  struct Track {
    std::vector<Address> lost{};  // these two are columns inside
    std::vector<Address> gained{};
    int64_t outside = 0;  // gained less lost
    std::optional<Address> gained_outside{};
    bool doubtful = false;
  };

  absl::Status Compare(const ScopePart& part, bool inside) {
    return LoadDiffering(&then_, &now_, part, doubts_,
                         [&](const StoredObject& then, const StoredObject& now) {
                           if (stop_.stop_requested())
                             return absl::CancelledError("the job was stopped");
                           if (scope_.Contains(now.address) == inside)
                             CompareColumn(then, now, inside);
                           return absl::OkStatus();
                         });
  }

  void CompareColumn(const StoredObject& then, const StoredObject& now, bool inside) {
    const absl::StatusOr<Population> was = PopulationOf(then);
    const absl::StatusOr<Population> is = PopulationOf(now);
    if (!was.ok() || !is.ok()) {
      return doubts_.push_back(
          fmt::format("doubtful: entities may have moved to or from what cannot be read: {}",
                      MessageOf(was.ok() ? is.status() : was.status())));
    }
    if (was->unread != is->unread) {
      unread_.Add(now.address, is->unread.empty() ? was->unread : is->unread);
    }
    if (inside && was->nameless > is->nameless) {
      doubts_.push_back(
          fmt::format("doubtful: {}: an entity without a UUID comes back, and may be elsewhere too",
                      now.address.ToString()));
    }
    std::set<Uuid> uuids;
    for (const auto* side : {&was->named, &is->named}) {
      for (const auto& [uuid, entity] : *side) uuids.insert(uuid);
    }
    for (const Uuid uuid : uuids) {
      const auto before = static_cast<int64_t>(was->named.count(uuid));
      const auto after = static_cast<int64_t>(is->named.count(uuid));
      if (before == after || (!inside && !tracks_.contains(uuid))) continue;
      Track& track = tracks_[uuid];
      // A column that was generated since may have a copy that a prefab stamped out.
      track.doubtful =
          track.doubtful || std::max(before, after) > 1 || (!inside && !then.status.ok());
      if (inside) {
        std::vector<Address>& columns = after > before ? track.gained : track.lost;
        columns.insert(columns.end(), std::abs(after - before), now.address);
      } else {
        track.outside += after - before;
        if (after > before) track.gained_outside = now.address;
      }
    }
  }

  absl::Status Decide(Uuid uuid, Track& track) {
    const bool doubtful = track.doubtful || track.lost.size() + track.gained.size() > 1 ||
                          std::abs(track.outside) > 1;
    const auto note = [&](const std::string& what) {
      (doubtful ? doubts_ : moves_.notes_)
          .push_back(fmt::format("{}entity {} {}{}", doubtful ? "doubtful: " : "", uuid.ToString(),
                                 what, doubtful ? "; others may share its UUID" : ""));
    };
    for (; track.outside > 0 && track.lost.size() > track.gained.size(); --track.outside) {
      moves_.edits_[track.lost.back()].left.push_back(uuid);
      track.lost.pop_back();
      note(fmt::format("has moved to {}, and is not brought back",
                       track.gained_outside->ToString()));
    }
    for (; track.outside < 0 && track.gained.size() > track.lost.size(); ++track.outside) {
      const Address column = std::move(track.gained.back());
      track.gained.pop_back();
      WK_ASSIGN_OR_RETURN(const StoredObject old, then_.LoadOne(column));
      if (absl::IsNotFound(old.status)) {
        doubts_.push_back(fmt::format(
            "doubtful: entity {} has come into {}, which was not there, and goes with it",
            uuid.ToString(), column.ToString()));
        continue;
      }
      WK_ASSIGN_OR_RETURN(const StoredObject current, now_.LoadOne(column));
      WK_ASSIGN_OR_RETURN(const Population population, PopulationOf(current));
      // Of several with this UUID in one column, each is taken once, from the last.
      auto entity = population.named.upper_bound(uuid);
      const auto earlier = static_cast<size_t>(taken_[{column, uuid}]++);
      if (earlier >= population.named.count(uuid)) continue;
      moves_.edits_[column].came.push_back(std::prev(entity, earlier + 1)->second);
      note(fmt::format("has come into {}, and stays", column.ToString()));
    }
    return absl::OkStatus();
  }

  RecordReader& then_;
  RecordReader& now_;
  const Scope& scope_;
  const std::stop_token& stop_;
  std::map<Uuid, Track> tracks_;
  std::map<std::pair<Address, Uuid>, int> taken_;
  std::vector<std::string> doubts_;
  UnreadTally unread_;
  EntityMoves moves_;
};

absl::StatusOr<EntityMoves> EntityMoves::Find(RecordReader& then, RecordReader& now,
                                              const Scope& scope, const std::stop_token& stop) {
  return Search(then, now, scope, stop).Run();
}

absl::Status EntityMoves::Apply(const Address& address, Document& column) const {
  const auto found = edits_.find(address);
  if (found == edits_.end()) return absl::OkStatus();
  if (EnsureEntities(column) == nullptr) {
    return FailedPrecondition(
        "{}: entities have come into it, and those that it had cannot be read", address.ToString());
  }
  Array& entities = *EntitiesOf(column);
  for (const Uuid uuid : found->second.left) {
    const auto entity = std::ranges::find(entities, uuid, UuidOfEntity);
    if (entity != entities.end()) entities.erase(entity);
  }
  entities.insert(entities.end(), found->second.came.begin(), found->second.came.end());
  return absl::OkStatus();
}

}  // namespace worldkeep
