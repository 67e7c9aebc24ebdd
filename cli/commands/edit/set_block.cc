#include <set>

#include "cli/commands/commands.h"
#include "cli/suggest.h"

namespace worldkeep::cli {
namespace {

struct SetBlockFlags : ReadFlags {
  BlockPos position;
  std::string name;
  bool ticking = false;
};

// No save lists the game's blocks, so a name can only be compared with those nearby.
struct Nearby {
  std::set<std::string> names = {kEmpty};
  bool is_large = false;  // one of that name has several cells
};

absl::StatusOr<Nearby> LookAround(RecordReader& reader, const Address& column,
                                  const std::string& name) {
  Nearby nearby;
  const auto look = [&](const StoredObject& stored) {
    const auto holder = stored.ToColumn(Schema::Default());
    const ChunkColumn* all = holder.ok() ? holder->Get<ChunkColumn>() : nullptr;
    if (all == nullptr) return absl::OkStatus();
    for (const auto& [y, section] : all->sections) {
      const auto* blocks = section.Get<BlockSection>();
      if (blocks == nullptr) continue;
      for (const auto& entry : blocks->blocks.layout().entries) nearby.names.insert(entry.key);
      for (int cell = 0; cell < kSectionCells && !blocks->filler.layout().entries.empty(); ++cell)
        nearby.is_large =
            nearby.is_large || (blocks->filler.Get(cell) != 0 && blocks->blocks.Get(cell) == name);
    }
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(
      reader.Load(AreaSelection{column.owner, Area::Around(column.column, 1)}, {}, look).status());
  return nearby;
}

absl::StatusOr<CommandResult> RunSetBlock(const SetBlockFlags& flags) {
  constexpr int kTries = 5;
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::OfWorld(flags));
  const BlockPos at = flags.position;
  const Address address = Address::Column(session.world().name, ColumnOf(at));
  const ColumnEdit edit{.cells = {{.position = at, .block = flags.name, .ticking = flags.ticking}}};
  WK_ASSIGN_OR_RETURN(const Nearby nearby, LookAround(session.reader(), address, flags.name));
  // The edit depends on nothing that was read, so any revision since the column's last will do.
  absl::StatusOr<Revision> revision = absl::AbortedError("");
  for (int i = 0; i < kTries && absl::IsAborted(revision.status()); ++i) {
    WK_ASSIGN_OR_RETURN(const StoredObject column, session.store()->LoadOne(address));
    WK_RETURN_IF_ERROR(column.status);
    revision =
        session.store()->Commit({Author("set-block"), {{address, column.revision, {}, {}, edit}}});
  }
  if (absl::IsAborted(revision.status())) {
    return Aborted("{}; `worldkeep claims` shows who has what, and can revoke it",
                   MessageOf(revision.status()));
  }
  WK_RETURN_IF_ERROR(revision.status());
  CommandResult result{
      {{"world", session.world().name}, {"revision", Count(revision->number)}},
      {fmt::format("{} {} {} is {}{}, as of revision {}", at.x, at.y, at.z, flags.name,
                   flags.ticking ? " and ticks" : "", revision->number)}};
  if (nearby.is_large && flags.name != kEmpty && *revision != session.universe().revision)
    result.notes.push_back(
        fmt::format("\"{}\" fills several cells elsewhere, and gets only this one: a save "
                    "does not say what shape a block has. A prefab places all of them",
                    flags.name));
  const std::string hint = nearby.names.contains(flags.name)
                               ? ""
                               : DidYouMean(flags.name, {nearby.names.begin(), nearby.names.end()});
  if (!hint.empty())
    result.notes.push_back(fmt::format("no block around it is called \"{}\"{}", flags.name, hint));
  return result;
}

}  // namespace

void DeclareSetBlock(const Command& program) {
  auto [command, flags] = program.Add("set-block", RunSetBlock, "Change one cell",
                                      "set-block -1024 116 1025 Rock_Ice --ticking");
  command.Position(flags.position)
      .Text("NAME", flags.name, "The new block's name; air is Empty, or in Luanti air")
      .Flag("--ticking", flags.ticking, "Make it tick; without this it does not")
      .World(flags.world);
}

}  // namespace worldkeep::cli
