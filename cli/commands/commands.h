// What each command takes, and the function that runs it.
#pragma once

#include <optional>
#include <string>

#include "worldkeep/chunks/coordinates.h"
#include "records/retention.h"
#include "cli/output/forms.h"
#include "cli/output/table.h"
#include "cli/output/output.h"
#include "cli/session.h"
#include "service/server.h"

namespace worldkeep::cli {

struct ServeArguments {
  ServerOptions server{.listen = "127.0.0.1:7450"};
  std::optional<std::string> tls_cert;
  std::optional<std::string> tls_key;
  bool insecure = false;
  bool require_token = false;
  std::optional<std::string> advertise;
  std::optional<std::string> config;
  std::optional<std::string> backup_to;
  std::optional<std::chrono::seconds> backup_every;
};

enum class EditKind : uint8_t { kPlayer, kEntity, kBlockEntity, kResource };

// The arguments of all commands. Each reads those that its file in declare/ gives it.
struct Arguments {
  Target target;
  bool json = false;
  std::string path;
  std::optional<std::string> world;
  std::optional<std::string> as;
  std::optional<std::string> group;
  std::optional<Area> area;
  BlockPos position;
  bool blocks = false;
  bool mirror = false;
  bool overwrite = false;
  bool dry_run = false;
  bool yes = false;
  std::string name;
  bool ticking = false;
  bool follow = false;
  bool cells = false;
  std::optional<std::string> player;
  std::optional<LeaseId> lease;
  Role role = Role::kRead;
  Grant access;
  std::optional<When> as_of;
  std::optional<When> since;
  std::optional<WallTime> dated;
  std::optional<std::string> author;
  std::optional<size_t> limit;
  bool all = false;
  bool force = false;
  std::optional<std::string> into;
  std::optional<std::string> keep_in;
  std::optional<uint32_t> beyond;
  std::optional<BlockPos> around;
  bool untouched = false;
  bool forget = false;
  bool temporary = false;
  std::optional<std::chrono::seconds> max_age;
  std::optional<uint64_t> max_bytes;
  std::optional<std::string> backup_id;
  bool thorough = false;
  bool dense = false;
  Retention retention;
  std::optional<std::string> backup_repository;
  bool items = false;
  bool components = false;
  bool unknown = false;
  std::optional<std::string> component;
  std::optional<std::string> where;
  std::optional<Uuid> uuid;
  std::optional<int32_t> slice;
  std::optional<std::string> overlay;
  int size = 2048;
  EditKind edits = EditKind::kPlayer;
  std::optional<std::string> value;
  std::optional<Box> box;
  bool no_air = false;
  bool no_entities = false;
  bool inventory = false;
  bool rank = false;
  bool server_stopped = false;
  std::vector<std::string> keep_blocks;
  uint32_t margin = 0;
  std::optional<std::string> map;
  std::optional<std::string> from;
  std::optional<std::string> from_save;
  BlockPos offset;
  std::optional<std::string> shell;
  ServeArguments serve;
};

absl::StatusOr<CommandResult> RunBackupCreate(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBackupDelete(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBackupInit(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBackupList(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBackupPrune(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBackupRestore(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBackupVerify(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBlame(const Arguments& arguments);
absl::StatusOr<CommandResult> RunBlock(const Arguments& arguments);
absl::StatusOr<CommandResult> RunClaims(const Arguments& arguments);
absl::StatusOr<CommandResult> RunClaimsRevoke(const Arguments& arguments);
absl::StatusOr<CommandResult> RunColumn(const Arguments& arguments);
absl::StatusOr<CommandResult> RunCompact(const Arguments& arguments);
absl::StatusOr<CommandResult> RunCompletion(const Arguments& arguments);
absl::StatusOr<CommandResult> RunComponents(const Arguments& arguments);
absl::StatusOr<CommandResult> RunCopy(const Arguments& arguments);
absl::StatusOr<CommandResult> RunDemo(const Arguments& arguments);
absl::StatusOr<CommandResult> RunDiff(const Arguments& arguments);
absl::StatusOr<CommandResult> RunEntities(const Arguments& arguments);
absl::StatusOr<CommandResult> RunExport(const Arguments& arguments);
absl::StatusOr<CommandResult> RunFetch(const Arguments& arguments);
absl::StatusOr<CommandResult> RunFind(const Arguments& arguments);
absl::StatusOr<CommandResult> RunFork(const Arguments& arguments);
absl::StatusOr<CommandResult> RunGet(const Arguments& arguments);
absl::StatusOr<CommandResult> RunHistory(const Arguments& arguments);
absl::StatusOr<CommandResult> RunImport(const Arguments& arguments);
absl::StatusOr<CommandResult> RunJobCancel(const Arguments& arguments);
absl::StatusOr<CommandResult> RunJobList(const Arguments& arguments);
absl::StatusOr<CommandResult> RunJobResume(const Arguments& arguments);
absl::StatusOr<CommandResult> RunLog(const Arguments& arguments);
absl::StatusOr<CommandResult> RunMap(const Arguments& arguments);
absl::StatusOr<CommandResult> RunMigrate(const Arguments& arguments);
absl::StatusOr<CommandResult> RunPlayerInventory(const Arguments& arguments);
absl::StatusOr<CommandResult> RunPlayerList(const Arguments& arguments);
absl::StatusOr<CommandResult> RunPlayerShow(const Arguments& arguments);
absl::StatusOr<CommandResult> RunPrefabPaste(const Arguments& arguments);
absl::StatusOr<CommandResult> RunPrefabSave(const Arguments& arguments);
absl::StatusOr<CommandResult> RunPrune(const Arguments& arguments);
absl::StatusOr<CommandResult> RunPut(const Arguments& arguments);
absl::StatusOr<CommandResult> RunRank(const Arguments& arguments);
absl::StatusOr<CommandResult> RunRepair(const Arguments& arguments);
absl::StatusOr<CommandResult> RunResourceList(const Arguments& arguments);
absl::StatusOr<CommandResult> RunRollback(const Arguments& arguments);
absl::StatusOr<CommandResult> RunSalvage(const Arguments& arguments);
absl::StatusOr<CommandResult> RunServe(const Arguments& arguments);
absl::StatusOr<CommandResult> RunSet(const Arguments& arguments);
absl::StatusOr<CommandResult> RunSetBlock(const Arguments& arguments);
absl::StatusOr<CommandResult> RunSnapshotCreate(const Arguments& arguments);
absl::StatusOr<CommandResult> RunSnapshotDelete(const Arguments& arguments);
absl::StatusOr<CommandResult> RunSnapshotList(const Arguments& arguments);
absl::StatusOr<CommandResult> RunStats(const Arguments& arguments);
absl::StatusOr<CommandResult> RunTicking(const Arguments& arguments);
absl::StatusOr<CommandResult> RunTokenCreate(const Arguments& arguments);
absl::StatusOr<CommandResult> RunTokenList(const Arguments& arguments);
absl::StatusOr<CommandResult> RunTokenRevoke(const Arguments& arguments);
absl::StatusOr<CommandResult> RunTransfer(const Arguments& arguments);
absl::StatusOr<CommandResult> RunVerify(const Arguments& arguments);
absl::StatusOr<CommandResult> RunWorldCreate(const Arguments& arguments);
absl::StatusOr<CommandResult> RunWorldDelete(const Arguments& arguments);
absl::StatusOr<CommandResult> RunWorldList(const Arguments& arguments);
absl::StatusOr<CommandResult> RunWorldRename(const Arguments& arguments);

}  // namespace worldkeep::cli
