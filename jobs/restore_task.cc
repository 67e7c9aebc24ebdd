#include "jobs/restore_task.h"

#include <algorithm>
#include <array>

#include "chunks/column_access.h"
#include "compare/entity_moves.h"
#include "compare/items.h"
#include "compare/object_diff.h"
#include "compare/past_reader.h"
#include "compare/scope_walk.h"
#include "jobs/box_copy.h"
#include "records/record_documents.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using Decision = absl::StatusOr<std::optional<JobChange>>;

// Empty unless a change to the column lies in a part that cannot be read. `known` is not repeated.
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

// The mark of what is not there: an imported object that was deleted, so that no import brings it
// back, or one that no import could read.
JobChange MarkOf(const ListedObject& then) {
  return {{.address = {}, .read = {}, .records = {}, .imported = then.imported, .edited = true}};
}

void CountItemChanges(const StoredObject& now, const std::vector<Record>& then, Counts& counts) {
  ItemChanges items;
  for (const auto& [records, sign] : {std::pair(&then, 1), std::pair(&now.records, -1)}) {
    if (records->empty()) continue;
    absl::StatusOr<Content> content = now.address.kind == ObjectKind::kColumn
                                          ? absl::StatusOr<Content>(UnpackOutline(*records))
                                          : UnpackObject(now.address.kind, *records);
    if (auto* object = content.ok() ? std::get_if<Document>(&*content) : nullptr)
      CountItems(now.address, *object, sign, items);
  }
  for (const auto& [id, change] : items)
    counts[std::string(change > 0 ? kItemsBack : kItemsLost).append(id)] += std::abs(change);
}

// Each container's key in Player.Inventory, and the component that later versions have for it.
constexpr std::array<std::pair<const char*, const char*>, 6> kContainers = {{
    {"Storage", "StorageInventory"},
    {"Armor", "ArmorInventory"},
    {"HotBar", "HotbarInventory"},
    {"Utility", "UtilityInventory"},
    {"Backpack", "BackpackInventory"},
    {"Tool", "ToolInventory"},
}};

Value* ContainerOf(Document& player, const char* key, const char* component) {
  Value* later = ValueAt(player, fmt::format("Components.{}.Inventory", component));
  return later != nullptr ? later
                          : ValueAt(player, fmt::format("Components.Player.Inventory.{}", key));
}

// The player as it is now, with the containers of then.
Document RestoreInventory(Document then, Document now) {
  Document* components = ComponentsOf(now);
  if (components == nullptr || ComponentsOf(then) == nullptr) return now;
  for (const auto& [key, component] : kContainers) {
    const Value* was = ContainerOf(then, key, component);
    Value* is = ContainerOf(now, key, component);
    Value* nested = ValueAt(now, "Components.Player.Inventory");
    if (was == nullptr) {
      if (is != nullptr && is->As<Document>() != nullptr &&
          is->As<Document>()->Find("Items") != nullptr)
        is->As<Document>()->Set("Items", Document());
    } else if (is != nullptr) {
      *is = *was;
    } else if (ComponentOf(then, component) == nullptr && nested != nullptr &&
               nested->As<Document>() != nullptr) {
      nested->As<Document>()->Set(key, *was);
    } else {
      components->Set(component, Document{{"Inventory", *was}});
    }
  }
  // A mod's containers go by the same naming.
  for (const Field& each : ComponentsOf(then)->fields()) {
    const auto is_it = [&](const auto& container) { return each.key == container.second; };
    if (each.key.ends_with("Inventory") && std::ranges::none_of(kContainers, is_it))
      components->Set(each.key, each.value);
  }
  return now;
}

// Puts back the box of a column. Within the columns that it touches, it tells which entities have
// crossed its sides.
class BoxRestore {
 public:
  static absl::StatusOr<BoxRestore> Prepare(RecordReader& then, RecordReader& now,
                                            const Scope& scope, const Box& box) {
    BoxRestore restore(box);
    const auto count = [&](const StoredObject& stored, int sign) {
      absl::StatusOr<Document> column = UnpackOutline(stored.records);
      Array* entities = column.ok() ? EntitiesOf(*column) : nullptr;
      for (size_t i = 0; entities != nullptr && i < entities->size(); ++i) {
        const std::optional<Uuid> uuid = UuidOfEntity((*entities)[i]);
        if (uuid && !StandsIn(box, (*entities)[i])) restore.gained_around_[*uuid] += sign;
      }
    };
    std::vector<std::string> gaps;  // the job lists them
    WK_RETURN_IF_ERROR(LoadDiffering(&then, &now, {{ObjectKind::kColumn, scope.world, scope.area}},
                                     gaps, [&](const StoredObject& was, const StoredObject& is) {
                                       count(was, -1);
                                       count(is, 1);
                                       return absl::OkStatus();
                                     }));
    return restore;
  }

  // The column as it is now, with the box as it was then.
  absl::StatusOr<Document> Apply(ColumnPos position, Document then, Document now,
                                 const games::Traits& game, Counts& counts) const {
    const auto gained_around = [this](Value& entity) {
      const auto found = gained_around_.find(UuidOfEntity(entity).value_or(Uuid()));
      return found == gained_around_.end() ? 0 : found->second;
    };
    Array coming;
    if (Array* old = EntitiesOf(then)) {
      for (Value& entity : *old) {
        if (StandsIn(box_, entity) && gained_around(entity) <= 0) coming.push_back(entity);
      }
    }
    if (Array* entities = coming.empty() ? EntitiesOf(now) : EnsureEntities(now)) {
      for (Value& entity : std::exchange(*entities, {})) {
        const auto same = std::ranges::find(coming, entity);
        if (same == coming.end() && StandsIn(box_, entity) && gained_around(entity) >= 0) continue;
        if (same != coming.end()) coming.erase(same);
        entities->push_back(std::move(entity));
      }
      std::ranges::move(coming, std::back_inserter(*entities));
    }
    const auto& registry = Schema::Default().chunks();
    PlacedColumn from{position, {}};
    PlacedColumn to{position, {}};
    WK_ASSIGN_OR_RETURN(from.holder, Holder<ChunkStore>::Decode(registry, std::move(then)));
    WK_ASSIGN_OR_RETURN(to.holder, Holder<ChunkStore>::Decode(registry, std::move(now)));
    WK_RETURN_IF_ERROR(CopyBox(from, box_, {}, to, game, counts));
    return to.holder.Encode();
  }

  // Whether the box is all in which the two differ. Then `then` itself is what Apply stands for,
  // with its light and the order of its palettes.
  bool HasAllChanges(ColumnPos position, const Document& then, const Document& now,
                     const games::Traits& game) const {
    Counts unused;
    return std::ranges::all_of(gained_around_, [](const auto& each) { return each.second == 0; }) &&
           Apply(position, now, then, game, unused) == absl::StatusOr<Document>(now);
  }

 private:
  explicit BoxRestore(const Box& box) : box_(box) {}

  Box box_;
  std::map<Uuid, int> gained_around_;  // less those lost
};

struct Restorer {
  JobOrder order;
  bool counts_cells = false;  // which takes as long again
  EntityMoves moves{};
  std::optional<BoxRestore> box{};
  UniverseInfo universe{};  // as it is now

  const games::Traits& GameOf(const Address& address) const {
    const WorldInfo* world = address.in_world() ? universe.FindWorld(address.owner) : nullptr;
    return world == nullptr ? games::TraitsOf("") : world->traits();
  }

  // Gives `then` what is to be stored, where that is not simply what it was. `is_saved`: the
  // save still has what it was.
  absl::Status Blend(StoredObject& then, const StoredObject& now, bool is_saved,
                     Counts& counts) const {
    if (!moves.Concern(then.address) && !box && !order.inventory) return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(Content content, then.Unpack());
    auto& was = std::get<Document>(content);
    WK_RETURN_IF_ERROR(moves.Apply(then.address, was));
    if (box || order.inventory) {
      WK_ASSIGN_OR_RETURN(Content current, now.Unpack());
      auto& is = std::get<Document>(current);
      if (is_saved && box && !moves.Concern(then.address) &&
          box->HasAllChanges(then.address.column, was, is, GameOf(then.address)))
        return absl::OkStatus();
      absl::StatusOr<Document> blended =
          box ? box->Apply(then.address.column, std::move(was), std::move(is), GameOf(then.address),
                           counts)
              : RestoreInventory(std::move(was), std::move(is));
      WK_RETURN_IF_ERROR(At(then.address.ToString(), blended.status()));
      content = *std::move(blended);
    }
    WK_ASSIGN_OR_RETURN(then.records, PackObject(then.address.kind, std::move(content)));
    return absl::OkStatus();
  }

  Decision Decide(const ListedPair& pair, StoredObject then, const StoredObject& now) const {
    JobChange change{{.address = {}, .read = {}, .records = {}, .restores = true}};
    // Such files are accounts, players and mods, which are no part of the land.
    if (order.kind == JobKind::kRollback && now.status.ok() && pair.address.is_resource() &&
        GameOf(pair.address).keeps_own_files)
      return std::nullopt;
    if (absl::IsNotFound(then.status)) {
      if (!pair.is_there())
        return pair.then && !pair.now ? Decision(MarkOf(*pair.then)) : std::nullopt;
      if (box)
        return FailedPrecondition("{}: was not there then, and stays as it is",
                                  pair.address.ToString());
    } else if (pair.then && pair.then->never_read() && !pair.now) {
      change = MarkOf(*pair.then);
      change.caveat = MessageOf(then.status);
      return change;
    } else {
      WK_RETURN_IF_ERROR(then.status);
      // An edit that is taken back is none. A game with land yet to generate has its edits settled.
      const bool is_saved = pair.was_there() && pair.is_there() && pair.then->imported &&
                            !pair.then->edited && pair.then->imported == pair.now->imported &&
                            GameOf(pair.address).ungenerated.empty();
      const std::vector<Record> saved = is_saved ? then.records : std::vector<Record>();
      WK_RETURN_IF_ERROR(Blend(then, now, is_saved, change.counts));
      if (is_saved && SameContent(saved, then.records)) change.write.imported = pair.then->imported;
      if (now.status.ok() && SameContent(then.records, now.records)) return std::nullopt;
      if (counts_cells && now.status.ok()) {
        if (auto diff = DiffObject(now, then, 0); diff.ok() && *diff)
          change.counts.merge((*diff)->counts);
      }
      change.caveat =
          CaveatFor(then, now, moves.unread().empty() ? 0 : kEntities | kForeignEntities);
      if (!pair.is_there() && pair.then) {
        change.write.imported = pair.then->imported;
        change.write.edited = pair.then->edited;
      }
    }
    // If the scope is everything, no item can have been carried out of it.
    if (!order.scope.is_everything()) CountItemChanges(now, then.records, change.counts);
    change.write.records = std::move(then.records);
    return change;
  }
};

// Why a world of the source cannot be put back, if it cannot.
absl::Status CheckWorld(const WorldInfo& then, const WorldInfo* now,
                        const std::string& source_name) {
  if (!then.unreadable.empty()) return OutOfRange("{}", then.unreadable);
  if (then.incomplete)
    return FailedPrecondition("{} has only a part of world \"{}\"", source_name, then.name);
  if (now != nullptr && now->temporary)
    return FailedPrecondition("world \"{}\" of {}: a temporary world has its name", then.name,
                              source_name);
  return absl::OkStatus();
}

absl::Status CheckSource(RecordReader& source, const UniverseInfo& then, const UniverseInfo& now,
                         const std::string& source_name, const Job& job) {
  const Scope& scope = job.order.scope;
  if (job.order.box && (scope.area != job.order.box->columns() || !scope.group.empty() ||
                        !job.order.box->Contains(job.order.box->min)))
    return Invalid("a box needs the area of its columns for its scope, and no more");
  if (job.order.inventory && (!scope.player || !scope.world.empty()))
    return Invalid("an inventory needs one player for its scope, and no more");
  if (!scope.world.empty() && job.worlds.empty())
    return FailedPrecondition("{} has no world \"{}\"", source_name, scope.world);
  if (job.worlds.empty() && job.groups.empty())
    return FailedPrecondition("{} has nothing", source_name);
  for (const std::string& name : job.worlds) {
    if (now.FindWorld(name) == nullptr && scope.area)
      return FailedPrecondition(
          "there is no world \"{}\" now; bring all of it back, or create it first", name);
  }
  if (scope.player) {
    // A mistyped UUID or a wrong time must not pass for a wish to delete the player.
    WK_ASSIGN_OR_RETURN(const StoredObject player,
                        source.LoadOne(Address::Player(*scope.player, scope.group)));
    if (absl::IsNotFound(player.status))
      return FailedPrecondition("{} has no player {} in group \"{}\"", source_name,
                                scope.player->ToString(), scope.group);
  } else if (!scope.group.empty() && std::ranges::count(then.groups, scope.group) == 0) {
    return FailedPrecondition("{} has no group \"{}\"", source_name, scope.group);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<JobTask> RestoreTask(RecordStore& store, RecordReader& source,
                                    const std::string& source_name, const RunOptions& options,
                                    Job& job, std::vector<std::string> left_out) {
  const Scope scope = job.order.scope;
  const bool rollback = job.order.kind == JobKind::kRollback;
  WK_ASSIGN_OR_RETURN(const UniverseInfo then, source.Describe());
  WK_ASSIGN_OR_RETURN(const UniverseInfo now, store.Describe());
  job.worlds.clear();
  for (const std::string& name : scope.WorldsOf(then)) {
    const absl::Status fault = CheckWorld(
        *then.FindWorld(name), scope.is_everything() ? now.FindWorld(name) : nullptr, source_name);
    if (!scope.is_everything()) WK_RETURN_IF_ERROR(fault);
    (fault.ok() ? job.worlds : left_out).push_back(fault.ok() ? name : MessageOf(fault));
  }
  job.groups.clear();
  std::ranges::set_union(scope.GroupsOf(then), scope.GroupsOf(rollback ? now : then),
                         std::back_inserter(job.groups));
  if (job.worlds.empty() && job.groups.empty() && !left_out.empty())
    return FailedPrecondition("{}", left_out.front());
  WK_RETURN_IF_ERROR(CheckSource(source, then, now, source_name, job));

  std::vector<std::string> notes;
  for (const std::string& name : scope.WorldsOf(now)) {
    if (then.FindWorld(name) == nullptr)
      notes.push_back(
          fmt::format("world \"{}\" stays as it is: {} does not have it", name, source_name));
    const games::Traits& game = now.FindWorld(name)->traits();
    if (scope.area && !job.order.box && !game.on_removal.empty())
      notes.push_back(fmt::format("{}; --box removes none", game.on_removal));
    if (rollback && !scope.area && game.keeps_own_files)
      notes.push_back(fmt::format(
          "the accounts, players and other files of world \"{}\" stay as they are", name));
  }

  const auto restorer = std::make_shared<Restorer>(
      Restorer{.order = job.order, .counts_cells = options.dry_run, .universe = now});
  JobTask task{.source = &source, .claims_scope = true};
  task.prepare = [&store, &source, scope, notes, left_out = std::move(left_out), restorer,
                  stop = options.stop](Job& begun) -> absl::Status {
    for (const std::string& note : notes) begun.step.report.Note(note);
    // A run that takes the job up finds these in its report, as it does those below.
    for (size_t i = 0; !begun.step.done_to && i < left_out.size(); ++i)
      begun.step.report.LeaveOut(left_out[i]);
    if (scope.world.empty()) return absl::OkStatus();
    // Every run of the job goes by the state before the first.
    WK_ASSIGN_OR_RETURN(const auto before, PastReader::Open(store, When(begun.before)));
    if (const std::optional<Box>& box = begun.order.box) {
      WK_ASSIGN_OR_RETURN(restorer->box, BoxRestore::Prepare(source, *before, scope, *box));
    }
    EntityMoves* moves = &restorer->moves;
    WK_ASSIGN_OR_RETURN(*moves, EntityMoves::Find(source, *before, scope, stop));
    for (const std::string& note : moves->notes()) begun.step.report.Note(note);
    for (size_t i = 0; !begun.step.done_to && i < moves->unread().size(); ++i)
      begun.step.report.LeaveOut(moves->unread()[i]);
    return absl::OkStatus();
  };
  // A backup may also be meant to replace what is damaged, and that has the same revision.
  task.wants = [rollback](const ListedPair& pair) { return !rollback || !pair.unchanged(); };
  task.decide = [restorer](const ListedPair& pair, const StoredObject& old,
                           const StoredObject& current) {
    return restorer->Decide(pair, old, current);
  };
  return task;
}

}  // namespace worldkeep
