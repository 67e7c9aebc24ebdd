#include <set>

#include "chunks/holder_values.h"
#include "chunks/model_form.h"
#include "cli/commands/commands.h"
#include "cli/commands/inspect/scan.h"

namespace worldkeep::cli {
namespace {

struct ComponentsFlags : ReadFlags {
  bool unknown = false;
};

struct Use {
  uint64_t count = 0;
  std::set<std::string> on{};
  Array games{};
};

absl::StatusOr<CommandResult> RunComponents(const ComponentsFlags& flags) {
  WK_ASSIGN_OR_RETURN(Scan scan, Scan::Open(flags, true));
  WK_ASSIGN_OR_RETURN(const std::vector<PublishedComponent> published,
                      scan.session().store()->ListPublished());
  // By name, version, and whether it is of chunks.
  std::map<std::tuple<std::string, int64_t, bool>, Use> uses;
  Array definitions;
  for (const auto& [game, of_chunks, name, definition, access] : published) {
    uses[{name, VersionOfComponent(definition), of_chunks}].games.emplace_back(game);
    definitions.emplace_back(Document{
        {"name", name}, {"game", game}, {"of_chunks", of_chunks}, {"definition", definition}});
  }
  WK_RETURN_IF_ERROR(
      scan.Run("counting", kHolders, nullptr, [&](const StoredObject& stored, Document& object) {
        absl::Status status;
        ForEachHolder(stored.address, object, [&](const HolderLocation& spot) {
          const auto* components = ComponentsOf(spot.holder);
          for (size_t i = 0; components != nullptr && i < components->fields().size(); ++i) {
            const auto& [name, value] = components->fields()[i];
            const std::tuple key(name, VersionOfComponent(value),
                                 spot.kind <= HolderLocation::Kind::kBlockEntity);
            if (uses.size() >= kMaxNames && !uses.contains(key)) {
              status = Exhausted("has components beyond the {} kinds that are counted",
                                 Grouped(kMaxNames));
              continue;
            }
            Use& use = uses[key];
            ++use.count;
            use.on.insert(NameOf(spot.kind));
          }
        });
        return status;
      }));

  Table table({"name", "version", "count", "on", "known", "published_by"});
  const Schema& schema = Schema::Default();
  for (const auto& [key, use] : uses) {
    const auto& [name, version, of_chunks] = key;
    const bool built_in =
        (of_chunks ? schema.chunks().any() : schema.entities().any()).Find(name) != nullptr;
    const char* known = built_in ? "built in" : use.games.empty() ? "unknown" : "published";
    if (flags.unknown && (built_in || !use.games.empty())) continue;
    table.Add({name, Count(version), Count(use.count), Texts({use.on.begin(), use.on.end()}), known,
               use.games});
  }
  CommandResult result = table.As("components");
  if (table.size() == 0 && scan.any_unread()) result.lines.clear();
  result.json.Append("definitions", std::move(definitions));
  scan.Finish(result);
  return result;
}

}  // namespace

void DeclareComponents(const Command& program) {
  auto [command, flags] = program.Add(
      "components", RunComponents, "Count the components in the data, and list the published ones",
      "components --unknown --all");
  AddScanFlags(command, flags)
      .Flag("--unknown", flags.unknown, "Only those that are neither built in nor published")
      .Player(flags);
}

}  // namespace worldkeep::cli
