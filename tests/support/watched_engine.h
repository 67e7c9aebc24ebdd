// A real engine with a hand on it: each hook may wait, or fail what comes after it.
#pragma once

#include <functional>

#include "storage/engines/engine.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {

class WatchedEngine final : public Engine {
 public:
  explicit WatchedEngine(std::unique_ptr<Engine> real) : real_(std::move(real)) {}

  std::unique_ptr<const EngineSnapshot> NewSnapshot() override {
    return std::make_unique<WatchedSnapshot>(*this);
  }
  absl::Status Write(const Batch& batch) override {
    WK_RETURN_IF_ERROR(before_write(batch));
    WK_RETURN_IF_ERROR(real_->Write(batch));
    return after_write(batch);
  }
  absl::Status Compact(std::string_view prefix) override { return real_->Compact(prefix); }
  absl::StatusOr<std::vector<std::string>> CheckFiles() override { return real_->CheckFiles(); }
  absl::StatusOr<std::vector<std::string>> Rebuild(Repair repair) override {
    return real_->Rebuild(repair);
  }

  std::function<absl::Status(std::string_view key)> before_read = Pass<std::string_view>;
  std::function<absl::Status(const Batch&)> before_write = Pass<const Batch&>;
  std::function<absl::Status(const Batch&)> after_write = Pass<const Batch&>;

 private:
  template <class Argument>
  static absl::Status Pass(Argument /*unused*/) {
    return absl::OkStatus();
  }

  struct WatchedSnapshot final : EngineSnapshot {
    explicit WatchedSnapshot(WatchedEngine& owner)
        : engine(owner), real(owner.real_->NewSnapshot()) {}

    absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const override {
      WK_RETURN_IF_ERROR(engine.before_read(key));
      return real->Get(key);
    }
    absl::Status Scan(std::string_view begin, std::string_view end, Visitor visit) const override {
      absl::Status status;
      status.Update(real->Scan(begin, end, [&](std::string_view key, std::string_view value) {
        status = engine.before_read(key);
        return status.ok() && visit(key, value);
      }));
      return status;
    }

    WatchedEngine& engine;
    std::unique_ptr<const EngineSnapshot> real;
  };

  std::unique_ptr<Engine> real_;
};

}  // namespace worldkeep
