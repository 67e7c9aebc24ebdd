#include "compare/scope_walk.h"
#include "cli/commands/choose.h"
#include "cli/commands/inspect/totals.h"
#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunResourceList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(arguments));
  WK_RETURN_IF_ERROR(CheckGroup(session.universe(), arguments.group));
  const Scope scope{.world = arguments.world ? session.world().name : "",
                    .group = arguments.group.value_or("")};
  Table table({"name", "world", "group", "form", "bytes", "revision"});
  std::vector<std::string> unread;
  for (const ScopePart& part :
       PartsOf(scope, scope.WorldsOf(session.universe()), scope.GroupsOf(session.universe()))) {
    if (!IsResource(part.list.kind)) continue;
    WK_RETURN_IF_ERROR(session.reader().LoadAll(part.list, unread, [&](const StoredObject& stored) {
      const Address& address = stored.address;
      if (stored.status.ok()) {
        table.Add({address.name, address.in_world() ? Value(address.owner) : Value(),
                    address.in_world() ? Value() : address.owner,
                    stored.records.front().id.kind == RecordKind::kFile ? "file" : "JSON",
                    Count(BytesOf(stored)), Count(stored.revision.number)});
      } else {
        unread.push_back(MessageOf(stored.status));
      }
      return absl::OkStatus();
    }));
  }
  table.SortByFirstText();
  CommandResult result = table.As("resources");
  result.left_out = std::move(unread);
  return result;
}

}  // namespace worldkeep::cli
