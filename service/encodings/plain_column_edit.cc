#include <algorithm>
#include <set>

#include "chunks/section_change.h"
#include "service/encodings/plain_column.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "wire/plain_document.h"

namespace worldkeep {
namespace {

const Schema::BuiltIns& Types() { return Schema::Default().types(); }

// Runs `edit` on the holder's component, which is added if there is none.
template <class T, class Edit>
absl::Status Change(Holder<ChunkStore>& holder, ComponentType<ChunkStore, T> type,
                    const Edit& edit) {
  if (T* component = holder.Ensure(type)) return edit(*component);
  return FailedPrecondition(
      "component {} is kept as it came and cannot be changed; remove it to replace it",
      type.name());
}

template <class Key, class Cells>
absl::StatusOr<Palette<Key>> PaletteFromPlain(const Cells& in) {
  if (in.palette().empty() || in.palette_size() > kSectionCells) {
    return Invalid("a palette has 1 to {} entries, not {}", kSectionCells, in.palette_size());
  }
  if (!in.indices().empty() && in.indices_size() != kSectionCells) {
    return Invalid("expected {} indices or none, not {}", kSectionCells, in.indices_size());
  }
  if (!in.indices().empty() && !in.cells().empty())
    return Invalid("give `indices` or `cells`, not both");
  typename Palette<Key>::Layout layout;
  for (const auto& key : in.palette()) {
    if constexpr (std::integral<Key>) {
      if (!std::in_range<Key>(key)) return Invalid("{} is too large for its palette", key);
    }
    layout.entries.push_back({static_cast<uint16_t>(layout.entries.size()), static_cast<Key>(key)});
  }
  std::string planes(size_t{2} * in.indices_size(), '\0');
  for (int cell = 0; cell < in.indices_size(); ++cell) {
    const uint32_t index = in.indices(cell);
    if (index >= layout.entries.size()) {
      return Invalid("cell {} has index {}, beyond the palette", cell, index);
    }
    planes[cell] = static_cast<char>(index);
    planes[kSectionCells + cell] = static_cast<char>(index >> 8);
  }
  layout.cells = in.cells().empty() ? Bytes(std::move(planes)) : Bytes(in.cells());
  return Palette<Key>::FromLayout(std::move(layout));
}

// Returns whether any cell changed.
template <class Key, class Cells>
absl::StatusOr<bool> EditPalette(const char* field, Palette<Key>& palette, const Cells& in) {
  absl::StatusOr<Palette<Key>> given = PaletteFromPlain<Key>(in);
  WK_RETURN_IF_ERROR(At(field, given.status()));
  const bool uniform = given->layout().cells.empty();
  const int cells = uniform && palette.layout().cells.empty() ? 1 : kSectionCells;
  for (int cell = 0; cell < cells; ++cell) {
    if (palette.Get(cell) == given->Get(cell)) continue;
    if (std::ssize(std::set(in.palette().begin(), in.palette().end())) < in.palette_size()) {
      return Invalid("{}: the palette repeats an entry", field);
    }
    palette = *std::move(given);
    if (uniform) palette.Fill(palette.Get(0));
    return true;
  }
  return false;
}

// Light that is sent back as it was `before` is not new.
absl::Status EditLight(Light& light, const Light& before, const v1::NumberedCells* cells,
                       const std::string& tree) {
  if (cells != nullptr && !tree.empty()) return Invalid("light: give cells or a tree, not both");
  std::array<uint16_t, kSectionCells> values{};
  if (cells != nullptr) {
    const auto given = PaletteFromPlain<uint16_t>(*cells);
    WK_RETURN_IF_ERROR(At("light", given.status()));
    for (int cell = 0; cell < kSectionCells; ++cell) values[cell] = given->Get(cell);
  } else {
    WK_ASSIGN_OR_RETURN(const Light given, Light::FromLayout({Bytes(tree)}));
    std::ranges::copy(given.Values(), values.begin());
  }
  if (!before.current() || !std::ranges::equal(values, before.Values())) light.SetValues(values);
  return absl::OkStatus();
}

// One beyond the game's may stay where it is.
absl::Status EditRotation(Palette<uint8_t>& rotation, const v1::NumberedCells& in, bool any) {
  const Palette<uint8_t> before = rotation;
  WK_ASSIGN_OR_RETURN(const bool changed, EditPalette("rotation", rotation, in));
  for (int cell = 0; changed && !any && cell < kSectionCells; ++cell) {
    if (rotation.Get(cell) != before.Get(cell))
      WK_RETURN_IF_ERROR(CheckRotation(rotation.Get(cell)));
  }
  return absl::OkStatus();
}

absl::Status EditBlocks(BlockSection& blocks, const v1::Section& in, bool any_rotation) {
  if (in.has_blocks())
    WK_RETURN_IF_ERROR(EditPalette("blocks", blocks.blocks, in.blocks()).status());
  if (in.has_rotation())
    WK_RETURN_IF_ERROR(EditRotation(blocks.rotation, in.rotation(), any_rotation));
  if (in.has_filler())
    WK_RETURN_IF_ERROR(EditPalette("filler", blocks.filler, in.filler()).status());
  if (!in.ticking().cells().empty() && !in.ticking().bits().empty())
    return Invalid("ticking: give `cells` or `bits`, not both");
  if (in.has_ticking()) {
    absl::StatusOr<TickingSet> given = TickingSet::FromBytes(Bytes(in.ticking().bits()));
    WK_RETURN_IF_ERROR(At("ticking", given.status()));
    blocks.ticking = *std::move(given);
  }
  for (const uint32_t cell : in.ticking().cells()) {
    if (cell >= kSectionCells) return Invalid("ticking: there is no cell {}", cell);
    blocks.ticking.Set(static_cast<int>(cell), true);
  }
  if (in.has_migration_version()) blocks.migration_version = in.migration_version();
  return absl::OkStatus();
}

absl::Status EditLevels(const char* field, Levels& levels, const std::string& in) {
  absl::StatusOr<Levels> given = Levels::FromBytes(Bytes(in));
  WK_RETURN_IF_ERROR(At(field, given.status()));
  levels = *std::move(given);
  return absl::OkStatus();
}

// The name and the level of each cell that changes are made to agree. `blocks` may be null.
absl::Status EditFluids(FluidSection& fluids, BlockSection* blocks, const v1::Section& in) {
  const FluidSection before = fluids;
  bool changed = false;
  if (in.has_fluids()) {
    WK_ASSIGN_OR_RETURN(changed, EditPalette("fluids", fluids.fluids, in.fluids()));
  }
  if (in.has_fluid_levels())
    WK_RETURN_IF_ERROR(EditLevels("fluid_levels", fluids.levels, in.fluid_levels()));
  if (!changed && fluids.levels.bytes() == before.levels.bytes()) return absl::OkStatus();
  for (int cell = 0; cell < kSectionCells; ++cell) {
    const std::string& name = fluids.fluids.Get(cell);
    uint8_t level = fluids.levels.Get(cell);
    if (name == before.fluids.Get(cell) && level == before.levels.Get(cell)) continue;
    if (name == kEmpty || !in.has_fluid_levels()) level = LevelFor(name, level);
    fluids.levels.Set(cell, level);
    if (level == 0) fluids.fluids.Set(cell, kEmpty);
  }
  if (blocks == nullptr) return absl::OkStatus();
  blocks->local_light.Invalidate();
  blocks->global_light.Invalidate();
  return absl::OkStatus();
}

template <class Message>
absl::StatusOr<Holder<ChunkStore>> EditTrees(Document holder, const Message& in) {
  WK_RETURN_IF_ERROR(EditComponents(holder, in.components(), in.remove_components()));
  return Holder<ChunkStore>::Decode(Schema::Default().chunks(), std::move(holder));
}

absl::Status EditSection(Holder<ChunkStore>& section, const v1::Section& in) {
  WK_ASSIGN_OR_RETURN(section, EditTrees(section.Encode(), in));
  const BlockSection before =
      section.Get<BlockSection>() == nullptr ? BlockSection() : *section.Get<BlockSection>();
  const bool local = in.has_local_light() || !in.local_light_tree().empty();
  const bool global = in.has_global_light() || !in.global_light_tree().empty();
  if (in.has_blocks() || in.has_rotation() || in.has_filler() || in.has_ticking() || local ||
      global || in.has_migration_version()) {
    const bool any_rotation = section.Get<GameData>() != nullptr;
    WK_RETURN_IF_ERROR(
        Change(section, Types().block, [&](auto& to) { return EditBlocks(to, in, any_rotation); }));
  }
  if (in.has_fluids() || in.has_fluid_levels()) {
    WK_RETURN_IF_ERROR(Change(section, Types().fluid, [&](auto& to) {
      return EditFluids(to, section.Get<BlockSection>(), in);
    }));
  }
  auto* blocks = section.Get<BlockSection>();
  if (local) {
    WK_RETURN_IF_ERROR(EditLight(blocks->local_light, before.local_light,
                                 in.has_local_light() ? &in.local_light() : nullptr,
                                 in.local_light_tree()));
  }
  if (global) {
    WK_RETURN_IF_ERROR(EditLight(blocks->global_light, before.global_light,
                                 in.has_global_light() ? &in.global_light() : nullptr,
                                 in.global_light_tree()));
  }
  if (!in.has_support()) return absl::OkStatus();
  return Change(section, Types().block_physics,
                [&](auto& to) { return EditLevels("support", to.support, in.support()); });
}

absl::Status EditSections(ChunkColumn& column, const v1::Column& in, SectionChanges& changes) {
  WK_RETURN_IF_ERROR(MakeRoomForSections(in.sections_size()));
  for (const int32_t y : in.remove_sections()) {
    if (column.sections.erase(y) > 0) changes.Add(y, {false, false, false});
  }
  for (const v1::Section& section : in.sections()) {
    changes.Add(section.y(),
                {section.has_rotation(), section.has_filler(), section.has_support(), false});
    auto& holder =
        column.sections.emplace(section.y(), Schema::Default().NewSection()).first->second;
    WK_RETURN_IF_ERROR(At(fmt::format("section {}", section.y()), EditSection(holder, section)));
  }
  return absl::OkStatus();
}

template <class T, class Numbers>
absl::Status EditMap(const char* field, std::array<T, kMapCells>& map, const Numbers& in) {
  if (!in.empty() && in.size() != kMapCells) {
    return Invalid("{}: expected {} values, not {}", field, kMapCells, in.size());
  }
  for (int cell = 0; cell < in.size(); ++cell) {
    if (!std::in_range<T>(in[cell])) return Invalid("{}: {} is out of range", field, in[cell]);
    map[cell] = static_cast<T>(in[cell]);
  }
  return absl::OkStatus();
}

absl::Status EditEnvironments(EnvironmentChunk& environments, const v1::Environments& in) {
  EnvironmentChunk::Layout layout;
  for (const auto& name : in.names()) layout.names.push_back({name.id(), name.name()});
  if (!in.runs().empty() && !in.run_bytes().empty())
    return Invalid("environments: give `runs` or `run_bytes`, not both");
  std::string& runs = layout.runs.Edit();
  runs = in.run_bytes();
  for (const auto& cell : in.runs()) {
    if (cell.ids_size() != cell.tops_size() + 1) {
      return Invalid("environments: runs have one more id than tops");
    }
    PutLittle<int32_t>(runs, cell.tops_size());
    for (const int32_t top : cell.tops()) PutLittle(runs, top);
    for (const int32_t id : cell.ids()) PutLittle(runs, id);
  }
  absl::StatusOr<EnvironmentChunk> given = EnvironmentChunk::FromLayout(std::move(layout));
  WK_RETURN_IF_ERROR(At("environments", given.status()));
  environments = *std::move(given);
  return absl::OkStatus();
}

template <class Store>
absl::StatusOr<Holder<Store>> DecodeHolder(const Registry<Store>& registry, const v1::Holder& in) {
  WK_ASSIGN_OR_RETURN(Document holder, HolderFromPlain(in));
  return Holder<Store>::Decode(registry, std::move(holder));
}

// The list takes the places of those that it replaces, so the others keep their order.
absl::Status EditBlockEntities(BlockComponentChunk& chunk, const v1::BlockEntities& in) {
  const Heights heights = SectionRangeOf(in);
  const auto is_within = [heights](int32_t index) {
    return heights.Contains(SectionOf(BlockInColumn({}, index)).y);
  };
  std::vector<BlockEntity> given;
  std::set<int32_t> taken;
  for (const auto& entry : in.entries()) {
    const BlockPos at{entry.x(), entry.y(), entry.z()};
    const std::string place = fmt::format("the block entity at {},{},{}", at.x, at.y, at.z);
    const int32_t index = IndexBlockInColumn(at.x, at.y, at.z);
    if (BlockInColumn({}, index) != at) return Invalid("{}: x and z are 0 to 31", place);
    if (!is_within(index)) return Invalid("{}: is outside the sections of the list", place);
    if (!taken.insert(index).second) return Invalid("{}: is given twice", place);
    auto holder = DecodeHolder(Schema::Default().chunks(), entry.holder());
    WK_RETURN_IF_ERROR(At(place, holder.status()));
    given.push_back({index, *std::move(holder)});
  }
  auto next = given.begin();
  for (BlockEntity& old : std::exchange(chunk.block_entities, {})) {
    if (!is_within(old.index)) {
      chunk.block_entities.push_back(std::move(old));
    } else if (next != given.end()) {
      chunk.block_entities.push_back(std::move(*next++));
    }
  }
  std::move(next, given.end(), std::back_inserter(chunk.block_entities));
  return absl::OkStatus();
}

absl::Status EditEntities(EntityChunk& chunk, const v1::Entities& in) {
  chunk.entities.clear();
  for (const v1::Holder& each : in.holders()) {
    auto holder = DecodeHolder(Schema::Default().entities(), each);
    WK_RETURN_IF_ERROR(AtKey("entities", AtIndex(chunk.entities.size(), holder.status())));
    chunk.entities.push_back(*std::move(holder));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Document> EditColumn(Document column, ColumnPos position, const v1::Column& edit,
                                    Spill& spill) {
  WK_ASSIGN_OR_RETURN(Holder<ChunkStore> holder, EditTrees(std::move(column), edit));
  // Otherwise neither the list nor the rules for changed blocks would say what stays there.
  if (const Heights listed = SectionRangeOf(edit.block_entities()); listed != Heights()) {
    const auto within = std::bind_front(&Heights::Contains, listed);
    if (!std::ranges::all_of(edit.sections(), within, &v1::Section::y) ||
        !std::ranges::all_of(edit.remove_sections(), within))
      return Invalid("a section lies outside those of `block_entities`");
  }
  SectionChanges changes(Schema::Default(), holder, position);
  absl::Status status;
  const auto change_if = [&](bool named, auto type, const auto& change) {
    if (named && status.ok()) status = Change(holder, type, change);
  };
  change_if(!edit.sections().empty() || !edit.remove_sections().empty(), Types().chunk_column,
            [&](auto& to) { return EditSections(to, edit, changes); });
  change_if(!edit.heights().empty(), Types().block_chunk, [&](auto& to) {
    absl::Status edited = EditMap("heights", to.heights, edit.heights());
    std::ranges::replace(to.heights, kNoHeight, to.no_height);
    return edited;
  });
  change_if(!edit.tints().empty(), Types().block_chunk,
            [&](auto& to) { return EditMap("tints", to.tints, edit.tints()); });
  change_if(edit.has_environments(), Types().environment_chunk,
            [&](auto& to) { return EditEnvironments(to, edit.environments()); });
  change_if(edit.has_block_entities(), Types().block_component_chunk,
            [&](auto& to) { return EditBlockEntities(to, edit.block_entities()); });
  change_if(edit.has_entities(), Types().entity_chunk,
            [&](auto& to) { return EditEntities(to, edit.entities()); });
  WK_RETURN_IF_ERROR(status);
  WK_RETURN_IF_ERROR(changes.Finish(
      holder, {.heights = !edit.heights().empty(), .block_entities = edit.has_block_entities()},
      spill));
  return holder.Encode();
}

}  // namespace worldkeep
