#include "service/limits/fair_pool.h"

#include <utility>

#include "util/priority.h"

namespace worldkeep {
namespace {

thread_local FairPool* pool_of_thread = nullptr;
thread_local int* at_work_with_thread = nullptr;  // the count that the thread's task is in

}  // namespace

FairPool::FairPool(int threads, int common, int at_work, Priority priority)
    : most_of_token_(threads - 1), common_(common), most_at_work_(at_work), priority_(priority) {
  const MutexLock lock(mutex_);
  for (int i = 0; i < threads; ++i) AddThread();
}

void FairPool::AddThread() {
  workers_.remove_if([](Worker& each) {
    if (each.ended) each.thread.join();
    return each.ended;
  });
  Worker& worker = workers_.emplace_back();
  worker.thread = std::thread([this, &worker] {
    pool_of_thread = this;
    if (priority_ == Priority::kLow) LowerThreadPriority();
    Work();
    const MutexLock lock(mutex_);
    worker.ended = true;
  });
}

void FairPool::LowerTaskPriority() {
  if (pool_of_thread == nullptr || HasLowPriority()) return;
  {
    const MutexLock lock(pool_of_thread->mutex_);
    if (pool_of_thread->closing_) return;
    pool_of_thread->AddThread();
  }
  LowerThreadPriority();
}

void FairPool::NoteWaiting() {
  if (at_work_with_thread == nullptr) return;
  const MutexLock lock(pool_of_thread->mutex_);
  --*std::exchange(at_work_with_thread, nullptr);
  if (pool_of_thread->queued_ > 0) pool_of_thread->changed_.NotifyOne();
}

void FairPool::Finish() {
  MutexLock lock(mutex_);
  closing_ = true;
  std::list<Worker> workers = std::exchange(workers_, {});  // none is added from now on
  lock.Unlock();
  changed_.NotifyAll();
  for (Worker& worker : workers) worker.thread.join();
}

void FairPool::Execute(const ClientId& client, std::function<void()> task) {
  const MutexLock lock(mutex_);
  const Turn last{0, ++tickets_};
  Token& token = tokens_.try_emplace(client.token, Token{last}).first->second;
  const auto [connection, added] = token.connections.try_emplace(client.connection);
  if (added) connection->second.turn = last;
  connection->second.tasks.push_back(std::move(task));
  ++queued_;
  if (connection->second.turn.running == 0 || busy_ < common_) changed_.NotifyOne();
}

bool FairPool::FindNext(Place& next) {
  bool found = false;
  for (auto token = tokens_.begin(); token != tokens_.end(); ++token) {
    auto& [turn, connections] = token->second;
    if (!token->first.empty() && turn.running >= most_of_token_) continue;
    for (auto each = connections.begin(); each != connections.end(); ++each) {
      const Connection& connection = each->second;
      if (connection.tasks.empty() || connection.at_work >= most_at_work_) continue;
      if (connection.turn.running > 0 && busy_ >= common_) continue;
      if (!found || std::tie(turn, connection.turn) <
                        std::tie(next.first->second.turn, next.second->second.turn))
        next = {token, each};
      found = true;
    }
  }
  return found;
}

void FairPool::Work() {
  MutexLock lock(mutex_);
  while (priority_ == Priority::kLow || !HasLowPriority()) {
    Place next;
    while (!FindNext(next)) {
      // A task that may not start yet still needs a thread, once another only waits.
      if (closing_ && queued_ == 0) return;
      changed_.Wait(lock);
    }
    Token& token = next.first->second;
    Connection& connection = next.second->second;
    std::function<void()> task = std::move(connection.tasks.front());
    connection.tasks.pop_front();
    for (Turn* turn : {&token.turn, &connection.turn}) *turn = {turn->running + 1, ++tickets_};
    ++busy_;
    at_work_with_thread = &++connection.at_work;
    if (--queued_ > 0) changed_.NotifyOne();
    if (queued_ == 0 && closing_) changed_.NotifyAll();
    lock.Unlock();
    std::exchange(task, nullptr)();
    lock.Lock();
    --busy_;
    if (at_work_with_thread != nullptr) --*std::exchange(at_work_with_thread, nullptr);
    --token.turn.running;
    if (--connection.turn.running == 0 && connection.tasks.empty())
      token.connections.erase(next.second);
    if (token.connections.empty()) tokens_.erase(next.first);
  }
  changed_.NotifyOne();
}

}  // namespace worldkeep
