
#include "worldkeep/cli/command.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {
namespace {

Command::Take TakeUuid(Arguments& a) {
  return [&a](const std::string& text) -> absl::Status {
    WK_ASSIGN_OR_RETURN(a.uuid, Uuid::Parse(text));
    return absl::OkStatus();
  };
}

void DeclareSearches(const Command& program) {
  Arguments& a = program.arguments();
  const auto take_limit = [&a](size_t count) { a.limit = count; };
  const auto add = [&](const char* name, Command::Run run, const char* help, const char* example) {
    return program.Add(name, run, help, example)
        .World()
        .Area()
        .Flag("--all", a.all, "Every world")
        .AsOf()
        .Needs(
            [](const Arguments& given) {
              return !given.all || (!given.world && !given.area && !given.player && !given.group);
            },
            "--all takes no --world, --area, --player or --group");
  };
  add("find", RunFind, "Find blocks, fluids, items and components by name",
      "find '*_Chest*' --block --area -200,-200,200,200")
      .Text("NAME", a.name, "A name or a shell pattern, in any case")
      .Flag("--block", a.blocks, "Only blocks and fluids")
      .Flag("--item", a.items, "Only items, in containers, entities and players")
      .Flag("--component", a.components, "Only components")
      .Player()
      .Number("--limit", "COUNT", 0, take_limit, "The places to list (default 100)");
  add("entities", RunEntities, "List entities",
      "entities --component NPC --where 'RoleName=Sheep*'")
      .Text("--component", "NAME", a.component, "Only those that have it")
      .Parsed("--uuid", "UUID", TakeUuid(a), "Only those of this UUID")
      .Text("--where", "FIELD=VALUE", a.where, "Only those with this value, under a key or a path")
      .Number("--limit", "COUNT", 0, take_limit, "How many to list (default 50)")
      .Needs(
          [](const Arguments& given) {
            return given.where.value_or("=").find('=') != std::string::npos;
          },
          "--where takes FIELD=VALUE");
  add("components", RunComponents, "Count the components in the data, and list the published ones",
      "components --unknown --all")
      .Flag("--unknown", a.unknown, "Only those that are neither built in nor published")
      .Player();

  program.Add("column", RunColumn, "Show the column that a block lies in", "column -1024 1025")
      .Number(
          "X", "INT", INT32_MIN, [&a](size_t x) { a.position.x = static_cast<int32_t>(x); }, "")
      .Number(
          "Z", "INT", INT32_MIN, [&a](size_t z) { a.position.z = static_cast<int32_t>(z); }, "")
      .Flag("--blocks", a.blocks, "List each section's whole palette")
      .World()
      .AsOf();
  program
      .Add("map", RunMap, "Draw a world from above",
           "map spawn.png --area -500,-500,500,500 --overlay ticking")
      .Text("OUT", a.path, "A PNG file")
      .World()
      .Area()
      .AsOf()
      .Number(
          "--slice", "Y", INT32_MIN, [&a](size_t y) { a.slice = static_cast<int32_t>(y); },
          "Cut it at this height")
      .Choice("--overlay", {"ticking", "entities", "bytes", "claims", "changes"}, a.overlay,
              "Draw that over it")
      .Point("--since", a.since, "Draw the columns that have changed since")
      .Number(
          "--size", "PIXELS", 64, [&a](size_t size) { a.size = static_cast<int>(size); },
          "The most that the terrain may have a side (default 2048)")
      .Flag("--yes", a.yes, "Replace a file that is not a picture")
      .Needs([](const Arguments& given) { return given.size <= 8192; }, "--size is at most 8192")
      .Needs(
          [](const Arguments& given) {
            return given.overlay.value_or(given.since ? "changes" : "") == "changes"
                       ? given.since.has_value()
                       : !given.since;
          },
          "--overlay changes goes with --since, and no other does");
}

// `identify` adds the arguments that say which one.
void AddEditing(const Command& parent, EditKind kind, const std::string& example,
                const std::string& change, const std::function<void(Command&)>& identify) {
  Arguments& a = parent.arguments();
  const auto add = [&](const char* name, Command::Run run, const char* help,
                       const std::string& rest) {
    Command command =
        parent.Add(name, run, help, fmt::format(fmt::runtime(example), name).append(rest).c_str());
    identify(command.Chosen([&a, kind] { a.edits = kind; }));
    return command;
  };
  add("get", RunGet, "Print it as JSON", " > it.json").AsOf();
  add("put", RunPut, "Replace it with a JSON file", " it.json")
      .Text("FILE", a.path, "/dev/stdin will do")
      .Force()
      .Confirms();
  const auto take_value = [&a](const std::string& text) {
    a.value = text;
    return absl::OkStatus();
  };
  add("set", RunSet, "Change or add one value", " " + change)
      .Text("PATH", a.path, "Keys and indices, with dots between")
      .Parsed("VALUE", "", take_value, "JSON, or plain text")
      .Force()
      .Confirms();
  add("unset", RunSet, "Remove one field or component", " " + change.substr(0, change.find(' ')))
      .Text("PATH", a.path, "Keys and indices, with dots between")
      .Force()
      .Confirms();
}

void DeclareEditing(const Command& program) {
  Arguments& a = program.arguments();
  const auto group = [&a](Command& command) -> Command& {
    return command.Text("--group", "NAME", a.group, "Only in this group");
  };
  const auto which_player = [&a, group](Command& command) {
    group(command.Text("PLAYER", a.name, "A name or a UUID"));
  };
  Command player = program.Add("player", RunPlayerList, "List, show and change players",
                               "player inventory Alice --as-of 1d");
  Command players = player.Add("list", RunPlayerList, "The default", "player list --group lobby");
  for (Command* command : {&player, &players}) group(*command).AsOf();
  which_player(player
                   .Add("show", RunPlayerShow, "Where a player is, and who last saved it",
                        "player show Alice")
                   .AsOf());
  which_player(player
                   .Add("inventory", RunPlayerInventory, "Every item that a player has",
                        "player inventory Alice")
                   .AsOf());
  AddEditing(player, EditKind::kPlayer, "player {} Alice", "Transform.Position.Y 130",
             which_player);

  const auto whose = [group](Command& command) -> Command& {
    return group(command.World("Of this world"))
        .Needs([](const Arguments& given) { return !given.world || !given.group; },
               "give --world or --group, not both");
  };
  Command resource = program.Add("resource", RunResourceList,
                                 "List, show and change the files of worlds and groups",
                                 "resource get config.json");
  Command resources =
      resource.Add("list", RunResourceList, "The default", "resource list --world lobby");
  for (Command* command : {&resource, &resources}) whose(*command).AsOf();
  AddEditing(resource, EditKind::kResource, "resource {} config.json", "IsPvpEnabled false",
             [&a, whose](Command& command) { whose(command.Text("NAME", a.name, "")); });

  const Command entity = program.Add(
      "entity", nullptr, "Show or change one entity; `entities` finds it", "entity get UUID");
  AddEditing(
      entity, EditKind::kEntity, "entity {} UUID --area 0,0,99,99", "Nameplate.Text Dolly",
      [&a](Command& command) { command.Parsed("UUID", "", TakeUuid(a), "").World().Area(); });
  const Command block_entity =
      program.Add("block-entity", nullptr, "Show or change a chest or another block's data",
                  "block-entity get 12 64 -7");
  AddEditing(block_entity, EditKind::kBlockEntity, "block-entity {} 12 64 -7",
             "ItemContainerBlock.Capacity 36",
             [](Command& command) { command.Position().World(); });

  const Command prefab =
      program.Add("prefab", nullptr, "Copy a box of blocks to a Hytale prefab, or from one",
                  "prefab save house.prefab.json --box 0,60,0,15,75,15");
  const auto take_box = [&a](const std::string& text) -> absl::Status {
    WK_ASSIGN_OR_RETURN(const std::vector<int32_t> at, ParseNumbers(text, 6, "X1,Y1,Z1,X2,Y2,Z2"));
    a.box = {{std::min(at[0], at[3]), std::min(at[1], at[4]), std::min(at[2], at[5])},
             {std::max(at[0], at[3]), std::max(at[1], at[4]), std::max(at[2], at[5])}};
    return absl::OkStatus();
  };
  prefab
      .Add("save", RunPrefabSave, "Write the blocks, fluids and entities of a box",
           "prefab save house.prefab.json --box 0,60,0,15,75,15 --as-of 1d")
      .Text("FILE", a.path, "")
      .Parsed("--box", "X1,Y1,Z1,X2,Y2,Z2", take_box,
              "Two corners, in blocks; the lowest becomes the anchor")
      .Required()
      .Flag("--no-air", a.no_air, "Leave air out, so that pasting clears nothing")
      .Flag("--no-entities", a.no_entities, "Leave entities out, so that pasting copies none")
      .Flag("--yes", a.yes, "Replace the file if it exists")
      .World()
      .AsOf();
  prefab
      .Add("paste", RunPrefabPaste, "Put one into a world, with its anchor at a block",
           "prefab paste house.prefab.json 100 60 100")
      .Text("FILE", a.path, "")
      .Position()
      .World()
      .Force()
      .Confirms();
}

}  // namespace

void DeclareAdminCommands(const Command& program) {
  Arguments& a = program.arguments();
  DeclareSearches(program);
  DeclareEditing(program);
  program
      .Add("verify", RunVerify, "Read and check everything, and tell damage from oddities",
           "verify --server 127.0.0.1:7450")
      .World("Only this world")
      .Area()
      .Player()
      .AsOf()
      .Number(
          "--limit", "COUNT", 0, [&a](size_t count) { a.limit = count; },
          "The warnings to list of each kind (default 5)");
  program
      .Add("repair", RunRepair, "Replace what is damaged with its last good copy",
           "repair --backup /mnt/backups")
      .Text("--backup", "REPO", a.backup_repository, "Look for copies there too, beside history")
      .World("Only this world")
      .Area()
      .Player()
      .Force()
      .Confirms();
  program
      .Add("salvage", RunSalvage, "Save what can be read of a data directory that does not open",
           "salvage --data /var/lib/worldkeep --dry-run")
      .Confirms();
}

}  // namespace worldkeep::cli
