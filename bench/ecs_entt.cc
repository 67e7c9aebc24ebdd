#include "bench/ecs_workload.h"

#ifdef WORLDKEEP_ENTT
#include <entt/entity/registry.hpp>
#endif

namespace worldkeep::bench {

#ifdef WORLDKEEP_ENTT
namespace {

class Entt final : public Contender {
 public:
  void Create() override {
    entities_.reserve(kEntities);
    for (int i = 0; i < kEntities; ++i) {
      const entt::entity entity = entities_.emplace_back(registry_.create());
      registry_.emplace<Position>(entity);
      registry_.emplace<Velocity>(entity);
      registry_.emplace<Health>(entity);
    }
  }

  void AddAndRemove() override {
    for (const entt::entity entity : entities_) registry_.emplace<Mark>(entity);
    for (const entt::entity entity : entities_) registry_.remove<Mark>(entity);
  }

  void Move() override { registry_.view<Position, const Velocity>().each(kMove); }

  void CreateMixed() override {
    for (int i = 0; i < kEntities; ++i) {
      const entt::entity entity = registry_.create();
      registry_.emplace<Position>(entity);
      if (Has(i, 0)) registry_.emplace<Velocity>(entity);
      if (Has(i, 1)) registry_.emplace<Health>(entity);
      if (Has(i, 2)) registry_.emplace<Burning>(entity);
      if (Has(i, 3)) registry_.emplace<Brain>(entity);
      if (Has(i, 4)) registry_.emplace<Sprite>(entity);
    }
  }

  void RunSevenSystems() override {
    Move();
    registry_.view<Brain>().each(kThink);
    registry_.view<Velocity, const Position, const Brain>().each(kSteer);
    registry_.view<Health, const Burning>().each(kBurn);
    registry_.view<Health>().each(kHeal);
    registry_.view<Sprite, const Health, const Velocity>().each(kPose);
    registry_.view<Sprite, const Position>().each(kCull);
  }

  int64_t Checksum() override {
    int64_t sum = 0;
    registry_.view<const Sprite>().each([&sum](const Sprite& each) { sum += each.frame; });
    return sum;
  }

 private:
  entt::registry registry_;
  std::vector<entt::entity> entities_;
};

}  // namespace

std::unique_ptr<Contender> NewEntt() { return std::make_unique<Entt>(); }
#else
std::unique_ptr<Contender> NewEntt() { return nullptr; }
#endif

}  // namespace worldkeep::bench
