// Threads that serve tokens in turn, and within a token its connections. Threads may share it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "worldkeep/chunks/internal/party.h"

namespace worldkeep {

class FairPool {
 public:
  enum class Priority : uint8_t { kNormal, kLow };

  // A connection gets at most `each` of the threads, and a token all but one.
  FairPool(int threads, int each, Priority priority);
  ~FairPool() { Finish(); }

  void Execute(const Party& party, std::function<void()> task);
  // Runs every task that is queued. Later ones are never run.
  void Finish();

 private:
  struct Turn {
    int running = 0;
    uint64_t ticket = 0;  // of when it came, or was last served

    friend auto operator<=>(const Turn&, const Turn&) = default;
  };

  struct Connection {
    Turn turn;
    std::deque<std::function<void()>> tasks{};
  };

  struct Token {
    Turn turn;
    std::map<std::string, Connection> connections{};
  };

  using Tokens = std::map<std::string, Token>;
  using Place = std::pair<Tokens::iterator, std::map<std::string, Connection>::iterator>;

  // Returns false if no task may start.
  bool FindNext(Place& next);
  void Work();

  const int most_of_token_;
  const int most_of_connection_;
  std::mutex mutex_;  // guards the next three
  Tokens tokens_;     // those with tasks, queued or running
  uint64_t tickets_ = 0;
  bool closing_ = false;
  std::condition_variable changed_;
  std::vector<std::thread> threads_;
};

}  // namespace worldkeep
