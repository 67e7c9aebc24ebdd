#include <algorithm>
#include <map>

#include "cli/commands/commands.h"
#include "cli/commands/inspect/totals.h"
#include "cli/output/progress_bar.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep::cli {
namespace {

struct StatsFlags : ReadFlags {
  bool blocks = false;
};

// The columns that have the most of something.
class TopColumns {
 public:
  explicit TopColumns(const char* what) : what_(what) {}

  void Add(ColumnPos column, uint64_t count) {
    constexpr size_t kShown = 5;
    if (count > 0) top_.emplace(count, column);
    if (top_.size() > kShown) top_.erase(std::prev(top_.end()));
  }

  void Describe(const char* key, const char* heading, CommandResult& result) const {
    Table table({what_, "x", "z"});
    Array json;
    for (const auto& [count, at] : top_) {
      table.Add(
          {Count(count), Count(int64_t{at.x} * kSectionSize), Count(int64_t{at.z} * kSectionSize)});
      json.emplace_back(Document{{"column", Array{at.x, at.z}}, {what_, Count(count)}});
    }
    result.json.Append(key, std::move(json));
    if (top_.empty()) return;
    result.lines.insert(result.lines.end(),
                        {"", fmt::format("{}, by their lowest corners:", heading)});
    table.AddTo(result);
  }

 private:
  const char* what_;
  std::multimap<uint64_t, ColumnPos, std::greater<>> top_;
};

// Of the latest commits, so that it takes no longer for a long history.
absl::StatusOr<TopColumns> MostWritten(RemoteStore& store, const ListRequest& columns,
                                       uint64_t up_to) {
  constexpr int kPages = 5;
  std::map<ColumnPos, uint64_t> writes;
  LogQuery query{.scope = {columns.owner, columns.area}, .up_to = up_to};
  for (int i = 0; i < kPages && query.up_to != 0; ++i) {
    const absl::StatusOr<LogPage> page = store.Log(query);
    if (absl::IsDataLoss(page.status())) break;
    WK_RETURN_IF_ERROR(page.status());
    for (const LogEntry& entry : page->entries) {
      for (const auto& [address, effect] : entry.changes) {
        if (address.kind == ObjectKind::kColumn && effect == Effect::kChanged)
          ++writes[address.column];
      }
    }
    query.up_to = page->next;
  }
  TopColumns ranking("writes");
  for (const auto& [column, count] : writes) ranking.Add(column, count);
  return ranking;
}

class Statistics {
 public:
  explicit Statistics(bool count_blocks) : count_blocks_(count_blocks) {}

  absl::Status Add(const StoredObject& object) {
    WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
    WK_ASSIGN_OR_RETURN(const auto column,
                        Holder<ChunkStore>::Decode(Schema::Default().chunks(),
                                                   std::get<Document>(std::move(content))));
    const uint64_t entities = totals_.entities;
    totals_.Add(object.address, column);
    for (const Record& record : object.records) bytes_[record.id.kind] += record.payload.size();
    largest_.Add(object.address.column, BytesOf(object));
    entities_.Add(object.address.column, totals_.entities - entities);
    ticking_.Add(object.address.column, TickingBlocksOf(column));
    if (const auto* sections = column.Get<ChunkColumn>(); sections != nullptr && count_blocks_) {
      for (const auto& [y, section] : sections->sections) {
        if (const auto* blocks = section.Get<BlockSection>()) AddBlocks(blocks->blocks);
      }
    }
    return absl::OkStatus();
  }

  uint64_t columns() const { return totals_.columns; }

  void Describe(CommandResult& result, Rows rows, const TopColumns& written) const {
    totals_.Describe(result, rows);
    Document by_kind;
    uint64_t sum = 0;
    for (const auto& [kind, bytes] : bytes_) sum += bytes;
    rows.emplace_back("records", ByteSize(sum));
    for (const auto& [kind, bytes] : bytes_) {
      by_kind.Append(NameOf(kind), Count(bytes));
      rows.emplace_back(fmt::format("  {}", NameOf(kind)), ByteSize(bytes));
    }
    result.json.Append("bytes", Count(sum));
    result.json.Append("bytes_by_kind", std::move(by_kind));
    result.lines = Aligned(rows);
    largest_.Describe("largest", "The largest columns", result);
    entities_.Describe("most_entities", "Those with the most entities", result);
    ticking_.Describe("most_ticking", "Those with the most ticking cells", result);
    written.Describe("most_written", "Those written most often lately", result);
    if (count_blocks_) DescribeBlocks(result);
  }

 private:
  void AddBlocks(const Palette<std::string>& palette) {
    const std::vector<int> counts = palette.Counts();
    for (size_t i = 0; i < counts.size(); ++i) {
      const std::string& name = palette.layout().entries[i].key;
      if (counts[i] > 0 && name != kEmpty) blocks_[name] += counts[i];
    }
  }

  void DescribeBlocks(CommandResult& result) const {
    result.json.Append("block_totals", JsonOf(blocks_));
    std::vector<std::pair<std::string, uint64_t>> by_count(blocks_.begin(), blocks_.end());
    std::ranges::stable_sort(by_count, std::greater(),
                             [](const auto& each) { return each.second; });
    result.lines.emplace_back();
    for (const auto& [name, count] : by_count) {
      result.lines.push_back(fmt::format("{:>15}  {}", Grouped(count), name));
    }
  }

  bool count_blocks_;
  Totals totals_;
  TopColumns largest_{"bytes"};
  TopColumns entities_{"entities"};
  TopColumns ticking_{"ticking_blocks"};
  std::map<RecordKind, uint64_t> bytes_;
  std::map<std::string, uint64_t> blocks_;
};

absl::StatusOr<CommandResult> RunStats(const StatsFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));
  const ListRequest columns{ObjectKind::kColumn, session.world().name, flags.area};
  ProgressBar progress("counting");
  WK_ASSIGN_OR_RETURN(const uint64_t expected,
                      progress.visible() ? session.reader().Count(columns) : uint64_t{0});

  CommandResult result{{{"world", session.world().name},
                        {"revision", Count(session.universe().revision.number)},
                        {"incomplete", session.world().incomplete}},
                       {},
                       {},
                       session.Caveats()};
  Statistics statistics(flags.blocks);
  WK_RETURN_IF_ERROR(
      session.reader().LoadAll(columns, result.left_out, [&](const StoredObject& object) {
        const absl::Status status = statistics.Add(object);
        if (!status.ok()) result.left_out.push_back(MessageOf(status));
        progress.Update(statistics.columns(), expected);
        return absl::OkStatus();
      }));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, session.store()->DescribeHistory());
  result.json.Append("history_bytes", Count(history.bytes));
  result.json.Append("pinned_bytes", Count(history.pinned_bytes));
  WK_ASSIGN_OR_RETURN(const TopColumns written,
                      MostWritten(*session.store(), columns, session.universe().revision.number));
  statistics.Describe(
      result,
      {{"world", session.world().name},
       {"revision", std::to_string(session.universe().revision.number)},
       {"history", fmt::format("{} of all worlds, and {} pinned", ByteSize(history.bytes),
                               ByteSize(history.pinned_bytes))}},
      written);
  return result;
}

}  // namespace

void DeclareStats(const Command& program) {
  auto [command, flags] = program.Add(
      "stats", RunStats, "Show a world's totals, and its bytes by kind", "stats --blocks");
  command.Flag("--blocks", flags.blocks, "Count each kind of block")
      .World(flags.world)
      .Area(flags.area)
      .AsOf(flags.as_of);
}

}  // namespace worldkeep::cli
