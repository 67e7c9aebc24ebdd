// The workload on an EntityStore. Its components are saved ones, so changes are tracked.
#include "bench/ecs_workload.h"
#include "worldkeep/chunks/entity_store.h"
#include "worldkeep/ecs/schedule.h"

namespace worldkeep::bench {
namespace {

class Worldkeep final : public Contender {
 public:
  explicit Worldkeep(bool holders) : holders_(holders) {
    Add("Move", store_.Select(Mutable(position_), velocity_), kMove);
    Add("Think", store_.Select(Mutable(brain_)), kThink);
    Add("Steer", store_.Select(Mutable(velocity_), position_, brain_), kSteer);
    Add("Burn", store_.Select(Mutable(health_), burning_), kBurn);
    Add("Heal", store_.Select(Mutable(health_)), kHeal);
    Add("Pose", store_.Select(Mutable(sprite_), health_, velocity_), kPose);
    Add("Cull", store_.Select(Mutable(sprite_), position_), kCull);
    schedule_.Start().IgnoreError();  // the checksum would show it
  }

  void Create() override {
    entities_.reserve(kEntities);
    for (int i = 0; i < kEntities; ++i) {
      entities_.push_back(holders_
                              ? store_.AddEntity(Holder(position_({}), velocity_({}), health_({})),
                                                 AddReason::kSpawn)
                              : store_.Spawn(position_({}), velocity_({}), health_({})));
    }
  }

  void AddMarks() override {
    for (const Ref<EntityStore> entity : entities_) store_.Put(entity, mark_, {});
  }

  void RemoveMarks() override {
    for (const Ref<EntityStore> entity : entities_) store_.Remove(entity, mark_);
  }

  int CountMarks() override {
    int count = 0;
    store_.Select(mark_, health_).ForEach([&count](const Mark&, const Health&) { ++count; });
    return count;
  }

  void CreateSaved() override {
    for (int i = 0; i < kEntities; ++i) {
      const auto [x, z] = PlaceOf(i);
      store_.Spawn(schema_.types().transform({{x, 0, z}, {}}), velocity_({}), health_({}));
    }
  }

  int CountInFirstColumn() override {
    return static_cast<int>(std::ranges::count_if(store_.InColumn({0, 0}), [this](auto entity) {
      return store_.FindByUuid(store_.Get(entity, schema_.types().uuid)->uuid) == entity;
    }));
  }

  void Move() override { store_.Select(Mutable(position_), velocity_).ForEach(kMove); }

  void CreateMixed() override {
    for (int i = 0; i < kEntities; ++i) {
      const Ref<EntityStore> entity = store_.Spawn(position_({}));
      if (Has(i, 0)) store_.Put(entity, velocity_);
      if (Has(i, 1)) store_.Put(entity, health_);
      if (Has(i, 2)) store_.Put(entity, burning_);
      if (Has(i, 3)) store_.Put(entity, brain_);
      if (Has(i, 4)) store_.Put(entity, sprite_);
    }
  }

  void RunSevenSystems() override { schedule_.Run(Schedule::kDefaultFixedStep).IgnoreError(); }

  int64_t Checksum() override {
    int64_t sum = 0;
    store_.Select(sprite_).ForEach([&sum](const Sprite& each) { sum += each.frame; });
    return sum;
  }

 private:
  template <class T>
  ComponentType<EntityStore, T> Register(const char* name) {
    return schema_.entities().Register(name, BuilderCodec<T>()).value();
  }

  template <class... Element, class Run>
  void Add(const char* name, View<EntityStore, Element...> view, Run run) {
    schedule_.Add(name, std::move(view), [run](const Step&, Element&... each) { run(each...); });
  }

  bool holders_;
  Schema schema_;
  ComponentType<EntityStore, Position> position_ = Register<Position>("Position");
  ComponentType<EntityStore, Velocity> velocity_ = Register<Velocity>("Velocity");
  ComponentType<EntityStore, Health> health_ = Register<Health>("Health");
  ComponentType<EntityStore, Burning> burning_ = Register<Burning>("Burning");
  ComponentType<EntityStore, Brain> brain_ = Register<Brain>("Brain");
  ComponentType<EntityStore, Sprite> sprite_ = Register<Sprite>("Sprite");
  ComponentType<EntityStore, Mark> mark_ = Register<Mark>("Mark");
  EntityStore store_{schema_};
  Schedule schedule_{store_};
  std::vector<Ref<EntityStore>> entities_;
};

}  // namespace

std::unique_ptr<Contender> NewWorldkeep(bool holders) {
  return std::make_unique<Worldkeep>(holders);
}

}  // namespace worldkeep::bench
