#include "cli/commands/edit/edit.h"

#include <iostream>

#include "chunks/column_access.h"
#include "cli/commands/commands.h"
#include "cli/commands/edit/commit.h"
#include "cli/commands/edit/validate.h"
#include "cli/output/confirm.h"
#include "cli/text_file.h"
#include "compare/object_diff.h"
#include "util/text.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/codecs/json.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep::cli {
namespace {

// What `get` read, so that `put` can tell whether it has changed since.
constexpr const char* kReadAt = "$revision";
constexpr size_t kDetailsShown = 40;

absl::StatusOr<ReadSession> OpenFor(const EditFlags& flags) {
  const bool in_column = flags.kind == EditKind::kEntity || flags.kind == EditKind::kBlockEntity;
  return in_column ? ReadSession::OfWorld(flags) : ReadSession::Open(flags);
}

// One object, as it is and as it is to be.
struct Change {
  StoredObject stored;
  Document object{};

  static absl::StatusOr<Change> Load(RecordReader& reader, const Address& address) {
    WK_ASSIGN_OR_RETURN(StoredObject stored, reader.LoadOne(address));
    if (absl::IsNotFound(stored.status) && address.kind != ObjectKind::kColumn)
      return Change{std::move(stored)};
    WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
    auto* object = std::get_if<Document>(&content);
    return Change{std::move(stored), object == nullptr ? Document() : std::move(*object)};
  }
};

absl::StatusOr<Document*> AddBlockEntity(const Subject& subject, Change& column) {
  WK_ASSIGN_OR_RETURN(const auto holder, column.stored.ToColumn(Schema::Default()));
  WK_ASSIGN_OR_RETURN(const Cell cell, ReadCell(holder, subject.block));
  if (cell.block == kEmpty)
    return FailedPrecondition("{}: the block is air; set it first", subject.ToString());
  Document* all = EnsureBlockEntities(column.object);
  if (all == nullptr)
    return FailedPrecondition("{}: the column's block entities cannot be read", subject.ToString());
  all->Append(std::to_string(IndexBlockInColumn(subject.block.x, subject.block.y, subject.block.z)),
              Document());
  return all->fields().back().value.As<Document>();
}

// An entity is stored with the column that it stands in.
absl::Status MoveIfItLeft(RecordReader& reader, const Subject& subject, Document& entity,
                          std::vector<Change>& changes) {
  const std::optional<Vector3> position = PositionOf(entity);
  const std::optional<BlockPos> block = position ? BlockOf(*position) : std::nullopt;
  if (!block || ColumnOf(*block) == subject.address.column) return absl::OkStatus();
  absl::StatusOr<Change> other =
      Change::Load(reader, Address::Column(subject.address.owner, ColumnOf(*block)));
  WK_RETURN_IF_ERROR(At("the entity cannot move there", other.status()));
  Array* from = EntitiesOf(changes.front().object);
  Array* to = EnsureEntities(other->object);
  if (from == nullptr || to == nullptr)
    return FailedPrecondition(
        "the entity cannot move between columns that keep their entities in unknown components");
  const auto place =
      std::ranges::find(*from, &entity, [](Value& each) { return each.As<Document>(); });
  if (place == from->end())
    return FailedPrecondition(
        "the entity lies in an unknown component, and cannot move to another column");
  if (std::ranges::any_of(*to,
                          [&subject](Value& each) { return UuidOfEntity(each) == subject.entity; }))
    return FailedPrecondition(
        "the entity cannot move there: that column has another with its UUID");
  to->push_back(std::move(*place));
  from->erase(place);
  changes.push_back(*std::move(other));
  return absl::OkStatus();
}

// Takes the subject as it is stored, which is empty if it is new.
using Editor = std::function<absl::StatusOr<Document>(const ReadSession&, const Subject&,
                                                      const Document& stored)>;

absl::StatusOr<CommandResult> Edit(const EditFlags& flags, const std::string& source,
                                   const Editor& edit) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, OpenFor(flags));
  WK_ASSIGN_OR_RETURN(const Subject subject, Subject::Find(session, flags));
  std::vector<Change> changes;
  changes.reserve(2);
  WK_ASSIGN_OR_RETURN(changes.emplace_back(), Change::Load(session.reader(), subject.address));
  WK_ASSIGN_OR_RETURN(Document * place, subject.In(changes.front().object));
  if (place == nullptr && subject.kind == EditKind::kEntity)
    return Aborted("{} has just moved or gone; try again", subject.ToString());
  if (place == nullptr) {
    WK_ASSIGN_OR_RETURN(place, AddBlockEntity(subject, changes.front()));
  }
  WK_ASSIGN_OR_RETURN(Document edited, edit(session, subject, *place));
  WK_RETURN_IF_ERROR(At(source, KeepTypes(*place, edited)));
  WK_RETURN_IF_ERROR(At(source, CheckHolder(subject, *place, edited)));
  const bool moves = subject.kind == EditKind::kEntity && PositionOf(edited) != PositionOf(*place);
  const bool is_new = place->empty();
  *place = std::move(edited);
  if (subject.kind == EditKind::kBlockEntity && place->Get<Document>("Components")->empty()) {
    BlockEntitiesOf(changes.front().object)
        ->Remove(
            std::to_string(IndexBlockInColumn(subject.block.x, subject.block.y, subject.block.z)));
  }
  if (moves) WK_RETURN_IF_ERROR(MoveIfItLeft(session.reader(), subject, *place, changes));

  CommandResult result;
  std::vector<Write> writes;
  for (Change& change : changes) {
    const Address& address = change.stored.address;
    WK_ASSIGN_OR_RETURN(std::vector<Record> records,
                        PackObject(address.kind, std::move(change.object)));
    WK_ASSIGN_OR_RETURN(const auto diff,
                        DiffObject(change.stored, {address, {}, {}, records}, kDetailsShown));
    if (!diff) continue;
    result.lines.push_back(fmt::format("{}: {}", PlaceOf(address), NameOf(diff->effect)));
    for (const std::string& detail : diff->details) result.lines.push_back("    " + detail);
    writes.push_back({address, change.stored.revision, std::move(records)});
  }
  result.json = {{"changed", Count(writes.size())},
                 {"details", Texts(result.lines)},
                 {"revision", Count(session.universe().revision.number)},
                 {"dry_run", flags.dry_run}};
  if (writes.empty()) result.lines.emplace_back("nothing differs");
  if (writes.empty() || flags.dry_run) return result;
  if (!flags.yes) WK_RETURN_IF_ERROR(Confirm("change " + subject.ToString(), result));
  WK_ASSIGN_OR_RETURN(const Revision revision, CommitAsTool(*session.store(), Author("edit"),
                                                            std::move(writes), flags.force));
  result.json.Set("revision", Count(revision.number));
  result.lines.push_back(fmt::format(
      "done, as of revision {}; to undo it, {} {}", revision.number,
      is_new ? "roll back --to" : "put what `get` gives with --as-of", revision.number - 1));
  return result;
}

// Whether the subject is still what it was at that revision, as far as history tells.
absl::Status CheckUnchangedSince(const ReadSession& session, const Subject& subject,
                                 const Document& stored, const Value& read_at) {
  WK_ASSIGN_OR_RETURN(const int64_t revision, detail::ReadInteger(read_at, 0, INT64_MAX));
  WK_ASSIGN_OR_RETURN(const StoredObject current, session.reader().LoadOne(subject.address));
  if (current.revision.number <= static_cast<uint64_t>(revision)) return absl::OkStatus();
  const auto past = PastReader::Open(*session.store(), When(static_cast<uint64_t>(revision)));
  if (past.ok() && subject.Load(**past).value_or(Document()) == stored) return absl::OkStatus();
  return Aborted(
      "{} may have changed since revision {}, when it was read; get it again, or remove that line "
      "to overwrite it",
      subject.ToString(), revision);
}

absl::StatusOr<CommandResult> RunGet(const EditFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, OpenFor(flags));
  WK_ASSIGN_OR_RETURN(const Subject subject, Subject::Find(session, flags));
  WK_ASSIGN_OR_RETURN(Document document, subject.Load(session.reader()));
  // The past is got in order to overwrite the present.
  if (!flags.as_of)
    document.fields().insert(document.fields().begin(),
                             {kReadAt, Count(session.universe().revision.number)});
  WK_ASSIGN_OR_RETURN(const std::string text, ToJson(document));
  std::cout << text << '\n';
  return CommandResult();
}

absl::StatusOr<CommandResult> RunPut(const EditFlags& flags) {
  WK_ASSIGN_OR_RETURN(const Document file, ReadJsonFile(flags.path));
  return Edit(flags, flags.path,
              [&](const ReadSession& session, const Subject& subject,
                  const Document& stored) -> absl::StatusOr<Document> {
                Document edited = file;
                if (const Value* read_at = file.Find(kReadAt))
                  WK_RETURN_IF_ERROR(At(fmt::format("{}: {}", flags.path, kReadAt),
                                        CheckUnchangedSince(session, subject, stored, *read_at)));
                edited.Remove(kReadAt);
                return edited;
              });
}

absl::StatusOr<CommandResult> RunSet(const EditFlags& flags) {
  return Edit(
      flags, "the new value",
      [&](const ReadSession&, const Subject& subject,
          const Document& stored) -> absl::StatusOr<Document> {
        if (stored.empty()) return NotFound("{}: is absent", subject.ToString());
        const std::string path =
            subject.kind == EditKind::kResource || flags.path.starts_with("Components.")
                ? flags.path
                : "Components." + flags.path;
        Document edited = stored;
        Value* place = ValueAt(edited, path);
        const size_t dot = path.rfind('.');
        Value* outer = dot == std::string::npos ? nullptr : ValueAt(edited, path.substr(0, dot));
        Document* parent = dot == std::string::npos ? &edited
                           : outer == nullptr       ? nullptr
                                                    : outer->As<Document>();
        const std::string key = path.substr(dot + 1);
        if (!flags.value) {
          if (place == nullptr || parent == nullptr)
            return FailedPrecondition("{} has no field {}", subject.ToString(), path);
          parent->Remove(key);
          return edited;
        }
        if (place == nullptr && parent == nullptr)
          return FailedPrecondition("{} has no document {}", subject.ToString(),
                                    path.substr(0, dot));
        const absl::StatusOr<Document> parsed = FromJson(fmt::format("{{\"\": {}}}", *flags.value));
        Value value = parsed.ok() && parsed->fields().size() == 1 ? parsed->fields().front().value
                                                                  : Value(*flags.value);
        // Text needs no quotes, even if it looks like a number.
        if (place != nullptr && place->As<std::string>() != nullptr &&
            value.As<std::string>() == nullptr)
          value = *flags.value;
        if (!parsed.ok() && flags.value->find_first_of("{[") == 0 &&
            (place == nullptr || place->As<std::string>() == nullptr))
          return At("the new value", parsed.status());
        if (place == nullptr) place = &parent->fields().emplace_back(Field{key, {}}).value;
        *place = std::move(value);
        return edited;
      });
}

}  // namespace

void AddEditing(const Command& family, EditFlags& flags, const char* noun,
                const std::string& example, const std::string& change,
                const std::function<void(Command&)>& identify) {
  const auto add = [&](const char* name, auto* run, const char* help, const std::string& rest) {
    Command command = family.Add(name, run, flags, fmt::format(fmt::runtime(help), noun).c_str(),
                                 fmt::format(fmt::runtime(example), name).append(rest).c_str());
    identify(command);
    return command;
  };
  add("get", RunGet, "Print {} as JSON", " > it.json").AsOf(flags.as_of);
  add("put", RunPut, "Replace {} with a JSON file", " it.json")
      .Text("FILE", flags.path, "JSON as `get` prints it; /dev/stdin will do")
      .Overwrites(flags);
  const auto take_value = [&flags](const std::string& text) {
    flags.value = text;
    return absl::OkStatus();
  };
  add("set", RunSet, "Change or add one value of {}", " " + change)
      .Text("PATH", flags.path, "Where it is: keys and indices, with dots between")
      .Parsed("VALUE", "", take_value, "The new value, as JSON or plain text")
      .Overwrites(flags);
  add("unset", RunSet, "Remove one field or component of {}",
      " " + change.substr(0, change.find(' ')))
      .Text("PATH", flags.path, "Where it is: keys and indices, with dots between")
      .Overwrites(flags);
}

void DeclareEntity(const Command& program) {
  auto& flags = program.NewFlags<EditFlags>();
  flags.kind = EditKind::kEntity;
  const Command entity = program.AddFamily(
      "entity", "Show or change one entity; `entities` finds it", "entity get UUID");
  AddEditing(entity, flags, "an entity", "entity {} UUID --area 0,0,99,99", "Nameplate.Text Dolly",
             [&flags](Command& command) {
               command.Typed("UUID", "", flags.uuid, Uuid::Parse, "The entity's UUID")
                   .World(flags.world)
                   .Area(flags.area);
             });
}

void DeclareBlockEntity(const Command& program) {
  auto& flags = program.NewFlags<EditFlags>();
  flags.kind = EditKind::kBlockEntity;
  const Command block_entity =
      program.AddFamily("block-entity", "Show or change a chest or another block's data",
                        "block-entity get 12 64 -7");
  AddEditing(block_entity, flags, "a block entity", "block-entity {} 12 64 -7",
             "ItemContainerBlock.Capacity 36",
             [&flags](Command& command) { command.Position(flags.position).World(flags.world); });
}

}  // namespace worldkeep::cli
