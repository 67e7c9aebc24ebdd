// Random calls on a Store, and on a map that is plainly right.
#include <map>
#include <optional>
#include <set>

#include "tests/ecs/game.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

using Entity = Ref<Game>;

struct Plain {
  std::optional<int> health;
  std::optional<std::string> label;
  std::optional<std::vector<int>> path;
  bool frozen = false;
  bool modded = false;

  Plain Saved() const { return {health, label, std::nullopt, frozen, modded}; }
  friend bool operator==(const Plain&, const Plain&) = default;
};

class StoreModel : public testing::Test, protected Game {
 protected:
  Plain PlainOf(const Holder<Game>& holder) const {
    Plain plain{{}, {}, {}, holder.Get(frozen) != nullptr, !holder.Kept().empty()};
    if (const Health* each = holder.Get(health)) plain.health = each->points;
    if (const Label* each = holder.Get(label)) plain.label = each->text;
    if (const Path* each = holder.Get(path)) plain.path = each->steps;
    return plain;
  }

  // Sometimes one that has gone.
  Entity Pick() {
    if (model.empty() || random.OneIn(8)) return ever[random.Bits() % ever.size()];
    return std::next(model.begin(), random.Between(0, model.size() - 1))->first;
  }

  void Add() {
    const int points = random.Between(0, 99);
    Holder<Game> holder = Stored(random.OneIn(3) ? R"({"Mod": {"x": 1}})" : "{}");
    if (random.OneIn(2)) holder.Put(path, {{points}});
    if (random.OneIn(2)) holder.Put(health, {points});
    if (random.OneIn(2)) holder.Put(label, {std::string(points, 'x')});
    const bool spawn = random.OneIn(3);
    ever.push_back(spawn ? store.Spawn(path({{1}}), health({points}))
                         : store.AddEntity(holder, AddReason::kLoad));
    model[ever.back()] = spawn ? Plain{points, {}, std::vector{1}} : PlainOf(holder);
  }

  template <class T, class Held>
  void PutOrRemove(Entity ref, ComponentType<Game, T> type, Held Plain::*member, T value,
                   Held held) {
    const bool put = random.OneIn(2);
    put ? store.Put(ref, type, std::move(value)) : store.Remove(ref, type);
    if (model.contains(ref)) model[ref].*member = put ? held : Held();
  }

  // These may be deferred, so the model is right only once the commands have been played back.
  void ChangeStructure() {
    const Entity ref = Pick();
    const int number = random.Between(0, 99);
    const std::string text(number, 'y');
    switch (random.Between(0, 5)) {
      case 0:
        return Add();
      case 1:
        return PutOrRemove(ref, health, &Plain::health, {number}, std::optional(number));
      case 2:
        return PutOrRemove(ref, label, &Plain::label, {text}, std::optional(text));
      case 3:
        return PutOrRemove(ref, path, &Plain::path, {{number}}, std::optional(std::vector{number}));
      case 4:
        return PutOrRemove(ref, frozen, &Plain::frozen, {}, true);
      default:
        store.commands().RemoveEntity(ref, RemoveReason::kRemove);
        model.erase(ref);
        return store.commands().PlayBack();
    }
  }

  void Step() {
    const Entity ref = Pick();
    switch (random.Between(0, 9)) {
      case 0: {
        const auto holder = store.RemoveEntity(ref, RemoveReason::kUnload);
        ASSERT_EQ(holder.ok(), model.contains(ref));
        ASSERT_TRUE(!holder.ok() || PlainOf(*holder) == model.extract(ref).mapped());
        return;
      }
      case 1:
        if (Label* edited = store.Edit(ref, label)) *model.at(ref).label = edited->text += "z";
        return;
      case 2:
        store.Select(Mutable(health)).Where(!frozen).ForEach([](Health& each) { ++each.points; });
        for (auto& [each, plain] : model) {
          if (plain.health && !plain.frozen) ++*plain.health;
        }
        return;
      case 3:
        return store.Select().ForEachSpan([&](Refs<Game>) { ChangeStructure(); });
      case 4:
      case 5:
        return Add();
      default:
        return ChangeStructure();
    }
  }

  // Saves only what the store says has changed.
  void SaveAndCompare() {
    for (const detail::AnyRef any : store.any().TakeChanged()) {
      const Entity ref(any);
      disk[ref] = PlainOf(*Holder<Game>::Decode(registry, store.Copy(ref)->Encode()));
    }
    ASSERT_EQ(store.size(), model.size());
    std::set<Entity> expected;
    for (const auto& [ref, plain] : model) {
      ASSERT_EQ(PlainOf(*store.Copy(ref)), plain);
      ASSERT_EQ(disk.at(ref), plain.Saved());
      if (plain.path && (plain.label || !plain.health)) expected.insert(ref);
    }
    std::set<Entity> found;
    store.Select(path).Where(label || !health).ForEach([&](Entity ref, const Path& each) {
      EXPECT_EQ(reinterpret_cast<uintptr_t>(&each) % alignof(Path), 0);
      EXPECT_TRUE(found.insert(ref).second);
    });
    ASSERT_EQ(found, expected);
    for (const Entity ref : ever) ASSERT_EQ(store.Contains(ref), model.contains(ref));
  }

  Random random;
  std::map<Entity, Plain> model;
  std::map<Entity, Plain> disk;
  std::vector<Entity> ever = {Entity()};
};

TEST_F(StoreModel, AddingRemovingAndSavingOverSavedAndTransientComponentsMatchesIt) {
  for (int step = 1; step <= 6000 && !HasFailure(); ++step) {
    Step();
    if (random.OneIn(10)) store.any().LookAtChanged();
    if (step % 50 == 0) SaveAndCompare();
  }
  EXPECT_GT(model.size(), 100);
  EXPECT_GT(store.any().archetypes().size(), 15);
}

}  // namespace
}  // namespace worldkeep
