#include "cli/commands/commands.h"
#include "cli/commands/edit/edit.h"
#include "cli/commands/inspect/totals.h"
#include "compare/scope_walk.h"

namespace worldkeep::cli {
namespace {

absl::StatusOr<CommandResult> RunResourceList(const ReadFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  WK_RETURN_IF_ERROR(CheckGroup(session.universe(), flags.group));
  const Scope scope{.world = flags.world ? session.world().name : "",
                    .group = flags.group.value_or("")};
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

}  // namespace

void DeclareResource(const Command& program) {
  auto& flags = program.NewFlags<EditFlags>();
  flags.kind = EditKind::kResource;
  const auto whose = [&flags](Command& command) -> Command& {
    return command.World(flags.world, "Only in this world")
        .Text("--group", "NAME", flags.group, "Only in this group")
        .Needs([&flags] { return !flags.world || !flags.group; },
               "give --world or --group, not both");
  };
  Command resource = program.Add("resource", RunResourceList, flags,
                                 "List, show and change the files of worlds and groups",
                                 "resource get config.json");
  Command resources =
      resource.Add("list", RunResourceList, flags, "List the resources; the default",
                   "resource list --world lobby");
  for (Command* command : {&resource, &resources}) whose(*command).AsOf(flags.as_of);
  AddEditing(
      resource, flags, "a resource", "resource {} config.json", "IsPvpEnabled false",
      [&flags, whose](Command& command) {
        whose(command.Text("NAME", flags.name, "The resource's path, as `resource list` shows it"));
      });
}

}  // namespace worldkeep::cli
