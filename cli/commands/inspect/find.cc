#include <set>

#include "chunks/holder_values.h"
#include "cli/commands/commands.h"
#include "cli/commands/inspect/scan.h"
#include "cli/suggest.h"
#include "compare/items.h"

namespace worldkeep::cli {
namespace {

struct FindFlags : ReadFlags {
  std::string name;
  bool blocks = false;
  bool items = false;
  bool components = false;
  bool rank = false;
  size_t limit = 100;
};

class Finder {
 public:
  Finder(const FindFlags& flags, Scan& scan)
      : pattern_(flags.name), limit_(flags.limit), scan_(scan) {
    const bool any = !flags.blocks && !flags.items && !flags.components;
    blocks_ = any || flags.blocks;
    items_ = any || flags.items;
    components_ = any || flags.components;
  }

  Contents sought() const {
    return (blocks_ ? kCells : 0) | (items_ || components_ ? kHolders : 0);
  }

  NeedsCells needs_cells() {
    return blocks_ ? NeedsCells([this](const Document& section) {
      return InPalette(section, "Block") || InPalette(section, "Fluid");
    })
                   : nullptr;
  }

  absl::Status Search(const Address& address, Document& object) {
    absl::Status status;
    ForEachHolder(address, object, [&](const HolderLocation& spot) {
      if (blocks_ && spot.kind == HolderLocation::Kind::kSection) status.Update(InSection(spot));
      if (components_) InComponents(spot);
      if (items_) status.Update(InValues(spot));
    });
    return status;
  }

  CommandResult Describe() {
    Table totals({"kind", "name", "count"});
    CommandResult result;
    for (const char* kind : {"block", "fluid", "item", "component"}) {
      result.json.Append(fmt::format("{}_totals", kind), JsonOf(totals_[kind]));
      for (const auto& [name, count] : totals_[kind]) totals.Add({kind, name, Count(count)});
    }
    result.json.Append("count", Count(places_));
    Array found = found_.Json();
    // The table leaves a count of one blank.
    for (Value& each : found) {
      if (Value* count = each.As<Document>()->Find("count"); count->is_null()) *count = 1;
    }
    result.json.Append("found", std::move(found));
    if (found_.size() > 0) found_.AddTo(result);
    if (places_ > found_.size())
      result.lines.push_back(fmt::format("and {} more places; --limit or --area shows others",
                                         Grouped(places_ - found_.size())));
    if (places_ > 0) {
      result.lines.emplace_back();
      totals.AddTo(result);
    } else if (!scan_.any_unread()) {
      result.lines.emplace_back("not found");
    }
    if (const std::string hint = DidYouMean(pattern_, {names_.begin(), names_.end()});
        places_ == 0 && !hint.empty())
      result.notes.push_back(fmt::format("nothing is called \"{}\"{}", pattern_, hint));
    return result;
  }

 private:
  bool IsWanted(const std::string& name) {
    if (names_.size() < kMaxNames) names_.insert(name);
    return name != kEmpty && MatchesBlock(pattern_, name);
  }

  bool InPalette(const Document& section, const char* component) {
    const Array* names = PaletteKeys(section, component, fmt::format("{}s", component));
    return names != nullptr && std::ranges::count_if(*names, [this](const Value& name) {
                                 return name.As<std::string>() != nullptr &&
                                        IsWanted(*name.As<std::string>());
                               }) > 0;
  }

  void Add(const char* kind, const std::string& name, uint64_t count, const Address& address,
           std::optional<BlockPos> at, const std::string& within) {
    if (found_.size() == limit_) return;
    found_.Add({kind, name, count == 1 ? Value() : Count(count),
                address.in_world() ? Value(address.owner) : Value(), JsonOf(at),
                TextOrNull(within)});
  }

  absl::Status InSection(const HolderLocation& spot) {
    const bool has_blocks = InPalette(spot.holder, "Block");
    const bool has_fluids = InPalette(spot.holder, "Fluid");
    if (!has_blocks && !has_fluids) return absl::OkStatus();
    WK_ASSIGN_OR_RETURN(const auto section,
                        Holder<ChunkStore>::Decode(Schema::Default().chunks(), spot.holder));
    const auto* blocks = section.Get<BlockSection>();
    const auto* fluids = section.Get<FluidSection>();
    if ((has_blocks && blocks == nullptr) || (has_fluids && fluids == nullptr))
      return FailedPrecondition("a section is of a later version");
    if (has_blocks) InCells("block", blocks->blocks, spot);
    if (has_fluids) InCells("fluid", fluids->fluids, spot);
    return absl::OkStatus();
  }

  void InCells(const char* kind, const Palette<std::string>& palette, const HolderLocation& spot) {
    std::vector<int> counts = palette.Counts();
    for (size_t i = 0; i < counts.size(); ++i) {
      const std::string& name = palette.layout().entries[i].key;
      if (!IsWanted(name)) counts[i] = 0;
      if (counts[i] > 0) totals_[kind][name] += counts[i];
      places_ += counts[i];
    }
    const int32_t first = spot.index * kSectionCells;
    for (int cell = 0; cell < kSectionCells && found_.size() < limit_; ++cell) {
      if (counts[palette.EntryAt(cell)] > 0)
        Add(kind, palette.Get(cell), 1, spot.address,
            BlockInColumn(spot.address.column, first + cell), "");
    }
  }

  void AddInHolder(const char* kind, const std::string& name, uint64_t count,
                   const HolderLocation& spot, const std::string& path) {
    totals_[kind][name] += count;
    ++places_;
    if (found_.size() == limit_) return;
    std::string within = NameOf(spot.kind);
    if (spot.kind == HolderLocation::Kind::kResource) within += " " + spot.address.name;
    if (spot.kind == HolderLocation::Kind::kPlayer || spot.kind == HolderLocation::Kind::kEntity) {
      const std::optional<Uuid> uuid =
          spot.kind == HolderLocation::Kind::kPlayer ? spot.address.player : UuidOf(spot.holder);
      within += fmt::format(" {}{}", LabelOf(spot.holder), uuid ? " " + uuid->ToString() : "");
    }
    Add(kind, name, count, spot.address, spot.position ? BlockOf(*spot.position) : std::nullopt,
        path.empty() ? within : fmt::format("{}, {}", within, path));
  }

  void InComponents(const HolderLocation& spot) {
    const auto* components = ComponentsOf(spot.holder);
    for (size_t i = 0; components != nullptr && i < components->fields().size(); ++i) {
      if (const std::string& name = components->fields()[i].key; IsWanted(name))
        AddInHolder("component", name, 1, spot, "");
    }
  }

  absl::Status InValues(const HolderLocation& spot) {
    absl::Status status;
    ForEachValue(spot, [&](const std::string& path, const Value& value) {
      if (const auto stack = StackIn(value); stack && !IsInSavedHotbar(path) && IsWanted(stack->id))
        AddInHolder("item", stack->id, stack->quantity, spot, path);
      const auto* bytes = value.As<Bytes>();
      if (bytes == nullptr || bytes->size() <= sizeof(Uuid)) return;
      // What the game's own components hold is known, even where they cannot be read.
      const std::string component = path.substr(0, path.find('.'));
      if (Schema::Default().chunks().any().Find(component) == nullptr &&
          ContentsOfComponent(component, spot.kind == HolderLocation::Kind::kSection) == 0) {
        status.Update(FailedPrecondition("{} {}: {} are in a form that cannot be searched",
                                         NameOf(spot.kind), path, ByteSize(bytes->size())));
      }
    });
    return status;
  }

  const std::string& pattern_;
  size_t limit_;
  Scan& scan_;
  bool blocks_;
  bool items_;
  bool components_;
  std::set<std::string> names_;
  std::map<std::string, Counts> totals_;
  uint64_t places_ = 0;
  Table found_{{"kind", "name", "count", "world", "position", "in"}};
};

absl::StatusOr<CommandResult> RunRank(const FindFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Steady(flags, false));
  WK_RETURN_IF_ERROR(CheckGroup(session.universe(), flags.group));
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(session.reader(), flags));
  const auto limit = static_cast<uint32_t>(flags.limit);
  WK_ASSIGN_OR_RETURN(
      const Ranking ranking,
      session.store()->RankHolders({scope, flags.name, limit, session.universe().revision}));
  Table table({"quantity", "kind", "name", "uuid", "world", "position"});
  for (const ItemHolder& each : ranking.holders) {
    table.Add({Count(each.quantity), each.kind, TextOrNull(each.name),
               each.uuid ? Value(each.uuid->ToString()) : Value(),
               each.address.in_world() ? Value(each.address.owner) : Value(),
               JsonOf(each.position)});
  }
  CommandResult result = table.As("holders");
  result.json.Append("count", Count(ranking.holder_count));
  result.json.Append("item_totals", JsonOf(ranking.totals));
  result.json.Append("revision", Count(session.universe().revision.number));
  result.json.Append("unread", Count(ranking.unread_count));
  for (const auto& [id, total] : ranking.totals)
    result.lines.push_back(fmt::format("{} {} in all", Grouped(total), id));
  result.left_out = ranking.unread;
  if (ranking.unread_count > ranking.unread.size())
    result.left_out.push_back(
        fmt::format("{} more", Grouped(ranking.unread_count - ranking.unread.size())));
  return result;
}

absl::StatusOr<CommandResult> RunFind(const FindFlags& flags) {
  if (flags.rank) return RunRank(flags);
  WK_ASSIGN_OR_RETURN(Scan scan,
                      Scan::Open(flags, !flags.blocks || flags.items || flags.components));
  Finder finder(flags, scan);
  WK_RETURN_IF_ERROR(scan.Run("searching", finder.sought(), finder.needs_cells(),
                              [&](const StoredObject& stored, Document& object) {
                                return finder.Search(stored.address, object);
                              }));
  CommandResult result = finder.Describe();
  scan.Finish(result);
  return result;
}

}  // namespace

void DeclareFind(const Command& program) {
  auto [command, flags] =
      program.Add("find", RunFind, "Find blocks, fluids, items and components by name",
                  "find '*_Chest*' --blocks --area -200,-200,200,200");
  AddScanFlags(command, flags)
      .Text("NAME", flags.name, "A name or a shell pattern, in any case")
      .Flag("--blocks", flags.blocks, "Only blocks and fluids")
      .Flag("--items", flags.items, "Only items, in containers, entities and players")
      .Flag("--components", flags.components, "Only components")
      .Flag("--rank", flags.rank,
            "List who and what holds most of the items, in all worlds unless told")
      .Player(flags)
      .Limit(flags.limit, 0, "The places to list (default 100)")
      .Needs([&flags] { return !flags.rank || (!flags.blocks && !flags.components); },
             "--rank is of items");
}

}  // namespace worldkeep::cli
