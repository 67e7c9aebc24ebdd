// The components and the systems that each contender of the `ecs` benchmark runs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

namespace worldkeep::bench {

inline constexpr int kEntities = 1'000'000;
inline constexpr float kDt = 1.0F / 64;

struct Position {
  float x = 0;
  float y = 0;
  float z = 0;
};
struct Velocity {
  float x = 1;
  float y = 2;
  float z = 3;
};
struct Health {
  int32_t points = 100;
  int32_t most = 100;
};
struct Burning {
  int32_t damage = 3;
};
struct Brain {
  uint32_t state = 1;
};
struct Sprite {
  int32_t frame = 0;
};
struct Mark {
  int32_t value = 0;
};

// Every entity has a Position. Its number decides which of the other five it has, each with a
// chance of three in four, so the 32 archetypes are interleaved.
inline bool Has(int entity, int component) {
  return (static_cast<uint32_t>(entity) * 2654435761U >> (20 + 2 * component) & 3) != 0;
}

// The x and z of an entity, among 32 x 32 columns.
inline std::pair<double, double> PlaceOf(int entity) { return {entity % 1024, entity / 1024}; }

inline constexpr auto kMove = [](Position& p, const Velocity& v) {
  p = {p.x + v.x * kDt, p.y + v.y * kDt, p.z + v.z * kDt};
};
inline constexpr auto kThink = [](Brain& brain) { brain.state = brain.state * 1664525 + 1; };
inline constexpr auto kSteer = [](Velocity& v, const Position& p, const Brain& brain) {
  v.x = static_cast<float>(brain.state >> 29) - p.x * kDt;
};
inline constexpr auto kBurn = [](Health& health, const Burning& fire) {
  health.points -= fire.damage;
};
inline constexpr auto kHeal = [](Health& health) {
  health.points = std::min(health.points + 2, health.most);
};
inline constexpr auto kPose = [](Sprite& sprite, const Health& health, const Velocity& v) {
  sprite.frame += health.points < 90 ? 2 : static_cast<int>(v.x > 0);
};
inline constexpr auto kCull = [](Sprite& sprite, const Position& p) {
  sprite.frame ^= static_cast<int>(p.y > 0.5F);
};

// Each starts empty.
class Contender {
 public:
  virtual ~Contender() = default;

  // kEntities, each with a Position, a Velocity and a Health.
  virtual void Create() = 0;
  // Adds a Mark to each of those, and then removes it from each.
  virtual void AddMarks() = 0;
  virtual void RemoveMarks() = 0;
  virtual int CountMarks() = 0;
  virtual void Move() = 0;

  // The same with a Transform for the Position, as a game makes them. Each gets a UUID.
  virtual void CreateSaved() = 0;
  // How many entities are found in column 0,0.
  virtual int CountInFirstColumn() = 0;

  // kEntities, by Has.
  virtual void CreateMixed() = 0;
  virtual void RunSevenSystems() = 0;
  // Of the state that the systems leave, so that a contender that did less is found out.
  virtual int64_t Checksum() = 0;
};

// With `holders`, Create goes through AddEntity instead of Spawn.
std::unique_ptr<Contender> NewWorldkeep(bool holders = false);
// Null unless EnTT was there at build time. With `groups`, its systems use those and not views.
std::unique_ptr<Contender> NewEntt(bool groups = false);

}  // namespace worldkeep::bench
