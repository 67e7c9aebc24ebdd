#include <algorithm>
#include <ranges>

#include "cli/commands/commands.h"
#include "cli/commands/inspect/totals.h"
#include "client/find_claims.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct ColumnFlags : ReadFlags {
  BlockPos position;
  bool blocks = false;
};

// Of each name in use, the commonest first.
std::vector<std::pair<std::string, int>> CellsByName(const Palette<std::string>& palette) {
  std::vector<std::pair<std::string, int>> names;
  const std::vector<int> counts = palette.Counts();
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 && palette.layout().entries[i].key != kEmpty)
      names.emplace_back(palette.layout().entries[i].key, counts[i]);
  }
  std::ranges::stable_sort(names, std::greater(), [](const auto& each) { return each.second; });
  return names;
}

void DescribeSections(const Holder<ChunkStore>& column, const StoredObject& stored, bool all_names,
                      CommandResult& result) {
  constexpr size_t kNamesShown = 3;
  const auto* sections = column.Get<ChunkColumn>();
  if (sections == nullptr) {
    result.json.Append("sections", Array());
    return;
  }
  Table table({"section", "from_y", "bytes", "palette", "ticking", "mostly"});
  Array json;
  std::vector<std::string> palettes;
  for (const auto& each : std::views::reverse(sections->sections)) {
    const int32_t y = each.first;
    const auto* blocks = each.second.Get<BlockSection>();
    const auto* fluids = each.second.Get<FluidSection>();
    uint64_t bytes = 0;
    for (const Record& record : stored.records)
      bytes += record.id.in_section() && record.id.section == y ? record.payload.size() : 0;
    Document entry = {{"section", y},
                      {"bytes", Count(bytes)},
                      {"ticking_blocks", blocks == nullptr ? 0 : blocks->ticking.size()}};
    Array mostly;
    size_t kinds = 0;
    for (const auto& [key, palette] :
         {std::pair("block_totals", blocks == nullptr ? nullptr : &blocks->blocks),
          std::pair("fluid_totals", fluids == nullptr ? nullptr : &fluids->fluids)}) {
      Document cells;
      for (const auto& [name, count] :
           CellsByName(palette == nullptr ? Palette<std::string>() : *palette)) {
        if (cells.fields().size() < kNamesShown) mostly.emplace_back(name);
        cells.Append(name, count);
        palettes.push_back(fmt::format("section {:>2}  {:>6}  {}", y, Grouped(count), name));
      }
      kinds += cells.fields().size();
      entry.Append(key, std::move(cells));
    }
    if (mostly.empty()) mostly.emplace_back(each.second.Kept().empty() ? "air" : "not understood");
    table.Add({y, y * kSectionSize, Count(bytes), Count(kinds), *entry.Find("ticking_blocks"),
               std::move(mostly)});
    json.insert(json.begin(), std::move(entry));
  }
  result.json.Append("sections", std::move(json));
  result.lines.emplace_back();
  table.AddTo(result);
  if (all_names) {
    result.lines.emplace_back();
    result.lines.insert(result.lines.end(), palettes.begin(), palettes.end());
  }
}

absl::StatusOr<CommandResult> RunColumn(const ColumnFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Steady(flags, true));
  const Address address = Address::Column(session.world().name, ColumnOf(flags.position));
  WK_ASSIGN_OR_RETURN(const StoredObject stored, session.reader().LoadOne(address));
  WK_ASSIGN_OR_RETURN(const Holder<ChunkStore> column, stored.ToColumn(Schema::Default()));
  const Scope scope{address.owner, Area{address.column, address.column}};
  WK_ASSIGN_OR_RETURN(const Listing listing,
                      session.reader().List({ObjectKind::kColumn, scope.world, scope.area}));
  WK_ASSIGN_OR_RETURN(const LogPage log, session.store()->Log({.scope = scope,
                                                               .after = stored.revision.number - 1,
                                                               .up_to = stored.revision.number}));
  WK_ASSIGN_OR_RETURN(const Claims claims, FindClaims(*session.store(), scope));

  const LogEntry* last = log.entries.empty() ? nullptr : &log.entries.front();
  const Value claimant = claims.claims.empty() ? Value() : claims.HolderOf(claims.claims.front());
  const bool edited = !listing.objects.empty() && listing.objects.front().edited;
  const bool imported = !listing.objects.empty() && listing.objects.front().imported;
  Counts bytes;
  for (const Record& record : stored.records)
    bytes[NameOf(record.id.kind)] += record.payload.size();
  const uint64_t sum = BytesOf(stored);
  CommandResult result{JsonOf(address)};
  const Document facts = {{"revision", Count(stored.revision.number)},
                          {"time", last == nullptr ? Value() : FormatTime(last->time)},
                          {"author", last == nullptr ? Value() : TextOrNull(last->author)},
                          {"claimant", claimant},
                          {"edited", edited},
                          {"imported", imported},
                          {"bytes", Count(sum)},
                          {"bytes_by_kind", JsonOf(bytes)}};
  std::ranges::copy(facts.fields(), std::back_inserter(result.json.fields()));
  Rows rows = {{"column", PlaceOf(address)},
               {"last change",
                fmt::format("revision {}, {}", stored.revision.number,
                            last == nullptr
                                ? "which history does not have"
                                : fmt::format("{}, by {}", FormatTime(last->time), last->author))},
               {"state", fmt::format("{} since it was {}", edited ? "changed" : "untouched",
                                     imported ? "imported" : "first saved")},
               {"claimed now by", claimant.is_null() ? "nobody" : *claimant.As<std::string>()},
               {"records", ByteSize(sum)}};
  for (const auto& [kind, size] : bytes) rows.emplace_back("  " + kind, ByteSize(size));
  Totals totals;
  totals.Add(address, column);
  totals.Describe(result, rows);
  std::erase_if(rows, [](const auto& row) { return row.first == "columns"; });
  result.json.Remove("columns");
  result.lines = Aligned(rows);
  DescribeSections(column, stored, flags.blocks, result);
  return result;
}

}  // namespace

void DeclareColumn(const Command& program) {
  auto [command, flags] =
      program.Add("column", RunColumn, "Show the column that a block lies in", "column -1024 1025");
  command.Coordinate("X", flags.position.x, "The block's x")
      .Coordinate("Z", flags.position.z, "The block's z")
      .Flag("--blocks", flags.blocks, "List each section's whole palette")
      .World(flags.world)
      .AsOf(flags.as_of);
}

}  // namespace worldkeep::cli
