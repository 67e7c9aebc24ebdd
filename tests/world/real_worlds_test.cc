// Real saves in a running World. WORLDKEEP_TEST_SAVES names their folder.
#include "hytale/export.h"
#include "hytale/save.h"
#include "saves/import.h"
#include "storage/data_directory.h"
#include "tests/world/world_fixture.h"
#include "tools/child.h"
#include "world/new_storage.h"
#include "worldkeep/chunks/hytale_items.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

class RealWorlds : public WorldTest, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    const char* given = std::getenv("WORLDKEEP_TEST_SAVES");
    if (given == nullptr || !fs::exists(given)) GTEST_SKIP() << "no real saves";
    saves = given;
    options.generator = nullptr;
    items = HytaleItems::Register(schema).value();
  }

  // Loads and ticks the world a square at a time, and saves each column as it then is into `copy`.
  void Play(const std::string& name, WorldStorage& copy) {
    std::map<ColumnPos, std::vector<ColumnPos>> squares;
    ASSERT_OK(universe->ListAll({ObjectKind::kColumn, name}, [&](const Listing& page) {
      for (const ListedObject& each : page.objects) {
        const ColumnPos at = each.address.column;
        squares[{at.x & ~7, at.z & ~7}].push_back(at);
      }
      return absl::OkStatus();
    }));
    ASSERT_OK(copy.CreateWorld(name).Get());
    world = World::Open(*storage, name, options).value();
    world->schedule().Add("Blocks", [&](const Step&) {
      world->chunks().ForEachTicking([](BlockPos) { return BlockTickStrategy::kContinue; });
    });
    for (const auto& [corner, columns] : squares) {
      const Area area{corner, {corner.x + 7, corner.z + 7}};
      ticket = world->Hold(area).value();
      ASSERT_OK(world->Await(world->WhenLoaded(area)));
      Tick(2);
      Changes changes;
      for (const ColumnPos at : columns) changes.PutColumn(name, at, *world->CopyColumn(at), {});
      copy.Commit(std::move(changes));
    }
    ASSERT_OK(copy.Flush().Get());
    EXPECT_EQ(world->stats().unsaved, 0);
    ASSERT_OK(world->Close());
  }

  fs::path saves;
  HytaleItems items;
};

INSTANTIATE_TEST_SUITE_P(, RealWorlds,
                         testing::Values("built", "dense", "flat", "small", "template",
                                         "three-worlds", "wide"));

TEST_P(RealWorlds, LosslessThroughLiveComponentsAndUntouchedTheyWriteNothing) {
  const fs::path source = saves / GetParam();
  ASSERT_OK_AND_ASSIGN(const auto report,
                       saves::Import(*hytale::Save::Find(source), *universe, {}));
  const TemporaryFolder scratch = TemporaryFolder::Create().value();
  const auto empty = DataDirectory::Open(scratch.path() / "data", true, 8 << 20).value();
  const auto copy = NewWorldStorage({empty, &empty->universe()}, schema, "copier");
  for (const std::string& name : report.worlds) Play(name, *copy);
  EXPECT_EQ(revision(), report.revision.number);
  EXPECT_THAT(problems, testing::Each(testing::HasSubstr("UUID")));

  ASSERT_OK(hytale::Export(empty->universe(), scratch.path() / "out", {}));
  for (const std::string& name : report.worlds) {
    const fs::path original =
        fs::exists(source / "universe") ? source / "universe/worlds" / name : source;
    if (!fs::exists(original / "chunks")) continue;
    const auto compare =
        Child::Start({WORLDKEEP_PYTHON, "-B", saves / "../tools/compare-saves", original / "chunks",
                      scratch.path() / "out/worlds" / name / "chunks"});
    EXPECT_THAT((*compare)->Wait().output, testing::HasSubstr(" 0 differences"));
  }
}

using RealWorld = RealWorlds;

TEST_F(RealWorld, EveryStackOfEveryPlayerCanBeReadAndIsWrittenBackTheSame) {
  size_t stacks = 0;
  for (const char* save : {"built", "small", "three-worlds"}) {
    const TemporaryFolder scratch = TemporaryFolder::Create().value();
    const auto data = DataDirectory::Open(scratch.path() / "data", true, 8 << 20).value();
    ASSERT_OK(saves::Import(*hytale::Save::Find(saves / save), data->universe(), {}));
    const auto typed = NewWorldStorage({data, &data->universe()}, schema, "");
    const auto untyped = NewWorldStorage({data, &data->universe()}, Schema::Default(), "");
    const auto lobby = World::Open(*typed, typed->ListWorlds().Get()->front(), options).value();
    const AddressPage players = typed->List({ObjectKind::kPlayer, kDefaultGroup}).Get().value();
    for (const Address& each : players.addresses) {
      const Entity player = lobby->Await(lobby->AddPlayer(each.player)).value();
      EXPECT_EQ(lobby->entities().Copy(player)->Encode(),
                untyped->LoadPlayer(each.player).Get()->Encode());
      const ItemContainer* hotbar = items.Get(*lobby, {player, Compartment::kHotbar});
      stacks += hotbar == nullptr ? 0 : hotbar->items.size();
    }
  }
  EXPECT_GT(stacks, 0);
  EXPECT_THAT(problems, testing::Each(testing::HasSubstr("UUID")));
}

TEST_F(RealWorld, OneEditWritesOnlyItsOwnRecords) {
  ASSERT_OK(saves::Import(*hytale::Save::Find(saves / "small"), *universe, {.as = "w"}));
  Reopen(Area::Around({-32, 32}, 3));
  std::vector<std::string> written;
  engine->before_write = [&](const Batch& batch) {
    for (const Mutation& each : batch) {
      if (each.key.starts_with(kRecordSpace)) written.push_back(each.key);
    }
    return absl::OkStatus();
  };
  const std::string key = ObjectKey(Address::Column("w", {-32, 32}), OwnerId{1});
  const auto section = [&key](int32_t y) { return RecordKey(key, {RecordKind::kSection, y}); };
  // The first marks the light up to the surface.
  ASSERT_OK(world->SetBlock({-1024, 1, 1024}, "Rock_Ice"));
  ASSERT_OK(Save());
  EXPECT_THAT(std::exchange(written, {}),
              ElementsAre(section(0), section(1), section(2), section(3)));
  ASSERT_OK(world->SetBlock({-1024, 1, 1024}, "Rock_Gem_Diamond"));
  // Touched, and no different.
  world->entities().Select(Mutable(types.transform)).ForEach([](Transform&) {});
  ASSERT_OK(world->Close());
  EXPECT_THAT(written, ElementsAre(section(0)));
}

}  // namespace
}  // namespace worldkeep
