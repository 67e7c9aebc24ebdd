#include "tests/storage/conformance.h"

#include <csignal>
#include <future>
#include <set>

#include "util/thread_pool.h"

namespace worldkeep {

INSTANTIATE_TEST_SUITE_P(, Conformance,
                         testing::ValuesIn(kProgram == nullptr ? std::vector{false}
                                                               : std::vector{false, true}),
                         [](const auto& each) { return each.param ? "Grpc" : "InProcess"; });
#ifdef WORLDKEEP_PROGRAM
INSTANTIATE_TEST_SUITE_P(, ServiceConformance, testing::Values(true),
                         [](const auto& /*each*/) { return "Grpc"; });
#else
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(ServiceConformance);
#endif

namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Enchantment {
  int level = 0;
};

TEST_P(Conformance, DurableWhatWasAcknowledgedIsThereAfterARestart) {
  const auto column = random.Column(true);
  const ColumnPos corner{INT32_MIN >> 5, INT32_MAX >> 5};
  const Address time = Address::WorldResource("w", "resources/Time.json");
  const Address icon = Address::GroupResource("mods/é ü/icon.png", "lobby");
  Holder<EntityStore> player;
  player.Put(modded.types().transform, {{1, 2, 3}, {}});
  Changes changes;
  changes.PutColumn("w", corner, column, {}).PutPlayer({1, 2}, player, {});
  changes.PutResource(time, Json(R"({"Now": 5})"), {}).PutResource(icon, Bytes("\x89PNG"), {});
  ASSERT_OK_AND_ASSIGN(const Revision revision, storage->Commit(changes).Get());
  Reopen();
  EXPECT_EQ(Load(corner)->Encode(), column.Encode());
  EXPECT_EQ(RevisionOf(*Load(corner)), revision);
  EXPECT_EQ(storage->LoadPlayer({1, 2}).Get()->Get<Transform>()->position, (Vector3{1, 2, 3}));
  EXPECT_EQ(std::get<Document>(storage->LoadResource(time).Get()->content), Json(R"({"Now": 5})"));
  EXPECT_EQ(std::get<Bytes>(storage->LoadResource(icon).Get()->content).view(), "\x89PNG");
  EXPECT_EQ(Put({0, 0}, column)->number, revision.number + 1);
}

TEST_P(ServiceConformance, ARequestThatNoMessageHoldsIsRefusedForGood) {
  ReopenWithRecords();
  CommitRequest commit{std::string(size_t{128} << 20, 'x'), {}};
  EXPECT_FAILS(records->Commit(std::move(commit)), Code::kInvalidArgument, "128 MiB for a message");
}

TEST_P(Conformance, AbsentEmptyAndUnknownWorldAreDifferentAnswers) {
  ASSERT_OK(Put({0, 0}, {}));
  EXPECT_EQ(Load({0, 0})->Encode(), Json(R"({"Components": {}})"));
  EXPECT_FAILS(Load({0, -1}), Code::kNotFound, "world \"w\", column 0,-1: is absent");
  EXPECT_FAILS(storage->LoadColumn("typo", {0, 0}).Get(), Code::kFailedPrecondition,
               "no world \"typo\"");
  EXPECT_FAILS(storage->LoadPlayer({1, 1}, "nobody").Get(), Code::kNotFound, "is absent");
}

TEST_P(Conformance, FencedAWriteIsRefusedIfTheObjectChangedSinceItWasRead) {
  ASSERT_OK_AND_ASSIGN(const Revision first, Put({0, 0}, ColumnOfHeight(1)));
  EXPECT_FAILS(Put({0, 0}, ColumnOfHeight(2)), Code::kAborted, "exists");
  ASSERT_OK(Put({5, 5}, ColumnOfHeight(1)));
  ASSERT_OK_AND_ASSIGN(const Revision second, Put({0, 0}, ColumnOfHeight(3), first));
  EXPECT_FAILS(Put({0, 0}, ColumnOfHeight(4), first), Code::kAborted, "changed at revision 4");
  EXPECT_FAILS(Put({0, 0}, ColumnOfHeight(4), {second.epoch + 1, second.number}), Code::kAborted,
               "not one of this universe");
  EXPECT_FAILS(Put({0, 0}, ColumnOfHeight(4), {second.epoch, 99}), Code::kAborted, "not one of");
  EXPECT_EQ(Load({0, 0})->Get<BlockChunk>()->heights[0], 3);

  const Address address = Address::Column("w", {0, 0});
  EXPECT_FAILS(storage->Commit(Changes().Delete(address, first)).Get(), Code::kAborted, "changed");
  ASSERT_OK(storage->Commit(Changes().Delete(address, second)).Get());
  EXPECT_FAILS(Put({0, 0}, ColumnOfHeight(5), second), Code::kAborted, "is absent");
  EXPECT_FAILS(Load({0, 0}), Code::kNotFound, "");
}

TEST_P(Conformance, AtomicOneRefusedWriteRefusesTheWholeCommit) {
  ASSERT_OK(Put({0, 0}, {}));
  Changes changes;
  changes.PutPlayer({1, 1}, {}, {}).PutColumn("w", {1, 1}, {}, {}).PutColumn("w", {0, 0}, {}, {});
  EXPECT_FAILS(storage->Commit(changes).Get(), Code::kAborted, "column 0,0");
  EXPECT_FAILS(Load({1, 1}), Code::kNotFound, "");
  EXPECT_FAILS(storage->LoadPlayer({1, 1}).Get(), Code::kNotFound, "");
}

TEST_P(Conformance, AtomicALoadSeesOneRevisionWhateverIsCommittedMeanwhile) {
  const auto set_all = [&](int16_t height, Revision read) {
    auto column = ColumnOfHeight(height);
    for (uint32_t& tint : column.Get<BlockChunk>()->tints) tint = random.Bits();
    Changes changes;
    for (int i = 0; i < 1600; ++i) changes.PutColumn("w", {i % 40, i / 40}, column, read);
    return storage->Commit(std::move(changes)).Get().value();
  };
  const Revision first = set_all(1, {});
  std::multiset<int> heights;
  const auto sink = [&](ColumnPos, const auto& column) {
    if (heights.empty()) set_all(2, first);
    heights.insert(column->template Get<BlockChunk>()->heights[0]);
  };
  EXPECT_EQ(storage->LoadArea("w", {{0, 0}, {39, 39}}, sink).Get().value(), first);
  EXPECT_EQ(heights.count(1), 1600);
}

TEST_P(Conformance, WritingTheSameContentMakesNoRevision) {
  ASSERT_OK_AND_ASSIGN(const Revision first, Put({0, 0}, random.Column(false)));
  EXPECT_EQ(Put({0, 0}, *Load({0, 0}), first).value(), first);
}

TEST_P(Conformance, AnAreaComesNearestFirstWithItsAbsentColumns) {
  ASSERT_OK(Put({-31, 2}, {}));
  std::vector<int> distances;
  std::vector<ColumnPos> present;
  const auto sink = [&](ColumnPos at, const auto& column) {
    distances.push_back((at.x + 32) * (at.x + 32) + at.z * at.z);
    if (!absl::IsNotFound(column.status())) present.push_back(at);
  };
  ASSERT_OK(storage->LoadArea("w", Area::Around({-32, 0}, 64), sink).Get());
  EXPECT_EQ(distances.size(), 129 * 129);
  EXPECT_TRUE(std::ranges::is_sorted(distances));
  EXPECT_THAT(present, ElementsAre(ColumnPos{-31, 2}));
  EXPECT_FAILS(storage->LoadArea("w", Area::Around({}, 65), sink).Get(), Code::kInvalidArgument,
               "a radius of 64");
}

TEST_P(Conformance, ListsExactlyTheColumnsOfAnArea) {
  std::set<ColumnPos> all = {{-1, -1}};
  while (all.size() < 3000) all.insert({random.Between(-100, 100), random.Between(-100, 100)});
  Changes changes;
  for (const ColumnPos at : all) changes.PutColumn("w", at, {}, {});
  ASSERT_OK(storage->Commit(changes).Get());
  EXPECT_EQ(ListAll({ObjectKind::kColumn, "w"}).size(), all.size());
  const auto corner = [&] {
    return ColumnPos{random.Between(-140, 140), random.Between(-140, 140)};
  };
  for (int i = 0; i < 40; ++i) {
    const Area area = Area::Between(corner(), corner());
    std::multiset<ColumnPos> listed;
    std::multiset<ColumnPos> expected;
    for (const Address& each : ListAll({ObjectKind::kColumn, "w", area}))
      listed.insert(each.column);
    for (const ColumnPos at : all) {
      if (area.Contains(at)) expected.insert(at);
    }
    ASSERT_EQ(listed, expected);
  }
}

TEST_P(Conformance, GroupsKeepTheirPlayersAndResourcesApart) {
  const Uuid last{UINT64_MAX, UINT64_MAX};
  const Address warps = Address::GroupResource("warps.json", "lobby");
  Changes changes;
  changes.PutPlayer(last, {}, {}, "lobby")
      .PutPlayer({2, 2}, {}, {})
      .PutResource(warps, Document(), {});
  ASSERT_OK(storage->Commit(changes).Get());
  EXPECT_THAT(ListAll({ObjectKind::kPlayer, "lobby"}), ElementsAre(Address::Player(last, "lobby")));
  EXPECT_THAT(ListAll({ObjectKind::kGroupResource, "lobby"}), ElementsAre(warps));
  EXPECT_THAT(ListAll({ObjectKind::kGroupResource, kDefaultGroup}), IsEmpty());
  EXPECT_FAILS(storage->LoadPlayer(last).Get(), Code::kNotFound, "");
}

TEST_P(Conformance, ADeletedWorldLeavesNothingToItsNamesake) {
  ASSERT_OK_AND_ASSIGN(const Revision old, Put({0, 0}, {}));
  EXPECT_FAILS(storage->CreateWorld("w").Get(), Code::kAlreadyExists, "\"w\"");
  ASSERT_OK(storage->DeleteWorld("w").Get());
  EXPECT_THAT(storage->ListWorlds().Get().value(), IsEmpty());
  EXPECT_FAILS(Put({1, 1}, {}), Code::kFailedPrecondition, "no world");
  ASSERT_OK(storage->CreateWorld("w").Get());
  Reopen();
  EXPECT_THAT(storage->ListWorlds().Get().value(), ElementsAre("w"));
  EXPECT_THAT(ListAll({ObjectKind::kColumn, "w"}), IsEmpty());
  EXPECT_FAILS(Put({0, 0}, {}, old), Code::kAborted, "");
}

TEST_P(Conformance, RefusesNamesThatCouldLeaveAFolder) {
  for (const std::string& name : std::vector<std::string>{"", "..", "/a", "a/../b", "a\\b", "a\nb",
                                                          "caf\xe9", std::string(256, 'a')}) {
    EXPECT_FAILS(storage->CreateWorld(name).Get(), Code::kInvalidArgument, "world name");
    const Changes changes = Changes().PutResource(Address::GroupResource(name), Document(), {});
    EXPECT_FAILS(storage->Commit(changes).Get(), Code::kInvalidArgument, "resource name");
  }
}

TEST_P(Conformance, RefusesAColumnThatCouldNotBeLoadedAgain) {
  auto column = ColumnOfHeight(0);
  auto& sections = column.Get<ChunkColumn>()->sections;
  sections.at(2).Get<BlockSection>()->blocks.Set(0, std::string(256, 'a'));
  EXPECT_FAILS(Put({0, 0}, column), Code::kInvalidArgument,
               "section 2: Block.Blocks: a name is longer");
  sections = {{kMaxSectionY + 1, {}}};
  EXPECT_FAILS(Put({0, 0}, column), Code::kInvalidArgument, "limits of -65536 and 65535");
}

TEST_P(Conformance, AColumnOfManyMessagesRoundTripsAndALargerCommitIsRefused) {
  auto column = ColumnOfHeight(0);
  for (int i = 0; i < 17; ++i) {
    const Document book = {{"Components", Document{{"Book", Bytes(random.Noise(1 << 20))}}}};
    column.Get<EntityChunk>()->entities.push_back(
        Holder<EntityStore>::Decode(modded.entities(), book).value());
  }
  ASSERT_OK(Put({0, 0}, {}));
  ASSERT_OK(Put({1, 0}, column));
  std::vector<Document> loaded;
  const auto sink = [&](ColumnPos, const auto& each) { loaded.push_back(each->Encode()); };
  ASSERT_OK(storage->LoadColumns("w", {{0, 0}, {1, 0}, {0, 0}}, sink).Get());
  ASSERT_EQ(loaded.size(), 3);
  EXPECT_TRUE(loaded[1] == column.Encode());
  const Changes two =
      Changes().PutColumn("w", {2, 0}, column, {}).PutColumn("w", {3, 0}, column, {});
  EXPECT_FAILS(storage->Commit(two).Get(), Code::kInvalidArgument, "limit of 32 MiB");
}

TEST_P(Conformance, AModsDataSurvivesAnEditWithoutTheMod) {
  const auto enchantment =
      modded.entities()
          .Register("Enchantment", BuilderCodec<Enchantment>().Field("Level", &Enchantment::level))
          .value();
  auto column = ColumnOfHeight(0);
  Holder<EntityStore>& entity = column.Get<EntityChunk>()->entities.emplace_back();
  entity.Put(enchantment, {7});
  entity.Put(modded.types().transform);
  ASSERT_OK(Put({0, 0}, column));

  ASSERT_OK_AND_ASSIGN(auto plain, Load({0, 0}));
  ASSERT_EQ(plain.Get<EntityChunk>()->entities[0].Get<Enchantment>(), nullptr);
  plain.Get<EntityChunk>()->entities[0].Get<Transform>()->position.x = 5;
  ASSERT_OK(Put({0, 0}, plain, RevisionOf(plain)));

  Reopen(modded);
  entity.Get<Transform>()->position.x = 5;
  EXPECT_EQ(Load({0, 0})->Encode(), column.Encode());
  EXPECT_EQ(Load({0, 0})->Get<EntityChunk>()->entities[0].Get<Enchantment>()->level, 7);
}

TEST_P(Conformance, CommitsRunInOrderAndFlushReportsTheFirstFailure) {
  for (const int16_t height : {1, 2}) {
    storage->Commit(Changes().PutColumn("w", {0, 0}, ColumnOfHeight(height), {}));
  }
  storage->Commit(Changes().PutColumn("w", {1, 0}, {}, {}));
  EXPECT_FAILS(storage->Flush().Get(), Code::kAborted, "column 0,0");
  ASSERT_OK(storage->Flush().Get());
  EXPECT_EQ(Load({0, 0})->Get<BlockChunk>()->heights[0], 1);
  ASSERT_OK(Load({1, 0}));
  storage->Commit(Changes().PutColumn("w", {2, 0}, {}, {}));
  Reopen();  // closing finishes it
  ASSERT_OK(Load({2, 0}));
}

TEST_P(Conformance, AFutureContinuesOnTheGivenExecutor) {
  std::promise<std::thread::id> expected;
  std::promise<std::thread::id> ran_on;
  ThreadPool world(1);
  world.Execute([&] { expected.set_value(std::this_thread::get_id()); });
  storage->LoadPlayer({1, 1}).Then(world, [&](const absl::StatusOr<Holder<EntityStore>>& player) {
    EXPECT_FAILS(player, Code::kNotFound, "");
    ran_on.set_value(std::this_thread::get_id());
  });
  EXPECT_EQ(ran_on.get_future().get(), expected.get_future().get());
}

TEST_P(Conformance, AStalledStreamBlocksNobodyAndCanBeCancelled) {
  std::promise<void> stalled;
  std::promise<void> resume;
  int received = 0;
  auto stream = storage->LoadArea("w", Area::Around({}, 64), [&](ColumnPos, const auto&) {
    if (received++ > 0) return;
    stalled.set_value();
    resume.get_future().wait();
  });
  stalled.get_future().wait();
  EXPECT_TRUE(Put({0, 0}, {}).ok());
  EXPECT_TRUE(Load({0, 0}).ok());
  stream.Cancel();
  resume.set_value();
  EXPECT_FAILS(stream.Get(), Code::kCancelled, "");
  EXPECT_EQ(received, 1);
}

#ifdef WORLDKEEP_PROGRAM
TEST(Client, AServiceThatIsPausedOrGoneIsNeverAnAbsentColumn) {
  const TemporaryFolder folder = TemporaryFolder::Create().value();
  ASSERT_OK_AND_ASSIGN(const auto service, ServiceProcess::Start(WORLDKEEP_PROGRAM, folder.path()));
  ASSERT_OK_AND_ASSIGN(const auto storage, Connect(service.address, Schema::Default(),
                                                   {.timeout = std::chrono::seconds(2),
                                                    .patience = std::chrono::milliseconds(100)}));
  service.child->Pause();
  auto load = storage->LoadColumn("w", {});
  EXPECT_FAILS(storage->Commit(Changes().PutPlayer({}, {}, {})).Get(), Code::kUnavailable,
               "may or may not");
  EXPECT_FAILS(load.Get(), Code::kDeadlineExceeded, "");
  service.child->Signal(SIGKILL);
  service.child->Wait();
  EXPECT_FAILS(storage->LoadColumn("w", {}).Get(), Code::kUnavailable, "");
  EXPECT_FAILS(Connect(service.address, Schema::Default()), Code::kUnavailable, service.address);
}
#endif

}  // namespace
}  // namespace worldkeep
