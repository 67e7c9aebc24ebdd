// Passes connections from one port of loopback to another, until they are cut.
#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace worldkeep::stress {

class Proxy {
 public:
  Proxy();
  ~Proxy();

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }
  void PointAt(uint16_t port) { target_ = port; }
  void Cut();

 private:
  class Connection;

  void Accept();

  int listener_;
  uint16_t port_ = 0;
  std::atomic<uint16_t> target_ = 0;
  std::mutex mutex_;  // guards connections_
  std::list<Connection> connections_;
  std::thread acceptor_;
};

}  // namespace worldkeep::stress
