#include "worldkeep/chunks/entity_store.h"

#include <cmath>

#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;
using Entity = Ref<EntityStore>;

class EntityStoreTest : public testing::Test {
 protected:
  const Schema::BuiltIns& types = Schema::Default().types();
  std::vector<std::string> problems;
  EntityStore store{Schema::Default(),
                    [this](const absl::Status& each) { problems.emplace_back(each.message()); }};
};

TEST_F(EntityStoreTest, RepeatedAndMissingUuidsInLoadedDataAreReportedAndLeftAlone) {
  const Holder twin(types.uuid({{1, 1}}), types.transform({{1, 2, 3}, {}}));
  const Entity first = store.AddEntity(twin, AddReason::kLoad);
  const Entity second = store.AddEntity(twin, AddReason::kLoad);
  const Entity nameless = store.AddEntity(Holder(types.transform()), AddReason::kLoad);
  EXPECT_THAT(problems,
              ElementsAre(HasSubstr("at 1.0 2.0 3.0 shares its UUID"), HasSubstr("no UUID")));
  EXPECT_THAT(store.FindAllByUuid({1, 1}), ElementsAre(first, second));
  EXPECT_EQ(store.Get(nameless, types.uuid), nullptr);
  EXPECT_EQ(store.FindByUuid({1, 1}), first);
  ASSERT_OK(store.RemoveEntity(first, RemoveReason::kUnload));
  EXPECT_EQ(store.FindByUuid({1, 1}), second);
}

TEST_F(EntityStoreTest, ASpawnedCloneAndAReferencedEntityGetUuidsOfTheirOwn) {
  const Entity original = store.Spawn(types.transform());
  const Entity clone = store.AddEntity(*store.Copy(original), AddReason::kSpawn);
  const Entity twin = store.AddEntity(*store.Copy(original), AddReason::kLoad);
  EXPECT_NE(store.Get(clone, types.uuid)->uuid, store.Get(original, types.uuid)->uuid);
  for (const Entity ref : {twin, original, clone, store.Spawn()}) {
    EXPECT_EQ(store.Resolve(store.ReferenceTo(ref)), ref);
  }
  EXPECT_FALSE(store.Resolve({}));
}

TEST_F(EntityStoreTest, ANetworkIdEndsWithItsEntity) {
  const Entity first = store.Spawn();
  const uint32_t id = store.NetworkIdOf(first);
  EXPECT_EQ(store.FindByNetworkId(id), first);
  ASSERT_OK(store.RemoveEntity(first, RemoveReason::kRemove));
  EXPECT_NE(store.NetworkIdOf(store.Spawn()), id);
  EXPECT_FALSE(store.FindByNetworkId(id));
  EXPECT_EQ(store.NetworkIdOf(first), 0);
}

TEST_F(EntityStoreTest, QueriesByColumnAndByRangeMatchASearchOfEverything) {
  Random random;
  const auto anywhere = [&] {
    return Vector3{random.Between(-800, 800) / 8.0, 1.0 * random.Between(0, 20),
                   random.Between(-800, 800) / 8.0};
  };
  std::vector<Entity> all;
  for (int round = 0; round < 60; ++round) {
    for (int i = 0; i < 5; ++i) all.push_back(store.Spawn(types.transform({anywhere(), {}})));
    const auto any = [&] { return all[random.Bits() % all.size()]; };
    store.Put(any(), types.transform, {anywhere(), {}});
    store.Remove(any(), types.transform);
    store.RemoveEntity(any(), RemoveReason::kRemove).IgnoreError();
    if (Transform* lost = store.Edit(any(), types.transform)) lost->position.x = NAN;
    if (random.OneIn(3)) {
      store.Select(Mutable(types.transform)).ForEach([](Transform& each) { each.position.z -= 9; });
    }
    const Vector3 centre = anywhere();
    const double radius = random.OneIn(9) ? 1e300 : random.Between(0, 70);
    std::vector<Entity> near;
    std::vector<Entity> here;
    store.Select(types.transform).ForEach([&](Entity ref, const Transform& each) {
      const Vector3 offset = each.position - centre;
      if (std::sqrt(Dot(offset, offset)) <= radius) near.push_back(ref);
      if (std::floor(each.position.x / 32) == -1 && std::floor(each.position.z / 32) == -2) {
        here.push_back(ref);
      }
    });
    ASSERT_THAT(store.InRange(centre, radius), UnorderedElementsAreArray(near));
    ASSERT_THAT(store.InColumn({-1, -2}), UnorderedElementsAreArray(here));
    ASSERT_THAT(store.InRange(centre, radius, types.decay), IsEmpty());
  }
}

}  // namespace
}  // namespace worldkeep
