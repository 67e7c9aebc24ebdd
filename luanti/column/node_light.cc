#include "luanti/column/node_light.h"

#include <algorithm>
#include <optional>

#include "chunks/column_access.h"

namespace worldkeep::luanti {
namespace {

constexpr NodeLight kClear{true, true};
constexpr NodeLight kMurky{true, false};
constexpr NodeLight kSolid{};

// The first counts whose word is among those of the name. The values are Minetest Game's.
constexpr auto kByWord = std::to_array<std::pair<std::string_view, NodeLight>>({
    {"with", kSolid},  // dirt with grass
    {"block", kSolid},
    {"furnace_active", {false, false, 8}},
    {"torch", {true, true, 12}},
    {"meselamp", {true, true, 14}},
    {"post_light", {true, true, 14}},
    {"lava", {true, false, 13}},
    {"flame", {true, true, 13}},
    {"default_mese", {true, false, 3}},
    {"stair", kMurky},
    {"slab", kMurky},
    {"glass", kClear},
    {"xpanes", kClear},
    {"doors", kClear},
    {"chest", kClear},
    {"fence", kClear},
    {"ladder", kClear},
    {"sign", kClear},
    {"rail", kClear},
    {"sapling", kClear},
    {"flowers", kClear},
    {"grass", kClear},
    {"junglegrass", kClear},
    {"fern", kClear},
    {"shrub", kClear},
    {"papyrus", kClear},
    {"apple", kClear},
    {"wheat", kClear},
    {"cotton", kClear},
    {"water", kMurky},
    {"leaves", kMurky},
    {"jungleleaves", kMurky},
    {"needles", kMurky},
    {"default_ice", kMurky},
    {"default_snow", kMurky},
    {"walls", kMurky},
    {"beds", kMurky},
    {"stone", kSolid},
    {"cobble", kSolid},
    {"brick", kSolid},
    {"stonebrick", kSolid},
    {"sandstone", kSolid},
    {"obsidian", kSolid},
    {"dirt", kSolid},
    {"sand", kSolid},
    {"gravel", kSolid},
    {"clay", kSolid},
    {"tree", kSolid},
    {"wood", kSolid},
    {"wool", kSolid},
});

std::optional<NodeLight> ByName(const std::string& name) {
  std::string words = '_' + name + '_';
  std::ranges::replace(words, ':', '_');
  for (const auto& [word, light] : kByWord) {
    if (words.find('_' + std::string(word) + '_') != std::string::npos) return light;
  }
  return std::nullopt;
}

}  // namespace

Beside::Beside(int32_t index) : cells{index + kMapCells, index - kMapCells} {
  constexpr int kLast = kSectionSize - 1;
  if (XFromBlockInColumn(index) > 0) cells[count++] = index - 1;
  if (XFromBlockInColumn(index) < kLast) cells[count++] = index + 1;
  if (ZFromBlockInColumn(index) > 0) cells[count++] = index - kSectionSize;
  if (ZFromBlockInColumn(index) < kLast) cells[count++] = index + kSectionSize;
}

const std::vector<NodeLights::Evidence>& NodeLights::Survey::In(int32_t y, const Section& section) {
  const auto [found, added] = by_section.try_emplace(y, section.names.size());
  if (!added) return found->second;
  const std::array<const Section*, 3> around = {sections.Find(y - 1), &section,
                                                sections.Find(y + 1)};
  const auto param1 = [&around](int32_t cell) {
    const Section* in = around[(cell >> 15) + 1];
    return in == nullptr ? 0 : in->param1[cell & (kSectionCells - 1)];
  };
  const Section* was = earlier == nullptr ? nullptr : earlier->Find(y);
  const auto air = std::ranges::find(section.names, kAir) - section.names.begin();
  for (int cell = 0; cell < kSectionCells; ++cell) {
    if (section.ids[cell] == air) continue;
    Evidence& seen = found->second[section.ids[cell]];
    const int day = section.param1[cell] & 15;
    const int night = section.param1[cell] >> 4;
    const Beside beside(cell);
    int most_by_day = 0;
    int most_by_night = 0;
    for (const int32_t other : beside) {
      most_by_day = std::max(most_by_day, param1(other) & 15);
      most_by_night = std::max(most_by_night, param1(other) >> 4);
    }
    if (day == 0 || night > day || night == kSunlight) {
      seen.unlit += night > 0 || most_by_day > 1 ? 1 : 0;
      continue;
    }
    ++seen.lit;
    if (was == nullptr || was->param1[cell] != section.param1[cell]) ++seen.brought;
    if (day == kSunlight) ++seen.sunlit;
    if (day < kSunlight && (param1(beside.cells[0]) & 15) == kSunlight) ++seen.shaded;
    seen.least_by_night = std::min(seen.least_by_night, night);
    if (!beside.at_border() && night > 0 && night >= most_by_night) ++seen.peaks;
  }
  return found->second;
}

NodeLights::Evidence NodeLights::Survey::Of(const std::string& name) {
  constexpr int kEnough = 256;
  Evidence sum;
  // From the top, since the light is there.
  for (auto each = sections.holders().rbegin();
       each != sections.holders().rend() && sum.lit + sum.unlit < kEnough; ++each) {
    const auto* holder = each->second->As<Document>();
    const Array* names = holder == nullptr ? nullptr : PaletteKeys(*holder, "Block", "Blocks");
    if (names == nullptr || std::ranges::count(*names, Value(name)) == 0) continue;
    const Section* section = sections.Find(each->first);
    if (section == nullptr) continue;
    const auto id = std::ranges::find(section->names, name) - section->names.begin();
    const Evidence& seen = In(each->first, *section)[id];
    sum = {sum.lit + seen.lit,
           sum.unlit + seen.unlit,
           sum.sunlit + seen.sunlit,
           sum.shaded + seen.shaded,
           std::min(sum.least_by_night, seen.least_by_night),
           sum.peaks + seen.peaks,
           sum.brought + seen.brought};
  }
  return sum;
}

NodeLight NodeLights::Of(const std::string& name) {
  if (name == kAir) return kClear;
  if (name == kIgnore || name == kEmpty) return kSolid;
  const auto [found, added] = known_.try_emplace(name);
  NodeLight& light = found->second;
  if (!added) return light;
  const std::optional<NodeLight> named = ByName(name);
  light = named.value_or(kSolid);
  Evidence seen = before_.Of(name);
  if (seen.lit + seen.unlit == 0) {
    seen = given_.Of(name);
    // A renamed node has the light of the old one, which says less than a name that is known.
    if (seen.lit == 0 || (named && seen.brought == 0)) return light;
    seen.unlit = 0;
  }
  if (seen.lit <= seen.unlit) return light = {false, false, light.passes ? 0 : light.source};
  light.passes = true;
  if (seen.sunlit + seen.shaded > 0) light.passes_sun = seen.sunlit > seen.shaded;
  light.source = seen.peaks > 0 ? seen.least_by_night : std::min(light.source, seen.least_by_night);
  return light;
}

}  // namespace worldkeep::luanti
