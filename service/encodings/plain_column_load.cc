#include "service/encodings/plain_column.h"
#include "util/errors.h"
#include "util/working_memory.h"
#include "wire/plain_document.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {
namespace {

template <class Key, class Cells>
void PaletteToPlain(const Palette<Key>& palette, Cells& out) {
  if (palette.layout().cells.empty()) return out.add_palette(palette.Get(0));
  for (const auto& entry : palette.layout().entries) out.add_palette(entry.key);
  out.mutable_indices()->Reserve(kSectionCells);
  for (int cell = 0; cell < kSectionCells; ++cell) {
    out.mutable_indices()->AddAlreadyReserved(palette.EntryAt(cell));
  }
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

void SectionToPlain(Holder<ChunkStore> holder, v1::Section& out) {
  const Schema::BuiltIns& types = Schema::Default().types();
  Unloader section(std::move(holder));
  if (const auto* blocks = section.Take(types.block)) {
    PaletteToPlain(blocks->blocks, *out.mutable_blocks());
    PaletteToPlain(blocks->rotation, *out.mutable_rotation());
    PaletteToPlain(blocks->filler, *out.mutable_filler());
    const std::vector<uint16_t> ticking = blocks->ticking.Cells();
    out.mutable_ticking()->mutable_cells()->Add(ticking.begin(), ticking.end());
    if (blocks->local_light.current())
      LightToPlain(blocks->local_light, *out.mutable_local_light());
    if (blocks->global_light.current()) {
      LightToPlain(blocks->global_light, *out.mutable_global_light());
    }
    out.set_migration_version(blocks->migration_version);
  }
  if (const auto* fluids = section.Take(types.fluid)) {
    PaletteToPlain(fluids->fluids, *out.mutable_fluids());
    out.set_fluid_levels(std::string(fluids->levels.bytes().view()));
  }
  if (const auto* physics = section.Take(types.block_physics)) {
    out.set_support(std::string(physics->support.bytes().view()));
  }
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
        "its cells are beyond the limit of {} MiB in PLAIN; take some heights of it in a view",
        kMaxBytes >> 20);
  }
  NeedMemory(2 * bytes);
  return absl::OkStatus();
}

void EnvironmentsToPlain(const EnvironmentChunk& environments, v1::Environments& out) {
  for (const auto& [id, name] : environments.layout().names) {
    v1::Environments::Name& added = *out.add_names();
    added.set_id(id);
    added.set_name(name);
  }
  for (int cell = 0; cell < kMapCells; ++cell) {
    const auto [tops, ids] = environments.RunsAt(cell);
    v1::Environments::Runs& added = *out.add_runs();
    added.mutable_tops()->Add(tops.begin(), tops.end());
    added.mutable_ids()->Add(ids.begin(), ids.end());
  }
}

}  // namespace

absl::Status ColumnToPlain(Document column, v1::Column& out) {
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(auto holder, Holder<ChunkStore>::Decode(schema.chunks(), std::move(column)));
  Unloader parts(std::move(holder));
  if (auto* sections = parts.Take(schema.types().chunk_column)) {
    WK_RETURN_IF_ERROR(MakeRoomForIndices(*sections));
    for (auto& [y, section] : sections->sections) {
      v1::Section& added = *out.add_sections();
      added.set_y(y);
      SectionToPlain(std::move(section), added);
    }
  }
  if (const auto* surface = parts.Take(schema.types().block_chunk)) {
    out.mutable_heights()->Add(surface->heights.begin(), surface->heights.end());
    out.mutable_tints()->Add(surface->tints.begin(), surface->tints.end());
  }
  if (const auto* environments = parts.Take(schema.types().environment_chunk)) {
    EnvironmentsToPlain(*environments, *out.mutable_environments());
  }
  if (const auto* chunk = parts.Take(schema.types().block_component_chunk)) {
    v1::BlockEntities& list = *out.mutable_block_entities();
    for (const BlockEntity& entity : chunk->block_entities) {
      v1::BlockEntities::Entry& added = *list.add_entries();
      added.set_x(XFromBlockInColumn(entity.index));
      added.set_y(YFromBlockInColumn(entity.index));
      added.set_z(ZFromBlockInColumn(entity.index));
      HolderToPlain(entity.holder.Encode(), *added.mutable_holder());
    }
  }
  if (const auto* chunk = parts.Take(schema.types().entity_chunk)) {
    v1::Entities& list = *out.mutable_entities();
    for (const auto& entity : chunk->entities) HolderToPlain(entity.Encode(), *list.add_holders());
  }
  parts.SendRest(*out.mutable_components());
  return absl::OkStatus();
}

}  // namespace worldkeep
