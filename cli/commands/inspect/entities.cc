#include <algorithm>

#include "chunks/holder_values.h"
#include "cli/commands/commands.h"
#include "cli/commands/inspect/scan.h"
#include "codecs/compact_json.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep::cli {
namespace {

struct EntitiesFlags : ReadFlags {
  std::optional<std::string> component;
  std::optional<Uuid> uuid;
  std::optional<std::string> where;
  size_t limit = 50;
};

bool HasValue(const Value& value, const std::string& wanted) {
  if (const auto* text = value.As<std::string>()) return Matches(wanted, *text);
  if (const auto* uuid = value.As<Uuid>()) return Matches(wanted, uuid->ToString());
  char* end = nullptr;
  const double number = std::strtod(wanted.c_str(), &end);
  if (const auto stored = detail::ReadNumber(value, HUGE_VAL); stored.ok())
    return !wanted.empty() && *end == '\0' && *stored == number;
  return value.As<Document>() == nullptr && value.As<Array>() == nullptr &&
         CompactJson(value) == wanted;
}

bool IsWanted(const EntitiesFlags& flags, const HolderLocation& spot) {
  if (spot.kind != HolderLocation::Kind::kEntity || spot.nested) return false;
  if (flags.uuid && UuidOf(spot.holder) != flags.uuid) return false;
  if (flags.component) {
    const auto* components = ComponentsOf(spot.holder);
    if (components == nullptr || std::ranges::none_of(components->fields(), [&](const Field& each) {
          return Matches(*flags.component, each.key);
        }))
      return false;
  }
  if (!flags.where) return true;
  const size_t equals = flags.where->find('=');
  const std::string field = flags.where->substr(0, equals);
  bool found = false;
  ForEachValue(spot, [&](const std::string& path, const Value& value) {
    found = found || ((Matches(field, path) || Matches("*." + field, path)) &&
                      HasValue(value, flags.where->substr(equals + 1)));
  });
  return found;
}

absl::StatusOr<CommandResult> RunEntities(const EntitiesFlags& flags) {
  constexpr size_t kKindsShown = 15;
  WK_ASSIGN_OR_RETURN(Scan scan, Scan::Open(flags, false));
  Table table({"uuid", "kind", "world", "position"});
  Counts kinds;
  uint64_t count = 0;
  WK_RETURN_IF_ERROR(
      scan.Run("searching", kEntities, nullptr, [&](const StoredObject& stored, Document& object) {
        ForEachHolder(stored.address, object, [&](const HolderLocation& spot) {
          if (!IsWanted(flags, spot)) return;
          const std::string label = LabelOf(spot.holder);
          ++kinds[kinds.size() < kMaxNames || kinds.contains(label) ? label : "(others)"];
          if (++count > flags.limit) return;
          const std::optional<Uuid> uuid = UuidOf(spot.holder);
          table.Add({uuid ? uuid->ToString() : Value(), label, stored.address.owner,
                     JsonOf(spot.position)});
        });
        return absl::OkStatus();
      }));

  CommandResult result = table.As("entities");
  if (table.size() == 0 && (count > 0 || scan.any_unread())) result.lines.clear();
  result.json.Append("count", Count(count));
  result.json.Append("kind_totals", JsonOf(kinds));
  if (count > table.size() && table.size() > 0)
    result.lines.push_back(
        fmt::format("and {} more; --limit shows them", Grouped(count - table.size())));
  if (count > 1 || count > table.size()) {
    std::vector<std::pair<std::string, uint64_t>> sorted(kinds.begin(), kinds.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
    Table commonest({"count", "kind"});
    for (size_t i = 0; i < std::min(sorted.size(), kKindsShown); ++i)
      commonest.Add({Count(sorted[i].second), sorted[i].first});
    if (!result.lines.empty()) result.lines.emplace_back();
    commonest.AddTo(result);
  }
  scan.Finish(result);
  return result;
}

}  // namespace

void DeclareEntities(const Command& program) {
  auto [command, flags] = program.Add("entities", RunEntities, "List entities",
                                      "entities --component NPC --where 'RoleName=Sheep*'");
  AddScanFlags(command, flags)
      .Text("--component", "NAME", flags.component, "Only those that have this component")
      .Typed("--uuid", "UUID", flags.uuid, Uuid::Parse, "Only those of this UUID")
      .Text("--where", "FIELD=VALUE", flags.where,
            "Only those with this value, under a key or a path")
      .Limit(flags.limit, 0, "The entities to list (default 50)")
      .Needs([&flags] { return flags.where.value_or("=").find('=') != std::string::npos; },
             "--where takes FIELD=VALUE");
}

}  // namespace worldkeep::cli
