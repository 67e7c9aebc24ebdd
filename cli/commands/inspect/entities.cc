#include <algorithm>

#include "chunks/holder_values.h"
#include "cli/commands/inspect/scan.h"
#include "codecs/compact_json.h"
#include "util/errors.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep::cli {
namespace {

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

bool IsWanted(const Arguments& arguments, const Spot& spot) {
  if (spot.kind != Spot::Kind::kEntity || spot.nested) return false;
  if (arguments.uuid && UuidOf(spot.holder) != arguments.uuid) return false;
  if (arguments.component) {
    const auto* components = ComponentsOf(spot.holder);
    if (components == nullptr || std::ranges::none_of(components->fields(), [&](const Field& each) {
          return Matches(*arguments.component, each.key);
        }))
      return false;
  }
  if (!arguments.where) return true;
  const size_t equals = arguments.where->find('=');
  const std::string field = arguments.where->substr(0, equals);
  bool found = false;
  ForEachValue(spot, [&](const std::string& path, const Value& value) {
    found = found || ((Matches(field, path) || Matches("*." + field, path)) &&
                      HasValue(value, arguments.where->substr(equals + 1)));
  });
  return found;
}

}  // namespace

absl::StatusOr<CommandResult> RunEntities(const Arguments& arguments) {
  constexpr size_t kKindsShown = 15;
  WK_ASSIGN_OR_RETURN(Scan scan, Scan::Open(arguments, false));
  Table table({"uuid", "kind", "world", "position"});
  Counts kinds;
  uint64_t count = 0;
  WK_RETURN_IF_ERROR(
      scan.Run("searching", kEntities, nullptr, [&](const StoredObject& stored, Document& object) {
        ForEachHolder(stored.address, object, [&](const Spot& spot) {
          if (!IsWanted(arguments, spot)) return;
          const std::string label = LabelOf(spot.holder);
          ++kinds[kinds.size() < kMaxNames || kinds.contains(label) ? label : "(others)"];
          if (++count > arguments.limit.value_or(50)) return;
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

}  // namespace worldkeep::cli
