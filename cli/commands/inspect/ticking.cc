#include <algorithm>
#include <future>
#include <map>

#include "cli/commands/commands.h"
#include "world/new_storage.h"

namespace worldkeep::cli {
namespace {

struct TickingFlags : ReadFlags {
  bool follow = false;
  bool blocks = false;
  bool cells = false;
};

using Cells = std::vector<int32_t>;

Cells Without(const Cells& all, const Cells& some) {
  Cells rest;
  std::ranges::set_difference(all, some, std::back_inserter(rest));
  return rest;
}

// The reader's copy, and what it was at the last mark where that differs.
class TickingCopy {
 public:
  void Apply(const TickingUpdate& update) {
    if (update.afresh) {
      for (auto& [position, cells] : std::exchange(now_, {}))
        before_.try_emplace(position, std::move(cells));
    }
    for (const TickingColumn& column : update.columns) {
      Cells& cells = now_[column.position];
      before_.try_emplace(column.position, cells);
      const Cells staying = column.whole ? Cells() : Without(cells, column.stopped);
      cells.clear();
      std::ranges::set_union(staying, column.started, std::back_inserter(cells));
      if (cells.empty()) now_.erase(column.position);
    }
  }

  // Calls `visit` with each cell that has started or stopped since the last call.
  void TakeChanges(absl::FunctionRef<void(BlockPos, bool started)> visit) {
    for (const auto& [position, was] : std::exchange(before_, {})) {
      const Cells is = now_.contains(position) ? now_.at(position) : Cells();
      for (const int32_t cell : Without(is, was)) visit(BlockInColumn(position, cell), true);
      for (const int32_t cell : Without(was, is)) visit(BlockInColumn(position, cell), false);
    }
  }

  size_t CountIn(ColumnPos column) const {
    return now_.contains(column) ? now_.at(column).size() : 0;
  }

 private:
  std::map<ColumnPos, Cells> now_;
  std::map<ColumnPos, Cells> before_;
};

class Printer {
 public:
  Printer(const TickingFlags& flags, const ReadSession& session)
      : flags_(flags), result_{{{"world", session.world().name}}, {}, {}, session.Caveats()} {}

  // Returns the command's result once there is one.
  std::optional<absl::StatusOr<CommandResult>> Take(const TickingUpdate& update) {
    // Up to the first mark each column comes once, and whole.
    const bool copies = flags_.cells || flags_.follow;
    if (copies) copy_.Apply(update);
    if (update.afresh) {
      blocks_.clear();
      counts_.clear();
    }
    for (const TickingColumn& column : update.columns) {
      const size_t count = copies ? copy_.CountIn(column.position) : column.started.size();
      counts_[column.position] = count;
      if (count == 0) counts_.erase(column.position);
      if (!column.status.ok()) result_.left_out.push_back(MessageOf(column.status));
      for (const TickingDetails& cell : column.details)
        ++blocks_[cell.block == kEmpty ? cell.fluid.name : cell.block];
    }
    if (!update.mark) return std::nullopt;
    const bool first = !std::exchange(described_, true);
    first ? Describe(update.mark->number) : DescribeChanges(update.mark->number);
    if (!flags_.follow) return result_;
    if (!PrintEvent(std::exchange(result_, {}), flags_.json))
      return FailedPrecondition("cannot write to standard output");
    return std::nullopt;
  }

 private:
  uint64_t Total() const {
    uint64_t total = 0;
    for (const auto& [position, count] : counts_) total += count;
    return total;
  }

  void Describe(uint64_t revision) {
    constexpr size_t kBusiest = 5;
    Rows rows = {{"revision", std::to_string(revision)},
                 {"ticking blocks", Grouped(Total())},
                 {"in columns", Grouped(counts_.size())}};
    result_.json.Append("revision", Count(revision));
    result_.json.Append("ticking_blocks", Count(Total()));
    result_.json.Append("columns", Count(counts_.size()));
    std::multimap<size_t, ColumnPos, std::greater<>> busiest;
    for (const auto& [position, count] : counts_) busiest.emplace(count, position);
    if (busiest.size() > kBusiest)
      busiest.erase(std::next(busiest.begin(), kBusiest), busiest.end());
    for (const auto& [count, at] : busiest) {
      rows.emplace_back(fmt::format("  column at {},{}", int64_t{at.x} * kSectionSize,
                                    int64_t{at.z} * kSectionSize),
                        Grouped(count));
    }
    for (const auto& [name, count] : blocks_) rows.emplace_back("  " + name, Grouped(count));
    if (flags_.blocks) result_.json.Append("block_totals", JsonOf(blocks_));
    result_.lines = Aligned(rows);
    Array cells;
    copy_.TakeChanges([&](BlockPos at, bool) {
      if (!flags_.cells) return;
      cells.emplace_back(Array{at.x, at.y, at.z});
      result_.lines.push_back(fmt::format("{} {} {}", at.x, at.y, at.z));
    });
    if (flags_.cells) result_.json.Append("cells", std::move(cells));
  }

  void DescribeChanges(uint64_t revision) {
    Array started;
    Array stopped;
    copy_.TakeChanges([&](BlockPos at, bool starts) {
      (starts ? started : stopped).emplace_back(Array{at.x, at.y, at.z});
      result_.lines.push_back(fmt::format("revision {}: {} {} {} {}", revision, at.x, at.y, at.z,
                                          starts ? "starts" : "stops"));
    });
    if (result_.lines.empty()) return;
    result_.json = {{"revision", Count(revision)},
                    {"ticking_blocks", Count(Total())},
                    {"started", std::move(started)},
                    {"stopped", std::move(stopped)}};
  }

  const TickingFlags& flags_;
  CommandResult result_;
  std::map<ColumnPos, size_t> counts_;
  TickingCopy copy_;  // only if cells are to be printed
  std::map<std::string, uint64_t> blocks_;
  bool described_ = false;
};

absl::StatusOr<CommandResult> RunTicking(const TickingFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));
  const TickingQuery query{session.world().name, flags.area, flags.blocks, {}, session.as_of()};
  Printer printer(flags, session);
  std::optional<absl::StatusOr<CommandResult>> result;
  if (!flags.follow) {
    const absl::Status end =
        session.store()->WatchTicking(query, {}, [&](const TickingUpdate& update) {
          return (result = printer.Take(update)) ? absl::CancelledError() : absl::OkStatus();
        });
    return result.value_or(end);
  }
  std::promise<void> ended;
  const auto storage = NewWorldStorage(session.store(), Schema::Default(), Author("ticking"));
  const auto subscription = storage->WatchTicking(query, [&](absl::StatusOr<TickingUpdate> update) {
    if (result) return;
    result = update.ok() ? printer.Take(*update) : update.status();
    if (result) ended.set_value();
  });
  ended.get_future().wait();
  return *result;
}

}  // namespace

void DeclareTicking(const Command& program) {
  auto [command, flags] = program.Add("ticking", RunTicking, "Show which cells tick",
                                      "ticking --area -256,-256,255,255 --follow");
  command.Flag("--follow", flags.follow, "Then print each cell that starts or stops")
      .Flag("--blocks", flags.blocks, "Count the cells by block, or by fluid in air")
      .Flag("--cells", flags.cells, "List every cell that ticks")
      .World(flags.world)
      .Area(flags.area)
      .AsOf(flags.as_of)
      .Needs([&flags] { return !flags.follow || !flags.as_of; },
             "the past does not change: give --follow or --as-of, not both");
}

}  // namespace worldkeep::cli
