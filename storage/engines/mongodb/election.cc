#include "storage/engines/mongodb/election.h"

#include <ctime>

#include "storage/engines/mongodb/collections.h"
#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep::mongodb {
namespace {

constexpr std::chrono::seconds kRetryFor(30);

absl::StatusOr<bool> UpdateLease(Connection& connection, Bson query, const Bson& update) {
  const Connection::Client client(connection);
  WK_ASSIGN_OR_RETURN(const Bson reply,
                      client.RunDurably(ElectionUpdate(query.Text("_id", "lease"), update)));
  return DocAt(*reply.get(), "value").has_value();
}

}  // namespace

std::chrono::nanoseconds Term::Now() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

Term::Term(std::shared_ptr<Connection> connection, int64_t number, std::chrono::milliseconds lease,
           std::chrono::nanoseconds asked)
    : connection_(std::move(connection)), number_(number), lease_(lease) {
  Extend(asked);
  renewer_ = std::jthread([this](const std::stop_token& stop) { Renew(stop); });
}

Term::~Term() {
  renewer_ = {};
  Update(Bson().Doc("$set", Bson().Int("millis", 0).Text("node", ""))).IgnoreError();
}

absl::StatusOr<bool> Term::Update(const Bson& update) const {
  return UpdateLease(*connection_, Bson().Int("term", number_), update);
}

// The last tenth is for clocks that run at different rates.
void Term::Extend(std::chrono::nanoseconds asked) { until_ = asked + lease_ * 9 / 10; }

void Term::Renew(const std::stop_token& stop) {
  const std::chrono::nanoseconds pause =
      std::min<std::chrono::nanoseconds>(lease_ / 8, std::chrono::seconds(1));
  std::chrono::nanoseconds asked = Now();
  while (true) {
    WaitOrStop(asked + pause - Now(), stop);  // not at all after a call that has hung
    if (stop.stop_requested() || !Check().ok()) return;
    asked = Now();
    const absl::StatusOr<bool> ours = Update(Bson().Doc("$inc", Bson().Int("count", 1)));
    if (ours.value_or(false)) Extend(asked);
    if (!ours.value_or(true)) End(Unavailable("another has taken over")).IgnoreError();
  }
}

absl::Status Term::Check() {
  if (Now() < std::min(until_.load(), end_.load())) return absl::OkStatus();
  return End(Unavailable("its lease ran out before it could be renewed"));
}

absl::Status Term::End(const absl::Status& cause) { return EndAt({}, cause); }

absl::Status Term::EndSoon(const absl::Status& cause) {
  return EndAt(Now() + std::chrono::seconds(1), cause);
}

absl::Status Term::EndAt(std::chrono::nanoseconds time, const absl::Status& cause) {
  const MutexLock lock(mutex_);
  end_ = std::min(end_.load(), time);
  cause_.Update(Unavailable("this node no longer leads: {}", MessageOf(cause)));
  return cause_;
}

absl::Status Term::Retry(
    Work work, absl::FunctionRef<absl::Status(const std::shared_ptr<Connection>&)> attempt) {
  const std::chrono::nanoseconds until = Now() + kRetryFor;
  for (int failures = 1;; ++failures) {
    WK_RETURN_IF_ERROR(Check());
    const std::shared_ptr<Connection> used = connection(work);
    const std::chrono::nanoseconds began = Now();
    absl::Status status = attempt(used);
    if (!absl::IsUnavailable(status)) return status;
    if (Now() >= until) return End(status);
    // The driver counts whole milliseconds.
    if (Now() - began >= used->timeout() * 19 / 20) pace_.Slow(*used);
    std::this_thread::sleep_for(Backoff(std::min(failures, 5)));
  }
}

absl::StatusOr<std::shared_ptr<Term>> Candidate::Try(const std::string& node) {
  WK_ASSIGN_OR_RETURN(
      const std::optional<Bson> found,
      Connection::Client(*connection_).FindOne(kElectionCollection, Bson().Text("_id", "lease")));
  if (!found)
    return DataLoss("MongoDB: the document \"lease\" of {} is missing", kElectionCollection);
  const bson_t& lease = *found->get();
  const std::pair now(IntAt(lease, "term"), IntAt(lease, "count"));
  const std::chrono::nanoseconds asked = Term::Now();
  leader_ = TextAt(lease, "node");
  if (seen_ != now) {
    other_is_alive_ = seen_.has_value();
    seen_ = now;
    seen_since_ = asked;
  }
  if (asked - seen_since_ < std::chrono::milliseconds(IntAt(lease, "millis"))) return nullptr;

  const int64_t term = now.first + 1;
  Bson unchanged = Bson().Int("term", now.first);
  if (now.first > 0) unchanged.Int("count", now.second);
  other_is_alive_ = false;
  WK_ASSIGN_OR_RETURN(const bool won, UpdateLease(*connection_, unchanged,
                                                  Bson()
                                                      .Int("term", term)
                                                      .Int("count", 0)
                                                      .Int("millis", lease_.count())
                                                      .Text("node", node)));
  if (!won) return nullptr;
  seen_.reset();
  return std::make_shared<Term>(connection_, term, lease_, asked);
}

}  // namespace worldkeep::mongodb
