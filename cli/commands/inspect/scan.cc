#include "cli/commands/inspect/scan.h"

#include "chunks/names.h"
#include "cli/output/progress_bar.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

constexpr size_t kUnreadListed = 100;

}  // namespace

Command AddScanFlags(Command command, ReadFlags& flags) {
  return command.World(flags.world)
      .Area(flags.area)
      .All(flags, "Look in every world")
      .AsOf(flags.as_of);
}

absl::StatusOr<Scan> Scan::Open(const ReadFlags& flags, bool players) {
  const bool of_world =
      !flags.all && (flags.world || flags.area || (!flags.player && !flags.group));
  WK_ASSIGN_OR_RETURN(ReadSession session, ReadSession::Steady(flags, of_world));
  Scan scan(std::move(session));
  const UniverseInfo& universe = scan.session_.universe();
  WK_RETURN_IF_ERROR(CheckGroup(universe, flags.group));
  WK_ASSIGN_OR_RETURN(Scope scope, ChooseScope(scan.session_.reader(), flags));
  if (of_world) scope.world = scan.session_.world().name;
  const bool by_default = of_world && !flags.world && !flags.area && scope.group.empty();
  std::vector<std::string> unreadable;
  const std::vector<std::string> worlds = scope.WorldsOf(universe, unreadable);
  for (const std::string& cause : unreadable) scan.NoteUnread(cause);
  scan.parts_ = PartsOf(scope, worlds,
                        !players     ? std::vector<std::string>()
                        : by_default ? universe.groups
                                     : scope.GroupsOf(universe));
  if (!players)
    std::erase_if(scan.parts_,
                  [](const ScopePart& part) { return part.list.kind != ObjectKind::kColumn; });
  if (of_world && !flags.world && Scope().WorldsOf(universe).size() > 1)
    scan.notes_.push_back(fmt::format("of the worlds, only \"{}\" was read", scope.world));
  if (players && of_world && !by_default && scope.group.empty() && !universe.groups.empty())
    scan.notes_.emplace_back("players were not read; --group adds them");
  for (const std::string& name : worlds) {
    if (universe.FindWorld(name)->incomplete) scan.NoteUnread(IncompleteNote(name));
  }
  return scan;
}

absl::Status Scan::Run(const char* label, Contents sought, const NeedsCells& needs_cells,
                       const Visit& visit) {
  RecordReader& reader = session_.reader();
  ProgressBar progress(label);
  uint64_t total = 0;
  uint64_t done = 0;
  for (size_t i = 0; progress.visible() && i < parts_.size(); ++i)
    total += reader.Count(parts_[i].list).value_or(0);
  const RecordReader::Sink take = [&](const StoredObject& object) {
    const absl::Status placed = CheckPosition(object.address);
    absl::StatusOr<Content> content = placed.ok() ? UnpackWithout(object, needs_cells) : placed;
    auto* document = content.ok() ? std::get_if<Document>(&*content) : nullptr;
    absl::Status status = content.status();
    if (document != nullptr) {
      if (object.address.kind == ObjectKind::kColumn)
        status = RefuseUnread(UnreadPartsOf(*document, sought));
      status.Update(visit(object, *document));
      status = At(object.address.ToString(), status);
    }
    // A private file is no document, so there is nothing in it to find.
    if (!status.ok() && !absl::IsNotFound(status) && !absl::IsPermissionDenied(status)) {
      NoteUnread(MessageOf(status));
      on_unread(object.address);
    }
    progress.Update(++done, total);
    return absl::OkStatus();
  };
  for (const ScopePart& part : parts_) {
    std::vector<std::string> gaps;
    WK_RETURN_IF_ERROR(part.only ? reader.Load(std::vector{*part.only}, {}, take).status()
                                 : reader.LoadAll(part.list, gaps, take));
    for (const std::string& gap : gaps) NoteUnread(gap);
  }
  if (done == 0 && !any_unread()) notes_.emplace_back("nothing is stored there");
  return absl::OkStatus();
}

void Scan::NoteUnread(const std::string& what) {
  if (++unread_count_ <= kUnreadListed) unread_.push_back(what);
}

void Scan::Finish(CommandResult& result) const {
  result.json.Append("revision", Count(session_.universe().revision.number));
  result.json.Append("unread", Count(unread_count_));
  result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
  result.left_out = unread_;
  if (unread_count_ > unread_.size())
    result.left_out.push_back(fmt::format("{} more", Grouped(unread_count_ - unread_.size())));
  if (any_unread())
    result.lines.push_back(
        fmt::format("That is not all: {} could not be read.", Plural(unread_count_, "place")));
}

}  // namespace worldkeep::cli
