#include <algorithm>

#include "chunks/block_change.h"
#include "chunks/holder_values.h"
#include "chunks/names.h"
#include "chunks/unread.h"
#include "cli/commands/commands.h"
#include "cli/commands/repair/damage.h"
#include "hytale/column/column_height.h"

namespace worldkeep::cli {
namespace {

struct VerifyFlags : ReadFlags {
  size_t limit = 5;
};

// What a game may well have written, and can load.
class Warnings {
 public:
  Warnings(const UniverseInfo& universe, size_t limit) : universe_(universe), limit_(limit) {}

  void Check(const Address& address, Document& object) {
    std::optional<Holder<ChunkStore>> column;
    if (address.kind == ObjectKind::kColumn) {
      if (address.owner != world_) FinishWorld(address.owner);
      if (!CheckPosition(address).ok())
        return Add("column beyond the limit of the world", address.ToString());
      column = Holder<ChunkStore>::Decode(Schema::Default().chunks(), object)
                   .value_or(Holder<ChunkStore>());
      CheckColumn(address, object, *column);
    }
    ForEachHolder(address, object, [&](const HolderLocation& spot) {
      if (spot.nested || spot.kind == HolderLocation::Kind::kColumn ||
          spot.kind == HolderLocation::Kind::kSection ||
          spot.kind == HolderLocation::Kind::kResource)
        return;
      const auto* components = ComponentsOf(spot.holder);
      if (components == nullptr || components->empty()) return Add("empty holder", spot);
      if (spot.kind == HolderLocation::Kind::kBlockEntity) return CheckBlockEntity(*column, spot);
      CheckEntity(spot);
    });
  }

  void Describe(CommandResult& result) {
    FinishWorld("");
    result.json.Append("warning_totals", JsonOf(counts_));
    result.json.Append("warnings", warnings_.Json());
    if (counts_.empty()) return;
    warnings_.SortByFirstText();
    warnings_.AddTo(result);
    Table totals({"count", "warning"});
    for (const auto& [what, count] : counts_) totals.Add({Count(count), what});
    result.lines.emplace_back();
    totals.AddTo(result);
    result.lines.emplace_back();
  }

 private:
  void Add(const std::string& what, const std::string& place, std::optional<BlockPos> at = {}) {
    if (++counts_[what] <= limit_) warnings_.Add({what, place, JsonOf(at)});
  }

  void Add(const std::string& what, const HolderLocation& spot) {
    Add(what,
        fmt::format("{}{}", spot.address.ToString(),
                    spot.kind == HolderLocation::Kind::kPlayer
                        ? ""
                        : fmt::format(", {}", NameOf(spot.kind))),
        spot.position ? BlockOf(*spot.position) : std::nullopt);
  }

  void CheckColumn(const Address& address, Document& object, const Holder<ChunkStore>& column) {
    for (const UnreadPart& part : UnreadPartsOf(object))
      Add("component that cannot be read",
          fmt::format("{}: {}", address.ToString(), part.ToString()));
    CheckKept(column.Kept(), address.ToString());
    // Another game's world takes no commit that its save could not hold.
    if (const absl::Status fits = hytale::CheckSectionsFit(object); is_hytale_ && !fits.ok())
      Add("section that no export can hold", MessageOf(At(address.ToString(), fits)));
    const auto* sections = column.Get<ChunkColumn>();
    if (sections == nullptr) return;
    for (const auto& [y, section] : sections->sections) {
      CheckKept(section.Kept(), fmt::format("{}, section {}", address.ToString(), y), true);
      CheckCells(address, y, section);
    }
  }

  // The first of each kind in a section stands for the rest.
  void CheckCells(const Address& address, int32_t y, const Holder<ChunkStore>& section) {
    const auto first = [&](const char* what, const auto& is_odd) {
      for (int cell = 0; cell < kSectionCells; ++cell) {
        if (is_odd(cell))
          return Add(what, address.ToString(),
                     BlockInColumn(address.column, y * kSectionCells + cell));
      }
    };
    const auto* blocks = section.Get<BlockSection>();
    if (blocks != nullptr && is_hytale_ &&
        std::ranges::any_of(blocks->rotation.layout().entries,
                            [](const auto& each) { return each.key >= kRotations; }))
      first("rotation that the game lacks",
            [&](int cell) { return blocks->rotation.Get(cell) >= kRotations; });
    const auto* fluids = section.Get<FluidSection>();
    if (fluids == nullptr ||
        (fluids->fluids.layout().entries.empty() && fluids->levels.bytes().empty()))
      return;
    std::vector<char> is_empty;
    for (const auto& entry : fluids->fluids.layout().entries)
      is_empty.push_back(entry.key == kEmpty ? 1 : 0);
    first("fluid without a level, or level without a fluid", [&](int cell) {
      return (is_empty.empty() || is_empty[fluids->fluids.EntryAt(cell)] != 0) !=
             (fluids->levels.Get(cell) == 0);
    });
  }

  // Those that hold a column's contents are among its unread parts.
  void CheckKept(const std::vector<const KeptComponent*>& kept, const std::string& place,
                 bool of_section = false) {
    for (const KeptComponent* each : kept) {
      if (!each->problem.ok() && ContentsOfComponent(each->name, of_section) == 0)
        Add("component that cannot be read",
            fmt::format("{}: {}", place, MessageOf(each->problem)));
    }
  }

  void CheckBlockEntity(const Holder<ChunkStore>& column, const HolderLocation& spot) {
    const std::optional<BlockPos> at = BlockOf(*spot.position);
    const auto* sections = column.Get<ChunkColumn>();
    if (!at || sections == nullptr) return;
    const auto section = sections->sections.find(SectionOf(*at).y);
    if (section == sections->sections.end()) return Add("block entity on air", spot);
    const auto* blocks = section->second.Get<BlockSection>();
    if (blocks != nullptr && blocks->blocks.Get(IndexInSection(at->x, at->y, at->z)) == kEmpty)
      Add("block entity on air", spot);
  }

  void CheckEntity(const HolderLocation& spot) {
    if (const auto holder = Holder<EntityStore>::Decode(Schema::Default().entities(), spot.holder);
        holder.ok())
      CheckKept(holder->Kept(), spot.address.ToString());
    const std::optional<Uuid> uuid = UuidOf(spot.holder);
    if (spot.kind == HolderLocation::Kind::kPlayer) {
      if (uuid && uuid != spot.address.player) Add("player with another's UUID", spot);
      return;
    }
    const std::optional<BlockPos> at = spot.position ? BlockOf(*spot.position) : std::nullopt;
    if (!spot.position) Add("entity without a position", spot);
    if (spot.position && is_hytale_ && (!at || ColumnOf(*at) != spot.address.column))
      Add("entity outside its column", spot);
    if (!uuid) Add("entity without a UUID", spot);
    if (uuid) uuids_.emplace_back(*uuid, at.value_or(BlockInColumn(spot.address.column, 0)));
  }

  void FinishWorld(const std::string& next) {
    std::ranges::sort(uuids_);
    for (size_t i = 1; i < uuids_.size(); ++i) {
      if (uuids_[i].first == uuids_[i - 1].first)
        Add("repeated UUID",
            fmt::format("world \"{}\", entity {}", world_, uuids_[i].first.ToString()),
            uuids_[i].second);
    }
    uuids_.clear();
    world_ = next;
    const WorldInfo* world = universe_.FindWorld(next);
    is_hytale_ = world == nullptr || world->origin.game.empty();
  }

  const UniverseInfo& universe_;
  size_t limit_;  // of each kind
  Counts counts_;
  Table warnings_{{"warning", "place", "position"}};
  std::string world_;
  bool is_hytale_ = true;
  std::vector<std::pair<Uuid, BlockPos>> uuids_;  // of that world
};

absl::StatusOr<CommandResult> RunVerify(const VerifyFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  Warnings warnings(session.universe(), flags.limit);
  WK_ASSIGN_OR_RETURN(const Damage damage,
                      FindDamage(session, flags, std::bind_front(&Warnings::Check, &warnings)));
  const std::vector<std::string> causes = damage.Causes();
  CommandResult result{{{"objects", Count(damage.objects)},
                        {"damaged_files", Texts(damage.files)},
                        {"damaged", Texts(causes)}}};
  warnings.Describe(result);
  result.left_out = damage.unread;
  for (const WorldInfo& world : session.universe().worlds) {
    if (flags.world.value_or(world.name) != world.name) continue;
    if (world.incomplete) result.notes.push_back(IncompleteNote(world.name));
    if (world.temporary && !flags.world)
      result.notes.push_back(
          fmt::format("world \"{}\" is temporary, and is read only with --world", world.name));
  }
  for (const std::string& file : damage.files)
    result.lines.push_back(fmt::format("damaged: the engine's file {}", file));
  for (const std::string& cause : causes) result.lines.push_back("damaged: " + cause);
  if (causes.empty() && damage.files.empty()) {
    result.lines.push_back(
        fmt::format("{} read, and no damage found", Plural(damage.objects, "object")));
  } else {
    result.failure =
        DataLoss("there is damage to {} and {} of the engine; `worldkeep repair` fixes what it can",
                 Plural(causes.size(), "object"), Plural(damage.files.size(), "file"));
  }
  return result;
}

}  // namespace

void DeclareVerify(const Command& program) {
  auto [command, flags] =
      program.Add("verify", RunVerify, "Read and check everything, and tell damage from oddities",
                  "verify --server 127.0.0.1:7450");
  command.Scope(flags, "Only this world")
      .AsOf(flags.as_of)
      .Limit(flags.limit, 0, "The warnings to list of each kind (default 5)");
}

}  // namespace worldkeep::cli
