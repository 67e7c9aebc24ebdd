// The life of a data directory: an import, commits, claims, snapshots, a fork, a migration, a
// rollback, trimming and compaction.
#pragma once

#include <atomic>

#include "storage/data_directory.h"
#include "tests/faults/trial.h"

namespace worldkeep {

// The stamp of each column and player, also as each snapshot has it; and the game's claims.
using Stamps = std::map<std::string, int64_t>;

// A gap in a listing is an entry of its own, which is damaged.
absl::StatusOr<Stamps> ReadStamps(RecordReader& reader, const std::string& prefix = "");

// Whatever is there. Stamp 0 deletes.
absl::Status CommitStamp(Universe& universe, const std::vector<Address>& addresses, int64_t stamp,
                         size_t noise = 1000, CommitRequest request = {});

class UniverseScript final : public Script {
 public:
  explicit UniverseScript(const std::filesystem::path& folder);

  static std::unique_ptr<Script> New(const std::filesystem::path& folder) {
    return std::make_unique<UniverseScript>(folder);
  }

  size_t size() const override { return steps_.size(); }
  absl::Status Take(size_t step) override;
  absl::Status Check(size_t done, bool amid) override;

  // How many steps there are up to the one of that name, and with it.
  size_t StepsTo(std::string_view name) const;
  Stamps Expected(size_t done) const;
  // It opens the directory.
  absl::StatusOr<Stamps> Observe();
  const std::filesystem::path& path() const { return path_; }
  Universe& universe() { return directory_->universe(); }

 private:
  struct Step {
    std::string name;
    std::function<absl::Status()> take;
    std::function<void(Stamps&)> model = [](Stamps&) {};
    bool atomic = true;  // else each object changes by itself
  };

  void AddCommit(const std::vector<Address>& addresses, int64_t stamp, size_t noise = 1000);
  void AddClaims();
  void AddJobs();
  absl::Status Open();
  absl::StatusOr<LeaseId> GamesLease();

  std::filesystem::path path_;
  std::vector<Step> steps_;
  std::atomic<int64_t> days_ = 0;
  std::shared_ptr<DataDirectory> directory_;
};

}  // namespace worldkeep
