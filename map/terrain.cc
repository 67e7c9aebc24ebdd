#include "map/terrain.h"

#include <algorithm>

namespace worldkeep::map {
namespace {

constexpr size_t kNamesRemembered = 100'000;

struct Ray {
  const Material* fluid = nullptr;
  int32_t surface = 0;  // of that
  bool done = false;
};

Top Seen(const Material& block, int32_t y, uint32_t tint, const Ray& ray) {
  const Rgb colour =
      (tint & 0xffffff) == 0 ? block.colour : Mix(block.colour, Rgb::Of(tint), block.tinted);
  if (ray.fluid == nullptr) return {block.name, colour, static_cast<float>(y)};
  // Shallow water shows its bed, and deep water is dark.
  const float depth = std::min(static_cast<float>(ray.surface - y), 30.0F);
  const float clear = ray.fluid->name == "water" ? std::max(0.0F, 0.38F - 0.05F * depth) : 0;
  return {ray.fluid->name, Mix(ray.fluid->colour * (1.08F - 0.014F * depth), colour, clear),
          static_cast<float>(ray.surface)};
}

}  // namespace

TerrainView::Materials TerrainView::MaterialsOf(const Palette<std::string>& palette, bool fluids) {
  Materials materials;
  for (const auto& entry : palette.layout().entries) {
    auto found = known_.find({fluids, entry.key});
    if (found == known_.end())
      found = known_
                  .emplace(std::pair(fluids, entry.key),
                           fluids ? looks_.of_fluid(entry.key) : looks_.of_block(entry.key))
                  .first;
    materials.push_back(entry.key == kEmpty || found->second.small ? nullptr : &found->second);
  }
  if (std::ranges::count(materials, nullptr) == std::ssize(materials)) materials.clear();
  return materials;
}

bool TerrainView::IsGenerated(const ChunkColumn& column, int at) const {
  return looks_.game->ungenerated.empty() ||
         std::ranges::any_of(column.sections, [&](const auto& section) {
           const auto* cells = section.second.template Get<BlockSection>();
           return cells != nullptr && !looks_.game->IsVoid(cells->blocks.Get(at));
         });
}

std::array<Top, kMapCells> TerrainView::Of(const Holder<ChunkStore>& column) {
  if (known_.size() > kNamesRemembered) known_.clear();
  std::array<Top, kMapCells> tops{};
  std::array<Ray, kMapCells> rays{};
  const auto* sections = column.Get<ChunkColumn>();
  const auto* surface = column.Get<BlockChunk>();
  if (sections == nullptr) return tops;
  const int32_t ceiling = slice_.value_or(INT32_MAX);
  for (auto each = sections->sections.rbegin();
       each != sections->sections.rend() && !std::ranges::all_of(rays, &Ray::done); ++each) {
    const auto* blocks = each->second.Get<BlockSection>();
    const auto* fluids = each->second.Get<FluidSection>();
    const Materials solid = blocks == nullptr ? Materials() : MaterialsOf(blocks->blocks, false);
    const Materials liquid = fluids == nullptr ? Materials() : MaterialsOf(fluids->fluids, true);
    const int32_t bottom = each->first * kSectionSize;
    for (int at = 0; at < kMapCells && !(solid.empty() && liquid.empty()); ++at) {
      Ray& ray = rays[at];
      for (int32_t y = std::min(bottom + kSectionSize - 1, ceiling); y >= bottom && !ray.done;
           --y) {
        const int cell = (y - bottom) * kMapCells + at;
        const Material* fluid = liquid.empty() ? nullptr : liquid[fluids->fluids.EntryAt(cell)];
        if (fluid != nullptr && ray.fluid == nullptr) ray = {fluid, y};
        const Material* block = solid.empty() ? nullptr : solid[blocks->blocks.EntryAt(cell)];
        if (block != nullptr && block->liquid && ray.fluid == nullptr) ray = {block, y};
        if (block == nullptr || block->liquid) continue;
        tops[at] = Seen(*block, y, surface == nullptr ? 0 : surface->tints[at], ray);
        ray.done = true;
      }
    }
  }
  for (int at = 0; at < kMapCells; ++at) {
    const Ray& ray = rays[at];
    Top& top = tops[at];
    if (!ray.done && ray.fluid != nullptr)
      top = {ray.fluid->name, ray.fluid->colour, static_cast<float>(ray.surface)};
    if (top.material.empty() && !IsGenerated(*sections, at)) continue;
    if (top.material.empty()) top = {"only air", Rgb::Of(0x3c4858)};
    // What the slice cuts is bright, and the floors beneath its air are dim.
    if (slice_ && top.height < static_cast<float>(ceiling)) top.colour = top.colour * 0.4F;
  }
  return tops;
}

}  // namespace worldkeep::map
