// The components and the systems that worldkeep brings.
#include <fstream>
#include <numbers>

#include "tests/support/random.h"
#include "tests/world/world_fixture.h"
#include "worldkeep/ecs/conformance.h"
#include "worldkeep/ecs/reference_page.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;
using BuiltIns = WorldTest;

TEST_F(BuiltIns, Conform) {
  Random random;
  std::vector<Holder<ChunkStore>> samples;
  for (int i = 0; i < 3; ++i) {
    const Holder<ChunkStore> column = samples.emplace_back(random.Column(true));
    for (const auto& [y, section] : column.Get<ChunkColumn>()->sections) samples.push_back(section);
  }
  GameData data;
  data.cells.Set(7, 200);
  samples.emplace_back().Put(Schema::Default().types().game_data, std::move(data));
  ASSERT_OK(CheckConformance(Schema::Default().chunks(), samples));
  ASSERT_OK(CheckConformance(Schema::Default().entities()));
}

TEST_F(BuiltIns, TheReferenceInTheManualIsTheGeneratedOne) {
  const std::string page =
      "# Built-in components\n\nGenerated from their definitions.\n\n"
      "## Of entities and players\n\n" +
      ReferencePage(Schema::Default().entities()) +
      "## Of columns, sections and block entities\n\n" + ReferencePage(Schema::Default().chunks());
  std::ifstream manual(WORLDKEEP_DOCS "/built-in-components.md");
  if (std::string(std::istreambuf_iterator(manual), {}) + "\n" == page) return;
  std::ofstream("built-in-components.md") << page.substr(0, page.size() - 1);
  FAIL() << "copy " << std::filesystem::absolute("built-in-components.md") << " into docs/";
}

TEST_F(BuiltIns, DecayGoesOnAfterARestart) {
  Reopen();
  const EntityReference smoke =
      world->entities().ReferenceTo(world->entities().Spawn(In(1), types.decay({1s})));
  Tick(20);
  Reopen();
  Tick(9);
  EXPECT_TRUE(world->entities().Resolve(smoke));
  Tick();
  EXPECT_FALSE(world->entities().Resolve(smoke));
  Reopen();
  EXPECT_EQ(world->entities().size(), 0);
}

TEST_F(BuiltIns, ChildrenFollowTheirParentsAlsoAfterARestart) {
  Reopen();
  const auto child_of = [&](EntityReference parent, Transform local) {
    return world->entities().ReferenceTo(
        world->entities().Spawn(In(0), types.parent({parent, local})));
  };
  constexpr double kQuarter = std::numbers::pi / 2;
  const EntityReference horse = world->entities().ReferenceTo(world->entities().Spawn(In(0)));
  const EntityReference rider = child_of(horse, {{0, 2, 1}, {0, kQuarter / 2, 0}});
  const EntityReference hat = child_of(rider, {{0, 1, 0}, {}});
  Reopen();
  EntityStore& entities = world->entities();
  entities.Put(entities.Resolve(horse), types.transform, {{70, 0, 10}, {0, kQuarter, 0}});
  Tick();
  const Transform place = *entities.Get(entities.Resolve(hat), types.transform);
  const Vector3 error = place.position - Vector3{71, 3, 10};
  EXPECT_NEAR(Dot(error, error), 0, 1e-12);
  EXPECT_NEAR(place.rotation.yaw, 1.5 * kQuarter, 1e-12);

  entities.Put(entities.Resolve(horse), types.parent, {hat, {{5, 5, 5}, {}}});
  Tick();
  EXPECT_EQ(*entities.Get(entities.Resolve(hat), types.transform), place);
}

}  // namespace
}  // namespace worldkeep
