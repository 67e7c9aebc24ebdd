// A node of a cluster that does not lead. It answers every call with UNAVAILABLE, and with the
// leader's address. Threads may share it.
#pragma once

#include "service/server.h"

namespace worldkeep {

class Standby {
 public:
  static absl::StatusOr<std::unique_ptr<Standby>> Start(const ServerOptions& options);
  ~Standby();

  const std::string& address() const { return address_; }
  // Empty while none serves.
  void PointTo(const std::string& leader);

 private:
  class Pointer;
  Standby();

  std::unique_ptr<Pointer> pointer_;
  std::string address_;
};

}  // namespace worldkeep
