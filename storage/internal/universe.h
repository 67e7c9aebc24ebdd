// All that one engine holds: worlds, players and resources. Threads may share it. Commits take
// turns; reads never wait for them.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "worldkeep/chunks/internal/record_store.h"
#include "worldkeep/storage/engines/engine.h"
#include "worldkeep/storage/internal/load_cursor.h"

namespace worldkeep {

class Transaction;
struct Owner;

class Universe final : public RecordStore {
 public:
  using Clock = std::function<std::chrono::system_clock::time_point()>;

  // Makes an empty engine into an empty universe. `epoch` is not 0.
  static absl::Status Initialize(Engine& engine, uint64_t epoch);

  static absl::StatusOr<std::unique_ptr<Universe>> Open(
      std::unique_ptr<Engine> engine, Clock clock = std::chrono::system_clock::now);

  // For a caller that sets its own pace. The universe must outlive the cursor.
  absl::StatusOr<LoadCursor> StartLoad(Selection selection) const;

  // The revision that the commit with this request id made, if one did.
  absl::StatusOr<std::optional<Revision>> FindCommit(Uuid id) const;

  absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                const Sink& sink) override;
  absl::StatusOr<Listing> List(const ListRequest& request) override;
  absl::StatusOr<Revision> Commit(CommitRequest request) override;
  absl::StatusOr<UniverseInfo> Describe() override;
  absl::StatusOr<Revision> CreateWorld(const WorldInfo& world, const std::string& author) override;
  absl::StatusOr<Revision> MarkWorld(const std::string& name, bool incomplete,
                                     const std::string& author) override;
  absl::StatusOr<Revision> DeleteWorld(const std::string& name, const std::string& author) override;

 private:
  Universe(std::unique_ptr<Engine> engine, Clock clock)
      : engine_(std::move(engine)), clock_(std::move(clock)) {}

  std::shared_ptr<const Moment> moment() const;
  absl::StatusOr<Revision> Transact(
      const std::string& author,
      absl::FunctionRef<absl::Status(const Moment&, Transaction&)> build);
  void Purge(const Owner& world);

  std::unique_ptr<Engine> engine_;
  Clock clock_;
  std::mutex commit_mutex_;  // held from reading the moment to replacing it
  mutable std::mutex moment_mutex_;
  std::shared_ptr<const Moment> moment_;  // guarded by moment_mutex_
};

}  // namespace worldkeep
