#include "compare/items.h"
#include "cli/commands/choose.h"
#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunRank(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Steady(arguments, false));
  WK_RETURN_IF_ERROR(CheckGroup(session.universe(), arguments.group));
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(session.reader(), arguments));
  const auto limit = static_cast<uint32_t>(arguments.limit.value_or(100));
  WK_ASSIGN_OR_RETURN(
      const Ranking ranking,
      session.store()->RankHolders({scope, arguments.name, limit, session.universe().revision}));
  Table table({"quantity", "kind", "name", "uuid", "world", "position"});
  for (const ItemHolder& each : ranking.holders) {
    table.Add({Count(each.quantity), each.kind, TextOrNull(each.name),
                each.uuid ? Value(each.uuid->ToString()) : Value(),
                each.address.in_world() ? Value(each.address.owner) : Value(),
                JsonOf(each.position)});
  }
  CommandResult result = table.As("holders");
  result.json.Append("count", Count(ranking.holder_count));
  result.json.Append("item_totals", JsonOf(ranking.totals));
  result.json.Append("revision", Count(session.universe().revision.number));
  result.json.Append("unread", Count(ranking.unread_count));
  for (const auto& [id, total] : ranking.totals)
    result.lines.push_back(fmt::format("{} {} in all", Grouped(total), id));
  result.left_out = ranking.unread;
  if (ranking.unread_count > ranking.unread.size())
    result.left_out.push_back(
        fmt::format("{} more", Grouped(ranking.unread_count - ranking.unread.size())));
  return result;
}

}  // namespace worldkeep::cli
