// The sole right to change a column, a player or a whole world. lease.h has the calls.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "worldkeep/chunks/address.h"
#include "worldkeep/ecs/holder.h"

namespace worldkeep {

class LeaseClient;

// What to do if another lease has it.
enum class ClaimMode : uint8_t {
  kTry,    // fail with ABORTED, naming the holder
  kWait,   // wait in line
  kAsk,    // wait in line, and ask the holder to hand it over
  kForce,  // take it; what the holder has not saved is refused
};

// The callbacks run on a thread of the lease, and must not wait for it.
struct ClaimOptions {
  ClaimMode mode = ClaimMode::kTry;
  // The claim has to wait for another lease.
  std::function<void()> on_waiting{};
  // Someone asks for it: save, and let it go. This is repeated for as long as they do.
  std::function<void(const std::string& by)> on_asked{};
  // It is someone else's, or nobody's. Writes of it are refused until its last copy has ended.
  std::function<void(const absl::Status& why)> on_lost{};
};

// It is released when its last copy ends, after the commits that were made before then.
class Claim {
 public:
  Claim() = default;

  // Null for an empty claim. Copies of one claim give the same pointer.
  const Address* target() const { return hold_.get(); }

 private:
  friend class LeaseClient;

  explicit Claim(std::shared_ptr<const Address> hold) : hold_(std::move(hold)) {}

  std::shared_ptr<const Address> hold_;
};

template <class Store>
struct Claimed {
  Claim claim;
  std::optional<Holder<Store>> holder;  // none if the object is absent
};

}  // namespace worldkeep
