// Commits of less than an object, and the checks that come before any commit.
#include "chunks/sample_terrain.h"
#include "records/record_documents.h"
#include "tests/storage/conformance.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {
namespace {

struct Purse {
  int coins = 1;
  std::vector<float> weights;
};

Document Entity(Uuid uuid, double y) {
  const Schema::BuiltIns& types = Schema::Default().types();
  return Holder(types.uuid({uuid}), types.transform({{0, y, 0}, {}})).Encode();
}

TEST_P(Conformance, AnEditChangesSectionsCellsAndEntitiesAndLeavesTheRest) {
  constexpr ColumnPos kAt{-1, 2};
  ASSERT_OK_AND_ASSIGN(Revision read, Put(kAt, ColumnOfHeight(0)));
  const auto edit = [&](ColumnEdit parts) {
    auto revision = storage->Commit(Changes().EditColumn("w", kAt, std::move(parts), read)).Get();
    read = revision.value_or(read);
    return revision;
  };
  Holder<ChunkStore> stone = modded.NewSection();
  stone.Get<BlockSection>()->blocks.Fill("Stone");
  const Document chest = Json(R"({"Components": {"Chest": {"Slots": 9}}})");
  ASSERT_OK(edit({{{-2, stone.Encode()}},
                  {{{-3, 70, 65}, "Chest", 2, Fluid{"Water", 4}, true, chest}},
                  {},
                  {Entity({1, 1}, 1), Entity({2, 2}, 2)}}));
  ASSERT_OK(edit({.remove_entities = {{1, 1}}, .put_entities = {Entity({2, 2}, 5)}}));

  ASSERT_OK_AND_ASSIGN(const Holder<ChunkStore> column, Load(kAt));
  ASSERT_OK_AND_ASSIGN(const Cell cell, ReadCell(column, {-3, 70, 65}));
  EXPECT_EQ(std::tuple(cell.block, cell.rotation, cell.fluid, cell.fluid_level, cell.ticking,
                       *cell.height),
            std::tuple("Chest", 2, "Water", 4, true, 70));
  EXPECT_EQ(cell.block_entity->Encode(), chest);
  EXPECT_EQ(ReadCell(column, {0, -40, 0})->block, "Stone");
  ASSERT_EQ(column.Get<EntityChunk>()->entities.size(), 1);
  EXPECT_EQ(column.Get<EntityChunk>()->entities[0].Encode(), Entity({2, 2}, 5));

  EXPECT_FAILS(edit({.cells = {{{0, 0, 65}, "Rock"}}}), Code::kInvalidArgument,
               "0 0 65: is not in this column");
  EXPECT_FAILS(edit({.cells = {{{-1, 0, 65}, "Rock"}}, .remove_entities = {{1, 1}}}),
               Code::kFailedPrecondition, "has no entity");
  EXPECT_FAILS(storage->Commit(Changes().EditColumn("w", {}, {}, {})).Get(), Code::kAborted,
               "is absent");
  EXPECT_EQ(RevisionOf(*Load(kAt)), read);
}

TEST_P(Conformance, ASectionIsReplacedWithItsTickingSet) {
  Holder<ChunkStore> column = SampleColumn(modded, {}, 1);
  ASSERT_OK_AND_ASSIGN(Revision read, Put({}, column));
  Holder<ChunkStore>& section = column.Get<ChunkColumn>()->sections.at(0);
  for (const bool ticking : {true, false}) {
    section.Get<BlockSection>()->blocks.Set(7, ticking ? "Fire" : "Ash");
    section.Get<BlockSection>()->ticking.Set(7, ticking);
    ASSERT_OK_AND_ASSIGN(
        read,
        storage->Commit(Changes().EditColumn("w", {}, {{{0, section.Encode()}}}, read)).Get());
    EXPECT_EQ(Load({})->Encode(), column.Encode());
    EXPECT_EQ(Put({}, column, read).value(), read);
  }
}

TEST_P(Conformance, APatchIsCheckedInEachPartThatItTouches) {
  ReopenWithRecords();
  const Holder<ChunkStore> column = SampleColumn(modded, {}, 1);
  ASSERT_OK_AND_ASSIGN(const Revision read, Put({}, column));
  const auto patch = [&](RecordId id, const std::string& json) {
    Write write{Address::Column("w", {}), read, {}};
    write.patch = {.put = {PackRecord(id, Json(json)).value()}};
    return records->Commit({"", {write}});
  };
  const auto blocks = [](const std::string& palette) {
    return R"({"Components": {"Block": {"Version": 6, "Migration": 11, "Blocks": )" + palette +
           "}}}";
  };
  const RecordId lowest{RecordKind::kSection, 0};
  EXPECT_FAILS(patch(lowest, blocks(R"({"Keys": ["A"], "Fill": 3})")), Code::kInvalidArgument,
               "section 0: Block.Blocks: cell 0 has id 3");
  EXPECT_FAILS(patch({RecordKind::kSection, 77}, blocks("{}")), Code::kInvalidArgument, "no place");
  EXPECT_FAILS(patch({RecordKind::kTicking, 0}, R"({"Ticking": 1})"), Code::kInvalidArgument,
               "Block.Ticking");
  EXPECT_FAILS(patch({RecordKind::kSurface}, R"({"BlockChunk": {"Heights": 1}})"),
               Code::kInvalidArgument, "BlockChunk.Heights");
  EXPECT_FAILS(patch({RecordKind::kEnvironment}, R"({"EnvironmentChunk": {"Runs": 1}})"),
               Code::kInvalidArgument, "EnvironmentChunk.Runs");
  EXPECT_EQ(Load({})->Encode(), column.Encode());

  ASSERT_OK(patch(lowest, blocks(R"({"Keys": ["Gold"]})")));
  ASSERT_OK_AND_ASSIGN(Holder<ChunkStore> patched, Load({}));
  auto& section = patched.Get<ChunkColumn>()->sections.at(0);
  EXPECT_EQ(section.Get<BlockSection>()->blocks.Get(5), "Gold");
  section = column.Get<ChunkColumn>()->sections.at(0);
  EXPECT_EQ(patched.Encode(), column.Encode());
}

TEST_P(Conformance, HeightsFollowASectionThatIsReplacedAtTheSurface) {
  Holder<ChunkStore> column = SampleColumn(modded, {}, 1);
  ASSERT_OK_AND_ASSIGN(Revision read, Put({}, column));
  const int ground = column.Get<BlockChunk>()->heights[0];
  const std::vector<std::pair<int, const char*>> steps = {{1, "Rock"},     {3, "Rock"}, {3, kEmpty},
                                                          {1, "Rock_Ice"}, {1, kEmpty}, {0, kEmpty},
                                                          {32, "Rock"},    {32, kEmpty}};
  for (const auto& [above, block] : steps) {
    const BlockPos at{0, ground + above, 0};
    ASSERT_OK(SetBlock(modded, column, at, block));
    const Document section = column.Get<ChunkColumn>()->sections.at(at.y >> 5).Encode();
    ASSERT_OK_AND_ASSIGN(
        read, storage->Commit(Changes().EditColumn("w", {}, {{{at.y >> 5, section}}}, read)).Get());
    EXPECT_EQ(Load({})->Get<BlockChunk>()->heights, column.Get<BlockChunk>()->heights) << above;
  }
}

TEST_P(Conformance, AtomicAMoveBetweenWorldsLeavesOneCopyWheneverTheServiceIsKilled) {
  const std::array<std::string, 2> worlds = {"w", "nether"};
  ASSERT_OK(storage->CreateWorld(worlds[1]).Get());
  ASSERT_OK(storage->Commit(Changes().PutColumn(worlds[1], {}, modded.NewColumn(), {})).Get());
  ASSERT_OK_AND_ASSIGN(Revision read, Put({}, modded.NewColumn()));
  const ColumnEdit arrive{.put_entities = {Entity({1, 1}, 0)}};
  ASSERT_OK_AND_ASSIGN(read, storage->Commit(Changes().EditColumn("w", {}, arrive, read)).Get());
  for (int move = 0; move < 6; ++move) {
    Changes changes;
    changes.EditColumn(worlds[move % 2], {}, {.remove_entities = {{1, 1}}}, read);
    Future<Revision> moving =
        storage->Commit(changes.EditColumn(worlds[1 - move % 2], {}, arrive, read));
    for (int i = 0; i < move; ++i) ASSERT_OK(Load({}));  // so that the kill comes at another step
    RestartService();
    ASSERT_OK_AND_ASSIGN(read, moving.Get());
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(storage->LoadColumn(worlds[i], {}).Get()->Get<EntityChunk>()->entities.size(),
                i == move % 2 ? 0 : 1);
    }
  }
}

TEST_P(Conformance, OnceACommitSentAgainAfterARestartGetsItsFirstAnswer) {
  ASSERT_OK_AND_ASSIGN(const Revision read, Put({}, ColumnOfHeight(0)));
  const Document nameless = Json(R"({"Components": {}})");
  const Changes spawn = Changes().EditColumn("w", {}, {.put_entities = {nameless}}, read);
  ASSERT_OK_AND_ASSIGN(const Revision first, storage->Commit(spawn).Get());
  ASSERT_OK(Put({1, 1}, {}));
  Reopen();
  EXPECT_EQ(*storage->Commit(spawn).Get(), first);
  EXPECT_EQ(Load({})->Get<EntityChunk>()->entities.size(), 1);
}

TEST_P(Conformance, APublishedDefinitionRefusesNewInvalidDataAndLetsOldDataStayOrMove) {
  const auto with = [&](const std::string& purse) {
    return Holder<EntityStore>::Decode(modded.entities(),
                                       Json(R"({"Components": {"Purse": )" + purse + "}}"))
        .value();
  };
  const Holder<EntityStore> in_debt = with(R"({"Version": 1, "Coins": -5})");
  ASSERT_OK_AND_ASSIGN(const Revision read,
                       storage->Commit(Changes().PutPlayer({1, 1}, in_debt, {})).Get());
  ASSERT_OK(modded.entities().Register("Purse", BuilderCodec<Purse>()
                                                    .Version(1)
                                                    .Field("Coins", &Purse::coins, InRange(1, 99))
                                                    .Field("Weights", &Purse::weights)));
  Reopen(modded);
  Reopen();
  const auto put = [&](const std::string& purse) {
    return storage->Commit(Changes().PutPlayer(Uuid::Random(), with(purse), {})).Get();
  };
  EXPECT_FAILS(put(R"({"Version": 1, "Coins": 100})"), Code::kInvalidArgument,
               "published definition: Purse.Coins: must be at most 99");
  EXPECT_FAILS(put(R"({"Version": 1, "Weights": [1, "x"]})"), Code::kInvalidArgument,
               "Purse.Weights[1]");
  ASSERT_OK(put(R"({"Version": 1, "Coins": 99, "Later": true})"));
  ASSERT_OK(put(R"({"Version": 2, "Coins": "many"})"));

  Holder<ChunkStore> column = modded.NewColumn();
  column.Get<EntityChunk>()->entities.push_back(in_debt);
  EXPECT_FAILS(Put({}, column), Code::kInvalidArgument, "column 0,0: entity 0 breaks");
  ASSERT_OK(
      storage->Commit(Changes().PutColumn("w", {}, column, {}).PutPlayer({1, 1}, {}, read)).Get());
}

}  // namespace
}  // namespace worldkeep
