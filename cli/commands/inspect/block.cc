#include "chunks/unread.h"
#include "cli/commands/commands.h"
#include "codecs/compact_json.h"
#include "games/column_rules.h"
#include "util/text.h"
#include "world/new_storage.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::cli {
namespace {

struct BlockFlags : ReadFlags {
  BlockPos position;
};

Document CellToJson(const Cell& cell) {
  return {{"block", cell.block},
          {"rotation", cell.rotation},
          {"filler", cell.filler},
          {"ticking", cell.ticking},
          {"local_light", cell.local_light},
          {"global_light", cell.global_light},
          {"fluid", cell.fluid},
          {"fluid_level", cell.fluid_level},
          {"support", cell.support},
          {"height", cell.height ? Value(*cell.height) : Value()},
          {"tint", cell.tint ? Count(*cell.tint) : Value()},
          {"environment", cell.environment ? Value(*cell.environment) : Value()},
          {"block_entity", cell.block_entity ? Value(cell.block_entity->Encode()) : Value()}};
}

std::string LightText(uint16_t light) {
  return fmt::format("red {}, green {}, blue {}, sky {}", light & 15, light >> 4 & 15,
                     light >> 8 & 15, light >> 12);
}

// `own` is what its game says of it, if that has terms of its own.
Rows CellToRows(const Cell& cell, const Document& own) {
  if (!own.empty()) {
    Rows rows = {{"block", cell.block == kEmpty ? "none is stored" : cell.block}};
    for (const auto& [key, value] : own.fields()) {
      if (!value.is_null()) rows.emplace_back(key, CompactJson(value));
    }
    rows.emplace_back("block entity", cell.block_entity ? "" : "none");
    return rows;
  }
  const std::string unknown = "not stored";
  const int turns = cell.rotation;
  const auto offset = [&cell](int shift) { return ((cell.filler >> shift & 31) ^ 16) - 16; };
  return {
      {"block", cell.block},
      {"rotation", fmt::format("{} (yaw {}, pitch {}, roll {})", turns, turns % 4 * 90,
                               turns / 4 % 4 * 90, turns / 16 * 90)},
      {"filler", cell.filler == 0 ? "no"
                                  : fmt::format("{} {} {} from its block's origin", offset(0),
                                                offset(10), offset(5))},
      {"ticking", cell.ticking ? "yes" : "no"},
      {"fluid",
       cell.fluid == kEmpty ? "none" : fmt::format("{}, level {}", cell.fluid, cell.fluid_level)},
      {"support", std::to_string(cell.support)},
      {"local light", LightText(cell.local_light)},
      {"global light", LightText(cell.global_light)},
      {"height", cell.height ? std::to_string(*cell.height) : unknown},
      {"tint", cell.tint ? fmt::format("0x{:08X}", *cell.tint) : unknown},
      {"environment", cell.environment.value_or(unknown)},
      {"block entity", cell.block_entity ? "" : "none"}};
}

absl::StatusOr<CommandResult> RunBlock(const BlockFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));
  const Address address = Address::Column(session.world().name, ColumnOf(flags.position));
  const auto storage = NewWorldStorage(session.store(), Schema::Default(), Author("block"));
  WK_ASSIGN_OR_RETURN(const auto column,
                      storage->LoadColumn(address.owner, address.column, session.as_of()).Get());
  const absl::StatusOr<Cell> read = ReadCell(column, flags.position);
  if (!read.ok()) return At(address.ToString(), read.status());
  const Cell& cell = *read;

  WK_ASSIGN_OR_RETURN(const Document own,
                      games::DescribeCell(session.world().traits(), column, flags.position));
  CommandResult result{CellToJson(cell), Aligned(CellToRows(cell, own)), session.Caveats()};
  for (const auto& [key, value] : own.fields()) result.json.Append(key, value);
  result.json.Append("revision", Count(RevisionOf(column).number));
  const int32_t y = SectionOf(flags.position).y;
  for (const UnreadPart& part : UnreadPartsOf(column, kBlockEntities | kMaps | kCells, {y, y})) {
    (part.contents == kMaps ? result.notes : result.left_out)
        .push_back(fmt::format("{}: {}", address.ToString(), part.ToString()));
  }
  if (cell.block_entity) {
    WK_ASSIGN_OR_RETURN(const std::string text, ToJson(cell.block_entity->Encode()));
    for (const std::string_view line : Split(text, '\n'))
      result.lines.push_back(fmt::format("  {}", line));
  }
  return result;
}

}  // namespace

void DeclareBlock(const Command& program) {
  auto [command, flags] = program.Add("block", RunBlock, "Show all that is stored about a cell",
                                      "block -1024 116 1025");
  command.Position(flags.position).World(flags.world).AsOf(flags.as_of);
}

}  // namespace worldkeep::cli
