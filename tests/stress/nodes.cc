#include "tests/stress/nodes.h"

#include <fcntl.h>
#include <csignal>

#include "util/errors.h"
#include "util/files.h"
#include "util/text.h"

namespace worldkeep::stress {
namespace {

absl::StatusOr<std::string> ReadText(const std::filesystem::path& path) {
  WK_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.Read(0, SIZE_MAX);
}

}  // namespace

Nodes::Nodes(const Options& options, std::filesystem::path root, Report& report)
    : options_(options),
      root_(std::move(root)),
      report_(report),
      target_{"--engine", options.engine},
      nodes_(2) {
  if (options.engine.empty()) Retarget(root_ / "disk" / "data");
}

void Nodes::Retarget(const std::filesystem::path& data) {
  target_ = {"--data", data};
  while (nodes_.size() > 1) nodes_.pop_back();
}

bool Nodes::running() const {
  return std::ranges::all_of(nodes_, [](const Node& node) { return node.process != nullptr; });
}

std::string Nodes::address() const {
  std::string all;
  for (const Node& node : nodes_) all += (all.empty() ? "" : ",") + node.proxy.address();
  return all;
}

absl::StatusOr<std::unique_ptr<Child>> Nodes::Launch(
    const std::string& name, const std::vector<std::string>& arguments,
    const std::vector<std::string>& settings) const {
  std::vector<std::string> command = {"/bin/sh", "-c", R"(exec env "$@" 2>"$0")",
                                      root_ / ("messages of " + name)};
  command.insert(command.end(), settings.begin(), settings.end());
  command.push_back(options_.program);
  command.insert(command.end(), arguments.begin(), arguments.end());
  return Child::Start(command);
}

std::string Nodes::Messages(const std::string& name) const {
  return ReadText(root_ / ("messages of " + name)).value_or("");
}

absl::StatusOr<bool> Nodes::Command(const char* guarantee,
                                    const std::vector<std::string>& arguments) {
  WK_ASSIGN_OR_RETURN(const auto child, Launch("command", arguments));
  if (child->Wait().status == 0) return true;
  report_.Break(guarantee, fmt::format("{} fails: {}", arguments.front(), Messages("command")));
  return false;
}

absl::Status Nodes::Start(size_t node) {
  Node& started = nodes_[node];
  // With a small cache it flushes and compacts often.
  std::vector<std::string> arguments = {"serve",    target_[0],     target_[1],
                                        "--listen", "127.0.0.1:0",  "--cache",
                                        "8",        "--max-memory", "256"};
  std::vector<std::string> settings = {"LD_PRELOAD=" WORLDKEEP_CLOCK};
  if (size() > 1) {
    arguments.insert(arguments.end(),
                     {"--failover-after", "2s", "--advertise", started.proxy.address()});
  } else {
    WK_RETURN_IF_ERROR(MakeFolders(root_ / "disk"));
    image_.emplace(root_ / "disk");
    WK_RETURN_IF_ERROR(File::Open(root_ / "trace", O_WRONLY | O_CREAT | O_TRUNC).status());
    settings = {"LD_PRELOAD=" WORLDKEEP_PRELOAD " " WORLDKEEP_CLOCK,
                "DISK_ROOT=" + (root_ / "disk").string(),
                "DISK_TRACE=" + (root_ / "trace").string()};
  }
  settings.push_back("CLOCK_OFFSET=" + (root_ / "clock").string());
  WK_ASSIGN_OR_RETURN(started.process, Launch(std::to_string(node), arguments, settings));
  const std::string line = started.process->ReadLine();
  if (!line.empty()) {
    started.address = line.substr(line.rfind(' ') + 1);
    started.proxy.PointAt(ParseInteger<uint16_t>(line.substr(line.rfind(':') + 1)).value_or(0));
    return absl::OkStatus();
  }
  End(node, SIGKILL);
  report_.Break("Durable", "the service does not start: " + Messages(std::to_string(node)));
  return absl::OkStatus();
}

void Nodes::End(size_t node, int signal) {
  Node& ended = nodes_[node];
  ended.proxy.PointAt(0);  // its port may soon be another program's
  ended.process->Signal(signal);
  const Child::Exit exit = std::exchange(ended.process, nullptr)->Wait();
  ended.proxy.Cut();
  int64_t& peak = report_.counts["service_peak_mib"];
  peak = std::max<int64_t>(peak, exit.peak_bytes >> 20);
  if (exit.peak_bytes >> 20 > options_.memory_mib)
    report_.Break("Bounded", fmt::format("the service grew to {} MiB", exit.peak_bytes >> 20));
  if (exit.status != (signal == SIGKILL ? 128 + SIGKILL : 0))
    report_.Break("Durable", fmt::format("the service ended with status {}: {}", exit.status,
                                         Messages(std::to_string(node))));
}

absl::Status Nodes::LosePower(std::mt19937_64& random) {
  WK_ASSIGN_OR_RETURN(const std::string trace, ReadText(root_ / "trace"));
  for (const disk::Operation& operation : disk::Operation::Decode(trace)) image_->Apply(operation);
  disk::WriteFiles(root_ / "disk",
                   image_->After(disk::kLosses[random() % disk::kLosses.size()], random));
  return absl::OkStatus();
}

absl::Status Nodes::MoveClock(std::chrono::seconds offset) const {
  const int64_t seconds = offset.count();
  WK_ASSIGN_OR_RETURN(File file, File::Open(root_ / "clock", O_WRONLY | O_CREAT));
  return file.Write(0, {reinterpret_cast<const char*>(&seconds), sizeof seconds});
}

void Nodes::Cut() {
  for (Node& node : nodes_) node.proxy.Cut();
}

absl::StatusOr<std::shared_ptr<RemoteStore>> Nodes::Connect() const {
  return RemoteStore::Connect(address(), {kPatience, kPatience});
}

absl::StatusOr<std::shared_ptr<RemoteStore>> Nodes::ConnectTo(size_t node) const {
  return RemoteStore::Connect(nodes_[node].proxy.address(), {kPatience, {}});
}

absl::StatusOr<size_t> Nodes::Leader(size_t but) const {
  if (size() == 1) return 0;
  const auto until = std::chrono::steady_clock::now() + kPatience;
  for (size_t node = 0; std::chrono::steady_clock::now() < until; node = (node + 1) % size()) {
    if (node != but && ConnectTo(node).ok()) return node;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return Unavailable("no node takes the lead");
}

}  // namespace worldkeep::stress
