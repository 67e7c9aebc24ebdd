#include "cli/commands/choose.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "chunks/names.h"
#include "cli/suggest.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

// Of the first players only, since a hint is not worth reading all.
std::vector<std::string> SomeNames(RecordReader& reader, const std::vector<std::string>& groups) {
  constexpr size_t kPlayers = 1000;
  constexpr size_t kGroups = 20;
  std::vector<std::string> names;
  std::vector<std::string> gaps;
  const RecordReader::Sink take = [&names](const StoredObject& stored) {
    if (const absl::StatusOr<Content> content = stored.Unpack(); content.ok())
      names.push_back(NameOfPlayer(std::get<Document>(*content)));
    return names.size() < kPlayers ? absl::OkStatus() : absl::CancelledError();
  };
  for (size_t i = 0; i < std::min(groups.size(), kGroups); ++i) {
    if (!reader.LoadAll({ObjectKind::kPlayer, groups[i]}, gaps, take).ok()) break;
  }
  return names;
}

}  // namespace

absl::StatusOr<WorldInfo> ChooseWorld(const UniverseInfo& universe,
                                      const std::optional<std::string>& name) {
  if (universe.worlds.empty())
    return FailedPrecondition("there are no worlds yet; import a save first");
  const std::vector<std::string> lasting = Scope().WorldsOf(universe);
  const std::string wanted = name.value_or(lasting.size() == 1 ? lasting.front() : "default");
  if (const WorldInfo* world = universe.FindWorld(wanted)) return *world;
  const std::string hint = name ? DidYouMean(wanted, lasting) : "";
  return FailedPrecondition("there is no world \"{}\"{} one with --world: {}", wanted,
                            hint.empty() ? "; choose" : hint + " Choose", fmt::join(lasting, ", "));
}

absl::Status CheckGroup(const UniverseInfo& universe, const std::optional<std::string>& group) {
  if (!group || *group == kDefaultGroup || std::ranges::count(universe.groups, *group) > 0)
    return absl::OkStatus();
  return FailedPrecondition("there is no group \"{}\"{}", *group,
                            DidYouMean(*group, universe.groups));
}

std::string IncompleteNote(const std::string& world) {
  return fmt::format("world \"{}\" is incomplete; run its import or restore again to finish it",
                     world);
}

absl::StatusOr<Address> ChoosePlayer(RecordReader& reader, const std::string& player,
                                     const std::optional<std::string>& group) {
  if (group) WK_RETURN_IF_ERROR(CheckName("group", *group));
  WK_ASSIGN_OR_RETURN(const FoundPlayers found, reader.FindPlayers({player, group.value_or("")}));
  if (found.players.size() == 1) return found.players.front();
  if (found.players.size() > 1) {
    std::vector<std::string> places(found.players.size());
    std::ranges::transform(found.players, places.begin(), &Address::ToString);
    return FailedPrecondition("\"{}\" could be {}; give --group, or the UUID", player,
                              fmt::join(places, " or "));
  }
  if (!found.unread.empty())
    return DataLoss("no player that can be read is called \"{}\"; {}", player, found.unread);
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, reader.Describe());
  const std::vector<std::string> groups = group ? std::vector{*group} : universe.groups;
  if (const absl::StatusOr<Uuid> uuid = Uuid::Parse(player); uuid.ok())
    return Address::Player(*uuid, groups.size() == 1 ? groups.front() : kDefaultGroup);
  return FailedPrecondition("there is no player \"{}\"{}", player,
                            DidYouMean(player, SomeNames(reader, groups)));
}

absl::StatusOr<Scope> ChooseScope(RecordReader& reader, const ScopeFlags& flags) {
  Scope scope{flags.world.value_or(""), flags.area, flags.group.value_or("")};
  if (flags.area && !flags.world) {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, reader.Describe());
    WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(universe, {}));
    scope.world = world.name;
  }
  if (flags.player) {
    WK_ASSIGN_OR_RETURN(const Address player, ChoosePlayer(reader, *flags.player, flags.group));
    scope.group = player.owner;
    scope.player = player.player;
  }
  WK_RETURN_IF_ERROR(scope.Check());
  return scope;
}

absl::StatusOr<ReadSession> ReadSession::Start(const ReadFlags& flags, bool of_world) {
  WK_ASSIGN_OR_RETURN(Session session, Session::Open(flags.target, false));
  ReadSession opened(std::move(session));
  WK_ASSIGN_OR_RETURN(opened.universe_, opened.store()->Describe());
  std::optional<std::string> world = flags.world;
  if (flags.as_of && *flags.as_of != When()) {
    if (const auto chosen = ChooseWorld(opened.universe_, world); of_world && chosen.ok())
      world = chosen->name;
    WK_ASSIGN_OR_RETURN(opened.past_,
                        PastReader::Open(*opened.store(), *flags.as_of,
                                         {world.value_or(""), {}, flags.group.value_or("")}));
    const UniverseInfo now = std::move(opened.universe_);
    WK_ASSIGN_OR_RETURN(opened.universe_, opened.past_->Describe());
    // A world may be asked for by the name that it had then, or has now.
    const WorldInfo* current = world ? now.FindWorld(*world) : nullptr;
    if (current != nullptr && opened.universe_.FindWorld(*world) == nullptr) {
      const auto renamed = std::ranges::find(opened.universe_.worlds, current->id, &WorldInfo::id);
      if (renamed == opened.universe_.worlds.end()) {
        if (current->temporary)
          return FailedPrecondition("world \"{}\" is temporary, and has no history", *world);
        return FailedPrecondition("there is no world \"{}\" at revision {}", *world,
                                  opened.universe_.revision.number);
      }
      world = renamed->name;
    }
  }
  if (of_world || world) {
    WK_ASSIGN_OR_RETURN(opened.world_, ChooseWorld(opened.universe_, world));
  }
  return opened;
}

absl::StatusOr<ReadSession> ReadSession::Open(const ReadFlags& flags) {
  return Start(flags, false);
}
absl::StatusOr<ReadSession> ReadSession::OfWorld(const ReadFlags& flags) {
  return Start(flags, true);
}

absl::StatusOr<ReadSession> ReadSession::Steady(const ReadFlags& flags, bool of_world) {
  WK_ASSIGN_OR_RETURN(ReadSession opened, Start(flags, of_world));
  if (!opened.past_ && !opened.world_.temporary) {
    WK_ASSIGN_OR_RETURN(opened.past_,
                        PastReader::Open(*opened.store(), When(opened.universe_.revision.number)));
  }
  return opened;
}

RecordReader& ReadSession::reader() const {
  if (past_) return *past_;
  return *store();
}

std::vector<std::string> ReadSession::Caveats() const {
  if (!world_.incomplete) return {};
  return {IncompleteNote(world_.name)};
}

}  // namespace worldkeep::cli
