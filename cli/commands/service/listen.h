// What the commands that listen and run until they are stopped have in common.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <thread>

namespace worldkeep::cli {

// True of an address that is not given.
bool IsHostAndPort(const std::optional<std::string>& address);
bool IsOnLoopback(const std::string& listen);

// Tells systemd, if that started the program, that it listens.
void TellSystemd();

// Turns SIGINT and SIGTERM into a request to stop. Make it before any other thread starts.
class StopSignals {
 public:
  StopSignals();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  std::stop_source stop_;
  std::jthread watcher_;
};

}  // namespace worldkeep::cli
