// A snapshot with batches applied that have not been written yet. For one thread at a time.
#pragma once

#include <functional>
#include <map>

#include "storage/engines/engine.h"

namespace worldkeep {

class Overlay final : public EngineSnapshot {
 public:
  explicit Overlay(std::shared_ptr<const EngineSnapshot> base) : base_(std::move(base)) {}

  absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const override;
  absl::Status Scan(std::string_view begin, std::string_view end, Visitor visit) const override;

  void Add(Batch batch);
  // All of them as one.
  Batch Take();
  size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<const EngineSnapshot> base_;
  std::map<std::string, std::optional<std::string>, std::less<>> changes_;
  size_t bytes_ = 0;
};

}  // namespace worldkeep
