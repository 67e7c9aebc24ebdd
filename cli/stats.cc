#include <algorithm>
#include <map>

#include "worldkeep/chunks/schema.h"
#include "worldkeep/cli/commands.h"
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
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const ChosenWorld world, session.ChooseWorld(arguments.world));
  const ListRequest columns{ObjectKind::kColumn, world.info.name, arguments.area};
  ProgressBar progress("counting");
  uint64_t expected = 0;
  if (progress.visible()) {
    WK_ASSIGN_OR_RETURN(expected, session.store()->Count(columns));
  }

  Outcome outcome{{{"world", world.info.name},
                   {"revision", Count(world.revision.number)},
                   {"incomplete", world.info.incomplete}},
                  {},
                  {},
                  world.Caveats()};
  Statistics statistics(arguments.blocks);
  WK_RETURN_IF_ERROR(
      session.store()->LoadAll(columns, outcome.left_out, [&](const StoredObject& object) {
        const absl::Status status = statistics.Add(object);
        if (!status.ok()) outcome.left_out.push_back(MessageOf(status));
        progress.Update(statistics.columns(), expected);
        return absl::OkStatus();
      }));
  statistics.Describe(
      outcome, {{"world", world.info.name}, {"revision", std::to_string(world.revision.number)}});
  return outcome;
}

}  // namespace worldkeep::cli
