#include "luanti/materials.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <sstream>

#include "luanti/column/section.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

using map::Material;
using map::Rgb;

struct ColourRule {
  std::string_view words;  // of the name
  std::string_view name;
  uint32_t colour;
};

// The first that fits counts.
constexpr auto kColourRules = std::to_array<ColourRule>({
    {"with_snow", "snow", 0xf2f6fa},
    {"with_dry_grass", "dry grass", 0xb0a050},
    {"with_grass", "grass", 0x62a03c},
    {"grass_block", "grass", 0x62a03c},
    {"rainforest_litter", "forest floor", 0x4e4a20},
    {"litter", "forest floor", 0x6a5530},
    {"with_moss", "moss", 0x647a3a},
    {"stone_with", "ore", 0xa89868},
    {"water", "water", 0x2a62c8},
    {"lava", "lava", 0xff6a10},
    {"wood", "timber", 0xc49a5c},
    {"junglewood", "timber", 0x6b4428},
    {"planks", "timber", 0xc49a5c},
    {"fence", "timber", 0xc49a5c},
    {"doors", "timber", 0xc49a5c},
    {"chest", "furniture", 0xf0a030},
    {"furnace", "furniture", 0xf0a030},
    {"bookshelf", "furniture", 0xf0a030},
    {"beds", "furniture", 0xf0a030},
    {"default_brick", "brick", 0xa5503c},
    {"brick", "masonry", 0xbdb5ab},
    {"stonebrick", "masonry", 0xbdb5ab},
    {"cobble", "masonry", 0xa09a94},
    {"mossycobble", "masonry", 0x8a9678},
    {"glass", "glass", 0xcfe8f0},
    {"xpanes", "glass", 0xcfe8f0},
    {"needles", "trees", 0x1c4a30},
    {"jungleleaves", "trees", 0x1a4c1a},
    {"acacia_leaves", "trees", 0x5f8a28},
    {"aspen_leaves", "trees", 0x4f8428},
    {"leaves", "trees", 0x26621f},
    {"tree", "wood", 0x6b4a2a},
    {"jungletree", "wood", 0x54391e},
    {"stem", "wood", 0x6b4a2a},
    {"cactus", "plants", 0x3f7a34},
    {"papyrus", "plants", 0x6a9a3a},
    {"waterlily", "plants", 0x5a9a3a},
    {"coral", "coral", 0xd8708a},
    {"soil", "fields", 0x5e4028},
    {"farming", "crops", 0xb9b030},
    {"snow", "snow", 0xf2f6fa},
    {"snowblock", "snow", 0xf2f6fa},
    {"ice", "ice", 0xaed4f0},
    {"desert_sand", "desert", 0xd0a866},
    {"desert_stone", "desert", 0x94583c},
    {"desert_sandstone", "desert", 0xc09a68},
    {"silver_sand", "sand", 0xc6c4ba},
    {"sandstone", "sandstone", 0xc9bc8a},
    {"sand", "sand", 0xdcd2a0},
    {"gravel", "gravel", 0x958d84},
    {"clay", "clay", 0xb0b0b0},
    {"permafrost", "soil", 0x4e463c},
    {"dry_dirt", "soil", 0xa88060},
    {"dirt", "soil", 0x7a5634},
    {"obsidian", "dark rock", 0x24222c},
    {"coalblock", "dark rock", 0x3a3a3a},
    {"stone", "rock", 0x7c7a78},
    {"mese", "metal", 0xe8e020},
    {"goldblock", "metal", 0xe8c428},
    {"steelblock", "metal", 0xc9d2da},
    {"copperblock", "metal", 0xc08048},
    {"diamondblock", "metal", 0x8adce0},
    {"torch", "lights", 0xffd860},
    {"lamp", "lights", 0xffe890},
    {"meselamp", "lights", 0xffe890},
    {"mesecons", "circuits", 0xd8c020},
    {"rail", "rails", 0x8a7860},
    {"white", "dyed", 0xe6e6e6},
    {"grey", "dyed", 0x8a8a8a},
    {"black", "dyed", 0x222222},
    {"red", "dyed", 0xb82424},
    {"orange", "dyed", 0xe06a20},
    {"yellow", "dyed", 0xf0dc20},
    {"green", "dyed", 0x4cb830},
    {"cyan", "dyed", 0x18949c},
    {"blue", "dyed", 0x1c54a8},
    {"violet", "dyed", 0x6a1cb0},
    {"magenta", "dyed", 0xc81c78},
    {"pink", "dyed", 0xf08c8c},
    {"brown", "dyed", 0x603410},
});

// The map shows the ground beneath these.
constexpr auto kSmallWords =
    std::to_array<std::string_view>({"grass", "junglegrass", "fern", "shrub", "flowers", "sapling",
                                     "butterflies", "fireflies", "apple"});

Material MaterialByName(const std::string& node) {
  std::string words = '_' + node + '_';
  std::ranges::replace(words, ':', '_');
  const auto has = [&words](std::string_view part) {
    return words.find(fmt::format("_{}_", part)) != std::string::npos;
  };
  const auto* rule = std::ranges::find_if(kColourRules, has, &ColourRule::words);
  if (rule != kColourRules.end() && (!has("flowers") || has("waterlily"))) {
    return {rule->name, Rgb::Of(rule->colour), 0, false,
            rule->name == "water" || rule->name == "lava"};
  }
  return {"other", Rgb::Of(0xb070d0), 0,
          node == kAir || node == kIgnore || std::ranges::any_of(kSmallWords, has)};
}

}  // namespace

absl::StatusOr<map::Looks> MapLooks(std::string_view colours) {
  const auto given = std::make_shared<std::map<std::string, Rgb>>();
  int number = 0;
  if (colours.starts_with("\xef\xbb\xbf")) colours.remove_prefix(3);
  for (const std::string_view line : Split(colours, '\n')) {
    ++number;
    std::istringstream words{std::string(line.substr(0, line.find('#')))};
    std::string name;
    Rgb colour;
    if (!(words >> name)) continue;
    words >> colour.red >> colour.green >> colour.blue;
    const auto [least, most] = std::minmax({colour.red, colour.green, colour.blue});
    if (!words || least < 0 || most > 255)
      return Invalid("line {}: expected a node's name, and red, green and blue from 0 to 255",
                     number);
    (*given)[name] = colour;
  }
  const auto of_block = [given](const std::string& node) {
    Material material = MaterialByName(node);
    if (const auto found = given->find(node); found != given->end())
      material.colour = found->second;
    return material;
  };
  return map::Looks{&games::TraitsOf(games::kLuanti), of_block, of_block, true, 1};
}

}  // namespace worldkeep::luanti
