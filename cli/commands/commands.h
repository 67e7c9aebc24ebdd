// The commands. Each function adds one command or family, and lies in a file with that command's
// flags and the function that runs it. Such a file gets from here what nearly all of them use.
#pragma once

#include "cli/commands/choose.h"
#include "cli/output/forms.h"
#include "cli/output/table.h"
#include "cli/parser/command.h"
#include "util/errors.h"

namespace worldkeep::cli {

void DeclareDemo(const Command& program);
void DeclareImport(const Command& program);
void DeclareExport(const Command& program);
void DeclareFetch(const Command& program);
void DeclareStats(const Command& program);
void DeclareBlock(const Command& program);
void DeclareTicking(const Command& program);
void DeclareSetBlock(const Command& program);
void DeclareFind(const Command& program);
void DeclareEntities(const Command& program);
void DeclareComponents(const Command& program);
void DeclareColumn(const Command& program);
void DeclareMap(const Command& program);
void DeclarePlayer(const Command& program);
void DeclareResource(const Command& program);
void DeclareEntity(const Command& program);
void DeclareBlockEntity(const Command& program);
void DeclarePrefab(const Command& program);
void DeclareVerify(const Command& program);
void DeclareRepair(const Command& program);
void DeclareSalvage(const Command& program);
void DeclareWorlds(const Command& program);
void DeclareFork(const Command& program);
void DeclareLog(const Command& program);
void DeclareDiff(const Command& program);
void DeclareBlame(const Command& program);
void DeclareSnapshot(const Command& program);
void DeclareHistory(const Command& program);
void DeclareRollback(const Command& program);
void DeclareCopy(const Command& program);
void DeclareMigrate(const Command& program);
void DeclarePrune(const Command& program);
void DeclareJobs(const Command& program);
void DeclareCompact(const Command& program);
void DeclareBackup(const Command& program);
void DeclareServe(const Command& program);
void DeclareConsole(const Command& program);
void DeclareBridge(const Command& program);
void DeclareTransfer(const Command& program);
void DeclareClaims(const Command& program);
void DeclareToken(const Command& program);
void DeclareCompletion(const Command& program);

// Those that are beneath a family, but have a file of their own.
void DeclareBackupRestore(const Command& backup);
void DeclarePrefabPaste(const Command& prefab);

}  // namespace worldkeep::cli
