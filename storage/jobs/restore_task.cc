#include "worldkeep/storage/jobs/restore_task.h"

#include <algorithm>

#include "worldkeep/chunks/internal/history/entity_moves.h"
#include "worldkeep/chunks/internal/history/object_diff.h"
#include "worldkeep/chunks/internal/history/past_reader.h"
#include "worldkeep/chunks/internal/history/scope_walk.h"
#include "worldkeep/chunks/internal/record_documents.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

using Decision = absl::StatusOr<std::optional<JobChange>>;

// Empty unless what changes in a column cannot all be told. `known` has been said already.
std::string CaveatFor(const StoredObject& then, const StoredObject& now, Contents known) {
  if (now.address.kind != ObjectKind::kColumn || !now.status.ok()) return "";
  absl::StatusOr<Document> was = UnpackOutline(then.records);
  absl::StatusOr<Document> is = UnpackOutline(now.records);
  if (!was.ok() || !is.ok()) return "";
  std::vector<UnreadPart> parts = ChangedUnreadParts(*was, *is);
  std::erase_if(parts, [known](const UnreadPart& part) { return (part.contents & known) != 0; });
  if (parts.empty()) return "";
  return fmt::format("{} is put back whole, but what that changes cannot all be told: {}",
                     now.address.ToString(), MessageOf(RefuseUnread(parts)));
}

// `counts` says whether to count the cells that change, which takes as long again.
Decision Restore(const ListedPair& pair, StoredObject then, const StoredObject& now,
                 const EntityMoves& moves, bool counts) {
  if (absl::IsNotFound(then.status)) {
    if (pair.is_there())
      return JobChange{{.address = {}, .read = {}, .records = {}, .restores = true}};
    if (!pair.then || pair.now) return std::nullopt;
    // The mark of an imported object that was deleted, so that no import brings it back.
    return JobChange{{.address = {},
                      .read = {},
                      .records = {},
                      .imported = pair.then->imported,
                      .edited = true}};
  }
  WK_RETURN_IF_ERROR(then.status);
  if (moves.Concern(pair.address)) {
    WK_ASSIGN_OR_RETURN(Content content, then.Unpack());
    WK_RETURN_IF_ERROR(moves.Apply(pair.address, std::get<Document>(content)));
    WK_ASSIGN_OR_RETURN(then.records, PackObject(ObjectKind::kColumn, std::move(content)));
  }
  if (now.status.ok() && SameContent(then.records, now.records)) return std::nullopt;
  JobChange change;
  if (counts && now.status.ok()) {
    if (const auto diff = DiffObject(now, then, 0); diff.ok() && *diff)
      change.counts = (*diff)->counts;
  }
  change.caveat = CaveatFor(then, now, moves.unread().empty() ? 0 : kEntities | kForeignEntities);
  change.write.records = std::move(then.records);
  change.write.restores = true;
  if (!pair.is_there() && pair.then) {
    change.write.imported = pair.then->imported;
    change.write.edited = pair.then->edited;
  }
  return change;
}

absl::Status CheckSource(RecordReader& source, const UniverseInfo& then, const UniverseInfo& now,
                         const std::string& source_name, const Job& job) {
  const Scope& scope = job.order.scope;
  if (!scope.world.empty() && job.worlds.empty())
    return Refused("{} has no world \"{}\"", source_name, scope.world);
  if (job.worlds.empty() && job.groups.empty()) return Refused("{} has nothing", source_name);
  for (const std::string& name : job.worlds) {
    if (then.FindWorld(name)->incomplete)
      return Refused("{} has only a part of world \"{}\"", source_name, name);
    WK_RETURN_IF_ERROR(source.List({ObjectKind::kWorldResource, name}).status());
    const WorldInfo* world = now.FindWorld(name);
    if (world == nullptr && scope.area)
      return Refused("there is no world \"{}\" now; bring all of it back, or create it first",
                     name);
  }
  if (scope.player) {
    // A mistyped UUID or a wrong time must not pass for a wish to delete the player.
    WK_ASSIGN_OR_RETURN(const StoredObject player,
                        source.LoadOne(Address::Player(*scope.player, scope.group)));
    if (absl::IsNotFound(player.status))
      return Refused("{} has no player {} in group \"{}\"", source_name, scope.player->ToString(),
                     scope.group);
  } else if (!scope.group.empty() && std::ranges::count(then.groups, scope.group) == 0) {
    return Refused("{} has no group \"{}\"", source_name, scope.group);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<JobTask> RestoreTask(RecordStore& store, RecordReader& source,
                                    const std::string& source_name, const RunOptions& options,
                                    Job& job) {
  const Scope scope = job.order.scope;
  const bool rollback = job.order.kind == JobKind::kRollback;
  WK_ASSIGN_OR_RETURN(const UniverseInfo then, source.Describe());
  WK_ASSIGN_OR_RETURN(const UniverseInfo now, store.Describe());
  job.worlds = scope.WorldsOf(then);
  job.groups = scope.GroupsOf(rollback ? now : then);
  WK_RETURN_IF_ERROR(CheckSource(source, then, now, source_name, job));

  std::vector<std::string> notes;
  for (const std::string& name : scope.WorldsOf(now)) {
    if (then.FindWorld(name) == nullptr)
      notes.push_back(
          fmt::format("world \"{}\" stays as it is: {} does not have it", name, source_name));
  }
  if (!scope.is_everything() && !now.worlds.empty())
    notes.emplace_back(
        "items that have been carried elsewhere since may then exist twice, and those that were "
        "brought in are lost");

  const auto moves = std::make_shared<EntityMoves>();
  JobTask task{.source = &source, .claims_scope = true};
  task.prepare = [&store, &source, scope, notes, moves,
                  stop = options.stop](Job& begun) -> absl::Status {
    for (const std::string& note : notes) begun.step.report.Note(note);
    if (scope.world.empty()) return absl::OkStatus();
    // Every run of the job goes by the state before the first.
    WK_ASSIGN_OR_RETURN(const auto before, PastReader::Open(store, When(begun.before)));
    WK_ASSIGN_OR_RETURN(*moves, EntityMoves::Find(source, *before, scope, stop));
    for (const std::string& note : moves->notes()) begun.step.report.Note(note);
    // A run that takes the job up finds these in its report.
    for (size_t i = 0; !begun.step.done_to && i < moves->unread().size(); ++i)
      begun.step.report.LeaveOut(moves->unread()[i]);
    return absl::OkStatus();
  };
  // A backup may also be meant to replace what is damaged, and that has the same revision.
  task.wants = [rollback](const ListedPair& pair) { return !rollback || !pair.unchanged(); };
  task.decide = [moves, counts = options.dry_run](const ListedPair& pair, const StoredObject& old,
                                                  const StoredObject& current) {
    return Restore(pair, old, current, *moves, counts);
  };
  return task;
}

}  // namespace worldkeep
