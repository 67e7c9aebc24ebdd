#include "service/limits/workers.h"

#include "service/limits/thread_time.h"

namespace worldkeep {
namespace {

using std::chrono::milliseconds;

// A connection's reads are heavy once they take more than a fifth of a core, and its costly writes
// more than half. Cheap writes never are, since many must wait together to share a sync.
constexpr int kReadFactor = 5;
constexpr int kWriteFactor = 2;
constexpr milliseconds kCostlyWrite(2);
constexpr milliseconds kBurst(100);
constexpr milliseconds kLongestDebt(2000);
// They wait for a sync, which they share.
constexpr int kWritesOfConnection = 32;

int Cores() { return static_cast<int>(std::max(2U, std::thread::hardware_concurrency())); }

}  // namespace

Workers::Workers()
    : reads_(3 * Cores(), 2 * Cores(), 2 * Cores(), FairPool::Priority::kNormal),
      writes_(kWritesOfConnection * 3 / 2, kWritesOfConnection, Cores(),
              FairPool::Priority::kNormal),
      heartbeats_(2, 1, 1, FairPool::Priority::kNormal),
      maintenance_(4, 1, 1, FairPool::Priority::kLow),
      heavy_reads_(Cores() + 6, Cores(), Cores(), FairPool::Priority::kLow),
      heavy_writes_(Cores() + 6, Cores(), Cores(), FairPool::Priority::kLow) {}

Workers::~Workers() {
  for (FairPool* pool :
       {&reads_, &writes_, &heartbeats_, &maintenance_, &heavy_reads_, &heavy_writes_})
    pool->Finish();
}

Workers::RecentCost& Workers::RecentCostOf(const ClientId& client) {
  constexpr std::chrono::minutes kMemory(1);
  const Clock::time_point now = Clock::now();
  if (now - swept_ > kMemory) {
    swept_ = now;
    std::erase_if(recent_costs_,
                  [&](const auto& each) { return now - each.second.last > kMemory; });
  }
  RecentCost& recent = recent_costs_[client.connection];
  recent.last = now;
  return recent;
}

bool Workers::IsLight(Lane lane, const ClientId& client) {
  const MutexLock lock(mutex_);
  const RecentCost& recent = RecentCostOf(client);
  return (lane == Lane::kRead ? recent.reads_paid : recent.writes_paid) <= recent.last + kBurst;
}

void Workers::Measure(Lane lane, const ClientId& client, const std::function<void()>& step) {
  const std::chrono::nanoseconds before = ThreadTime();
  step();
  const std::chrono::nanoseconds cost = ThreadTime() - before;
  const MutexLock lock(mutex_);
  RecentCost& recent = RecentCostOf(client);
  const auto charge = [&](Clock::time_point& paid, int factor) {
    paid = std::min(std::max(paid, recent.last) + factor * cost, recent.last + kLongestDebt);
  };
  if (lane == Lane::kRead) return charge(recent.reads_paid, kReadFactor);
  if (cost > kCostlyWrite) charge(recent.writes_paid, kWriteFactor);
}

void Workers::Run(Lane lane, const ClientId& client, bool heavy, std::function<void()> step) {
  if (lane == Lane::kMaintenance) return maintenance_.Execute(client, std::move(step));
  if (lane == Lane::kBulkRead || (lane == Lane::kHeartbeat && heavy))
    return heavy_reads_.Execute(client, std::move(step));
  if (lane == Lane::kHeartbeat) return heartbeats_.Execute(client, std::move(step));

  const bool reads = lane == Lane::kRead;
  const auto run_heavy = [=, this](std::function<void()> work) {
    (reads ? heavy_reads_ : heavy_writes_).Execute(client, [=, this, work = std::move(work)] {
      Measure(lane, client, work);
    });
  };
  if (heavy || (reads && !IsLight(lane, client))) return run_heavy(std::move(step));
  // A backlog is judged when its turn comes, by what those before it have cost.
  (reads ? reads_ : writes_).Execute(client, [=, this, step = std::move(step)]() mutable {
    IsLight(lane, client) ? Measure(lane, client, step) : run_heavy(std::move(step));
  });
}

}  // namespace worldkeep
