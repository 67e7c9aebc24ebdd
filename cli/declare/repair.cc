#include "cli/parser/command.h"

namespace worldkeep::cli {

void DeclareRepairCommands(const Command& program) {
  Arguments& a = program.arguments();
  program
      .Add("verify", RunVerify, "Read and check everything, and tell damage from oddities",
           "verify --server 127.0.0.1:7450")
      .World("Only this world")
      .Area()
      .Player()
      .AsOf()
      .Limit(0, "The warnings to list of each kind (default 5)");
  program
      .Add("repair", RunRepair, "Replace what is damaged with its last good copy",
           "repair --backup /mnt/backups")
      .Text("--backup", "REPO", a.backup_repository,
            "Look for copies in this backup repository too, beside history")
      .World("Only this world")
      .Area()
      .Player()
      .Force()
      .Confirms();
  program
      .Add("salvage", RunSalvage, "Save what can be read of a data directory that does not open",
           "salvage --data /var/lib/worldkeep --dry-run")
      .Confirms()
      .Needs([](const Arguments& given) { return !given.target.server && !given.target.engine; },
             "salvage is for a data directory that does not open; give --data");
}

}  // namespace worldkeep::cli
