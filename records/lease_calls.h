// The arguments and answers of a RecordStore's calls about leases. proto/live.proto says more.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "util/client_id.h"
#include "worldkeep/chunks/claim.h"

namespace worldkeep {

// Random. Zero is none.
enum class LeaseId : uint64_t {};

// 16 hexadecimal digits.
inline std::string ToString(LeaseId id) {
  return Uuid{0, static_cast<uint64_t>(id)}.ToString().substr(19).erase(4, 1);
}

inline constexpr std::chrono::milliseconds kDefaultLeaseTime = std::chrono::seconds(10);

inline absl::Status CheckLeaseTime(std::chrono::milliseconds time) {
  if (time >= std::chrono::milliseconds(100) && time <= std::chrono::minutes(10))
    return absl::OkStatus();
  return absl::InvalidArgumentError("a lease's time is from 0.1 to 600 seconds");
}

struct LeaseRequest {
  std::string holder;
  std::chrono::milliseconds time = kDefaultLeaseTime;
  bool takes_deliveries = false;
  ClientId party{};  // set by the service
};

// The present state, not a list of events: each entry stays until it has been dealt with.
struct LeaseStatus {
  struct HandOverRequest {
    Address target;
    std::string by;
  };

  uint64_t version = 0;
  bool waits_forgotten = false;
  std::vector<HandOverRequest> asked{};
  std::vector<Address> available{};
  std::vector<Address> lost{};

  bool empty() const { return asked.empty() && available.empty() && lost.empty(); }
};

struct ClaimRequest {
  LeaseId lease{};
  std::vector<Address> targets;
  ClaimMode mode = ClaimMode::kTry;
  bool load = true;  // if not, the answers have revisions and no records
};

struct LeaseInfo {
  LeaseId id{};
  std::string holder;
  std::chrono::milliseconds remaining{};
  uint64_t claims = 0;
};

struct ClaimInfo {
  Address target;
  LeaseId lease{};
  uint64_t since = 0;  // a revision
  uint32_t waiting = 0;
};

// Leases come in the order of their ids, and after them claims in that of their addresses.
struct ClaimPage {
  std::vector<LeaseInfo> leases;
  std::vector<ClaimInfo> claims;
  bool more = false;
};

struct ClaimPageRequest {
  LeaseId after_lease{};
  std::optional<Address> after_claim{};  // with this, no leases are listed
};

struct RevokeRequest {
  std::vector<Address> targets{};
  std::vector<LeaseId> leases{};
};

}  // namespace worldkeep
