#include "cli/parser/command.h"

namespace worldkeep::cli {

void DeclareSearchCommands(const Command& program) {
  Arguments& a = program.arguments();
  const auto add = [&](const char* name, Command::Run run, const char* help, const char* example) {
    return program.Add(name, run, help, example).World().Area().All("Look in every world").AsOf();
  };
  add("find", RunFind, "Find blocks, fluids, items and components by name",
      "find '*_Chest*' --blocks --area -200,-200,200,200")
      .Text("NAME", a.name, "A name or a shell pattern, in any case")
      .Flag("--blocks", a.blocks, "Only blocks and fluids")
      .Flag("--items", a.items, "Only items, in containers, entities and players")
      .Flag("--components", a.components, "Only components")
      .Flag("--rank", a.rank,
            "List who and what holds most of the items, in all worlds unless told")
      .Player()
      .Limit(0, "The places to list (default 100)")
      .Needs(
          [](const Arguments& given) {
            return !given.rank || (!given.blocks && !given.components);
          },
          "--rank is of items");
  add("entities", RunEntities, "List entities",
      "entities --component NPC --where 'RoleName=Sheep*'")
      .Text("--component", "NAME", a.component, "Only those that have this component")
      .EntityUuid("--uuid", "UUID", "Only those of this UUID")
      .Text("--where", "FIELD=VALUE", a.where, "Only those with this value, under a key or a path")
      .Limit(0, "The entities to list (default 50)")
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
      .Coordinate("X", a.position.x, "The block's x")
      .Coordinate("Z", a.position.z, "The block's z")
      .Flag("--blocks", a.blocks, "List each section's whole palette")
      .World()
      .AsOf();
  program
      .Add("map", RunMap, "Draw a world from above",
           "map spawn.png --area -500,-500,500,500 --overlay ticking")
      .Text("OUT", a.path, "The PNG file to write")
      .World()
      .Area()
      .AsOf()
      .Number(
          "--slice", "Y", INT32_MIN, [&a](size_t y) { a.slice = static_cast<int32_t>(y); },
          "Cut the world at this height")
      .Choice("--overlay", {"ticking", "entities", "bytes", "claims", "changes"}, a.overlay,
              "Draw this over the terrain")
      .Point("--since", a.since, "Draw the columns that have changed since this point")
      .Number(
          "--size", "PIXELS", 64, [&a](size_t size) { a.size = static_cast<int>(size); },
          "The most pixels that a side of the terrain may have (default 2048)")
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

}  // namespace worldkeep::cli
