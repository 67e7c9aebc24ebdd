#include "cli/parser/command.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

// `identify` adds the arguments that say which one.
void AddEditing(const Command& parent, EditKind kind, const char* noun, const std::string& example,
                const std::string& change, const std::function<void(Command&)>& identify) {
  Arguments& a = parent.arguments();
  const auto add = [&](const char* name, Command::Run run, const char* help,
                       const std::string& rest) {
    Command command = parent.Add(name, run, fmt::format(fmt::runtime(help), noun).c_str(),
                                 fmt::format(fmt::runtime(example), name).append(rest).c_str());
    identify(command.Chosen([&a, kind] { a.edits = kind; }));
    return command;
  };
  add("get", RunGet, "Print {} as JSON", " > it.json").AsOf();
  add("put", RunPut, "Replace {} with a JSON file", " it.json")
      .Text("FILE", a.path, "JSON as `get` prints it; /dev/stdin will do")
      .Force()
      .Confirms();
  const auto take_value = [&a](const std::string& text) {
    a.value = text;
    return absl::OkStatus();
  };
  add("set", RunSet, "Change or add one value of {}", " " + change)
      .Text("PATH", a.path, "Where it is: keys and indices, with dots between")
      .Parsed("VALUE", "", take_value, "The new value, as JSON or plain text")
      .Force()
      .Confirms();
  add("unset", RunSet, "Remove one field or component of {}",
      " " + change.substr(0, change.find(' ')))
      .Text("PATH", a.path, "Where it is: keys and indices, with dots between")
      .Force()
      .Confirms();
}

}  // namespace

void DeclareEditingCommands(const Command& program) {
  Arguments& a = program.arguments();
  const auto group = [&a](Command& command) -> Command& {
    return command.Text("--group", "NAME", a.group, "Only in this group");
  };
  const auto which_player = [&a, group](Command& command) {
    group(command.Text("PLAYER", a.name, "The player's name or UUID"));
  };
  Command player = program.Add("player", RunPlayerList, "List, show and change players",
                               "player inventory Alice --as-of 1d");
  Command players = player.Add("list", RunPlayerList, "List the players; the default",
                               "player list --group lobby");
  for (Command* command : {&player, &players}) group(*command).AsOf();
  which_player(player
                   .Add("show", RunPlayerShow, "Show where a player is, and who last saved it",
                        "player show Alice")
                   .AsOf());
  which_player(player
                   .Add("inventory", RunPlayerInventory, "List every item that a player has",
                        "player inventory Alice")
                   .AsOf());
  AddEditing(player, EditKind::kPlayer, "a player", "player {} Alice", "Transform.Position.Y 130",
             which_player);

  const auto whose = [group](Command& command) -> Command& {
    return group(command.World("Only in this world"))
        .Needs([](const Arguments& given) { return !given.world || !given.group; },
               "give --world or --group, not both");
  };
  Command resource = program.Add("resource", RunResourceList,
                                 "List, show and change the files of worlds and groups",
                                 "resource get config.json");
  Command resources = resource.Add("list", RunResourceList, "List the resources; the default",
                                   "resource list --world lobby");
  for (Command* command : {&resource, &resources}) whose(*command).AsOf();
  AddEditing(
      resource, EditKind::kResource, "a resource", "resource {} config.json", "IsPvpEnabled false",
      [&a, whose](Command& command) {
        whose(command.Text("NAME", a.name, "The resource's path, as `resource list` shows it"));
      });

  const Command entity = program.Add(
      "entity", nullptr, "Show or change one entity; `entities` finds it", "entity get UUID");
  AddEditing(entity, EditKind::kEntity, "an entity", "entity {} UUID --area 0,0,99,99",
             "Nameplate.Text Dolly", [](Command& command) {
               command.EntityUuid("UUID", "", "The entity's UUID").World().Area();
             });
  const Command block_entity =
      program.Add("block-entity", nullptr, "Show or change a chest or another block's data",
                  "block-entity get 12 64 -7");
  AddEditing(block_entity, EditKind::kBlockEntity, "a block entity", "block-entity {} 12 64 -7",
             "ItemContainerBlock.Capacity 36",
             [](Command& command) { command.Position().World(); });

  const Command prefab =
      program.Add("prefab", nullptr, "Copy a box of blocks to a Hytale prefab, or from one",
                  "prefab save house.prefab.json --box 0,60,0,15,75,15");
  prefab
      .Add("save", RunPrefabSave, "Write the blocks, fluids and entities of a box",
           "prefab save house.prefab.json --box 0,60,0,15,75,15 --as-of 1d")
      .Text("FILE", a.path, "The prefab file to write")
      .Box("Two corners, in blocks; the lowest becomes the anchor")
      .Required()
      .Flag("--no-air", a.no_air, "Leave air out, so that pasting clears nothing")
      .Flag("--no-entities", a.no_entities, "Leave entities out, so that pasting copies none")
      .Flag("--yes", a.yes, "Replace the file if it exists")
      .World()
      .AsOf();
  prefab
      .Add("paste", RunPrefabPaste, "Put a prefab into a world, with its anchor at a block",
           "prefab paste house.prefab.json 100 60 100")
      .Text("FILE", a.path, "The prefab file to read")
      .Position()
      .World()
      .Force()
      .Confirms();
}

}  // namespace worldkeep::cli
