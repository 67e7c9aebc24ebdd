#include "storage/transfer.h"
#include "cli/commands/commands.h"
#include "storage/cluster.h"
#include "storage/data_directory.h"

namespace worldkeep::cli {
namespace {

struct TransferFlags : CommonFlags {
  std::string path;
};

absl::Status WithEngineOf(const Target& target, bool create, DataDirectory::UseEngine use) {
  if (!target.engine) {
    return (create ? DataDirectory::CreateWith : DataDirectory::WithEngine)(
        target.directory(), target.cache_bytes, use);
  }
  WK_ASSIGN_OR_RETURN(const NodeRole role, TakeCluster(target.cluster(create)));
  return use(*role.engine);
}

absl::StatusOr<CommandResult> RunTransfer(const TransferFlags& flags) {
  Target destination = flags.target;
  const bool to_cluster = IsEngineAddress(flags.path);
  destination.engine = to_cluster ? std::optional(flags.path) : std::nullopt;
  destination.data = flags.path;
  TransferReport report;
  WK_RETURN_IF_ERROR(WithEngineOf(flags.target, false, [&](Engine& from) {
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
                   report.revision, WithoutCredentials(flags.path), Plural(report.keys, "key"),
                   ByteSize(report.bytes))},
      {"the source is as it was; start the service on the copy, and then the game servers"},
      std::vector(report.damaged == 0 ? 0 : 1,
                  fmt::format("damage to {} is in the copy too; `worldkeep verify` names the "
                              "objects, and `repair` fixes them",
                              Plural(report.damaged, "record")))};
}

}  // namespace

void DeclareTransfer(const Command& program) {
  auto [command, flags] =
      program.Add("transfer", RunTransfer, "Copy a universe, with its history, to another engine",
                  "transfer mongodb://router:27017/survival --data /var/lib/worldkeep");
  command.Text("TO", flags.path, "An empty database's address, or a new data directory")
      .Needs([&flags] { return !flags.target.server; },
             "stop the service, and give --data or --engine");
}

}  // namespace worldkeep::cli
