#include "cli/commands/commands.h"
#include "cli/parser/command_line.h"

int main(int argc, char** argv) {
  using namespace worldkeep::cli;
  // In the order of the help.
  return Run(
      argc, argv,
      {DeclareDemo,       DeclareImport,      DeclareExport,   DeclareFetch,    DeclareStats,
       DeclareBlock,      DeclareTicking,     DeclareSetBlock, DeclareFind,     DeclareEntities,
       DeclareComponents, DeclareColumn,      DeclareMap,      DeclarePlayer,   DeclareResource,
       DeclareEntity,     DeclareBlockEntity, DeclarePrefab,   DeclareVerify,   DeclareRepair,
       DeclareSalvage,    DeclareWorlds,      DeclareFork,     DeclareLog,      DeclareDiff,
       DeclareBlame,      DeclareSnapshot,    DeclareHistory,  DeclareRollback, DeclareCopy,
       DeclareMigrate,    DeclarePrune,       DeclareJobs,     DeclareCompact,  DeclareBackup,
       DeclareServe,      DeclareConsole,     DeclareBridge,   DeclareTransfer, DeclareClaims,
       DeclareToken,      DeclareCompletion});
}
