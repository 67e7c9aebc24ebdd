#include "tests/stress/run.h"

#include <csignal>
#include <future>

#include "tests/stress/nodes.h"
#include "tests/support/stamped.h"
#include "util/errors.h"
#include "util/files.h"
#include "util/text.h"

namespace worldkeep::stress {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kClients = 3;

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
    std::vector<std::pair<std::string, absl::Status (Runner::*)()>> faults = {
        {"kills", &Runner::Kill},
        {"kills", &Runner::Kill},
        {"stops", &Runner::Stop},
        {"pauses", nodes_.size() > 1 ? &Runner::PauseLeader : &Runner::Pause},
        {"client_kills", &Runner::KillClient},
        {"client_pauses", &Runner::PauseClient},
        {"cuts", &Runner::Cut},
        {"bad_clients", &Runner::Pester},
        {"clock_jumps", &Runner::JumpClock}};
    if (options_.engine.empty()) faults.emplace_back("power_losses", &Runner::LosePower);
    if (!options_.step_down.empty()) faults.emplace_back("step_downs", &Runner::StepDown);
    std::erase_if(faults, [this](const auto& each) {
      return !options_.only.empty() && each.first != options_.only;
    });
    if (faults.empty()) return Invalid("there is no fault \"{}\"", options_.only);
    WK_RETURN_IF_ERROR(SetUp());
    for (uint64_t round = 0; round < options_.rounds && report_.violations.empty(); ++round) {
      // Each comes once before any comes again.
      if (round % faults.size() == 0) std::ranges::shuffle(faults, random_);
      const auto& [name, cause] = faults[round % faults.size()];
      AwaitCommits(3 + random_() % 20);
      WK_RETURN_IF_ERROR((this->*cause)());
      ++report_.counts[name];
    }
    if (report_.violations.empty()) AwaitCommits(20);
    clients_.clear();
    if (nodes_.running()) WK_RETURN_IF_ERROR(Kill());
    if (nodes_.running()) WK_RETURN_IF_ERROR(CheckWhatIsLeft());
    return report_;
  }

 private:
  absl::Status StartClient(size_t place) {
    logs_.push_back(root_ / fmt::format("client {}", logs_.size()));
    WK_ASSIGN_OR_RETURN(
        clients_[place],
        Child::Start({"/proc/self/exe", "client", nodes_.address(), std::to_string(logs_.size()),
                      std::to_string(options_.seed), logs_.back()}));
    return absl::OkStatus();
  }

  absl::Status SetUp() {
    WK_RETURN_IF_ERROR(nodes_.MoveClock({}));
    for (size_t node = 0; node < nodes_.size(); ++node) WK_RETURN_IF_ERROR(nodes_.Start(node));
    if (!nodes_.running()) return Unavailable("{}", report_.violations["Durable"].back());
    WK_ASSIGN_OR_RETURN(const auto store, nodes_.Connect());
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
    const auto store = nodes_.Connect();
    const auto revision = [&] {
      return store.ok() ? (*store)->Describe().value_or(UniverseInfo()).revision.number : 0;
    };
    for (const uint64_t goal = revision() + count; revision() < goal;
         std::this_thread::sleep_for(1ms * (random_() % 16))) {
      if (std::chrono::steady_clock::now() > until)
        return report_.Break("Bounded", "no commit gets through");
    }
  }

  absl::Status Restart(int signal) {
    WK_ASSIGN_OR_RETURN(const size_t leader, nodes_.Leader());
    nodes_.End(leader, signal);
    return nodes_.Start(leader);
  }
  absl::Status Kill() { return Restart(SIGKILL); }
  absl::Status Stop() { return Restart(SIGTERM); }

  absl::Status LosePower() {
    nodes_.End(0, SIGKILL);
    WK_RETURN_IF_ERROR(nodes_.LosePower(random_));
    return nodes_.Start(0);
  }

  absl::Status StepDown() {
    WK_ASSIGN_OR_RETURN(const auto command, Child::Start({"/bin/sh", "-c", options_.step_down}));
    return command->Wait().status == 0 ? absl::OkStatus()
                                       : FailedPrecondition("--step-down failed");
  }

  // Until the other node has made a revision. It wakes to the clients' commits, and to a load that
  // was sent after that revision.
  absl::Status PauseLeader() {
    WK_ASSIGN_OR_RETURN(const size_t old, nodes_.Leader());
    const auto stale = nodes_.ConnectTo(old);
    if (!stale.ok()) return PauseLeader();  // it has just stopped leading
    nodes_.process(old).Pause();
    absl::StatusOr<Revision> made = absl::UnavailableError("");
    while (absl::IsUnavailable(made.status())) {
      WK_ASSIGN_OR_RETURN(const size_t leader, nodes_.Leader(old));
      const auto store = nodes_.ConnectTo(leader);
      made = store.ok() ? (*store)->CreateWorld({Uuid::Random().ToString()}, "") : store.status();
    }
    WK_RETURN_IF_ERROR(made.status());
    auto load = std::async(std::launch::async, [&stale] { return LoadAll(**stale); });
    std::this_thread::sleep_for(50ms);
    nodes_.process(old).Signal(SIGCONT);
    if (const absl::StatusOr<Event> loaded = load.get();
        loaded.ok() && loaded->revision < made->number)
      report_.Break("Fenced", fmt::format("a former leader served revision {} after {}",
                                          loaded->revision, made->number));
    return absl::OkStatus();
  }

  // For longer than a lease lasts.
  static absl::Status Freeze(const Child& child) {
    child.Pause();
    std::this_thread::sleep_for(300ms);
    child.Signal(SIGCONT);
    return absl::OkStatus();
  }
  absl::Status Pause() { return Freeze(nodes_.process(0)); }
  absl::Status PauseClient() { return Freeze(*clients_[random_() % kClients]); }
  absl::Status KillClient() { return StartClient(random_() % kClients); }
  absl::Status Cut() {
    nodes_.Cut();
    return absl::OkStatus();
  }

  // For a while a new client commits, and must not be refused or kept waiting.
  absl::Status DemandProgress(const std::string& beside, std::chrono::milliseconds time) {
    const auto bound = std::chrono::milliseconds(options_.progress * 1000 / 6);
    WK_ASSIGN_OR_RETURN(const auto store, nodes_.Connect());
    const Address own = Address::WorldResource(kWorld, Uuid::Random().ToString());
    Revision read;
    const auto until = std::chrono::steady_clock::now() + time;
    for (auto start = std::chrono::steady_clock::now(); start < until;
         start = std::chrono::steady_clock::now()) {
      WK_ASSIGN_OR_RETURN(auto records, PackObject(own.kind, Bytes(Uuid::Random().ToString())));
      const absl::StatusOr<Revision> made = store->Commit({"", {{own, read, std::move(records)}}});
      if (!made.ok() || std::chrono::steady_clock::now() - start > bound) {
        report_.Break("Bounded", fmt::format("{}, a commit {}", beside,
                                             made.ok() ? "is late" : MessageOf(made.status())));
        break;
      }
      read = *made;
      std::this_thread::sleep_for(20ms);
    }
    return absl::OkStatus();
  }

  absl::Status Pester() {
    if (pests_.empty()) {
      pests_ = {"stalled_readers", "plain_loads", "packed_loads", "tall_loads",
                "edits",           "fills",       "file_checks",  "idle_connections"};
      std::ranges::shuffle(pests_, random_);
    }
    const std::string kind = pests_.back();
    pests_.pop_back();
    WK_ASSIGN_OR_RETURN(const size_t leader, nodes_.Leader());
    WK_ASSIGN_OR_RETURN(
        const auto pest,
        Child::Start({fs::canonical("/proc/self/exe").replace_filename("worldkeep-pest"), kind,
                      nodes_.DirectAddress(leader), kWorld}));
    if (pest->ReadLine().empty()) return FailedPrecondition("worldkeep-pest does not start");
    WK_RETURN_IF_ERROR(DemandProgress("beside " + kind, 2s));
    pest->Signal(SIGKILL);
    pest->Wait();
    return RemovePestWorlds();
  }

  absl::Status RemovePestWorlds() {
    WK_ASSIGN_OR_RETURN(const auto store, nodes_.Connect());
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store->Describe());
    for (const WorldInfo& world : universe.worlds) {
      if (world.name.starts_with("pests"))
        WK_RETURN_IF_ERROR(store->DeleteWorld(world.name, "", false).status());
    }
    return absl::OkStatus();
  }

  // It lasts until the next. The journal that is checked in the end must still be whole.
  absl::Status JumpClock() {
    constexpr std::array<std::chrono::seconds, 5> kOffsets = {0s, 1h, -1h, std::chrono::days(400),
                                                              std::chrono::days(-400)};
    offset_ = (offset_ + 1 + random_() % (kOffsets.size() - 1)) % kOffsets.size();
    WK_RETURN_IF_ERROR(nodes_.MoveClock(kOffsets.at(offset_)));
    return DemandProgress("after a jump of the clock", 1200ms);
  }

  absl::Status CheckWhatIsLeft() {
    WK_ASSIGN_OR_RETURN(auto store, nodes_.Connect());
    WK_ASSIGN_OR_RETURN(const std::vector<Applied> journal, ReadJournal(*store));
    WK_ASSIGN_OR_RETURN(const Event last, LoadAll(*store));
    std::vector<Event> events = {last};
    for (const fs::path& log : logs_)
      std::ranges::move(Event::ReadAll(log), std::back_inserter(events));
    CheckEvents(events, journal, report_.violations);
    CheckProgress(events, std::chrono::seconds(options_.progress), report_.violations);
    report_.counts["commits"] = std::ssize(journal);
    report_.counts["refusals"] = std::ranges::count(events, Event::Kind::kRefused, &Event::kind);
    report_.counts["loads"] = std::ranges::count(events, Event::Kind::kLoaded, &Event::kind);
    report_.counts["claims"] = std::ranges::count(events, Event::Kind::kClaimed, &Event::kind);
    report_.counts["marks"] = std::ranges::count(events, Event::Kind::kMark, &Event::kind);
    store.reset();
    // Only now, since the checker takes the last commit of a client for the last revision.
    WK_RETURN_IF_ERROR(RemovePestWorlds());
    for (size_t node = 0; node < nodes_.size(); ++node) nodes_.End(node, SIGTERM);
    const std::vector<std::string>& target = nodes_.target();
    WK_RETURN_IF_ERROR(nodes_.Command("Intact", {"verify", target[0], target[1]}).status());
    return CheckRoundTrip(last.stamps);
  }

  absl::Status CheckRoundTrip(const Stamps& stamps) {
    const std::vector<std::string>& target = nodes_.target();
    WK_ASSIGN_OR_RETURN(
        const bool exported,
        nodes_.Command("Lossless", {"export", root_ / "universe", target[0], target[1]}));
    if (!exported) return absl::OkStatus();
    WK_RETURN_IF_ERROR(
        nodes_.Command("Lossless", {"import", root_ / "universe", "--data", root_ / "copy"})
            .status());
    nodes_.Retarget(root_ / "copy");
    WK_RETURN_IF_ERROR(nodes_.Start(0));
    WK_ASSIGN_OR_RETURN(const auto store, nodes_.Connect());
    WK_ASSIGN_OR_RETURN(const Event copy, LoadAll(*store));
    if (copy.stamps != stamps) report_.Break("Lossless", "what is exported and imported differs");
    return absl::OkStatus();
  }

  const Options& options_;
  const fs::path& root_;
  std::mt19937_64 random_;
  Report report_;
  Nodes nodes_{options_, root_, report_};
  std::vector<std::unique_ptr<Child>> clients_;
  std::vector<fs::path> logs_;
  std::vector<std::string> pests_;  // that have not had their turn
  size_t offset_ = 0;
};

}  // namespace

absl::StatusOr<Report> Run(const Options& options) {
  WK_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  return Runner(options, canonical(folder.path())).Run();
}

}  // namespace worldkeep::stress
