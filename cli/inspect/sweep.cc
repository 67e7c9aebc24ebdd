#include "worldkeep/cli/inspect/sweep.h"

#include "worldkeep/chunks/internal/column_records.h"
#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/chunks/internal/packing.h"
#include "worldkeep/cli/progress_bar.h"
#include "worldkeep/cli/suggest.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {
namespace {

constexpr size_t kUnreadListed = 100;

}  // namespace

absl::StatusOr<Content> UnpackWithout(const StoredObject& object,
                                      const Sweep::NeedsCells& needs_cells) {
  if (!object.status.ok() || object.address.kind != ObjectKind::kColumn) return object.Unpack();
  RecordDocuments documents;
  for (const auto& [id, payload] : object.records) {
    const bool skips = id.kind == RecordKind::kSection || id.kind == RecordKind::kEnvironment ||
                       (id.kind == RecordKind::kSurface && !needs_cells);
    absl::StatusOr<Document> document =
        skips ? FromCapnp(payload, SkippingPacker()) : FromCapnp(payload, VoxelPacker());
    if (document.ok() && id.kind == RecordKind::kSection && needs_cells && needs_cells(*document))
      document = FromCapnp(payload, VoxelPacker());
    if (!document.ok()) return object.Unpack();  // for its message
    documents[id] = *std::move(document);
  }
  absl::StatusOr<Document> column = JoinColumn(std::move(documents));
  return column.ok() ? Content(*std::move(column)) : object.Unpack();
}

absl::StatusOr<Sweep> Sweep::Open(const Arguments& arguments, bool players) {
  const bool of_world = !arguments.all && (arguments.world || arguments.area ||
                                           (!arguments.player && !arguments.group));
  WK_ASSIGN_OR_RETURN(Reading reading, Reading::Steady(arguments, of_world));
  Sweep sweep(std::move(reading));
  const UniverseInfo& universe = sweep.reading_.universe();
  WK_RETURN_IF_ERROR(CheckGroup(universe, arguments.group));
  WK_ASSIGN_OR_RETURN(Scope scope, ChooseScope(sweep.reading_.reader(), arguments));
  if (of_world) scope.world = sweep.reading_.world().name;
  const bool by_default = of_world && !arguments.world && !arguments.area && scope.group.empty();
  const std::vector<std::string> worlds = scope.WorldsOf(universe);
  sweep.parts_ = PartsOf(scope, worlds,
                         !players     ? std::vector<std::string>()
                         : by_default ? universe.groups
                                      : scope.GroupsOf(universe));
  if (!players)
    std::erase_if(sweep.parts_,
                  [](const ScopePart& part) { return part.list.kind != ObjectKind::kColumn; });
  if (of_world && !arguments.world && Scope().WorldsOf(universe).size() > 1)
    sweep.remarks_.push_back(fmt::format("of the worlds, only \"{}\" was read", scope.world));
  if (players && of_world && !by_default && scope.group.empty() && !universe.groups.empty())
    sweep.remarks_.emplace_back("players were not read; --group adds them");
  for (const std::string& name : worlds) {
    if (universe.FindWorld(name)->incomplete)
      sweep.NoteUnread(fmt::format(
          "world \"{}\" is incomplete; run its import or restore again to finish it", name));
  }
  return sweep;
}

absl::Status Sweep::Run(const char* label, const NeedsCells& needs_cells, const Visit& visit) {
  RecordReader& reader = reading_.reader();
  ProgressBar progress(label);
  uint64_t total = 0;
  uint64_t done = 0;
  for (size_t i = 0; progress.visible() && i < parts_.size(); ++i)
    total += reader.Count(parts_[i].list).value_or(0);
  const RecordReader::Sink take = [&](const StoredObject& object) {
    absl::StatusOr<Content> content = UnpackWithout(object, needs_cells);
    auto* document = content.ok() ? std::get_if<Document>(&*content) : nullptr;
    const absl::Status status = document == nullptr
                                    ? content.status()
                                    : At(object.address.ToString(), visit(object, *document));
    if (!status.ok() && !absl::IsNotFound(status)) {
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
  if (done == 0 && !any_unread()) remarks_.emplace_back("nothing is stored there");
  return absl::OkStatus();
}

void Sweep::NoteUnread(const std::string& what) {
  if (++unread_count_ <= kUnreadListed) unread_.push_back(what);
}

void Sweep::Finish(Outcome& outcome) const {
  outcome.json.Append("revision", Count(reading_.universe().revision.number));
  outcome.json.Append("unread", Count(unread_count_));
  outcome.remarks.insert(outcome.remarks.end(), remarks_.begin(), remarks_.end());
  outcome.left_out = unread_;
  if (unread_count_ > unread_.size())
    outcome.left_out.push_back(fmt::format("{} more", Grouped(unread_count_ - unread_.size())));
  if (any_unread())
    outcome.lines.push_back(
        fmt::format("That is not all: {} could not be read.", Plural(unread_count_, "place")));
}

const Array* PaletteNames(const Document& section, const char* component) {
  const auto* components = section.Get<Document>("Components");
  const Document* fields = components == nullptr ? nullptr : components->Get<Document>(component);
  const Document* palette =
      fields == nullptr ? nullptr : fields->Get<Document>(fmt::format("{}s", component));
  return palette == nullptr ? nullptr : palette->Get<Array>("Keys");
}

absl::Status CheckCellsReadable(Document& column) {
  if (ComponentOf(column, "ChunkColumn") == nullptr)
    return Refused("has no sections that worldkeep knows");
  for (const auto& [y, section] : SectionsOf(column)) {
    const Document* components = ComponentsOf(*section);
    for (const char* name : {"Block", "Fluid"}) {
      const Value* component = components == nullptr ? nullptr : components->Find(name);
      if (component != nullptr && !IsModelForm(name, *component))
        return Refused("section {}: component {} is kept as it came, and cannot be read", y, name);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckGroup(const UniverseInfo& universe, const std::optional<std::string>& group) {
  if (!group || *group == kDefaultGroup || std::ranges::count(universe.groups, *group) > 0)
    return absl::OkStatus();
  return Refused("there is no group \"{}\"{}", *group, DidYouMean(*group, universe.groups));
}

}  // namespace worldkeep::cli
