#include "tests/ecs/game.h"
#include "worldkeep/ecs/change_entities.h"

namespace worldkeep {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Entity = Ref<Game>;

struct Other;

template <class Type, class Handle = Entity>
concept CanGet = requires(Store<Game> store, Handle ref, Type type) { store.Get(ref, type); };
template <class Type>
concept CanSelect = requires(Store<Game> store, Type type) { store.Select(type); };
template <class Type>
concept CanEdit = requires(Store<Game> store, Type type) { store.Edit(Entity(), type); };
template <class Type>
concept CanLoopMutably = requires(Type type) { Mutable(type); };
template <class A, class B>
concept CanCombine = requires(A a, B b) { !a || b; };

using Ours = ComponentType<Game, Health>;
using Theirs = ComponentType<Other, Health>;
static_assert(CanGet<Ours> && !CanGet<Theirs> && !CanGet<Ours, Ref<Other>>);
static_assert(CanSelect<Ours> && !CanSelect<Theirs>);
static_assert(CanCombine<Ours, Ours> && !CanCombine<Ours, Theirs>);
static_assert(CanEdit<Ours> && !CanEdit<ComponentType<Game, Team>>);
static_assert(CanLoopMutably<Ours> && !CanLoopMutably<ComponentType<Game, Team>>);

class StoreTest : public testing::Test, protected Game {
 protected:
  std::vector<Entity> Matching(const Query<Game>& query) {
    std::vector<Entity> found;
    store.Select().Where(query).ForEach([&](Entity ref) { found.push_back(ref); });
    return found;
  }

  std::vector<Entity> TakeChanged() {
    const std::vector<detail::AnyRef> changed = store.any().TakeChanged();
    return {changed.begin(), changed.end()};
  }
};

TEST_F(StoreTest, AStaleRefOrOneFromAnotherStoreNeverResolves) {
  const Entity old = store.Spawn(health({1}));
  ASSERT_OK(store.RemoveEntity(old, RemoveReason::kRemove));
  const Entity successor = store.Spawn(health({2}));
  ASSERT_EQ(old.any().index, successor.any().index);
  Store<Game> other(registry);
  ASSERT_OK(other.RemoveEntity(other.Spawn(), RemoveReason::kRemove));
  for (const Entity ref : {old, other.Spawn(health({3})), Entity()}) {
    EXPECT_FALSE(store.Contains(ref));
    EXPECT_EQ(store.Get(ref, health), nullptr);
    EXPECT_EQ(store.Edit(ref, health), nullptr);
    EXPECT_FALSE(store.Put(ref, health, {9}));
    EXPECT_FALSE(store.Remove(ref, health));
    EXPECT_EQ(store.RemoveEntity(ref, RemoveReason::kRemove).status().code(), Code::kNotFound);
  }
  EXPECT_EQ(store.Get(successor, health)->points, 2);
}

TEST_F(StoreTest, AHolderComesBackWithAllThatWasNotUnderstoodAndInOrder) {
  const std::string stored = R"({"Label": {"Text": "a", "Font": 2}, "Mod": {"x": 1},
                                 "Health": {"Points": -5}, "Frozen": {}})";
  const Entity ref = store.AddEntity(Stored(stored), AddReason::kLoad);
  EXPECT_EQ(store.Get(ref, health), nullptr);
  EXPECT_FALSE(store.Put(ref, health, {1}));
  store.Put(ref, path, {{1, 2}});
  store.Put(ref, ComponentType<Game, double>::Unregistered(), 1.5);
  EXPECT_EQ(ComponentsOf(*store.Copy(ref)), Json(stored));

  EXPECT_TRUE(store.RemoveKept(ref, "Health"));
  EXPECT_TRUE(store.Put(ref, health, {1}));
  store.Edit(ref, label)->text = "b";
  ASSERT_OK_AND_ASSIGN(const Holder<Game> holder, store.RemoveEntity(ref, RemoveReason::kUnload));
  EXPECT_THAT(holder.Get(path)->steps, ElementsAre(1, 2));
  EXPECT_EQ(ComponentsOf(holder), Json(R"({"Label": {"Text": "b", "Font": 2}, "Mod": {"x": 1},
                                           "Frozen": {}, "Health": {"Points": 1}})"));
}

TEST_F(StoreTest, QueriesCombineWithAndOrNot) {
  const Entity well = store.Spawn(health());
  const Entity cold = store.Spawn(health(), frozen());
  const Entity sign = store.Spawn(label());
  EXPECT_THAT(Matching(health && !frozen), ElementsAre(well));
  EXPECT_THAT(Matching(frozen || label), UnorderedElementsAre(cold, sign));
  EXPECT_THAT(Matching(!(health || label)), IsEmpty());
  EXPECT_THAT(Matching({}), UnorderedElementsAre(well, cold, sign));
}

TEST_F(StoreTest, AKeptViewSeesLaterArchetypesAsSpans) {
  auto view = store.Select(Mutable(health));
  for (int i = 0; i < 3; ++i) store.Spawn(health());
  view.ForEach([](Health& each) { ++each.points; });
  store.Spawn(health(), path());
  std::vector<std::pair<size_t, int>> spans;
  view.ForEachSpan([&](std::span<Health> all) { spans.emplace_back(all.size(), all[0].points); });
  EXPECT_THAT(spans, ElementsAre(std::pair(3, 11), std::pair(1, 10)));
}

TEST_F(StoreTest, StructuralChangesInALoopWaitForItsEndAndKeepTheirOrder) {
  const Entity first = store.Spawn(health({1}));
  const Entity second = store.Spawn(health({2}));
  Entity born;
  int visits = 0;
  store.Select(health).ForEach([&](Entity ref, const Health&) {
    ++visits;
    if (ref != first) return;
    born = store.Spawn(health({3}));
    store.Put(born, label, {"new"});
    store.commands().RemoveEntity(second, RemoveReason::kRemove);
    store.Put(second, label, {"too late"});
    EXPECT_FALSE(store.Contains(born));
    EXPECT_FAILS(store.RemoveEntity(ref, RemoveReason::kRemove), Code::kFailedPrecondition,
                 "commands()");
  });
  EXPECT_EQ(visits, 2);
  EXPECT_THAT(Matching({}), UnorderedElementsAre(first, born));
  EXPECT_EQ(store.Get(born, label)->text, "new");
}

TEST_F(StoreTest, ARefSystemSeesTheEntityWholeWithTheReason) {
  std::vector<std::string> heard;
  store.AddRefSystem({.query = label,
                      .added =
                          [&](Entity ref, AddReason reason) {
                            heard.push_back((reason == AddReason::kLoad ? "load " : "spawn ") +
                                            store.Get(ref, label)->text);
                            store.Put(ref, health);
                          },
                      .removed =
                          [&](Entity ref, RemoveReason reason) {
                            EXPECT_EQ(reason, RemoveReason::kUnload);
                            heard.push_back("unload " + store.Get(ref, label)->text);
                          }});
  store.Spawn(health());
  const Entity spawned = store.Spawn(label({"a"}));
  store.AddEntity(Holder(label({"b"})), AddReason::kLoad);
  EXPECT_NE(store.RemoveEntity(spawned, RemoveReason::kUnload)->Get(health), nullptr);
  EXPECT_THAT(heard, ElementsAre("spawn a", "load b", "unload a"));
}

TEST_F(StoreTest, ARefChangeSystemHearsOfAddSetAndRemove) {
  std::vector<std::pair<int, int>> heard;
  store.AddRefChangeSystem(
      team,
      {.query = !frozen,
       .added = [&](Entity, const Team& now) { heard.emplace_back(0, now.number); },
       .set = [&](Entity, auto& was, auto& now) { heard.emplace_back(was.number, now.number); },
       .removed = [&](Entity, const Team& was) { heard.emplace_back(was.number, 0); }});
  for (const Entity ref : {store.Spawn(), store.Spawn(frozen())}) {
    store.Put(ref, team, {1});
    store.Put(ref, team, {2});
    store.Remove(ref, team);
  }
  EXPECT_THAT(heard, ElementsAre(std::pair(0, 1), std::pair(1, 2), std::pair(2, 0)));
}

TEST_F(StoreTest, ReadingAndTransientComponentsMarkNothingChanged) {
  const Entity ref = store.Spawn(health(), path());
  EXPECT_THAT(TakeChanged(), ElementsAre(ref));
  ASSERT_OK(store.Copy(ref));
  store.Select(health, Mutable(path)).ForEach([](const Health&, Path& each) { each.steps = {1}; });
  store.Edit(ref, path)->steps.clear();
  store.Remove(ref, path);
  EXPECT_THAT(TakeChanged(), IsEmpty());
  store.Select(Mutable(health)).ForEach([](Health& each) { --each.points; });
  store.Put(ref, path);  // leaves the archetype that the loop wrote
  EXPECT_THAT(TakeChanged(), ElementsAre(ref));
}

TEST_F(StoreTest, ChangeEntitiesAreDrainedOnceAndSkipTargetsThatHaveGone) {
  const auto heal = ComponentType<Game, int>::Unregistered();
  const Entity patient = store.Spawn(health({1}));
  const Entity late = store.Spawn(health({1}));
  for (const Entity target : {patient, late, patient}) EmitChange(store, target, heal(3));
  ASSERT_OK(store.RemoveEntity(late, RemoveReason::kRemove));
  for (int round = 0; round < 2; ++round) {
    DrainChanges(store, heal, [&](const ChangeTarget<Game>& change, int amount) {
      store.Edit(change.target, health)->points += amount;
    });
  }
  EXPECT_EQ(store.Get(patient, health)->points, 7);
  EXPECT_EQ(store.size(), 1);
}

}  // namespace
}  // namespace worldkeep
