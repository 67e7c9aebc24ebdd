// The list of each tick's changes.
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

using testing::FieldsAre;
using testing::UnorderedElementsAre;
using WorldChanges = WorldTest;

TEST_F(WorldChanges, ATickListsEachCellAndColumnThatChangedOnce) {
  Reopen({{0, 0}, {1, 0}});
  ChunkStore& chunks = world->chunks();
  const auto box = chunks.AddBlockEntity({5, 0, 0}, Holder(chest())).value();
  Tick();
  EXPECT_THAT(world->changes().loaded, ElementsAre(ColumnPos{0, 0}, ColumnPos{1, 0}));
  for (const char* block : {"Rock", "Ice"}) ASSERT_OK(chunks.SetBlock({1, 0, 0}, block));
  ASSERT_OK(chunks.SetFluid({2, 0, 0}, {"Water", 8}));
  ASSERT_OK(chunks.SetBlock({3, 0, 0}, kEmpty));
  ASSERT_OK(chunks.SetTicking({4, 0, 0}, true));
  chunks.Edit(box, chest)->count = 1;
  chunks.Edit(chunks.SectionAt({{}, 3}), types.block)->blocks.Fill("Rock");
  ticket = world->Hold({}).value();
  Tick();
  const TickChanges& changes = world->changes();
  EXPECT_THAT(changes.cells, ElementsAre(BlockPos{1, 0, 0}, BlockPos{2, 0, 0}));
  EXPECT_THAT(changes.block_entities, ElementsAre(BlockPos{5, 0, 0}));
  EXPECT_THAT(changes.sections, ElementsAre(SectionPos{{}, 3}));
  EXPECT_THAT(changes.unloaded, ElementsAre(ColumnPos{1, 0}));
  EXPECT_THAT(changes.loaded, IsEmpty());
  Tick();
  EXPECT_THAT(world->changes().cells, IsEmpty());
}

TEST_F(WorldChanges, ATickListsOnlyTheComponentsThatChanged) {
  Reopen({});
  EntityStore& entities = world->entities();
  const Entity walker = entities.Spawn(In(0), coins());
  const Entity sleeper = entities.Spawn(In(0), coins());
  const Entity victim = entities.Spawn(In(0), coins());
  const Uuid uuid = entities.Get(victim, types.uuid)->uuid;
  const uint32_t id = entities.NetworkIdOf(victim);
  Tick();
  EXPECT_THAT(world->changes().entities.added, ElementsAre(walker, sleeper, victim));
  EXPECT_THAT(world->changes().entities.changed, IsEmpty());

  entities.Select(Mutable(types.transform), Mutable(coins))
      .ForEach([&](Entity ref, Transform& place, Coins&) {
        if (ref != sleeper) place.position.y += 1;
      });
  entities.Edit(walker, types.transform)->position.y += 1;
  entities.Remove(walker, coins);
  ASSERT_OK(entities.RemoveEntity(victim, RemoveReason::kRemove));
  ASSERT_OK(entities.RemoveEntity(entities.Spawn(In(0)), RemoveReason::kRemove));
  Tick();
  const EntityChanges& changes = world->changes().entities;
  EXPECT_THAT(changes.changed,
              UnorderedElementsAre(FieldsAre(walker, "Transform"), FieldsAre(walker, "Coins")));
  EXPECT_THAT(changes.removed, ElementsAre(FieldsAre(victim, uuid, id, RemoveReason::kRemove)));
  EXPECT_THAT(changes.added, IsEmpty());
}

}  // namespace
}  // namespace worldkeep
