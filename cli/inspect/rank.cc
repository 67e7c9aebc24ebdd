#include "compare/items.h"
#include "cli/choose.h"
#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunRank(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::Steady(arguments, false));
  WK_RETURN_IF_ERROR(CheckGroup(reading.universe(), arguments.group));
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(reading.reader(), arguments));
  const auto limit = static_cast<uint32_t>(arguments.limit.value_or(100));
  WK_ASSIGN_OR_RETURN(
      const Ranking ranking,
      reading.store()->RankHolders({scope, arguments.name, limit, reading.universe().revision}));
  Table listed({"quantity", "kind", "name", "uuid", "world", "position"});
  for (const ItemHolder& each : ranking.holders) {
    listed.Add({Count(each.quantity), each.kind, TextOrNull(each.name),
                each.uuid ? Value(each.uuid->ToString()) : Value(),
                each.address.in_world() ? Value(each.address.owner) : Value(),
                JsonOf(each.position)});
  }
  CommandResult outcome = listed.As("holders");
  outcome.json.Append("count", Count(ranking.holder_count));
  outcome.json.Append("item_totals", JsonOf(ranking.totals));
  outcome.json.Append("revision", Count(reading.universe().revision.number));
  outcome.json.Append("unread", Count(ranking.unread_count));
  for (const auto& [id, total] : ranking.totals)
    outcome.lines.push_back(fmt::format("{} {} in all", Grouped(total), id));
  outcome.left_out = ranking.unread;
  if (ranking.unread_count > ranking.unread.size())
    outcome.left_out.push_back(
        fmt::format("{} more", Grouped(ranking.unread_count - ranking.unread.size())));
  return outcome;
}

}  // namespace worldkeep::cli
