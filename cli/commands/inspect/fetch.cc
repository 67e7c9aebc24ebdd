#include <chrono>

#include "cli/commands/commands.h"
#include "cli/commands/inspect/totals.h"
#include "cli/output/progress_bar.h"
#include "world/new_storage.h"

namespace worldkeep::cli {
namespace {

// Lists first, so that a whole world or a vast area costs only the columns that are there.
absl::Status LoadListed(WorldStorage& storage, ListQuery query,
                        const WorldStorage::ColumnSink& sink, std::vector<std::string>& gaps) {
  do {
    WK_ASSIGN_OR_RETURN(const AddressPage page, storage.List(query).Get());
    gaps.insert(gaps.end(), page.gaps.begin(), page.gaps.end());
    std::vector<ColumnPos> positions(page.addresses.size());
    std::ranges::transform(page.addresses, positions.begin(), &Address::column);
    WK_RETURN_IF_ERROR(
        storage.LoadColumns(query.owner, positions, sink, query.as_of).Get().status());
    query.page = page.next_page;
  } while (!query.page.empty());
  return absl::OkStatus();
}

absl::StatusOr<CommandResult> RunFetch(const ReadFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));
  const std::string& name = session.world().name;
  ProgressBar progress("fetching");
  uint64_t expected = 0;
  if (progress.visible()) {
    WK_ASSIGN_OR_RETURN(expected, session.reader().Count({ObjectKind::kColumn, name, flags.area}));
  }

  CommandResult result{{{"world", name}}, {}, {}, session.Caveats()};
  Totals totals;
  const auto count = [&](ColumnPos position, const absl::StatusOr<Holder<ChunkStore>>& column) {
    if (column.ok()) {
      totals.Add(Address::Column(name, position), *column);
    } else if (!absl::IsNotFound(column.status())) {
      result.left_out.push_back(MessageOf(column.status()));
    }
    progress.Update(totals.columns, expected);
  };
  const auto storage = NewWorldStorage(session.store(), Schema::Default(), Author("fetch"));
  const auto start = std::chrono::steady_clock::now();
  WK_RETURN_IF_ERROR(LoadListed(*storage,
                                {ObjectKind::kColumn, name, flags.area, {}, session.as_of()}, count,
                                result.left_out));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  Rows rows = {{"world", name}};
  totals.Describe(result, rows);
  result.json.Append("seconds", time.count());
  rows.emplace_back("time", fmt::format("{:.2f} s", time.count()));
  result.lines = Aligned(rows);
  return result;
}

}  // namespace

void DeclareFetch(const Command& program) {
  auto [command, flags] =
      program.Add("fetch", RunFetch, "Load columns as a game server does, and count them",
                  "fetch --server 127.0.0.1:7450 --area -256,-256,255,255");
  command.World(flags.world).Area(flags.area).AsOf(flags.as_of);
}

}  // namespace worldkeep::cli
