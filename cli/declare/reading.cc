#include "cli/parser/command.h"

namespace worldkeep::cli {

void DeclareReadingCommands(const Command& program) {
  Arguments& a = program.arguments();
  program
      .Add("fetch", RunFetch, "Load columns as a game server does, and count them",
           "fetch --server 127.0.0.1:7450 --area -256,-256,255,255")
      .World()
      .Area()
      .AsOf();
  program.Add("stats", RunStats, "Show a world's totals, and its bytes by kind", "stats --blocks")
      .Flag("--blocks", a.blocks, "Count each kind of block")
      .World()
      .Area()
      .AsOf();
  program.Add("block", RunBlock, "Show all that is stored about a cell", "block -1024 116 1025")
      .Position()
      .World()
      .AsOf();
  program
      .Add("ticking", RunTicking, "Show which cells tick",
           "ticking --area -256,-256,255,255 --follow")
      .Flag("--follow", a.follow, "Then print each cell that starts or stops")
      .Flag("--blocks", a.blocks, "Count the cells by block, or by fluid in air")
      .Flag("--cells", a.cells, "List every cell that ticks")
      .World()
      .Area()
      .AsOf()
      .Needs([](const Arguments& given) { return !given.follow || !given.as_of; },
             "the past does not change: give --follow or --as-of, not both");
  program
      .Add("set-block", RunSetBlock, "Change one cell",
           "set-block -1024 116 1025 Rock_Ice --ticking")
      .Position()
      .Text("NAME", a.name, "The new block's name; air is Empty")
      .Flag("--ticking", a.ticking, "Make it tick; without this it does not")
      .World();
}

}  // namespace worldkeep::cli
