// Puts a script through a power loss, or a failure, at each operation on its files. With
// WORLDKEEP_TEST_STRIDE=N only one in N is tried, chosen by the seed.
#pragma once

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "tests/disk/image.h"

namespace worldkeep {

// Steps that change a folder, and a model of what each leaves.
class Script {
 public:
  virtual ~Script() = default;

  virtual size_t size() const = 0;
  // Puts there what is needed before the first step.
  virtual void Prepare() {}
  // Also a second time, after a failure or a power loss.
  virtual absl::Status Take(size_t step) = 0;
  // Whether the folder is as so many steps leave it; with `amid`, or as a part of the next may.
  virtual absl::Status Check(size_t done, bool amid) = 0;
};

using NewScript = std::function<std::unique_ptr<Script>(const std::filesystem::path& folder)>;

size_t Stride();

// Each returns how many it has tried, or the first fault. Operations that `forget` names never
// reach the disk.
absl::StatusOr<int> LosePowerEverywhere(
    const NewScript& make, const std::function<bool(const disk::Operation&)>& forget = {});
// With EIO one operation fails. With ENOSPC all that need room do from there on, until a step has
// failed. Then the script must go on without a restart, and survive a power loss.
absl::StatusOr<int> FailEverywhere(const NewScript& make, int error, size_t stride);

// The files that a kill leaves after so many steps.
absl::StatusOr<disk::Files> FilesAfter(const NewScript& make, size_t steps);

}  // namespace worldkeep
