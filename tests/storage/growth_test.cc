// What an operation costs follows what it touches, and what nothing can read is freed. Costs are
// counted in keys read.

#include <map>

#include "backup/backup.h"
#include "backup/backup_reader.h"
#include "backup/repository.h"
#include "storage/history/past.h"
#include "storage/state/shared_map.h"
#include "tests/storage/history_fixture.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;

TEST(SharedMap, EachCopyKeepsWhatAnOrdinaryMapWould) {
  Random random;
  std::vector<std::pair<SharedMap<int, int>, std::map<int, int>>> copies(1);
  for (int step = 0; step < 4000; ++step) {
    if (step % 100 == 0) copies.push_back(copies.back());
    auto& [shared, plain] = copies.back();
    const int key = random.Between(0, 300);
    if (random.OneIn(3)) {
      shared.Erase(key);
      plain.erase(key);
    } else {
      shared.Put(key, plain[key] = step);
    }
  }
  for (const auto& [shared, plain] : copies) {
    const int from = random.Between(0, 300);
    std::vector<std::pair<int, int>> rest;
    for (const auto& entry : shared.From(from)) rest.emplace_back(entry);
    const auto first = plain.lower_bound(from);
    EXPECT_EQ(rest, (std::vector<std::pair<int, int>>(first, plain.end())));
    EXPECT_EQ(shared.size(), plain.size());
    const auto* below = shared.Below(from);
    EXPECT_EQ(below == nullptr ? -1 : below->first,
              first == plain.begin() ? -1 : std::prev(first)->first);
  }
}

class Growth : public HistoryTest {
 protected:
  int Reads(std::string_view spaces, const std::function<void()>& work) {
    std::atomic<int> reads = 0;
    engine->before_read = [&](std::string_view key) {
      reads += key.find_first_of(spaces) == 0 ? 1 : 0;
      return absl::OkStatus();
    };
    work();
    engine->before_read = [](std::string_view) { return absl::OkStatus(); };
    return reads;
  }

  static Document Called(const std::string& name) {
    return {{"Components", Document{{"Nameplate", Document{{"Text", name}}}}}};
  }
  static Address PlayerAt(uint64_t number, const std::string& group = kDefaultGroup) {
    return Address::Player({1, number}, group);
  }
  void AddPlayers(uint64_t count) {
    CommitRequest request;
    for (uint64_t i = 0; i < count; ++i)
      request.writes.push_back(Writing(PlayerAt(i), Called("P" + std::to_string(i))));
    ASSERT_OK(universe->Commit(request));
  }
  std::vector<Address> Find(const std::string& name, Revision as_of = {}) {
    return universe->FindPlayersAsOf(as_of, {name}).value().players;
  }

  // Each has one player, or with `remove` loses it.
  absl::Status ChangeGroups(int first, int end, bool remove) {
    CommitRequest request;
    for (int i = first; i < end; ++i) {
      request.writes.push_back(Writing(PlayerAt(1, "g" + std::to_string(i)),
                                       remove ? std::nullopt : std::optional(Called("A"))));
    }
    return universe->Commit(request).status();
  }
};

TEST_F(Growth, AReadOfThePastKnowsOnlyItsOwnWorld) {
  for (int i = 0; i < 50; ++i) ASSERT_OK(universe->CreateWorld({"i" + std::to_string(i)}, ""));
  const Revision then = Set("i7", 0, 7);
  for (int i = 0; i < 50; ++i)
    ASSERT_OK(universe->RenameWorld("i" + std::to_string(i), "j" + std::to_string(i), ""));
  ASSERT_OK(universe->RenameWorld("j8", "i7", ""));
  Reopen();
  EXPECT_LE(Reads("V", [&] { EXPECT_EQ(Get("i7", 0, then).value(), 7); }), 2);
  EXPECT_EQ(
      AsOf(universe->feed().state(), then, {OwnerName(true, "i9")}).value()->catalog->all().size(),
      1);
  EXPECT_FAILS(Get("j7", 0, then), Code::kFailedPrecondition, "no world");
}

TEST_F(Growth, AWorldWhoseEarlierEntryIsDamagedStopsNoOther) {
  ASSERT_OK(universe->CreateWorld({"other"}, ""));
  const Revision then = Set("other", 0, 1);
  ASSERT_OK_AND_ASSIGN(const Revision renamed, universe->RenameWorld("w", "x", ""));
  Set("other", 0, 2);
  Tamper(VersionKey(OwnerKey(OwnerId{1}), renamed.number), "garbage");
  ASSERT_OK_AND_ASSIGN(const Job job, RunOrder({.kind = JobKind::kRollback, .to = then}));
  EXPECT_EQ(Get("other", 0).value(), 1);
  EXPECT_THAT(job.step.report.left_out, testing::ElementsAre(testing::HasSubstr("world \"x\"")));
}

TEST_F(Growth, APlayerIsFoundByNameWithoutReadingOthers) {
  AddPlayers(300);
  const Revision then = Now();
  Set(PlayerAt(7), Called("Renamed"));
  Set(PlayerAt(8), std::nullopt);
  Set(PlayerAt(9, "lobby"), Called("p9"));
  EXPECT_LE(Reads("HRNV",
                  [&] {
                    EXPECT_EQ(Find("RENAMED"), std::vector{PlayerAt(7)});
                    EXPECT_EQ(Find("p7", then), std::vector{PlayerAt(7)});
                    EXPECT_EQ(Find("p8", then), std::vector{PlayerAt(8)});
                    EXPECT_EQ(Find("P9"), (std::vector{PlayerAt(9), PlayerAt(9, "lobby")}));
                    EXPECT_TRUE(Find("p7").empty() && Find("p8").empty() &&
                                Find("renamed", then).empty());
                  }),
            50);
  TrimAll();
  EXPECT_EQ(CountKeys(kNameSpace), 300);
  EXPECT_EQ(CountKeys(kVersionSpace), 0);
}

TEST_F(Growth, PlayersThatTheIndexLacksAreFoundAndThenEntered) {
  AddPlayers(150);
  const Revision then = Now();
  Set(PlayerAt(7), Called("Renamed"));
  // As format 1 has them.
  Owner group = *universe->feed().state()->catalog->Find(false, kDefaultGroup);
  group.names_since = 0;
  Batch batch = {group.Encode()};
  for (const std::string prefix : {"N", "VN"}) {
    ASSERT_OK(engine->NewSnapshot()->Scan(prefix, KeyAfter(prefix), [&](auto key, auto) {
      batch.push_back({std::string(key), std::nullopt});
      return true;
    }));
  }
  ASSERT_OK(engine->Write(batch));
  Reopen();
  EXPECT_EQ(Find("p149"), std::vector{PlayerAt(149)});
  CollectGarbage();
  EXPECT_LE(Reads("HRNV", [&] { EXPECT_EQ(Find("p149"), std::vector{PlayerAt(149)}); }), 5);
  EXPECT_EQ(Find("p7", then), std::vector{PlayerAt(7)});
}

TEST_F(Growth, EmptyGroupsMakeRoomAndTheirPastStays) {
  ASSERT_OK(ChangeGroups(0, 5000, false));
  ASSERT_OK(ChangeGroups(5000, 10'000, false));
  const Revision full = Now();
  EXPECT_FAILS(ChangeGroups(10'000, 10'001, false), Code::kFailedPrecondition,
               "limit of 10000 groups");
  ASSERT_OK(universe->CreateWorld({"new"}, ""));
  ASSERT_OK(ChangeGroups(0, 100, true));
  Set(Address::GroupResource("note", "g0"), Document());
  Reopen();
  CollectGarbage();
  EXPECT_EQ(universe->Describe()->groups.size(), 10'000 - 99);
  EXPECT_EQ(universe->DescribeAsOf(full)->groups.size(), 10'000);
  ASSERT_OK(ChangeGroups(10'000, 10'001, false));
  ASSERT_OK(RunOrder({.kind = JobKind::kRollback, .scope = {.group = "g5"}, .to = full}));
  EXPECT_EQ(Content(PlayerAt(1, "g5")), Called("A"));
  TrimAll();
  EXPECT_EQ(CountKeys(kOwnerSpace), 2 + 10'000 - 99 + 2);
}

TEST_F(Growth, WhatNoForkCanReadAnyMoreIsFreed) {
  ASSERT_OK(universe->DeleteWorld("w", "", true));
  ASSERT_OK(universe->CreateWorld({"parent"}, ""));
  for (int x = 0; x < 4; ++x) Set("parent", x, 111);
  for (const char* fork : {"a", "b"}) ASSERT_OK(universe->ForkWorld({"parent", fork}));
  ASSERT_OK(universe->DeleteWorld("parent", "", true));
  const auto inherited = [this] {
    return CountKeys(std::string(kRecordSpace) + ObjectPrefix(ObjectKind::kColumn, OwnerId{2}));
  };
  const int each = inherited() / 4;
  ASSERT_GE(each, 2);
  ASSERT_OK_AND_ASSIGN(const SnapshotInfo snapshot, universe->CreateSnapshot({"s"}));
  for (const char* fork : {"a", "b"}) {
    Set(Address::Column(fork, {0, 0}), std::nullopt);
    Set(fork, 1, 112);  // one record
  }
  Set(Address::Column("b", {2, 0}), std::nullopt);
  TrimAll();
  ASSERT_OK(universe->Compact());
  EXPECT_EQ(inherited(), 4 * each);
  EXPECT_EQ(Get("b", 0, {77, snapshot.revision}).value(), 111);

  ASSERT_OK(universe->DeleteSnapshot("s"));
  Pass(2h);
  CollectGarbage();
  EXPECT_EQ(inherited(), 3 * each - 1);
  EXPECT_EQ(Get("a", 1).value(), 112);
  EXPECT_EQ(Get("a", 2).value(), 111);

  ASSERT_OK(universe->DeleteWorld("a", "", true));
  EXPECT_EQ(inherited(), 2 * each - 1);
  EXPECT_EQ(Get("b", 3).value(), 111);
}

TEST_F(Growth, ABackupReadsNothingOfAForkOrARenamedWorldThatItHas) {
  const TemporaryFolder place = TemporaryFolder::Create().value();
  const auto back_up = [&] {
    return Reads("R", [&] { ASSERT_OK(backup::Create(*universe, place.path(), {})); });
  };
  ASSERT_OK(universe->ForkWorld({"w", "early"}));
  const int records = CountKeys(kRecordSpace);
  // A read of what a fork inherits also looks for a record of its own, which is not there.
  EXPECT_LE(back_up(), records + 2 * 3);
  for (int i = 0; i < 3; ++i) ASSERT_OK(universe->ForkWorld({"w", "f" + std::to_string(i)}));
  ASSERT_OK(universe->RenameWorld("w", "x", ""));
  // In one commit, so that the two have the same revision.
  ASSERT_OK(universe->Commit({"",
                              {Writing(Address::Column("f0", {9, 0}), Marked(1)),
                               Writing(Address::Column("f1", {9, 0}), Marked(2))}}));
  EXPECT_LT(back_up(), records);

  const auto repository =
      backup::Repository::Open(place.path(), backup::Repository::Access::kRead).value();
  backup::BackupReader reader(*repository->OpenPacks().value(), repository->backups().back());
  for (const char* world : {"early", "f0", "f1", "f2", "x"}) {
    for (const int x : {0, 2, 9}) {
      const Address column = Address::Column(world, {x, 0});
      EXPECT_EQ(reader.LoadOne(column)->records, universe->LoadOne(column)->records)
          << column.ToString();
    }
  }
}

TEST_F(Growth, DefinitionsHaveALimitInBytesAndWithdrawingMakesRoom) {
  Array choices;
  for (int i = 0; i < 1000; ++i) choices.emplace_back(std::to_string(i) + std::string(100, 'x'));
  PublishedComponent component;
  component.name = "Loot";
  component.definition = {
      {"Version", 1},
      {"Fields", Array{Document{{"Key", "Item"}, {"Type", "Enum"}, {"Choices", choices}}}}};
  absl::Status status;
  int games = 0;
  for (; status.ok() && games < 100; ++games) {
    component.game = "game-" + std::to_string(games);
    status = universe->Publish({component});
  }
  EXPECT_FAILS(status, Code::kFailedPrecondition, "8 MiB in all");
  EXPECT_GT(games, 50);
  Reopen();
  EXPECT_FAILS(universe->Publish({component}), Code::kFailedPrecondition, "8 MiB in all");
  PublishedComponent withdrawn;
  withdrawn.name = "Loot";
  withdrawn.game = "game-10";
  ASSERT_OK(universe->Publish({withdrawn, component}));
  EXPECT_EQ(universe->ListPublished()->size(), games - 1);
}

TEST_F(Growth, ACancelledImportLeavesIncompleteOnlyTheWorldsThatItMade) {
  ASSERT_OK_AND_ASSIGN(
      const Job job, universe->BeginJob({{Uuid::Random()}, {JobKind::kImport}, "", {"w", "new"}}));
  ASSERT_OK(universe->MarkWorld("w", true, ""));
  ASSERT_OK(universe->CreateWorld({"new", true}, ""));
  ASSERT_OK(universe->EndJob({.step = {job.id()}, .state = JobState::kCancelled}));
  EXPECT_FALSE(universe->Describe()->FindWorld("w")->incomplete);
  EXPECT_TRUE(universe->Describe()->FindWorld("new")->incomplete);
}

TEST_F(Growth, AReaderWhoseClockHasJumpedEndsNoTemporaryWorld) {
  ASSERT_OK(universe->ForkWorld({.from = "w", .name = "try", .lifetime = 100h}));
  now += std::chrono::days(365);
  Reopen();
  ASSERT_OK(universe->Expire(10s));
  EXPECT_NE(universe->Describe()->FindWorld("try"), nullptr);
  Set("w", 5, 1);
  ASSERT_OK(universe->Expire(10s));
  EXPECT_EQ(universe->Describe()->FindWorld("try"), nullptr);
}

}  // namespace
}  // namespace worldkeep
