#include <algorithm>
#include <map>

#include "worldkeep/chunks/schema.h"
#include "worldkeep/cli/choose.h"
#include "worldkeep/cli/progress_bar.h"
#include "worldkeep/cli/totals.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {
namespace {

class Statistics {
 public:
  explicit Statistics(bool count_blocks) : count_blocks_(count_blocks) {}

  absl::Status Add(const StoredObject& object) {
    WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
    WK_ASSIGN_OR_RETURN(const auto column,
                        Holder<ChunkStore>::Decode(Schema::Default().chunks(),
                                                   std::get<Document>(std::move(content))));
    totals_.Add(column);
    for (const Record& record : object.records) bytes_[record.id.kind] += record.payload.size();
    if (const auto* sections = column.Get<ChunkColumn>(); sections != nullptr && count_blocks_) {
      for (const auto& [y, section] : sections->sections) {
        if (const auto* blocks = section.Get<BlockSection>()) AddBlocks(blocks->blocks);
      }
    }
    return absl::OkStatus();
  }

  uint64_t columns() const { return totals_.columns; }

  void Describe(Outcome& outcome, Rows rows) const {
    totals_.Describe(outcome, rows);
    Document by_kind;
    uint64_t sum = 0;
    for (const auto& [kind, bytes] : bytes_) sum += bytes;
    rows.emplace_back("records", ByteSize(sum));
    for (const auto& [kind, bytes] : bytes_) {
      by_kind.Append(NameOf(kind), Count(bytes));
      rows.emplace_back(fmt::format("  {}", NameOf(kind)), ByteSize(bytes));
    }
    outcome.json.Append("bytes", Count(sum));
    outcome.json.Append("bytes_by_kind", std::move(by_kind));
    outcome.lines = Table(rows);
    if (count_blocks_) DescribeBlocks(outcome);
  }

 private:
  void AddBlocks(const Palette<std::string>& palette) {
    const std::vector<int> counts = palette.Counts();
    for (size_t i = 0; i < counts.size(); ++i) {
      const std::string& name = palette.layout().entries[i].key;
      if (counts[i] > 0 && name != kEmpty) blocks_[name] += counts[i];
    }
  }

  void DescribeBlocks(Outcome& outcome) const {
    Document json;
    for (const auto& [name, count] : blocks_) json.Append(name, Count(count));
    outcome.json.Append("block_totals", std::move(json));
    std::vector<std::pair<std::string, uint64_t>> by_count(blocks_.begin(), blocks_.end());
    std::ranges::stable_sort(by_count, std::greater(),
                             [](const auto& each) { return each.second; });
    outcome.lines.emplace_back();
    for (const auto& [name, count] : by_count) {
      outcome.lines.push_back(fmt::format("{:>15}  {}", Grouped(count), name));
    }
  }

  bool count_blocks_;
  Totals totals_;
  std::map<RecordKind, uint64_t> bytes_;
  std::map<std::string, uint64_t> blocks_;
};

}  // namespace

absl::StatusOr<Outcome> RunStats(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::OfWorld(arguments));
  const ListRequest columns{ObjectKind::kColumn, reading.world().name, arguments.area};
  ProgressBar progress("counting");
  uint64_t expected = 0;
  if (progress.visible()) {
    WK_ASSIGN_OR_RETURN(expected, reading.reader().Count(columns));
  }

  Outcome outcome{{{"world", reading.world().name},
                   {"revision", Count(reading.universe().revision.number)},
                   {"incomplete", reading.world().incomplete}},
                  {},
                  {},
                  reading.Caveats()};
  Statistics statistics(arguments.blocks);
  WK_RETURN_IF_ERROR(
      reading.reader().LoadAll(columns, outcome.left_out, [&](const StoredObject& object) {
        const absl::Status status = statistics.Add(object);
        if (!status.ok()) outcome.left_out.push_back(MessageOf(status));
        progress.Update(statistics.columns(), expected);
        return absl::OkStatus();
      }));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, reading.store()->DescribeHistory());
  outcome.json.Append("history_bytes", Count(history.bytes));
  outcome.json.Append("pinned_bytes", Count(history.pinned_bytes));
  statistics.Describe(
      outcome, {{"world", reading.world().name},
                {"revision", std::to_string(reading.universe().revision.number)},
                {"history", fmt::format("{} of all worlds, and {} pinned", ByteSize(history.bytes),
                                        ByteSize(history.pinned_bytes))}});
  return outcome;
}

}  // namespace worldkeep::cli
