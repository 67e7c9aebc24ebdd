#include "chunks/sample_terrain.h"

#include <cmath>
#include <cstdlib>

namespace worldkeep {
namespace {

// Each use of randomness has its own stream.
enum Stream { kHills, kBumps, kCaveLevel, kCaveSize, kOre, kPlants, kTrees, kAnimals };

class Generator {
 public:
  Generator(const Schema& schema, ColumnPos position, uint64_t seed)
      : schema_(schema),
        position_(position),
        seed_(seed),
        column_(schema.NewColumn()),
        sections_(column_.Get<ChunkColumn>()->sections),
        surface_(*column_.Get<BlockChunk>()) {}

  Holder<ChunkStore> Generate() {
    for (int cell = 0; cell < kMapCells; ++cell) AddGround(BlockInColumn(position_, cell));
    for (int i = 0; i < 5; ++i) AddTree(RandomSpot(kTrees, i));
    for (int i = 0; i < 2; ++i) AddSheep(RandomSpot(kAnimals, i));
    AddChest(RandomSpot(kAnimals, 2));
    return std::move(column_);
  }

 private:
  uint64_t Random(Stream stream, int64_t a, int64_t b, int64_t c = 0) const {
    uint64_t hash = seed_;
    for (const int64_t part : {int64_t{stream}, a, b, c}) {
      hash = (hash ^ static_cast<uint64_t>(part)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 29;
    }
    return hash;
  }

  // Smooth, from 0 to 1, with features about 2^scale blocks wide.
  double Noise(Stream stream, BlockPos at, int scale) const {
    const auto corner = [&](int dx, int dz) {
      return static_cast<double>(Random(stream, (at.x >> scale) + dx, (at.z >> scale) + dz) % 1024);
    };
    const auto ease = [scale](int32_t coordinate) {
      const double t = std::ldexp(coordinate & ((1 << scale) - 1), -scale);
      return t * t * (3 - 2 * t);
    };
    return std::lerp(std::lerp(corner(0, 0), corner(1, 0), ease(at.x)),
                     std::lerp(corner(0, 1), corner(1, 1), ease(at.x)), ease(at.z)) /
           1024;
  }

  int GroundAt(BlockPos at) const {
    return static_cast<int>(44 + 50 * Noise(kHills, at, 6) + 7 * Noise(kBumps, at, 4));
  }

  // The first air above the ground, away from the column's edge.
  BlockPos RandomSpot(Stream stream, int number) const {
    const uint64_t random = Random(stream, position_.x, position_.z, number);
    BlockPos spot = BlockInColumn(position_, IndexInMap(static_cast<int>(2 + random % 28),
                                                        static_cast<int>(2 + random / 28 % 28)));
    spot.y = GroundAt(spot) + 1;
    return spot;
  }

  static bool OnGrass(BlockPos spot) { return spot.y > kSampleSeaLevel + 3; }

  BlockSection& BlocksAt(int y) { return *sections_.at(y >> 5).Get<BlockSection>(); }

  void SetSolid(BlockPos at, const char* name) {
    BlocksAt(at.y).blocks.Set(IndexInSection(at.x, at.y, at.z), name);
    int16_t& height = surface_.heights[IndexInMap(at.x, at.z)];
    height = std::max(height, static_cast<int16_t>(at.y));
  }

  const char* GroundBlock(BlockPos at, int ground) const {
    if (at.y == 0) return "Rock_Bedrock";
    if (at.y < ground - 3) {
      const bool ore = Random(kOre, at.x >> 1, at.z >> 1, at.y >> 1) % 150 == 0;
      return ore ? "Ore_Iron_Stone" : "Rock_Stone";
    }
    if (!OnGrass({at.x, ground + 1, at.z})) return "Soil_Sand";
    return at.y == ground ? "Soil_Grass" : "Soil_Dirt";
  }

  void AddGround(BlockPos at) {
    const int ground = GroundAt(at);
    const double cave_y = 12 + 20 * Noise(kCaveLevel, at, 5);
    const double cave_size = 16 * Noise(kCaveSize, at, 4) - 9;
    for (at.y = 0; at.y <= ground; ++at.y) {
      if (std::abs(at.y - cave_y) > cave_size) SetSolid(at, GroundBlock(at, ground));
    }
    if (OnGrass(at) && Random(kPlants, at.x, at.z) % 12 == 0) {
      const int cell = IndexInSection(at.x, at.y, at.z);
      BlocksAt(at.y).blocks.Set(cell, "Plant_Grass_Sharp");
      BlocksAt(at.y).rotation.Set(cell, Random(kPlants, at.x, at.z, 1) % 4);
    }
    for (; at.y <= kSampleSeaLevel; ++at.y) {
      const int cell = IndexInSection(at.x, at.y, at.z);
      auto& water = *sections_.at(at.y >> 5).Get<FluidSection>();
      water.fluids.Set(cell, "Water_Source");
      water.levels.Set(cell, 1);
      BlocksAt(at.y).ticking.Set(cell, ground >= kSampleSeaLevel - 2);
    }

    const int map_cell = IndexInMap(at.x, at.z);
    surface_.tints[map_cell] = 0xff4a8028 + (ground << 8);
    auto& environments = *column_.Get<EnvironmentChunk>();
    environments.Set(map_cell, INT32_MIN, ground - 8, "Env_Zone1_Caves");
    environments.Set(map_cell, ground - 7, INT32_MAX, "Env_Zone1_Plains");
  }

  void AddTree(BlockPos spot) {
    if (!OnGrass(spot)) return;
    for (int cell = 0; cell < 125; ++cell) {
      const BlockPos offset{cell % 5 - 2, cell / 25 - 2, cell / 5 % 5 - 2};
      if (std::abs(offset.x) + std::abs(offset.y) + std::abs(offset.z) > 3) continue;
      SetSolid({spot.x + offset.x, spot.y + 5 + offset.y, spot.z + offset.z}, "Plant_Leaves_Oak");
    }
    for (int up = 0; up < 6; ++up) SetSolid({spot.x, spot.y + up, spot.z}, "Wood_Oak_Trunk");
  }

  void AddSheep(BlockPos spot) {
    if (!OnGrass(spot)) return;
    const Document components = {{"Nameplate", Document{{"Text", "Sheep"}}}};
    auto sheep =
        Holder<EntityStore>::Decode(schema_.entities(), Document{{"Components", components}})
            .value();
    sheep.Put(schema_.types().transform, {{spot.x + 0.5, spot.y * 1.0, spot.z + 0.5}, {}});
    const auto rank = std::ssize(column_.Get<EntityChunk>()->entities);
    sheep.Put(schema_.types().uuid,
              {{Random(kAnimals, spot.x, spot.z, rank), Random(kAnimals, spot.z, spot.x, spot.y)}});
    column_.Get<EntityChunk>()->entities.push_back(std::move(sheep));
  }

  void AddChest(BlockPos spot) {
    if (!OnGrass(spot) || (position_.x + position_.z) % 3 != 0) return;
    SetSolid(spot, "Furniture_Crude_Chest_Small");
    const Document items = {{"0", Document{{"Id", "Food_Bread"}, {"Quantity", 3}}}};
    const Document container = {{"Id", "Simple"}, {"Capacity", 18}, {"Items", items}};
    const Document components = {
        {"ItemContainerBlock", Document{{"Capacity", 18}, {"ItemContainer", container}}}};
    column_.Get<BlockComponentChunk>()->block_entities.push_back(
        {IndexBlockInColumn(spot.x, spot.y, spot.z),
         Holder<ChunkStore>::Decode(schema_.chunks(), Document{{"Components", components}})
             .value()});
  }

  const Schema& schema_;
  ColumnPos position_;
  uint64_t seed_;
  Holder<ChunkStore> column_;
  std::map<int32_t, Holder<ChunkStore>>& sections_;
  BlockChunk& surface_;
};

}  // namespace

Holder<ChunkStore> SampleColumn(const Schema& schema, ColumnPos position, uint64_t seed) {
  return Generator(schema, position, seed).Generate();
}

}  // namespace worldkeep
