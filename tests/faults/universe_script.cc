#include "tests/faults/universe_script.h"

#include "compare/past_reader.h"
#include "compare/scope_walk.h"
#include "hytale/export.h"
#include "hytale/save.h"
#include "saves/import.h"
#include "tests/support/run_job.h"
#include "tests/support/stamped.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

namespace fs = std::filesystem;

// So small that the script flushes and compacts in the background too.
constexpr size_t kCacheBytes = size_t{1} << 20;
constexpr size_t kLarge = 70'000;
constexpr const char* kGame = "game";

Address Column(int x, const char* world = "w") { return Address::Column(world, {x, 0}); }
Address Player() { return Address::Player({1, 1}); }
std::vector<Address> Imported() { return {Column(0), Column(1), Column(2), Column(40), Player()}; }

const fs::path& TheSave() {
  static const TemporaryFolder kFolder = TemporaryFolder::Create().value();
  static const fs::path kSave = [] {
    const auto directory = DataDirectory::Open(kFolder.path() / "data", true, kCacheBytes).value();
    directory->universe().CreateWorld({"w"}, "").value();
    CommitStamp(directory->universe(), Imported(), 1).IgnoreError();  // the model tells
    hytale::Export(directory->universe(), kFolder.path() / "universe", {}).value();
    return kFolder.path() / "universe";
  }();
  return kSave;
}

// The second try of what was done the first time is refused.
template <class T>
absl::Status OrDone(const T& result) {
  absl::Status status;
  if constexpr (std::is_same_v<T, absl::Status>)
    status = result;
  else
    status = result.status();
  return absl::IsAlreadyExists(status) || absl::IsFailedPrecondition(status) ? absl::OkStatus()
                                                                             : status;
}

void Copy(Stamps& stamps, const std::string& from, const std::string& to) {
  for (const auto& [key, stamp] : Stamps(stamps)) {
    if (key.starts_with(from) && !key.starts_with("claim"))
      stamps[to + key.substr(from.size())] = stamp;
  }
}

void Erase(Stamps& stamps, const std::string& prefix) {
  std::erase_if(stamps, [&prefix](const auto& each) { return each.first.starts_with(prefix); });
}

int64_t StampAt(const Stamps& stamps, const std::string& key) {
  return stamps.contains(key) ? stamps.at(key) : kAbsentStamp;
}

}  // namespace

absl::StatusOr<Stamps> ReadStamps(RecordReader& reader, const std::string& prefix) {
  Stamps stamps;
  std::vector<std::string> gaps;
  WK_ASSIGN_OR_RETURN(const UniverseInfo info, reader.Describe());
  for (const ScopePart& part : PartsOf({}, Scope().WorldsOf(info), Scope().GroupsOf(info))) {
    if (IsResource(part.list.kind)) continue;
    WK_RETURN_IF_ERROR(
        reader.LoadAll(part.list, gaps, [&](const StoredObject& object) -> absl::Status {
          WK_ASSIGN_OR_RETURN(stamps[prefix + object.address.ToString()], StampOf(object));
          return absl::OkStatus();
        }));
  }
  if (!gaps.empty()) stamps[prefix + "gap"] = kDamagedStamp;
  return stamps;
}

absl::Status CommitStamp(Universe& universe, const std::vector<Address>& addresses, int64_t stamp,
                         size_t noise, CommitRequest request) {
  for (const Address& address : addresses) {
    WK_ASSIGN_OR_RETURN(const StoredObject stored, universe.LoadOne(address));
    request.writes.push_back(
        {address, stored.revision,
         stamp == kAbsentStamp ? std::vector<Record>() : Stamped(address.kind, stamp, noise)});
  }
  return universe.Commit(std::move(request)).status();
}

UniverseScript::UniverseScript(const fs::path& folder) : path_(folder / "new" / "data") {
  steps_.push_back({"create", [] { return absl::OkStatus(); }});
  steps_.push_back({"import",
                    [this, save = TheSave()]() -> absl::Status {
                      WK_ASSIGN_OR_RETURN(const hytale::Save found, hytale::Save::Find(save));
                      return saves::Import(found, universe(), {}).status();
                    },
                    [](Stamps& stamps) {
                      for (const Address& address : Imported()) stamps[address.ToString()] = 1;
                    },
                    false});
  AddCommit({Column(0), Column(3), Player()}, 2);
  steps_.push_back({"snapshot", [this] { return OrDone(universe().CreateSnapshot({"early"})); },
                    [](Stamps& stamps) { Copy(stamps, "", "early: "); }});
  AddClaims();
  for (int stamp = 10; stamp < 15; ++stamp)
    AddCommit({Column(stamp % 3), Column(5)}, stamp, kLarge);
  steps_.push_back({"fork",
                    [this] {
                      return OrDone(universe().ForkWorld({"w", "f"}));
                    },
                    [](Stamps& stamps) { Copy(stamps, "world \"w\"", "world \"f\""); }});
  AddCommit({Column(0, "f"), Column(1), Column(40)}, 20);
  AddCommit({Column(3), Column(2, "f")}, kAbsentStamp);
  steps_.push_back({"reopen", [this] {
                      directory_.reset();
                      return Open();
                    }});
  AddJobs();
  AddCommit({Column(0), Column(7)}, 30);
  steps_.push_back({"trim", [this]() -> absl::Status {
                      for (int day = 0; day < 9; ++day) {
                        ++days_;
                        for (bool more = true; more;) {
                          WK_ASSIGN_OR_RETURN(more, universe().CollectGarbage());
                        }
                      }
                      return universe().DescribeHistory().oldest.revision.number > 1
                                 ? absl::OkStatus()
                                 : Invalid("nothing was trimmed");
                    }});
  steps_.push_back({"delete the fork",
                    [this] { return OrDone(universe().DeleteWorld("f", "", true)); },
                    [](Stamps& stamps) { Erase(stamps, "world \"f\""); }});
  steps_.push_back({"compact", [this] { return universe().Compact(); }});
  AddCommit({Column(1), Player()}, 40);
  steps_.push_back({"delete the snapshot",
                    [this] { return OrDone(universe().DeleteSnapshot("early")); },
                    [](Stamps& stamps) { Erase(stamps, "early: "); }});
  AddCommit({Column(2), Column(8)}, 41);
}

void UniverseScript::AddCommit(const std::vector<Address>& addresses, int64_t stamp, size_t noise) {
  const CommitRequest request{.author = kGame, .writes = {}, .id = {1, steps_.size()}};
  steps_.push_back({StampText(stamp),
                    [=, this] { return CommitStamp(universe(), addresses, stamp, noise, request); },
                    [=](Stamps& stamps) {
                      for (const Address& address : addresses) stamps[address.ToString()] = stamp;
                      std::erase_if(stamps,
                                    [](const auto& each) { return each.second == kAbsentStamp; });
                    }});
}

absl::StatusOr<LeaseId> UniverseScript::GamesLease() {
  for (const LeaseInfo& lease : universe().leases().List({}).leases) {
    if (lease.holder == kGame) return lease.id;
  }
  return universe().OpenLease({kGame, std::chrono::minutes(10)}, {});
}

void UniverseScript::AddClaims() {
  const std::vector<Address> targets = {Column(1), Player()};
  steps_.push_back({"claim",
                    [=, this]() -> absl::Status {
                      WK_ASSIGN_OR_RETURN(const LeaseId lease, GamesLease());
                      return universe().StartClaim({lease, targets}).status();
                    },
                    [=](Stamps& stamps) {
                      for (const Address& target : targets)
                        stamps["claim " + target.ToString()] = 1;
                    }});
  steps_.push_back(
      {"commit and release",
       [=, this]() -> absl::Status {
         WK_ASSIGN_OR_RETURN(const LeaseId lease, GamesLease());
         return CommitStamp(universe(), targets, 3, 1000, {kGame, {}, {2, 2}, lease, 1, targets});
       },
       [=](Stamps& stamps) {
         Erase(stamps, "claim");
         for (const Address& target : targets) stamps[target.ToString()] = 3;
       }});
}

void UniverseScript::AddJobs() {
  // Applied twice, it would make 14 of 16.
  const std::string plan = fmt::format(
      R"({{"steps": [{{"op": "replace_value", "from": "{1}", "to": "{2}"}}, {{"op": "replace_value", "from": "{0}", "to": "{1}"}}]}})",
      StampText(14), StampText(15), StampText(16));
  steps_.push_back({"migrate",
                    [=, this] {
                      return RunToEnd(universe(),
                                      {{3, 1}, JobOrder{.kind = JobKind::kMigrate, .plan = plan}})
                          .status();
                    },
                    [](Stamps& stamps) {
                      for (auto& [key, stamp] : stamps) stamp += stamp == 14 ? 1 : 0;
                    },
                    false});
  steps_.push_back(
      {"roll back",
       [this]() -> absl::Status {
         WK_ASSIGN_OR_RETURN(const Point to, universe().Resolve({When(std::string("early"))}));
         const JobOrder order{JobKind::kRollback, {"w", Area{{0, 0}, {5, 0}}}, false, to.revision};
         return RunToEnd(universe(), {{3, 2}, order}).status();
       },
       [](Stamps& stamps) {
         for (int x = 0; x <= 3; ++x)
           stamps[Column(x).ToString()] = stamps.at("early: " + Column(x).ToString());
         stamps.erase(Column(5).ToString());
       },
       false});
}

size_t UniverseScript::StepsTo(std::string_view name) const {
  return std::ranges::find(steps_, name, &Step::name) - steps_.begin() + 1;
}

absl::Status UniverseScript::Open() {
  if (directory_ != nullptr) return absl::OkStatus();
  const auto clock = [this] {
    return std::chrono::system_clock::now() + std::chrono::days(days_.load());
  };
  WK_ASSIGN_OR_RETURN(directory_, DataDirectory::Open(path_, true, kCacheBytes, {clock}));
  return absl::OkStatus();
}

absl::Status UniverseScript::Take(size_t step) {
  WK_RETURN_IF_ERROR(Open());
  // As a service does by itself each second; it settles a write that has failed.
  WK_RETURN_IF_ERROR(universe().Publish({}));
  return At(steps_[step].name, steps_[step].take());
}

Stamps UniverseScript::Expected(size_t done) const {
  Stamps stamps;
  for (size_t step = 0; step < done; ++step) steps_[step].model(stamps);
  return stamps;
}

absl::StatusOr<Stamps> UniverseScript::Observe() {
  WK_RETURN_IF_ERROR(Open());
  WK_ASSIGN_OR_RETURN(Stamps stamps, ReadStamps(universe()));
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> snapshots, universe().ListSnapshots());
  for (const SnapshotInfo& snapshot : snapshots) {
    if (snapshot.expires) continue;
    WK_ASSIGN_OR_RETURN(const auto past, PastReader::Open(universe(), When(snapshot.name)));
    WK_ASSIGN_OR_RETURN(Stamps then, ReadStamps(*past, snapshot.name + ": "));
    stamps.merge(then);
  }
  const ClaimPage page = universe().leases().List({});
  // Claims are in memory before they are durable, and nobody is told of them until then.
  for (const ClaimInfo& claim : page.claims) {
    if (std::ranges::find(page.leases, claim.lease, &LeaseInfo::id)->holder == kGame)
      stamps["claim " + claim.target.ToString()] = 1;
  }
  return stamps;
}

absl::Status UniverseScript::Check(size_t done, bool amid) {
  if (done == 0 && !DataDirectory::Exists(path_)) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(Stamps seen, Observe());
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> damaged, universe().CheckFiles());
  if (!damaged.empty()) return Invalid("{} is damaged", damaged.front());
  Stamps before = Expected(done);
  Stamps after = Expected(amid ? done + 1 : done);
  // While a write is unsettled, its claims have moved already.
  if (amid && !universe().Publish({}).ok()) {
    for (Stamps* stamps : {&seen, &before, &after}) Erase(*stamps, "claim");
  }
  if (seen == before || seen == after) return absl::OkStatus();
  for (const Stamps* stamps : {&seen, &before, &after}) {
    for (const auto& [key, unused] : *stamps) {
      if (StampAt(seen, key) != StampAt(before, key) && StampAt(seen, key) != StampAt(after, key))
        return Invalid("{} has stamp {}, and the model has {}", key, StampAt(seen, key),
                       StampAt(before, key));
    }
  }
  return steps_[done].atomic ? Invalid("\"{}\" is there in part", steps_[done].name)
                             : absl::OkStatus();
}

}  // namespace worldkeep
