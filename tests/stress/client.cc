#include "tests/stress/client.h"

#include <fcntl.h>
#include <deque>
#include <random>
#include <thread>

#include "client/remote_store.h"
#include "tests/stress/event.h"
#include "tests/support/stamped.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::stress {
namespace {

using namespace std::chrono_literals;
using Kind = Event::Kind;

int64_t Now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

class Client {
 public:
  Client(std::shared_ptr<RemoteStore> store, File log, int64_t number, uint64_t seed)
      : store_(std::move(store)),
        log_(std::move(log)),
        last_commit_(number * 1'000'000),
        random_(seed + number) {}

  [[noreturn]] void Play() {
    while (true) {
      const uint64_t choice = random_() % 8;
      if (choice == 0 && !acknowledged_.empty()) {
        Send(acknowledged_[random_() % acknowledged_.size()]);
      } else {
        // Whatever has failed, the log says all that this client has been told.
        (choice % 2 == 0 ? CommitUnclaimed() : CommitClaimed()).IgnoreError();
      }
      std::this_thread::sleep_for(2ms);
    }
  }

  [[noreturn]] void Watch() {
    std::map<int, StoredObject> copy;
    while (true) {
      // This one is never read.
      const std::unique_ptr<ViewStream> stalled = store_->WatchViews({});
      stalled->Move({kWorld, {{kBulkColumn}}});
      Follow(copy).IgnoreError();
      std::this_thread::sleep_for(20ms);
    }
  }

 private:
  void Log(const Event& event) {
    if (!log_.Write(0, event.ToLine()).ok()) std::abort();  // it appends
  }

  std::vector<int> Choose() {
    std::vector<int> objects(kObjects);
    std::iota(objects.begin(), objects.end(), 0);
    std::ranges::shuffle(objects, random_);
    objects.resize(2 + random_() % 2);
    return objects;
  }

  absl::Status CommitUnclaimed() {
    std::vector<StoredObject> all;
    Event loaded{Kind::kLoaded};
    WK_ASSIGN_OR_RETURN(const Revision revision,
                        store_->Load(AllObjects(), {}, [&](StoredObject object) -> absl::Status {
                          WK_ASSIGN_OR_RETURN(loaded.stamps[static_cast<int>(all.size())],
                                              StampOf(object));
                          all.push_back(std::move(object));
                          return absl::OkStatus();
                        }));
    loaded.revision = revision.number;
    Log(loaded);
    std::map<int, StoredObject> chosen;
    for (const int object : Choose()) chosen[object] = all.at(object);
    return Commit({}, chosen, 0);
  }

  absl::Status CommitClaimed() {
    if (lease_ == LeaseId{} || !store_->RenewLease(lease_, 0, {}).ok()) {
      WK_ASSIGN_OR_RETURN(lease_, store_->OpenLease({"stress", 200ms}, {}));
    }
    const std::vector<int> objects = Choose();
    ClaimRequest claim{lease_, {}, random_() % 2 == 0 ? ClaimMode::kForce : ClaimMode::kTry};
    for (const int object : objects) claim.targets.push_back(AllObjects()[object]);
    Event claimed{.kind = Kind::kClaimed, .since = Now()};
    std::map<int, StoredObject> granted;
    size_t answers = 0;
    WK_ASSIGN_OR_RETURN(const Revision revision,
                        store_->Claim(claim, {}, [&](StoredObject answer) -> absl::Status {
                          const int object = objects.at(answers++);
                          if (absl::IsAborted(answer.status)) return absl::OkStatus();
                          WK_ASSIGN_OR_RETURN(claimed.stamps[object], StampOf(answer));
                          granted[object] = std::move(answer);
                          return absl::OkStatus();
                        }));
    const int64_t answered = Now();
    claimed.revision = revision.number;
    Log(claimed);
    std::this_thread::sleep_for(1ms * (random_() % 20));
    absl::Status status = Commit(
        {.author = "", .writes = {}, .lease = lease_, .sequence = ++sequence_}, granted, answered);
    store_
        ->Commit({.author = "",
                  .writes = {},
                  .lease = lease_,
                  .sequence = ++sequence_,
                  .release = claim.targets})
        .IgnoreError();
    return status;
  }

  absl::Status Commit(CommitRequest request, const std::map<int, StoredObject>& objects,
                      int64_t claimed_since) {
    if (objects.empty()) return absl::OkStatus();
    Event sent{.kind = Kind::kSent, .commit = ++last_commit_, .since = claimed_since};
    request.author = std::to_string(sent.commit);
    request.id = {1, static_cast<uint64_t>(sent.commit)};
    for (const auto& [number, object] : objects) {
      WK_ASSIGN_OR_RETURN(sent.stamps[number], StampOf(object));
      request.writes.push_back(
          {object.address, object.revision, Stamped(object.address.kind, sent.commit)});
    }
    Log(sent);
    if (Send(request)) acknowledged_.push_back(std::move(request));
    if (acknowledged_.size() > 20) acknowledged_.pop_front();
    return absl::OkStatus();
  }

  // Until it has an answer. Returns whether that is a yes.
  bool Send(const CommitRequest& request) {
    const int64_t start = Now();
    absl::StatusOr<Revision> revision;
    while (IsTransient((revision = store_->Commit(request)).status()))
      std::this_thread::sleep_for(10ms);
    Log({revision.ok() ? Kind::kDone : Kind::kRefused, static_cast<int64_t>(request.id.low),
         revision.value_or(Revision()).number, Now() - start});
    return revision.ok();
  }

  // Goes on from the copy that an earlier stream has left.
  absl::Status Follow(std::map<int, StoredObject>& copy) {
    ViewRequest request{kWorld, {{{kColumns / 2, 0}, kColumns / 2}}};
    for (const auto& [x, column] : copy) request.have.push_back({{x, 0}, column.revision});
    const std::unique_ptr<ViewStream> stream = store_->WatchViews({});
    stream->Move(std::move(request));
    while (true) {
      WK_ASSIGN_OR_RETURN(ViewBatch batch, stream->Next());
      for (ColumnUpdate& update : batch.columns) {
        const auto [x, z] = update.object.address.column;
        if (z != 0 || x >= kColumns) continue;
        for (const Record& record : copy[x].records) {
          if (std::ranges::count(update.kept, record.id, &Record::id) > 0)
            update.object.records.push_back(record);
        }
        copy[x] = std::move(update.object);
      }
      if (!batch.mark || batch.mark->pending > 0) continue;
      Event mark{.kind = Kind::kMark, .revision = batch.mark->revision.number};
      for (int x = 0; x < kColumns; ++x)
        mark.stamps[x] = copy.contains(x) ? StampOf(copy[x]).value_or(kWrongStamp) : kWrongStamp;
      Log(mark);
    }
  }

  std::shared_ptr<RemoteStore> store_;
  File log_;
  // The rest is Play's.
  int64_t last_commit_;
  std::mt19937_64 random_;
  LeaseId lease_{};
  uint64_t sequence_ = 0;
  std::deque<CommitRequest> acknowledged_;
};

}  // namespace

absl::Status RunClient(const std::string& address, int64_t number, uint64_t seed,
                       const std::filesystem::path& log) {
  WK_ASSIGN_OR_RETURN(File file, File::Open(log, O_WRONLY | O_CREAT | O_APPEND));
  absl::StatusOr<std::shared_ptr<RemoteStore>> store;
  while (!(store = RemoteStore::Connect(address, {60s, 60s})).ok())
    std::this_thread::sleep_for(20ms);
  Client client(*store, std::move(file), number, seed);
  const std::jthread watcher([&client] { client.Watch(); });
  client.Play();
}

}  // namespace worldkeep::stress
