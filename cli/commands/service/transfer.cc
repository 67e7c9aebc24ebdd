#include "storage/transfer.h"
#include "cli/commands/commands.h"
#include "util/errors.h"
#include "storage/cluster.h"
#include "storage/data_directory.h"

namespace worldkeep::cli {
namespace {

absl::Status WithEngineOf(const Target& target, bool create, DataDirectory::UseEngine use) {
  if (!target.engine) {
    return (create ? DataDirectory::CreateWith : DataDirectory::WithEngine)(
        target.directory(), target.cache_bytes, use);
  }
  WK_ASSIGN_OR_RETURN(const NodeRole role, TakeCluster(target.cluster(create)));
  return use(*role.engine);
}

}  // namespace

absl::StatusOr<CommandResult> RunTransfer(const Arguments& arguments) {
  Target destination = arguments.target;
  const bool to_cluster = IsEngineAddress(arguments.path);
  destination.engine = to_cluster ? std::optional(arguments.path) : std::nullopt;
  destination.data = arguments.path;
  TransferReport report;
  WK_RETURN_IF_ERROR(WithEngineOf(arguments.target, false, [&](Engine& from) {
    return WithEngineOf(destination, true, [&](Engine& to) -> absl::Status {
      WK_ASSIGN_OR_RETURN(report, Transfer(from, to));
      return absl::OkStatus();
    });
  }));
  return CommandResult{
      {{"revision", Count(report.revision)},
       {"keys", Count(report.keys)},
       {"bytes", Count(report.bytes)}},
      {fmt::format("copied revision {} with its history to {}: {}, {}, read back and equal",
                   report.revision, WithoutCredentials(arguments.path), Plural(report.keys, "key"),
                   ByteSize(report.bytes))},
      {"the source is as it was; start the service on the copy, and then the game servers"},
      std::vector(report.damaged == 0 ? 0 : 1,
                  fmt::format("damage to {} is in the copy too; `worldkeep verify` names the "
                              "objects, and `repair` mends them",
                              Plural(report.damaged, "record")))};
}

}  // namespace worldkeep::cli
