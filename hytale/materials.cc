#include "hytale/materials.h"

#include <array>

#include "worldkeep/chunks/schema.h"

namespace worldkeep::hytale {
namespace {

using map::Material;
using map::Rgb;

struct Rule {
  std::string_view part;  // of the name
  std::string_view name;
  uint32_t colour;
  float tinted = 0;
};

// The first that fits counts.
constexpr auto kRules = std::to_array<Rule>({
    {"Roof", "roofs", 0xb5412f},
    {"Furniture_", "furniture", 0xf0a030},
    {"Bench_", "furniture", 0xf0a030},
    {"Cloth_", "cloth", 0xd98fb0},
    {"_Planks", "timber", 0xd2a060},
    {"wood_Fence", "timber", 0xd2a060},
    {"wood_Beam", "timber", 0xd2a060},
    {"wood_Stairs", "timber", 0xd2a060},
    {"_Brick", "masonry", 0xe3d9cf},
    {"_Cobble", "masonry", 0xc4bab2},
    {"Build_", "masonry", 0xe3d9cf},
    {"Metal_", "masonry", 0xc9d2da},
    {"Soil_Pathway", "paths", 0xb89a6a},
    {"Leaves_Autumn", "coloured trees", 0xc8691e},
    {"Leaves_Maple", "coloured trees", 0xb8481e},
    {"Leaves_Fire", "coloured trees", 0xc23a16},
    {"Leaves_Azure", "coloured trees", 0x2f6fae},
    {"Leaves_Crystal", "coloured trees", 0x9a62c0},
    {"Leaves_Dead", "dead trees", 0x6e5a38},
    {"Leaves_Burnt", "dead trees", 0x3c322c},
    {"Leaves_Petrified", "dead trees", 0x70685e},
    {"Leaves_Fir", "trees", 0x1c4a30},
    {"Leaves_Birch", "trees", 0x4f8428},
    {"Leaves_Aspen", "trees", 0x6f8e26},
    {"Plant_Leaves", "trees", 0x235c1e},
    {"Plant_Coral", "coral", 0xd8708a},
    {"Plant_Crop", "crops", 0xb9b030},
    {"Plant_", "plants", 0x4c7a30},
    {"Wood_", "wood", 0x6b4a2a},
    {"Snow", "snow", 0xf2f6fa},
    {"Rock_Ice", "ice", 0xaed4f0},
    {"Soil_Grass_Dry", "grass", 0xa9a050, 0.4F},
    {"Soil_Grass_Burnt", "ash", 0x4f463a},
    {"Soil_Grass", "grass", 0x74ad48, 0.55F},
    {"Sand_Red", "sand", 0xc8784a},
    {"Sandstone_Red", "sandstone", 0xb06a44},
    {"Sandstone", "sandstone", 0xc9ae76},
    {"Soil_Sand", "sand", 0xe2d29a},
    {"Soil_Gravel", "gravel", 0x958d84},
    {"Soil_Pebbles", "gravel", 0x958d84},
    {"Soil_Clay", "clay", 0xa87c64},
    {"Soil_Ash", "ash", 0x5a5552},
    {"Soil_Mud", "soil", 0x59432f},
    {"Soil_", "soil", 0x84603e},
    {"Ore_", "ore", 0xe0c040},
    {"Rock_Crystal", "crystal", 0x7ad8d0},
    {"Rock_Magma", "lava", 0xa8381a},
    {"Rock_Volcanic", "dark rock", 0x45403f},
    {"Rock_Basalt", "dark rock", 0x4c4c52},
    {"Rock_Bedrock", "dark rock", 0x333333},
    {"Rock_Slate", "dark rock", 0x565c66},
    {"Rock_Marble", "pale rock", 0xd0d0cc},
    {"Rock_Chalk", "pale rock", 0xd0d0cc},
    {"Rock_Calcite", "pale rock", 0xc4c2b8},
    {"Rock_Quartzite", "pale rock", 0xb8b0a8},
    {"Rock_", "rock", 0x858585},
});

Material MaterialOfBlock(const std::string& block) {
  const auto has = [&block](std::string_view part) {
    return block.find(part) != std::string::npos;
  };
  const bool small =
      (!Schema::Default().IsOpaque(block) && !has("Plant_Crop") && !has("Plant_Coral")) ||
      has("Deco_") || has("Air_Block") || has("Barrier") || has("Editor_");
  for (const Rule& rule : kRules) {
    if (has(rule.part)) return {rule.name, Rgb::Of(rule.colour), rule.tinted, small};
  }
  return {"other", Rgb::Of(0xb070d0), 0, small};
}

Material MaterialOfFluid(const std::string& fluid) {
  if (fluid.find("Water") != std::string::npos) return {"water", Rgb::Of(0x2a62c8)};
  if (fluid.find("Lava") != std::string::npos) return {"lava", Rgb::Of(0xff6a10)};
  return {"other fluids", Rgb::Of(0x86b030)};
}

}  // namespace

map::Looks MapLooks() {
  return {&games::TraitsOf(""), MaterialOfBlock, MaterialOfFluid, false, 115};
}

}  // namespace worldkeep::hytale
