#include "cli/commands/commands.h"
#include "records/when.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::cli {
namespace {

struct BlameFlags : ReadFlags {
  BlockPos position;
  size_t limit = 50;
};

absl::StatusOr<CommandResult> RunBlame(const BlameFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));

  BlameQuery query{session.world().name, flags.position};
  Table table({"revision", "time", "block", "fluid", "items", "author"});
  CommandResult result;
  Array changes;
  do {
    query.limit = flags.limit - table.size();
    WK_ASSIGN_OR_RETURN(const BlamePage page, session.store()->Blame(query));
    for (const CellChange& each : page.changes) {
      std::vector<std::string> items;
      for (const auto& [id, change] : each.items)
        items.push_back(fmt::format("{:+} {}", change, id));
      const Value time = each.time == WallTime() ? Value() : Value(FormatTime(each.time));
      const Value fluid = each.fluid == kEmpty ? Value() : TextOrNull(each.fluid);
      const char* instead = each.unread.empty() ? "(no column)" : "(cannot be read)";
      table.Add({Count(each.revision), time, each.block.empty() ? instead : each.block, fluid,
                 Texts(items), TextOrNull(each.author)});
      const absl::StatusOr<Document> block_entity = FromJson(each.block_entity);
      changes.emplace_back(
          Document{{"revision", Count(each.revision)},
                   {"time", time},
                   {"author", TextOrNull(each.author)},
                   {"block", TextOrNull(each.block)},
                   {"fluid", TextOrNull(each.fluid)},
                   {"block_entity", block_entity.ok() ? Value(*block_entity) : Value()},
                   {"items", JsonOf(each.items)},
                   {"oldest", each.oldest}});
      if (!each.unread.empty())
        result.left_out.push_back(fmt::format("revision {}: {}", each.revision, each.unread));
      if (each.oldest)
        result.notes.push_back(
            fmt::format("nothing is known from before revision {}", each.revision));
    }
    query.up_to = page.next;
  } while (query.up_to != 0 && table.size() < flags.limit);
  if (changes.empty())
    return NotFound("{}: is absent, and was as far back as is known",
                    Address::Column(query.world, ColumnOf(query.position)).ToString());
  table.AddTo(result);
  result.json.Append("changes", std::move(changes));
  return result;
}

}  // namespace

void DeclareBlame(const Command& program) {
  auto [command, flags] = program.Add(
      "blame", RunBlame, "List the changes of one cell and its container", "blame 20 73 19");
  command.Position(flags.position)
      .World(flags.world)
      .Limit(flags.limit, 1, "The changes to list, newest first (default 50)");
}

}  // namespace worldkeep::cli
