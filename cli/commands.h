// What each command takes, and the function that runs it.
#pragma once

#include <optional>
#include <string>

#include "worldkeep/chunks/coordinates.h"
#include "records/retention.h"
#include "cli/forms.h"
#include "cli/listed.h"
#include "cli/output.h"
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

absl::StatusOr<Outcome> RunBackupCreate(const Arguments& arguments);
absl::StatusOr<Outcome> RunBackupDelete(const Arguments& arguments);
absl::StatusOr<Outcome> RunBackupInit(const Arguments& arguments);
absl::StatusOr<Outcome> RunBackupList(const Arguments& arguments);
absl::StatusOr<Outcome> RunBackupPrune(const Arguments& arguments);
absl::StatusOr<Outcome> RunBackupRestore(const Arguments& arguments);
absl::StatusOr<Outcome> RunBackupVerify(const Arguments& arguments);
absl::StatusOr<Outcome> RunBlame(const Arguments& arguments);
absl::StatusOr<Outcome> RunBlock(const Arguments& arguments);
absl::StatusOr<Outcome> RunClaims(const Arguments& arguments);
absl::StatusOr<Outcome> RunClaimsRevoke(const Arguments& arguments);
absl::StatusOr<Outcome> RunColumn(const Arguments& arguments);
absl::StatusOr<Outcome> RunCompact(const Arguments& arguments);
absl::StatusOr<Outcome> RunCompletion(const Arguments& arguments);
absl::StatusOr<Outcome> RunComponents(const Arguments& arguments);
absl::StatusOr<Outcome> RunCopy(const Arguments& arguments);
absl::StatusOr<Outcome> RunDemo(const Arguments& arguments);
absl::StatusOr<Outcome> RunDiff(const Arguments& arguments);
absl::StatusOr<Outcome> RunEntities(const Arguments& arguments);
absl::StatusOr<Outcome> RunExport(const Arguments& arguments);
absl::StatusOr<Outcome> RunFetch(const Arguments& arguments);
absl::StatusOr<Outcome> RunFind(const Arguments& arguments);
absl::StatusOr<Outcome> RunFork(const Arguments& arguments);
absl::StatusOr<Outcome> RunGet(const Arguments& arguments);
absl::StatusOr<Outcome> RunHistory(const Arguments& arguments);
absl::StatusOr<Outcome> RunImport(const Arguments& arguments);
absl::StatusOr<Outcome> RunJobCancel(const Arguments& arguments);
absl::StatusOr<Outcome> RunJobList(const Arguments& arguments);
absl::StatusOr<Outcome> RunJobResume(const Arguments& arguments);
absl::StatusOr<Outcome> RunLog(const Arguments& arguments);
absl::StatusOr<Outcome> RunMap(const Arguments& arguments);
absl::StatusOr<Outcome> RunMigrate(const Arguments& arguments);
absl::StatusOr<Outcome> RunPlayerInventory(const Arguments& arguments);
absl::StatusOr<Outcome> RunPlayerList(const Arguments& arguments);
absl::StatusOr<Outcome> RunPlayerShow(const Arguments& arguments);
absl::StatusOr<Outcome> RunPrefabPaste(const Arguments& arguments);
absl::StatusOr<Outcome> RunPrefabSave(const Arguments& arguments);
absl::StatusOr<Outcome> RunPrune(const Arguments& arguments);
absl::StatusOr<Outcome> RunPut(const Arguments& arguments);
absl::StatusOr<Outcome> RunRank(const Arguments& arguments);
absl::StatusOr<Outcome> RunRepair(const Arguments& arguments);
absl::StatusOr<Outcome> RunResourceList(const Arguments& arguments);
absl::StatusOr<Outcome> RunRollback(const Arguments& arguments);
absl::StatusOr<Outcome> RunSalvage(const Arguments& arguments);
absl::StatusOr<Outcome> RunServe(const Arguments& arguments);
absl::StatusOr<Outcome> RunSet(const Arguments& arguments);
absl::StatusOr<Outcome> RunSetBlock(const Arguments& arguments);
absl::StatusOr<Outcome> RunSnapshotCreate(const Arguments& arguments);
absl::StatusOr<Outcome> RunSnapshotDelete(const Arguments& arguments);
absl::StatusOr<Outcome> RunSnapshotList(const Arguments& arguments);
absl::StatusOr<Outcome> RunStats(const Arguments& arguments);
absl::StatusOr<Outcome> RunTicking(const Arguments& arguments);
absl::StatusOr<Outcome> RunTokenCreate(const Arguments& arguments);
absl::StatusOr<Outcome> RunTokenList(const Arguments& arguments);
absl::StatusOr<Outcome> RunTokenRevoke(const Arguments& arguments);
absl::StatusOr<Outcome> RunTransfer(const Arguments& arguments);
absl::StatusOr<Outcome> RunVerify(const Arguments& arguments);
absl::StatusOr<Outcome> RunWorldCreate(const Arguments& arguments);
absl::StatusOr<Outcome> RunWorldDelete(const Arguments& arguments);
absl::StatusOr<Outcome> RunWorldList(const Arguments& arguments);
absl::StatusOr<Outcome> RunWorldRename(const Arguments& arguments);

}  // namespace worldkeep::cli
