// The service under stress: one process on a data directory, or two on a cluster. Each has a proxy
// before it, which keeps its address across restarts. What goes wrong is added to the report.
#pragma once

#include <deque>

#include "client/remote_store.h"
#include "tests/disk/image.h"
#include "tests/stress/proxy.h"
#include "tests/stress/run.h"
#include "tools/child.h"

namespace worldkeep::stress {

inline constexpr std::chrono::seconds kPatience(60);

class Nodes {
 public:
  Nodes(const Options& options, std::filesystem::path root, Report& report);

  size_t size() const { return nodes_.size(); }
  bool running() const;
  const Child& process(size_t node) const { return *nodes_[node].process; }
  // Of all, with commas between them.
  std::string address() const;
  // The flags that name what they serve.
  const std::vector<std::string>& target() const { return target_; }
  // From their next start, the first alone serves this data directory.
  void Retarget(const std::filesystem::path& data);

  absl::Status Start(size_t node);
  void End(size_t node, int signal);
  // While none runs.
  absl::Status LosePower(std::mt19937_64& random);
  void Cut();
  // Of all nodes, from the true time.
  absl::Status MoveClock(std::chrono::seconds offset) const;
  // Past its proxy.
  const std::string& DirectAddress(size_t node) const { return nodes_[node].address; }

  absl::StatusOr<std::shared_ptr<RemoteStore>> Connect() const;
  // Fails unless that one leads. Its calls are tried once.
  absl::StatusOr<std::shared_ptr<RemoteStore>> ConnectTo(size_t node) const;
  // Waits for one, other than `but`.
  absl::StatusOr<size_t> Leader(size_t but = SIZE_MAX) const;

  // Runs `worldkeep` to its end. A failure breaks the guarantee.
  absl::StatusOr<bool> Command(const char* guarantee, const std::vector<std::string>& arguments);

 private:
  struct Node {
    Proxy proxy;
    std::unique_ptr<Child> process;
    std::string address;
  };

  // `worldkeep` with these arguments and settings. Its messages go to the file of that name.
  absl::StatusOr<std::unique_ptr<Child>> Launch(
      const std::string& name, const std::vector<std::string>& arguments,
      const std::vector<std::string>& settings = {}) const;
  std::string Messages(const std::string& name) const;

  const Options& options_;
  const std::filesystem::path root_;
  Report& report_;
  std::vector<std::string> target_;
  std::deque<Node> nodes_;
  std::optional<disk::Image> image_;  // as the service found it
};

}  // namespace worldkeep::stress
