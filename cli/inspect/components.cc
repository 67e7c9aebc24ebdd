#include <set>

#include "chunks/holder_values.h"
#include "chunks/model_form.h"
#include "cli/inspect/sweep.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

struct Use {
  uint64_t count = 0;
  std::set<std::string> on{};
  Array games{};
};

}  // namespace

absl::StatusOr<CommandResult> RunComponents(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(Sweep sweep, Sweep::Open(arguments, true));
  WK_ASSIGN_OR_RETURN(const std::vector<PublishedComponent> published,
                      sweep.reading().store()->ListPublished());
  // By name, version, and whether it is of chunks.
  std::map<std::tuple<std::string, int64_t, bool>, Use> uses;
  Array definitions;
  for (const auto& [game, of_chunks, name, definition, access] : published) {
    uses[{name, VersionOfComponent(definition), of_chunks}].games.emplace_back(game);
    definitions.emplace_back(Document{
        {"name", name}, {"game", game}, {"of_chunks", of_chunks}, {"definition", definition}});
  }
  WK_RETURN_IF_ERROR(
      sweep.Run("counting", kHolders, nullptr, [&](const StoredObject& stored, Document& object) {
        absl::Status status;
        ForEachHolder(stored.address, object, [&](const Spot& spot) {
          const auto* components = ComponentsOf(spot.holder);
          for (size_t i = 0; components != nullptr && i < components->fields().size(); ++i) {
            const auto& [name, value] = components->fields()[i];
            const std::tuple key(name, VersionOfComponent(value),
                                 spot.kind <= Spot::Kind::kBlockEntity);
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

  Table listed({"name", "version", "count", "on", "known", "published_by"});
  const Schema& schema = Schema::Default();
  for (const auto& [key, use] : uses) {
    const auto& [name, version, of_chunks] = key;
    const bool built_in =
        (of_chunks ? schema.chunks().any() : schema.entities().any()).Find(name) != nullptr;
    const char* known = built_in ? "built in" : use.games.empty() ? "unknown" : "published";
    if (arguments.unknown && (built_in || !use.games.empty())) continue;
    listed.Add({name, Count(version), Count(use.count), Texts({use.on.begin(), use.on.end()}),
                known, use.games});
  }
  CommandResult outcome = listed.As("components");
  if (listed.size() == 0 && sweep.any_unread()) outcome.lines.clear();
  outcome.json.Append("definitions", std::move(definitions));
  sweep.Finish(outcome);
  return outcome;
}

}  // namespace worldkeep::cli
