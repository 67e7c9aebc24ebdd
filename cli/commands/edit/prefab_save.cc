#include <algorithm>
#include <map>

#include "chunks/column_access.h"
#include "chunks/placement.h"
#include "chunks/unread.h"
#include "cli/commands/commands.h"
#include "cli/commands/edit/prefab_file.h"
#include "cli/output/confirm.h"
#include "util/files.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::cli {
namespace {

struct PrefabSaveFlags : ReadFlags {
  std::string path;
  std::optional<Box> box;
  bool no_air = false;
  bool no_entities = false;
  bool yes = false;
};

// A prefab lists every cell, and each takes some 400 bytes while it is being written.
constexpr int64_t kMaxCells = int64_t{1} << 21;

class Cutter {
 public:
  Cutter(const games::Traits& game, const Box& box, bool air, bool entities)
      : game_(game), box_(box), air_(air), entities_(entities) {}

  absl::Status Add(const StoredObject& stored) {
    WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
    auto& object = std::get<Document>(content);
    WK_ASSIGN_OR_RETURN(const auto column,
                        Holder<ChunkStore>::Decode(Schema::Default().chunks(), object));
    AddCells(stored.address.column, object, column);
    ForEachHolder(stored.address, object, [this](const HolderLocation& spot) {
      const std::optional<BlockPos> at = spot.position ? BlockOf(*spot.position) : std::nullopt;
      if (entities_ && spot.kind == HolderLocation::Kind::kEntity && !spot.nested && at &&
          box_.Contains(*at))
        Shift(prefab_.entities.emplace_back(spot.holder), box_.min, -1);
    });
    // An entity above or below all sections lies in the nearest.
    const Heights heights{std::min(box_.min.y >> 5, kStandardSections - 1),
                          std::max(box_.max.y >> 5, 0)};
    const Contents wanted = kCells | kSupport | kBlockEntities | (entities_ ? kEntities : 0);
    return At(stored.address.ToString(), RefuseUnread(UnreadPartsOf(object, wanted, heights)));
  }

  Prefab Finish() {
    const auto order = [](BlockPos at) { return std::tuple(at.x, at.z, at.y); };
    std::ranges::sort(prefab_.blocks, {},
                      [&](const Prefab::Block& each) { return order(each.at); });
    std::ranges::sort(prefab_.fluids, {}, [&](const auto& each) { return order(each.first); });
    if (prefab_.block_id_version == 0) prefab_.block_id_version = BlockSection().migration_version;
    return std::move(prefab_);
  }

 private:
  // What cannot be read is not air, so the prefab has nothing there.
  void AddCells(ColumnPos position, Document& object, const Holder<ChunkStore>& column) {
    std::map<int32_t, const Holder<ChunkStore>*> block_entities;
    if (const auto* all = column.Get<BlockComponentChunk>()) {
      for (const BlockEntity& each : all->block_entities)
        block_entities.emplace(each.index, &each.holder);
    }
    const auto* sections = column.Get<ChunkColumn>();
    const Holder<ChunkStore> air = Schema::Default().NewSection();
    for (int32_t y = box_.min.y >> 5; y <= box_.max.y >> 5; ++y) {
      const Holder<ChunkStore>& section =
          sections != nullptr && sections->sections.contains(y) ? sections->sections.at(y) : air;
      if (!UnreadPartsOf(object, kCells, {y, y}).empty()) continue;
      const BlockSection& blocks =
          *(section.Get<BlockSection>() != nullptr ? section : air).Get<BlockSection>();
      const FluidSection& fluids =
          *(section.Get<FluidSection>() != nullptr ? section : air).Get<FluidSection>();
      const auto* physics = section.Get<BlockPhysics>();
      for (int cell = 0; cell < kSectionCells; ++cell) {
        const int32_t index = y * kSectionCells + cell;
        if (!box_.Contains(BlockInColumn(position, index)) || game_.IsVoid(blocks.blocks.Get(cell)))
          continue;
        const BlockPos at = Plus(BlockInColumn(position, index), box_.min, -1);
        if (air_ || fluids.fluids.Get(cell) != kEmpty)
          prefab_.fluids.emplace_back(at, Fluid{fluids.fluids.Get(cell), fluids.levels.Get(cell)});
        if (!air_ && blocks.blocks.Get(cell) == (game_.ungenerated.empty() ? kEmpty : "air"))
          continue;
        Prefab::Block& block = prefab_.blocks.emplace_back(Prefab::Block{
            at, blocks.blocks.Get(cell), blocks.rotation.Get(cell), blocks.filler.Get(cell),
            physics == nullptr ? uint8_t{0} : physics->support.Get(cell)});
        if (block_entities.contains(index)) block.components = block_entities.at(index)->Encode();
        if (block.name != kEmpty)
          prefab_.block_id_version = std::max(prefab_.block_id_version, blocks.migration_version);
      }
    }
  }

  const games::Traits& game_;
  const Box& box_;
  bool air_;
  bool entities_;
  Prefab prefab_;
};

absl::StatusOr<CommandResult> RunPrefabSave(const PrefabSaveFlags& flags) {
  const Box& box = *flags.box;
  for (const BlockPos corner : {box.min, box.max}) WK_RETURN_IF_ERROR(CheckWithinWorld(corner));
  const double cells =
      (box.max.x + 1.0 - box.min.x) * (box.max.y + 1.0 - box.min.y) * (box.max.z + 1.0 - box.min.z);
  if (cells > kMaxCells)
    return Invalid("the box has {:.0f} cells, beyond the limit of {} for a prefab", cells,
                   Grouped(kMaxCells));
  WK_RETURN_IF_ERROR(ConfirmOverwrite(flags.path, flags.yes));
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Steady(flags, true));
  Cutter cutter(session.world().traits(), box, !flags.no_air, !flags.no_entities);
  CommandResult result;
  size_t columns = 0;
  WK_RETURN_IF_ERROR(session.reader().LoadAll(
      {ObjectKind::kColumn, session.world().name, Area{ColumnOf(box.min), ColumnOf(box.max)}},
      result.left_out, [&](const StoredObject& stored) {
        if (const absl::Status status = cutter.Add(stored); !status.ok())
          result.left_out.push_back(MessageOf(status));
        ++columns;
        return absl::OkStatus();
      }));
  if (columns == 0)
    return FailedPrecondition("world \"{}\" has no column there", session.world().name);
  const Prefab prefab = cutter.Finish();
  WK_ASSIGN_OR_RETURN(const std::string text, ToJson(prefab.ToDocument(), JsonDialect::kHytale));
  WK_RETURN_IF_ERROR(ReplaceFile(flags.path, text));
  Table table({"blocks", "fluids", "entities", "bytes"});
  table.Add({Count(prefab.blocks.size()), Count(prefab.fluids.size()),
             Count(prefab.entities.size()), Count(text.size())});
  CommandResult saved = table.AsOne();
  const auto [min, max] = Area{ColumnOf(box.min), ColumnOf(box.max)};
  if (const size_t absent = (max.x - min.x + size_t{1}) * (max.z - min.z + 1) - columns; absent > 0)
    saved.notes.push_back(fmt::format("the box reaches into {} not generated, where it has nothing",
                                      Plural(absent, "column")));
  saved.left_out = std::move(result.left_out);
  return saved;
}

}  // namespace

void DeclarePrefab(const Command& program) {
  auto& flags = program.NewFlags<PrefabSaveFlags>();
  const Command prefab =
      program.AddFamily("prefab", "Copy a box of blocks to a Hytale prefab, or from one",
                        "prefab save house.prefab.json --box 0,60,0,15,75,15");
  prefab
      .Add("save", RunPrefabSave, flags, "Write the blocks, fluids and entities of a box",
           "prefab save house.prefab.json --box 0,60,0,15,75,15 --as-of 1d")
      .Text("FILE", flags.path, "The prefab file to write")
      .Box(flags.box, "Two corners, in blocks; the lowest becomes the anchor")
      .Required()
      .Flag("--no-air", flags.no_air, "Leave air out, so that pasting clears nothing")
      .Flag("--no-entities", flags.no_entities, "Leave entities out, so that pasting copies none")
      .Flag("--yes", flags.yes, "Replace the file if it exists")
      .World(flags.world)
      .AsOf(flags.as_of);
  DeclarePrefabPaste(prefab);
}

}  // namespace worldkeep::cli
