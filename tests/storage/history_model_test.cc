// Random commits, snapshots, forks, rollbacks, deletions and trimming, beside a model that keeps
// everything.

#include "tests/storage/history_fixture.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;

constexpr std::array kPlaces = {-33, -1, 0, 1, 31, 32, 70};

class HistoryModel : public HistoryTest {
 protected:
  struct World {
    uint32_t id = 0;
    bool temporary = false;
    std::map<int, int> columns{};
  };
  using State = std::map<std::string, World>;

  void SetUp() override {
    HistoryTest::SetUp();
    ASSERT_OK(universe->DeleteWorld("w", "", false));
    ASSERT_OK(universe->LimitHistory({1h, UINT32_MAX}));
    Note();
  }

  void Note() { past.try_emplace(Now().number, state, now); }

  template <class Map>
  auto Any(Map& map) {
    return std::next(map.begin(), random.Between(0, static_cast<int>(map.size()) - 1));
  }

  // A snapshot's, a recent one, or any.
  uint64_t AnyRevision() {
    if (!snapshots.empty() && random.OneIn(3)) return Any(snapshots)->second.first;
    return random.OneIn(4)
               ? Any(past)->first
               : std::prev(past.end(), random.Between(1, std::min<int>(12, past.size())))->first;
  }

  bool MustHave(uint64_t revision) {
    const auto next = past.upper_bound(revision);
    return next == past.end() || past.at(revision).second > now - 1h ||
           std::ranges::any_of(snapshots,
                               [&](const auto& each) { return each.second.first == revision; });
  }

  bool MustSee(uint64_t revision, const World& world) {
    return !world.temporary &&
           (revision >= floors[world.id] || std::ranges::any_of(snapshots, [&](const auto& each) {
              return each.second.first == revision && each.second.second.contains(world.id);
            }));
  }

  bool IsThere(uint64_t revision) { return universe->DescribeAsOf({77, revision}).ok(); }
  uint32_t IdOf(const std::string& name) { return universe->Describe()->FindWorld(name)->id; }
  std::string NewName() { return "n" + std::to_string(++names); }

  void Commit() {
    std::map<Address, std::optional<int>> changes;
    for (int i = random.Between(1, 4); i > 0; --i) {
      const auto world = Any(state);
      const int x = kPlaces[random.Between(0, kPlaces.size() - 1)];
      std::map<int, int>& columns = world->second.columns;
      // Often only one record changes.
      const int digit = random.OneIn(3) ? 1 : random.OneIn(2) ? 10 : 100;
      const int value = columns[x] - columns[x] / digit % 10 * digit + random.Between(0, 3) * digit;
      const bool deletes = random.OneIn(5);
      changes[Address::Column(world->first, {x, 0})] =
          deletes ? std::nullopt : std::optional(columns[x] = value);
      if (deletes) columns.erase(x);
    }
    CommitRequest request;
    for (const auto& [address, value] : changes)
      request.writes.push_back(
          Writing(address, value ? std::optional(Marked(*value)) : std::nullopt));
    ASSERT_OK(universe->Commit(request));
  }

  void TakeSnapshot() {
    const uint64_t revision = random.OneIn(2) ? Now().number : AnyRevision();
    if (!IsThere(revision)) return;
    std::set<uint32_t> seen;
    for (const auto& [name, world] : past.at(revision).first) {
      if (MustSee(revision, world)) seen.insert(world.id);
    }
    const std::string name = NewName();
    ASSERT_OK(universe->CreateSnapshot({name, {77, revision}}));
    snapshots[name] = {revision, seen};
  }

  void Fork() {
    const uint64_t revision = random.OneIn(2) ? 0 : AnyRevision();
    State& from = revision == 0 ? state : past.at(revision).first;
    if (from.empty() || (revision != 0 && !IsThere(revision))) return;
    const auto [parent, world] = *Any(from);
    if (revision != 0 && !MustSee(revision, world)) return;
    const std::string name = NewName();
    const bool temporary = random.OneIn(3);
    const auto forked = universe->ForkWorld({parent,
                                             name,
                                             "",
                                             revision == 0 ? Revision() : Revision{77, revision},
                                             {},
                                             temporary ? std::chrono::days(300) : 0s});
    if (Fails(forked.status(), Code::kFailedPrecondition, "limited to a depth")) return;
    ASSERT_OK(forked);
    state[name] = {IdOf(name), temporary, world.columns};
  }

  void RollBack() {
    const uint64_t revision = AnyRevision();
    if (past.at(revision).first.empty() || !IsThere(revision)) return;
    const auto [name_then, then] = *Any(past.at(revision).first);
    if (!MustSee(revision, then)) return;
    const auto same =
        std::ranges::find(state, then.id, [](const auto& each) { return each.second.id; });
    const std::string name = same == state.end() ? name_then : same->first;
    if (same == state.end() && state.contains(name)) return;
    std::optional<Area> area;
    if (same != state.end() && random.OneIn(2)) area = {{-1, 0}, {31, 0}};
    ASSERT_OK(RunOrder({JobKind::kRollback, {name, area}, false, {77, revision}}));
    World& world = state[name];
    world.id = IdOf(name);
    for (const int x : kPlaces) {
      if (area && !area->Contains({x, 0})) continue;
      world.columns.erase(x);
      if (then.columns.contains(x)) world.columns[x] = then.columns.at(x);
    }
  }

  void Prune() {
    auto& [name, world] = *Any(state);
    const bool forget = random.OneIn(2);
    ASSERT_OK_AND_ASSIGN(const Job job, RunOrder({.kind = JobKind::kPrune,
                                                  .scope = {name, Area{{0, 0}, {32, 0}}},
                                                  .forget = forget}));
    EXPECT_EQ(job.step.report.removed, std::erase_if(world.columns, [](const auto& each) {
                return each.first >= 0 && each.first <= 32;
              }));
    if (forget && job.touched) floors[world.id] = Now().number;
  }

  void Delete() {
    const auto world = Any(state);
    const bool forget = random.OneIn(5);
    ASSERT_OK(universe->DeleteWorld(world->first, "", forget));
    if (forget) floors[world->second.id] = Now().number;
    state.erase(world);
  }

  void Rename() {
    auto world = state.extract(Any(state));
    const std::string from = std::exchange(world.key(), NewName());
    ASSERT_OK(universe->RenameWorld(from, world.key(), ""));
    state.insert(std::move(world));
  }

  void Step() {
    const int choice = random.Between(0, 99);
    if (state.empty() || choice < 1) {
      const std::string name = NewName();
      ASSERT_OK(universe->CreateWorld({name}, ""));
      state[name] = {IdOf(name)};
    } else if (choice < 7 || state.size() > 5) {
      Delete();
    } else if (choice < 50) {
      Commit();
    } else if (choice < 56) {
      TakeSnapshot();
    } else if (choice < 62 && !snapshots.empty()) {
      ASSERT_OK(universe->DeleteSnapshot(snapshots.extract(Any(snapshots)).key()));
    } else if (choice < 72) {
      Fork();
    } else if (choice < 79) {
      RollBack();
    } else if (choice < 81) {
      Prune();
    } else if (choice < 83) {
      Rename();
    } else if (choice < 84) {
      Reopen();
    } else {
      now += std::chrono::minutes(random.Between(0, 40));
      ASSERT_OK(universe->CollectGarbage());
    }
    Note();
  }

  void ExpectWorld(const std::string& name, const World& world, Revision as_of) {
    std::map<int, int> loaded;
    for (const int x : kPlaces) {
      const absl::StatusOr<int> mark = Get(name, x, as_of);
      if (absl::IsNotFound(mark.status())) continue;
      ASSERT_OK(mark);
      loaded[x] = *mark;
    }
    ASSERT_EQ(loaded, world.columns) << name << " as of " << as_of.number;
    ASSERT_OK_AND_ASSIGN(const Listing listing,
                         universe->ListAsOf(as_of, {ObjectKind::kColumn, name}));
    ASSERT_TRUE(std::ranges::equal(listing.objects, world.columns,
                                   [](const ListedObject& object, const auto& each) {
                                     return object.address.column.x == each.first;
                                   }));
  }

  void ExpectPast(uint64_t revision) {
    const auto universe_then = universe->DescribeAsOf({77, revision});
    if (!universe_then.ok()) {
      ASSERT_FALSE(MustHave(revision)) << universe_then.status();
      EXPECT_FAILS(universe_then, Code::kOutOfRange, "the oldest that is left is revision");
      ++found_gone;
      return;
    }
    for (const WorldInfo& world : universe_then->worlds)
      ASSERT_TRUE(past.at(revision).first.contains(world.name));
    for (const auto& [name, world] : past.at(revision).first) {
      // What has been forgotten may be refused, and is never wrong.
      if (!MustSee(revision, world) &&
          !universe->ListAsOf({77, revision}, {ObjectKind::kColumn, name}).ok())
        continue;
      ASSERT_NO_FATAL_FAILURE(ExpectWorld(name, world, {77, revision}));
    }
    found_pinned += revision < universe->DescribeHistory().oldest.revision.number ? 1 : 0;
  }

  Random random;
  State state;
  std::map<uint64_t, std::pair<State, std::chrono::seconds>> past;
  // With the worlds that each can see.
  std::map<std::string, std::pair<uint64_t, std::set<uint32_t>>> snapshots;
  std::map<uint32_t, uint64_t> floors;
  int names = 0;
  int found_gone = 0;
  int found_pinned = 0;
};

TEST_F(HistoryModel, EveryReadIsThatOfTheModelAndInTheEndNothingIsLeft) {
  for (int step = 0; step < 1500; ++step) {
    SCOPED_TRACE(step);
    ASSERT_NO_FATAL_FAILURE(Step());
    for (const auto& [name, world] : state) ASSERT_NO_FATAL_FAILURE(ExpectWorld(name, world, {}));
    for (int i = 0; i < 2; ++i) ASSERT_NO_FATAL_FAILURE(ExpectPast(AnyRevision()));
  }
  EXPECT_GT(found_gone, 50);
  EXPECT_GT(found_pinned, 50);

  for (const auto& [name, snapshot] : snapshots) ASSERT_OK(universe->DeleteSnapshot(name));
  for (const auto& [name, world] : state) ASSERT_OK(universe->DeleteWorld(name, "", false));
  TrimAll();
  for (const auto space : {kHeadSpace, kRecordSpace, kVersionSpace, kRetentionSpace, kOwnerSpace,
                           kJournalSpace, kPinSpace, kLeaseSpace})
    EXPECT_EQ(CountKeys(space), 0) << space;
  EXPECT_EQ(universe->DescribeHistory().bytes + universe->DescribeHistory().pinned_bytes, 0);
}

}  // namespace

}  // namespace worldkeep
