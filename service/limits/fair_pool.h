// Threads that serve tokens in turn, and within a token its connections. Threads may share it.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <thread>

#include "util/client_id.h"
#include "util/mutex.h"

namespace worldkeep {

class FairPool {
 public:
  enum class Priority : uint8_t { kNormal, kLow };

  // A connection gets a second thread only while fewer than `common` are busy, so the rest are for
  // those that have none. A token gets all but one. Of a connection's tasks, no more than `at_work`
  // run before they have called NoteWaiting.
  FairPool(int threads, int common, int at_work, Priority priority);
  ~FairPool() { Finish(); }

  void Execute(const ClientId& client, std::function<void()> task);
  // Runs every task that is queued. Later ones are never run.
  void Finish();

  // For a task that turns out to be heavy: the rest of it runs at low priority. No thread can take
  // that back, so this one ends with the task, and a new one takes its place.
  static void LowerTaskPriority();
  // For a task that has done its work, and from here on waits for the disk.
  static void NoteWaiting();

 private:
  struct Turn {
    int running = 0;
    uint64_t ticket = 0;  // of when it came, or was last served

    friend auto operator<=>(const Turn&, const Turn&) = default;
  };

  struct Connection {
    Turn turn;
    int at_work = 0;
    std::deque<std::function<void()>> tasks{};
  };

  struct Token {
    Turn turn;
    std::map<std::string, Connection> connections{};
  };

  using Tokens = std::map<std::string, Token>;
  using Place = std::pair<Tokens::iterator, std::map<std::string, Connection>::iterator>;

  // Returns false if no task may start.
  bool FindNext(Place& next) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void AddThread() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Work();

  struct Worker {
    std::thread thread{};
    bool ended = false;
  };

  const int most_of_token_;
  const int common_;
  const int most_at_work_;
  const Priority priority_;
  CondVar changed_;
  Mutex mutex_;
  Tokens tokens_ ABSL_GUARDED_BY(mutex_);  // those with tasks, queued or running
  uint64_t tickets_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t queued_ ABSL_GUARDED_BY(mutex_) = 0;
  int busy_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::list<Worker> workers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
