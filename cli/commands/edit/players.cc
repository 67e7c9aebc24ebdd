// Listing players, and what one has.
#include "chunks/holder_values.h"
#include "cli/commands/commands.h"
#include "cli/commands/edit/edit.h"
#include "client/find_claims.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

Value TextAt(Document& player, const char* path) {
  const Value* value = ValueAt(player, path);
  return value != nullptr && value->As<std::string>() != nullptr ? *value : Value();
}

// Those of RowOf.
std::vector<std::string> PlayerKeys() {
  return {"name", "uuid", "group", "world", "position", "game_mode", "revision", "claimant"};
}

using Claimants = std::map<Address, std::string>;

absl::StatusOr<Claimants> ClaimantsIn(RemoteStore& store, const Scope& scope) {
  WK_ASSIGN_OR_RETURN(const Claims claims, FindClaims(store, scope));
  Claimants claimants;
  for (const ClaimInfo& claim : claims.claims) {
    if (claim.target.kind == ObjectKind::kPlayer)
      claimants.emplace(claim.target, claims.HolderOf(claim));
  }
  return claimants;
}

Array RowOf(const StoredObject& stored, Document& player, const Claimants& claims) {
  const auto claim = claims.find(stored.address);
  return {TextOrNull(NameOfPlayer(player)),
          stored.address.player.ToString(),
          stored.address.owner,
          TextAt(player, "Components.Player.PlayerData.World"),
          JsonOf(PositionOf(player)),
          TextAt(player, "Components.Player.GameMode"),
          Count(stored.revision.number),
          claim == claims.end() ? Value() : claim->second};
}

struct Shown {
  StoredObject stored;
  Document player;
};

absl::StatusOr<Shown> LoadPlayer(const ReadSession& session, const SubjectFlags& flags) {
  WK_ASSIGN_OR_RETURN(const Address address,
                      ChoosePlayer(session.reader(), flags.name, flags.group));
  WK_ASSIGN_OR_RETURN(StoredObject stored, session.reader().LoadOne(address));
  WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
  return Shown{std::move(stored), std::get<Document>(std::move(content))};
}

absl::StatusOr<CommandResult> RunPlayerList(const SubjectFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  WK_ASSIGN_OR_RETURN(const Claimants claims, ClaimantsIn(*session.store(), {}));
  const std::vector<std::string>& groups = session.universe().groups;
  WK_RETURN_IF_ERROR(CheckGroup(session.universe(), flags.group));
  Table table(PlayerKeys());
  std::vector<std::string> unread;
  for (const std::string& group : flags.group ? std::vector{*flags.group} : groups) {
    WK_RETURN_IF_ERROR(session.reader().LoadAll(
        {ObjectKind::kPlayer, group}, unread, [&](const StoredObject& stored) {
          absl::StatusOr<Content> content = stored.Unpack();
          if (content.ok()) table.Add(RowOf(stored, std::get<Document>(*content), claims));
          if (!content.ok()) unread.push_back(MessageOf(content.status()));
          return absl::OkStatus();
        }));
  }
  table.SortByFirstText();
  CommandResult result = table.As("players");
  result.left_out = std::move(unread);
  return result;
}

absl::StatusOr<CommandResult> RunPlayerShow(const SubjectFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  WK_ASSIGN_OR_RETURN(Shown shown, LoadPlayer(session, flags));
  const Address& address = shown.stored.address;
  WK_ASSIGN_OR_RETURN(
      const Claimants claims,
      ClaimantsIn(*session.store(), {.group = address.owner, .player = address.player}));
  WK_ASSIGN_OR_RETURN(const LogPage log,
                      session.store()->Log({.scope = {.group = address.owner},
                                            .after = shown.stored.revision.number - 1,
                                            .up_to = shown.stored.revision.number}));
  std::vector<std::string> keys = PlayerKeys();
  keys.insert(keys.end(), {"time", "author", "health", "components"});
  Table table(std::move(keys));
  Array row = RowOf(shown.stored, shown.player, claims);
  row.push_back(log.entries.empty() ? Value() : FormatTime(log.entries.front().time));
  row.push_back(log.entries.empty() ? Value() : TextOrNull(log.entries.front().author));
  const Value* health = ValueAt(shown.player, "Components.EntityStats.Stats.Health.Value");
  row.push_back(health == nullptr ? Value() : *health);
  Array components;
  if (const auto* all = shown.player.Get<Document>("Components")) {
    for (const Field& each : all->fields()) components.emplace_back(each.key);
  }
  row.emplace_back(std::move(components));
  table.Add(std::move(row));
  return table.AsOne();
}

absl::StatusOr<CommandResult> RunPlayerInventory(const SubjectFlags& flags) {
  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  WK_ASSIGN_OR_RETURN(Shown shown, LoadPlayer(session, flags));
  Table table({"path", "id", "quantity"});
  ForEachHolder(shown.stored.address, shown.player, [&](const HolderLocation& spot) {
    ForEachValue(spot, [&](const std::string& path, const Value& value) {
      if (const auto stack = StackIn(value)) table.Add({path, stack->id, Count(stack->quantity)});
    });
  });
  table.SortByFirstText();
  return table.As("items");
}

}  // namespace

void DeclarePlayer(const Command& program) {
  auto& flags = program.NewFlags<EditFlags>();
  flags.kind = EditKind::kPlayer;
  const auto group = [&flags](Command& command) -> Command& {
    return command.Text("--group", "NAME", flags.group, "Only in this group");
  };
  const auto which_player = [&flags, group](Command& command) {
    group(command.Text("PLAYER", flags.name, "The player's name or UUID"));
  };
  Command player = program.Add("player", RunPlayerList, flags, "List, show and change players",
                               "player inventory Alice --as-of 1d");
  Command players = player.Add("list", RunPlayerList, flags, "List the players; the default",
                               "player list --group lobby");
  for (Command* command : {&player, &players}) group(*command).AsOf(flags.as_of);
  which_player(player
                   .Add("show", RunPlayerShow, flags,
                        "Show where a player is, and who last saved it", "player show Alice")
                   .AsOf(flags.as_of));
  which_player(player
                   .Add("inventory", RunPlayerInventory, flags, "List every item that a player has",
                        "player inventory Alice")
                   .AsOf(flags.as_of));
  AddEditing(player, flags, "a player", "player {} Alice", "Transform.Position.Y 130",
             which_player);
}

}  // namespace worldkeep::cli
