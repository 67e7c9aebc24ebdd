#include "cli/commands/commands.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct LogFlags : ReadFlags {
  std::optional<std::string> author;
  std::optional<When> since;
  size_t limit = 50;
};

constexpr size_t kChangesShown = 5;

// Of a point that is out of history's range.
bool IsStillToCome(const When& when, const Point& oldest) {
  if (const auto* revision = std::get_if<uint64_t>(&when))
    return *revision > oldest.revision.number;
  return std::holds_alternative<WallTime>(when) && std::get<WallTime>(when) > WallNow();
}

void Describe(const LogEntry& entry, Array& json, std::vector<std::string>& lines) {
  const std::string time = FormatTime(entry.time);
  lines.push_back(fmt::format("{}  {}  {}{}{}", entry.revision, time,
                              entry.author.empty() ? "(no author)" : entry.author,
                              entry.event.empty() ? "" : ": ", entry.event));
  Array changes;
  for (const auto& [address, effect] : entry.changes) {
    if (changes.size() < kChangesShown)
      lines.push_back(fmt::format("    {:<7}  {}", NameOf(effect), PlaceOf(address)));
    Document change = JsonOf(address);
    change.Append("effect", NameOf(effect));
    changes.emplace_back(std::move(change));
  }
  if (entry.change_count > kChangesShown)
    lines.push_back(fmt::format("    and {} more", Grouped(entry.change_count - kChangesShown)));
  json.emplace_back(Document{{"revision", Count(entry.revision)},
                             {"time", time},
                             {"author", TextOrNull(entry.author)},
                             {"event", TextOrNull(entry.event)},
                             {"change_count", Count(entry.change_count)},
                             {"changes", std::move(changes)}});
}

absl::StatusOr<CommandResult> RunLog(const LogFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(store, flags));
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, store.DescribeHistory());
  LogQuery query{.scope = scope,
                 .author = flags.author.value_or(""),
                 .limit = static_cast<uint32_t>(flags.limit)};
  CommandResult result;
  bool reaches_the_start = true;
  if (flags.since) {
    // Since before the start of history means all of it.
    const absl::StatusOr<Point> since = store.Resolve({*flags.since, scope});
    if (!absl::IsOutOfRange(since.status()) || IsStillToCome(*flags.since, history.oldest))
      WK_RETURN_IF_ERROR(since.status());
    if (since.ok()) query.after = since->revision.number;
    reaches_the_start = query.after < history.oldest.revision.number;
  }
  if (flags.as_of) {
    WK_ASSIGN_OR_RETURN(const Point up_to, store.Resolve({*flags.as_of, scope}));
    query.up_to = up_to.revision.number;
  }
  Array entries;
  while (query.up_to != 0 && query.limit != 0) {
    WK_ASSIGN_OR_RETURN(const LogPage page, store.Log(query));
    for (const LogEntry& entry : page.entries) Describe(entry, entries, result.lines);
    query.up_to = page.next;
    query.limit -= std::min<size_t>(query.limit, page.entries.size());
  }
  if (entries.empty()) {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
    if (flags.world) WK_RETURN_IF_ERROR(ChooseWorld(universe, flags.world).status());
    result.lines.emplace_back("no changes");
  }
  if (query.up_to != 0) {
    result.notes.emplace_back("there may be older ones; --limit shows more");
  } else if (reaches_the_start && history.oldest.revision.number > 1) {
    result.notes.push_back("the oldest that is left of history is " +
                           DescribePoint(history.oldest));
  }
  result.json = {{"entries", std::move(entries)}};
  return result;
}

}  // namespace

void DeclareLog(const Command& program) {
  auto [command, flags] = program.Add("log", RunLog, "Show who changed what, and when",
                                      "log --area 0,0,99,99 --since 2h");
  command.Scope(flags, "Only changes to this world")
      .Text("--author", "TEXT", flags.author, "Only changes whose author has this in it")
      .Point("--since", flags.since, "Only changes after this point")
      .AsOf(flags.as_of)
      .Limit(flags.limit, 1, "The entries to list, newest first (default 50)");
}

}  // namespace worldkeep::cli
