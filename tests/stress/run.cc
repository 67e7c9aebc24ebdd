#include "worldkeep/tests/stress/run.h"

#include <fcntl.h>
#include <csignal>

#include "worldkeep/client/internal/remote_store.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/tests/disk/image.h"
#include "worldkeep/tests/stress/proxy.h"
#include "worldkeep/tests/support/stamped.h"
#include "worldkeep/tools/child.h"

namespace worldkeep::stress {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kClients = 3;
constexpr auto kPatience = 60s;

absl::StatusOr<std::string> ReadText(const fs::path& path) {
  WK_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  return file.Read(0, SIZE_MAX);
}

absl::StatusOr<Event> LoadAll(RecordReader& reader) {
  Event loaded{Event::Kind::kLoaded};
  WK_ASSIGN_OR_RETURN(
      const Revision revision, reader.Load(AllObjects(), {}, [&](const StoredObject& object) {
        loaded.stamps.emplace(loaded.stamps.size(), StampOf(object).value_or(kWrongStamp));
        return absl::OkStatus();
      }));
  loaded.revision = revision.number;
  return loaded;
}

absl::StatusOr<std::vector<Applied>> ReadJournal(RemoteStore& store) {
  const std::vector<Address> all = AllObjects();
  std::vector<Applied> journal;
  for (LogQuery query; query.up_to != 0;) {
    WK_ASSIGN_OR_RETURN(const LogPage page, store.Log(query));
    for (const LogEntry& entry : page.entries) {
      const std::optional<int64_t> commit = ParseInteger<int64_t>(entry.author);
      if (!commit) continue;
      Applied& applied = journal.emplace_back(Applied{entry.revision, *commit, {}});
      for (const LogEntry::Change& change : entry.changes)
        applied.objects.insert(std::ranges::find(all, change.address) - all.begin());
    }
    query.up_to = page.next;
  }
  std::ranges::reverse(journal);
  return journal;
}

class Runner {
 public:
  Runner(const Options& options, const fs::path& root)
      : options_(options), root_(root), random_(options.seed) {}

  absl::StatusOr<Report> Run() {
    WK_RETURN_IF_ERROR(SetUp());
    const std::vector<std::pair<std::string, absl::Status (Runner::*)()>> faults = {
        {"kills", &Runner::Kill},
        {"power_losses", &Runner::LosePower},
        {"kills", &Runner::Kill},
        {"stops", &Runner::Stop},
        {"pauses", &Runner::Pause},
        {"client_kills", &Runner::KillClient},
        {"client_pauses", &Runner::PauseClient},
        {"cuts", &Runner::Cut}};
    if (!options_.only.empty() && std::ranges::none_of(faults, [this](const auto& each) {
          return each.first == options_.only;
        }))
      return Invalid("there is no fault \"{}\"", options_.only);
    for (uint64_t round = 0; round < options_.rounds && report_.violations.empty();) {
      const auto& [name, cause] = faults[random_() % faults.size()];
      if (!options_.only.empty() && name != options_.only) continue;
      AwaitCommits(3 + random_() % 20);
      WK_RETURN_IF_ERROR((this->*cause)());
      ++report_.counts[name];
      ++round;
    }
    if (report_.violations.empty()) AwaitCommits(20);
    clients_.clear();
    if (service_ != nullptr) WK_RETURN_IF_ERROR(Kill());
    if (service_ != nullptr) WK_RETURN_IF_ERROR(CheckWhatIsLeft());
    return report_;
  }

 private:
  fs::path data() const { return root_ / "disk" / "data"; }
  void Break(const char* guarantee, std::string what) {
    report_.violations[guarantee].push_back(std::move(what));
  }

  // `worldkeep` with these arguments and settings. Its messages go to a file.
  absl::StatusOr<std::unique_ptr<Child>> Launch(
      const std::vector<std::string>& arguments,
      const std::vector<std::string>& settings = {}) const {
    std::vector<std::string> command = {"/bin/sh", "-c", R"(exec env "$@" 2>"$0")",
                                        root_ / "messages"};
    command.insert(command.end(), settings.begin(), settings.end());
    command.push_back(options_.program);
    command.insert(command.end(), arguments.begin(), arguments.end());
    return Child::Start(command);
  }
  std::string Messages() const { return ReadText(root_ / "messages").value_or(""); }

  absl::StatusOr<bool> Command(const char* guarantee, const std::vector<std::string>& arguments) {
    WK_ASSIGN_OR_RETURN(const auto child, Launch(arguments));
    if (child->Wait().status == 0) return true;
    Break(guarantee, fmt::format("{} fails: {}", arguments.front(), Messages()));
    return false;
  }

  absl::Status StartService(const fs::path& folder) {
    image_.emplace(root_ / "disk");
    WK_RETURN_IF_ERROR(File::Open(root_ / "trace", O_WRONLY | O_CREAT | O_TRUNC).status());
    // With a small cache it flushes and compacts often.
    WK_ASSIGN_OR_RETURN(
        service_, Launch({"serve", "--data", folder, "--listen", "127.0.0.1:0", "--cache", "8"},
                         {"LD_PRELOAD=" WORLDKEEP_PRELOAD, "DISK_ROOT=" + (root_ / "disk").string(),
                          "DISK_TRACE=" + (root_ / "trace").string()}));
    const std::string line = service_->ReadLine();
    if (!line.empty()) {
      proxy_.PointAt(ParseInteger<uint16_t>(line.substr(line.rfind(':') + 1)).value_or(0));
      return absl::OkStatus();
    }
    EndService(SIGKILL);
    Break("Durable", "the service does not start: " + Messages());
    return absl::OkStatus();
  }

  void EndService(int signal) {
    proxy_.PointAt(0);  // its port may soon be another program's
    service_->Signal(signal);
    const Child::Exit exit = std::exchange(service_, nullptr)->Wait();
    proxy_.Cut();
    int64_t& peak = report_.counts["service_peak_mib"];
    peak = std::max<int64_t>(peak, exit.peak_bytes >> 20);
    if (exit.peak_bytes >> 20 > options_.memory_mib)
      Break("Bounded", fmt::format("the service grew to {} MiB", exit.peak_bytes >> 20));
    if (exit.status != (signal == SIGKILL ? 128 + SIGKILL : 0))
      Break("Durable",
            fmt::format("the service ended with status {}: {}", exit.status, Messages()));
  }

  absl::StatusOr<std::shared_ptr<RemoteStore>> Connect() const {
    return RemoteStore::Connect(proxy_.address(), {kPatience, kPatience});
  }

  absl::Status StartClient(size_t place) {
    logs_.push_back(root_ / fmt::format("client {}", logs_.size()));
    WK_ASSIGN_OR_RETURN(
        clients_[place],
        Child::Start({"/proc/self/exe", "client", proxy_.address(), std::to_string(logs_.size()),
                      std::to_string(options_.seed), logs_.back()}));
    return absl::OkStatus();
  }

  absl::Status SetUp() {
    WK_RETURN_IF_ERROR(MakeFolders(root_ / "disk"));
    WK_RETURN_IF_ERROR(StartService(data()));
    if (service_ == nullptr) return Unavailable("the service does not start: {}", Messages());
    WK_ASSIGN_OR_RETURN(const auto store, Connect());
    WK_RETURN_IF_ERROR(store->CreateWorld({kWorld}, "").status());
    WK_RETURN_IF_ERROR(store
                           ->Commit({"",
                                     {{Address::Column(kWorld, kBulkColumn),
                                       {},
                                       Stamped(ObjectKind::kColumn, 1, 2'500'000)}}})
                           .status());
    clients_.resize(kClients);
    for (size_t place = 0; place < kClients; ++place) WK_RETURN_IF_ERROR(StartClient(place));
    return absl::OkStatus();
  }

  // While each client has a stream that it does not read.
  void AwaitCommits(uint64_t count) {
    const auto until = std::chrono::steady_clock::now() + kPatience;
    const auto store = Connect();
    const auto revision = [&] {
      return store.ok() ? (*store)->Describe().value_or(UniverseInfo()).revision.number : 0;
    };
    for (const uint64_t goal = revision() + count; revision() < goal;
         std::this_thread::sleep_for(1ms * (random_() % 16))) {
      if (std::chrono::steady_clock::now() > until)
        return Break("Bounded", "no commit gets through");
    }
  }

  absl::Status Kill() {
    EndService(SIGKILL);
    return StartService(data());
  }

  absl::Status Stop() {
    EndService(SIGTERM);
    return StartService(data());
  }

  absl::Status LosePower() {
    EndService(SIGKILL);
    WK_ASSIGN_OR_RETURN(const std::string trace, ReadText(root_ / "trace"));
    for (const disk::Operation& operation : disk::Operation::Decode(trace))
      image_->Apply(operation);
    disk::WriteFiles(root_ / "disk",
                     image_->After(disk::kLosses[random_() % disk::kLosses.size()], random_));
    return StartService(data());
  }

  // For longer than a lease lasts.
  static absl::Status Freeze(const Child& child) {
    child.Pause();
    std::this_thread::sleep_for(300ms);
    child.Signal(SIGCONT);
    return absl::OkStatus();
  }
  absl::Status Pause() { return Freeze(*service_); }
  absl::Status PauseClient() { return Freeze(*clients_[random_() % kClients]); }
  absl::Status KillClient() { return StartClient(random_() % kClients); }
  absl::Status Cut() {
    proxy_.Cut();
    return absl::OkStatus();
  }

  absl::Status CheckWhatIsLeft() {
    WK_ASSIGN_OR_RETURN(auto store, Connect());
    WK_ASSIGN_OR_RETURN(const std::vector<Applied> journal, ReadJournal(*store));
    WK_ASSIGN_OR_RETURN(const Event last, LoadAll(*store));
    std::vector<Event> events = {last};
    for (const fs::path& log : logs_)
      std::ranges::move(Event::ReadAll(log), std::back_inserter(events));
    CheckEvents(events, journal, report_.violations);
    report_.counts["commits"] = std::ssize(journal);
    report_.counts["refusals"] = std::ranges::count(events, Event::Kind::kRefused, &Event::kind);
    report_.counts["loads"] = std::ranges::count(events, Event::Kind::kLoaded, &Event::kind);
    report_.counts["claims"] = std::ranges::count(events, Event::Kind::kClaimed, &Event::kind);
    report_.counts["marks"] = std::ranges::count(events, Event::Kind::kMark, &Event::kind);
    store.reset();
    EndService(SIGTERM);
    WK_RETURN_IF_ERROR(Command("Intact", {"verify", "--data", data()}).status());
    return CheckRoundTrip(last.stamps);
  }

  absl::Status CheckRoundTrip(const Stamps& stamps) {
    WK_ASSIGN_OR_RETURN(const bool exported,
                        Command("Lossless", {"export", root_ / "universe", "--data", data()}));
    if (!exported) return absl::OkStatus();
    WK_RETURN_IF_ERROR(
        Command("Lossless", {"import", root_ / "universe", "--data", root_ / "copy"}).status());
    WK_RETURN_IF_ERROR(StartService(root_ / "copy"));
    WK_ASSIGN_OR_RETURN(const auto store, Connect());
    WK_ASSIGN_OR_RETURN(const Event copy, LoadAll(*store));
    if (copy.stamps != stamps) Break("Lossless", "what is exported and imported differs");
    return absl::OkStatus();
  }

  const Options& options_;
  const fs::path& root_;
  std::mt19937_64 random_;
  Report report_;
  Proxy proxy_;
  std::optional<disk::Image> image_;  // as the service found it
  std::unique_ptr<Child> service_;
  std::vector<std::unique_ptr<Child>> clients_;
  std::vector<fs::path> logs_;
};

}  // namespace

absl::StatusOr<Report> Run(const Options& options) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  return Runner(options, canonical(folder.path())).Run();
}

}  // namespace worldkeep::stress
