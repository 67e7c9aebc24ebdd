#include <unistd.h>

#include "cli/commands/service/serve.h"
#include "service/standby.h"
#include "storage/cluster.h"
#include "util/errors.h"
#include "util/host_port.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

// Others cannot call an address that means all of this machine's.
std::string Reachable(const std::string& address) {
  const HostPort parts = HostPort::Split(address);
  if (parts.host != "0.0.0.0" && parts.host != "[::]") return address;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}:{}", host.data(), parts.port);
}

// Has no engine if it was told to stop. A refusal ends a node only before it `has_joined`: after
// that the settings are known to be right, and an operator can repair MongoDB while it waits.
absl::StatusOr<NodeRole> StandBy(Serving& serving, const Campaign& campaign, Standby& standby,
                                 bool& has_joined) {
  const ServeFlags& flags = serving.flags();
  const std::string node = flags.advertise.value_or(Reachable(standby.address()));
  absl::Status failure;
  std::optional<std::string> announced;
  do {
    absl::StatusOr<NodeRole> role = campaign(node);
    const absl::Status status = role.status();
    if (!status.ok() && !IsTransient(status) &&
        (!has_joined || !absl::IsFailedPrecondition(status)))
      return status;
    if (!has_joined) TellSystemd();
    has_joined = has_joined || status.ok();
    if (status.ok() && role->engine != nullptr) return role;
    if (std::exchange(failure, status).code() != status.code() && !status.ok())
      Log({{"event", "engine_failed"}, {"message", Printable(MessageOf(failure))}});
    if (!role.ok()) continue;
    standby.PointTo(role->leader == node ? "" : role->leader);
    if (!role->other_is_alive || std::exchange(announced, role->leader) == role->leader) continue;
    const Document event = {{"event", "standing_by"},
                            {"address", standby.address()},
                            {"leader", Printable(role->leader)}};
    Log(event);
    PrintEvent({event, {fmt::format("standing by on {}", standby.address())}}, flags.json);
  } while (!serving.Stopping());
  return NodeRole();
}

}  // namespace

absl::Status ServeCluster(Serving& serving) {
  ClusterOptions cluster = serving.flags().target.cluster(true);
  if (const auto& wait = serving.flags().failover_after) cluster.lease = *wait;
  WK_ASSIGN_OR_RETURN(const Campaign campaign, JoinCluster(cluster));
  ServerOptions& options = serving.options();
  bool has_joined = false;
  do {
    WK_ASSIGN_OR_RETURN(std::unique_ptr<Standby> standby, Standby::Start(options));
    options.listen = standby->address();  // it keeps the port that it has taken
    WK_ASSIGN_OR_RETURN(NodeRole role, StandBy(serving, campaign, *standby, has_joined));
    if (!role.engine) break;
    const auto universe =
        OpenCluster(std::move(role.engine), cluster, {.log = Log, .served = true});
    absl::Status lost = universe.status();
    if (universe.ok()) {
      standby.reset();
      options.leads = role.leads;
      WK_RETURN_IF_ERROR(serving.Serve(**universe, WithoutCredentials(cluster.address), nullptr));
      lost = role.leads();
    }
    if (lost.ok()) break;
    if (!IsTransient(lost)) return lost;
    Log({{"event", "lead_lost"}, {"message", Printable(MessageOf(lost))}});
  } while (!serving.Stopping());
  return absl::OkStatus();
}

}  // namespace worldkeep::cli
