#include "compare/scope_walk.h"
#include "cli/choose.h"
#include "cli/totals.h"
#include "util/errors.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunResourceList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::Open(arguments));
  WK_RETURN_IF_ERROR(CheckGroup(reading.universe(), arguments.group));
  const Scope scope{.world = arguments.world ? reading.world().name : "",
                    .group = arguments.group.value_or("")};
  Table listed({"name", "world", "group", "form", "bytes", "revision"});
  std::vector<std::string> unread;
  for (const ScopePart& part :
       PartsOf(scope, scope.WorldsOf(reading.universe()), scope.GroupsOf(reading.universe()))) {
    if (!IsResource(part.list.kind)) continue;
    WK_RETURN_IF_ERROR(reading.reader().LoadAll(part.list, unread, [&](const StoredObject& stored) {
      const Address& address = stored.address;
      if (stored.status.ok()) {
        listed.Add({address.name, address.in_world() ? Value(address.owner) : Value(),
                    address.in_world() ? Value() : address.owner,
                    stored.records.front().id.kind == RecordKind::kFile ? "file" : "JSON",
                    Count(BytesOf(stored)), Count(stored.revision.number)});
      } else {
        unread.push_back(MessageOf(stored.status));
      }
      return absl::OkStatus();
    }));
  }
  listed.SortByFirstText();
  CommandResult outcome = listed.As("resources");
  outcome.left_out = std::move(unread);
  return outcome;
}

}  // namespace worldkeep::cli
