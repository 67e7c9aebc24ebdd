#include "storage/commit/save_limits.h"

#include <set>

#include "chunks/block_change.h"
#include "chunks/column_access.h"
#include "games/column_rules.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Each with its section.
std::set<std::pair<int32_t, int32_t>> RotationsBeyond(Document& column) {
  std::set<std::pair<int32_t, int32_t>> beyond;
  for (const auto& [y, section] : SectionsOf(column)) {
    const auto* holder = section->As<Document>();
    const Array* keys = holder == nullptr ? nullptr : PaletteKeys(*holder, "Block", "Rotation");
    for (size_t i = 0; keys != nullptr && i < keys->size(); ++i) {
      const auto* rotation = (*keys)[i].As<int32_t>();
      if (rotation != nullptr && *rotation >= kRotations) beyond.emplace(y, *rotation);
    }
  }
  return beyond;
}

}  // namespace

absl::Status CheckFitsInSave(const UniverseState& state, const Address& address, Document& column) {
  const Owner* world = state.catalog->Find(true, address.owner);
  if (world == nullptr || !world->info.origin.is_of_save()) return absl::OkStatus();
  const std::set<int32_t> sections = games::SectionsBeyondSave(column);
  const auto rotations = RotationsBeyond(column);
  if (sections.empty() && rotations.empty()) return absl::OkStatus();

  // What a save or an earlier release has brought must not keep the rest from being saved.
  Document stored = std::get<Document>(state.Read(address).Unpack().value_or(Document()));
  std::set<int32_t> had = games::SectionsBeyondSave(stored);
  if (!ListsSectionYs(stored)) {
    for (const SectionSlot& section : SectionsOf(stored)) had.insert(section.y);
  }
  for (const int32_t y : sections) {
    if (!had.contains(y)) WK_RETURN_IF_ERROR(CheckHeight(y, world->info.heights()));
  }
  const auto known = RotationsBeyond(stored);
  for (const auto& [y, rotation] : rotations) {
    if (!known.contains({y, rotation}))
      return At(fmt::format("section {}", y), CheckRotation(rotation));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
