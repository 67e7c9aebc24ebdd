// Which columns a world has at one revision, and in which state each is. Threads may share these.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>

#include "absl/functional/function_ref.h"
#include "client/remote_store.h"
#include "console/tiles/cache.h"
#include "map/material.h"

namespace worldkeep::console {

// A world at a revision.
struct Moment {
  WorldInfo world;  // as it was then
  Revision revision;
  bool live = false;   // it is the present, and follows that
  bool exists = true;  // if not, the world is as it is now
};

using LooksOf = std::function<absl::StatusOr<map::Looks>(RecordReader&, const WorldInfo&)>;

class ColumnIndex {
 public:
  const Moment& moment() const { return moment_; }
  const map::Looks& looks() const { return looks_; }

  // Differs for each state of the column. 0: it is absent.
  uint64_t StampOf(ColumnPos column) const;
  // Differs once a column of the area has changed. It costs little for a large one.
  uint64_t Fingerprint(const Area& area) const;
  void ForEach(const Area& area, absl::FunctionRef<void(ColumnPos, uint64_t stamp)> visit) const;

  // Of the present: where it differs from that revision. None if that is not known.
  std::optional<std::vector<Area>> ChangedSince(uint64_t revision) const;

  struct Summary {
    uint64_t columns = 0;
    uint64_t fingerprint = 0;
    std::optional<Area> bounds{};
  };
  Summary Summarize() const;

 private:
  friend class Indexes;

  // Of 32 x 32 columns.
  struct Region {
    std::array<uint64_t, kMapCells> stamps{};
    Summary summary{};
  };

  void ForEachRegion(const Area& area,
                     absl::FunctionRef<void(ColumnPos, const Region&)> visit) const;
  // Lists the area anew, or with none all of the world. It shares what is the same with `similar`.
  absl::Status Read(RemoteStore& store, const std::optional<Area>& area,
                    const ColumnIndex* similar);

  Moment moment_;
  map::Looks looks_;
  std::map<ColumnPos, std::shared_ptr<const Region>> regions_;
  uint64_t followed_from_ = 0;                     // a revision
  std::deque<std::pair<uint64_t, Area>> changes_;  // since then, each with a revision that has it
};

class Indexes {
 public:
  using Shared = std::shared_ptr<const ColumnIndex>;

  explicit Indexes(LooksOf looks) : looks_(std::move(looks)) {}

  // The caller has seen that the store reaches the world. The present may be behind by `slack`, and
  // costs what has changed since it was last asked for.
  absl::StatusOr<Shared> Of(RemoteStore& store, const Moment& moment,
                            std::chrono::milliseconds slack = {});

 private:
  struct Slot {
    Mutex mutex;
    Shared index ABSL_GUARDED_BY(mutex);
    std::chrono::steady_clock::time_point checked ABSL_GUARDED_BY(mutex);
  };

  absl::StatusOr<Shared> Build(RemoteStore& store, const Moment& moment,
                               const ColumnIndex* earlier);

  const LooksOf looks_;
  Cache<Slot> present_{32};
  Cache<Slot> past_{8};
};

}  // namespace worldkeep::console
