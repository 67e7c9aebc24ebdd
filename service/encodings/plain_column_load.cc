#include <algorithm>

#include "service/encodings/plain_column.h"
#include "util/errors.h"
#include "util/working_memory.h"
#include "wire/plain_document.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {
namespace {

using Part = v1::Portion;

template <class Key, class Cells>
void PaletteToPlain(const Palette<Key>& palette, Cells& out) {
  if (palette.layout().cells.empty()) return out.add_palette(palette.Get(0));
  for (const auto& entry : palette.layout().entries) out.add_palette(entry.key);
  out.mutable_indices()->Reserve(kSectionCells);
  for (int cell = 0; cell < kSectionCells; ++cell) {
    out.mutable_indices()->AddAlreadyReserved(palette.EntryAt(cell));
  }
}

// The palette goes in the order of its ids, so that the cells can mostly go as they are.
template <class Key, class Cells>
void PaletteToCompact(const Palette<Key>& palette, Cells& out) {
  const auto& layout = palette.layout();
  if (layout.cells.empty()) return out.add_palette(palette.Get(0));
  auto entries = layout.entries;
  std::ranges::sort(entries, {}, &Palette<Key>::Entry::id);
  for (auto& entry : entries) out.add_palette(std::move(entry.key));
  std::string& cells = *out.mutable_cells();
  cells = layout.cells.view();
  if (entries.back().id + size_t{1} == entries.size()) return;
  std::vector<uint16_t> position_of_id(entries.back().id + 1);
  for (size_t i = 0; i < entries.size(); ++i) position_of_id[entries[i].id] = i;
  const uint16_t* positions = position_of_id.data();
  auto* low = reinterpret_cast<uint8_t*>(cells.data());
  if (cells.size() == kSectionCells) {
    for (int cell = 0; cell < kSectionCells; ++cell) low[cell] = positions[low[cell]];
    return;
  }
  for (int cell = 0; cell < kSectionCells; ++cell) {
    const uint16_t position = positions[low[cell] | low[kSectionCells + cell] << 8];
    low[cell] = position;
    low[kSectionCells + cell] = position >> 8;
  }
  if (entries.size() <= 256) cells.resize(kSectionCells);
}

void LightToPlain(const Light& light, v1::NumberedCells& out) {
  Palette<uint16_t> palette;
  const std::vector<uint16_t> values = light.Values();
  for (int cell = 0; cell < kSectionCells; ++cell) palette.Set(cell, values[cell]);
  PaletteToPlain(palette, out);
}

// Takes from a holder the components that have fields of their own, and sends the rest as trees.
class Unloader {
 public:
  explicit Unloader(Holder<ChunkStore> holder) : holder_(std::move(holder)) {}

  template <class T>
  T* Take(ComponentType<ChunkStore, T> type) {
    T* component = holder_.Get<T>();
    if (component != nullptr) taken_.push_back(type.name());
    return component;
  }

  void SendRest(PlainFields& out) {
    for (const std::string& name : taken_) holder_.Remove(name);
    const Document rest = holder_.Encode();
    if (const auto* components = rest.Get<Document>("Components")) FieldsToPlain(*components, out);
  }

 private:
  Holder<ChunkStore> holder_;
  std::vector<std::string> taken_;
};

void LightsToPlain(const BlockSection& blocks, bool compact, v1::Section& out) {
  if (const Light& light = blocks.local_light; light.current()) {
    compact ? out.set_local_light_tree(std::string(light.layout().tree.view()))
            : LightToPlain(light, *out.mutable_local_light());
  }
  if (const Light& light = blocks.global_light; light.current()) {
    compact ? out.set_global_light_tree(std::string(light.layout().tree.view()))
            : LightToPlain(light, *out.mutable_global_light());
  }
}

void TickingToPlain(const TickingSet& ticking, bool compact, v1::CellSet& out) {
  if (compact) return out.set_bits(std::string(ticking.bytes().view()));
  const std::vector<uint16_t> cells = ticking.Cells();
  out.mutable_cells()->Add(cells.begin(), cells.end());
}

void SectionToPlain(Holder<ChunkStore> holder, const Form& form, v1::Section& out) {
  const Schema::BuiltIns& types = Schema::Default().types();
  const bool compact = form.encoding == v1::ENCODING_COMPACT;
  const auto send = [compact](const auto& palette, auto* cells) {
    compact ? PaletteToCompact(palette, *cells) : PaletteToPlain(palette, *cells);
  };
  Unloader section(std::move(holder));
  if (const auto* blocks = section.Take(types.block)) {
    if (form.Has(Part::PART_BLOCKS)) {
      send(blocks->blocks, out.mutable_blocks());
      send(blocks->rotation, out.mutable_rotation());
      send(blocks->filler, out.mutable_filler());
      out.set_migration_version(blocks->migration_version);
    }
    if (form.Has(Part::PART_TICKING))
      TickingToPlain(blocks->ticking, compact, *out.mutable_ticking());
    if (form.Has(Part::PART_LIGHT)) LightsToPlain(*blocks, compact, out);
  }
  if (const auto* fluids = section.Take(types.fluid); fluids && form.Has(Part::PART_FLUIDS)) {
    send(fluids->fluids, out.mutable_fluids());
    out.set_fluid_levels(std::string(fluids->levels.bytes().view()));
  }
  if (const auto* physics = section.Take(types.block_physics);
      physics && form.Has(Part::PART_BLOCKS))
    out.set_support(std::string(physics->support.bytes().view()));
  section.SendRest(*out.mutable_components());
}

// Each palette that is not uniform, and each light that may not be, takes four bytes a cell.
absl::Status MakeRoomForIndices(const ChunkColumn& column) {
  constexpr size_t kMaxBytes = size_t{256} << 20;
  const auto varies = [](const auto& palette) { return palette.layout().cells.empty() ? 0 : 1; };
  size_t lists = 0;
  for (const auto& [y, section] : column.sections) {
    if (const auto* fluids = section.Get<FluidSection>()) lists += varies(fluids->fluids);
    const auto* blocks = section.Get<BlockSection>();
    if (blocks == nullptr) continue;
    lists += varies(blocks->blocks) + varies(blocks->rotation) + varies(blocks->filler);
    for (const Light* light : {&blocks->local_light, &blocks->global_light})
      lists += light->current() ? 1 : 0;
    lists += blocks->ticking.size() > 0 ? 1 : 0;
  }
  const size_t bytes = lists * kSectionCells * sizeof(uint32_t);
  if (bytes > kMaxBytes) {
    return FailedPrecondition(
        "its cells are beyond the limit of {} MiB in PLAIN; load some heights of it, or use "
        "COMPACT",
        kMaxBytes >> 20);
  }
  NeedMemory(2 * bytes);
  return absl::OkStatus();
}

void EnvironmentsToPlain(const EnvironmentChunk& environments, bool compact,
                         v1::Environments& out) {
  for (const auto& [id, name] : environments.layout().names) {
    v1::Environments::Name& added = *out.add_names();
    added.set_id(id);
    added.set_name(name);
  }
  if (compact) return out.set_run_bytes(std::string(environments.layout().runs.view()));
  for (int cell = 0; cell < kMapCells; ++cell) {
    const auto [tops, ids] = environments.RunsAt(cell);
    v1::Environments::Runs& added = *out.add_runs();
    added.mutable_tops()->Add(tops.begin(), tops.end());
    added.mutable_ids()->Add(ids.begin(), ids.end());
  }
}

void BlockEntitiesToPlain(const BlockComponentChunk& chunk, Heights heights,
                          v1::BlockEntities& out) {
  if (heights != Heights()) {
    out.set_min_section(heights.min);
    out.set_max_section(heights.max);
  }
  for (const BlockEntity& entity : chunk.block_entities) {
    v1::BlockEntities::Entry& added = *out.add_entries();
    added.set_x(XFromBlockInColumn(entity.index));
    added.set_y(YFromBlockInColumn(entity.index));
    added.set_z(ZFromBlockInColumn(entity.index));
    HolderToPlain(entity.holder.Encode(), *added.mutable_holder());
  }
}

}  // namespace

absl::Status ColumnToPlain(Document column, const Form& form, v1::Column& out) {
  const Schema& schema = Schema::Default();
  const bool compact = form.encoding == v1::ENCODING_COMPACT;
  WK_ASSIGN_OR_RETURN(auto holder, Holder<ChunkStore>::Decode(schema.chunks(), std::move(column)));
  Unloader parts(std::move(holder));
  const auto wanted = [&](auto type, Part::Part part) {
    auto* component = parts.Take(type);
    return form.Has(part) ? component : nullptr;
  };
  if (auto* sections = wanted(schema.types().chunk_column, Part::PART_SECTIONS)) {
    if (!compact) WK_RETURN_IF_ERROR(MakeRoomForIndices(*sections));
    for (auto& [y, section] : sections->sections) {
      v1::Section& added = *out.add_sections();
      added.set_y(y);
      SectionToPlain(std::move(section), form, added);
    }
  }
  if (const auto* surface = wanted(schema.types().block_chunk, Part::PART_SURFACE)) {
    out.mutable_heights()->Add(surface->heights.begin(), surface->heights.end());
    out.mutable_tints()->Add(surface->tints.begin(), surface->tints.end());
  }
  if (const auto* environments = wanted(schema.types().environment_chunk, Part::PART_ENVIRONMENTS))
    EnvironmentsToPlain(*environments, compact, *out.mutable_environments());
  if (const auto* chunk = wanted(schema.types().block_component_chunk, Part::PART_BLOCK_ENTITIES))
    BlockEntitiesToPlain(*chunk, form.heights, *out.mutable_block_entities());
  if (const auto* chunk = wanted(schema.types().entity_chunk, Part::PART_ENTITIES)) {
    v1::Entities& list = *out.mutable_entities();
    for (const auto& entity : chunk->entities) HolderToPlain(entity.Encode(), *list.add_holders());
  }
  parts.SendRest(*out.mutable_components());
  return absl::OkStatus();
}

}  // namespace worldkeep
