#include "worldkeep/service/internal/fair_pool.h"

#include <utility>

#include "worldkeep/chunks/internal/priority.h"

namespace worldkeep {

FairPool::FairPool(int threads, int each, Priority priority)
    : most_of_token_(threads - 1), most_of_connection_(each) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this, priority] {
      if (priority == Priority::kLow) YieldToGames();
      Work();
    });
  }
}

void FairPool::Finish() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void FairPool::Execute(const Party& party, std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  const Turn last{0, ++tickets_};
  Token& token = tokens_.try_emplace(party.token, Token{last}).first->second;
  const auto [connection, added] = token.connections.try_emplace(party.connection);
  if (added) connection->second.turn = last;
  connection->second.tasks.push_back(std::move(task));
  if (connection->second.turn.running < most_of_connection_) changed_.notify_one();
}

bool FairPool::FindNext(Place& next) {
  bool found = false;
  for (auto token = tokens_.begin(); token != tokens_.end(); ++token) {
    auto& [turn, connections] = token->second;
    if (!token->first.empty() && turn.running >= most_of_token_) continue;
    for (auto each = connections.begin(); each != connections.end(); ++each) {
      const Connection& connection = each->second;
      if (connection.tasks.empty() || connection.turn.running >= most_of_connection_) continue;
      if (!found || std::tie(turn, connection.turn) <
                        std::tie(next.first->second.turn, next.second->second.turn))
        next = {token, each};
      found = true;
    }
  }
  return found;
}

void FairPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    Place next;
    while (!FindNext(next)) {
      if (closing_) return;
      changed_.wait(lock);
    }
    Token& token = next.first->second;
    Connection& connection = next.second->second;
    std::function<void()> task = std::move(connection.tasks.front());
    connection.tasks.pop_front();
    for (Turn* turn : {&token.turn, &connection.turn}) *turn = {turn->running + 1, ++tickets_};
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    // This thread may go to another, while one that sleeps can now take this one's next.
    if (token.turn.running-- == most_of_token_ || !connection.tasks.empty()) changed_.notify_one();
    if (--connection.turn.running == 0 && connection.tasks.empty())
      token.connections.erase(next.second);
    if (token.connections.empty()) tokens_.erase(next.first);
  }
}

}  // namespace worldkeep
