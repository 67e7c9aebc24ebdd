// What a save has lost since the last import, and whether to believe it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "saves/importing/import_writer.h"

namespace worldkeep::saves {

class Losses {
 public:
  Losses(RecordStore& store, ImportWriter& writer, const ImportOptions& options,
         ImportReport& report)
      : store_(store), writer_(writer), options_(options), report_(report) {}

  // These two are for what is stored, and the save should have.
  void Expect(const ListedObject& stored);
  void Gone(const ListedObject& stored);

  // Takes how many of the stored columns of a region its file has lost. Returns whether to leave
  // all of the region as it is stored.
  absl::StatusOr<bool> LooksWiped(const std::string& world, const std::string& file, size_t lost,
                                  size_t expected);
  // The same for the columns that have lost a part: `more` of them, beside those found before.
  absl::StatusOr<bool> LooksThinned(const std::string& world, const std::string& file,
                                    size_t before, size_t more, size_t expected);
  // For a region file of that date, in which a column has changed. Returns the same.
  absl::StatusOr<bool> WentBack(const std::string& world, const std::string& file,
                                WallTime modified);
  // For a file that is cut short, or anything else that a copy in progress has.
  void NoteIncomplete() { incomplete_ = true; }
  bool incomplete() const { return incomplete_; }

  // Has the writer deal with what is gone, unless the save looks incomplete.
  absl::Status Apply();

 private:
  struct Count {
    size_t expected = 0;
    size_t lost = 0;
  };

  // The last restore point of a world whose save looked whole, or for no name of any.
  absl::StatusOr<SnapshotInfo> LastWholePoint(const std::string& world);
  // `world` is empty for players. Returns whether the save is not believed.
  absl::StatusOr<bool> Doubt(const std::string& world, const std::string& what);

  RecordStore& store_;
  ImportWriter& writer_;
  const ImportOptions& options_;
  ImportReport& report_;
  bool incomplete_ = false;
  std::optional<std::vector<SnapshotInfo>> snapshots_;
  std::map<std::string, Count> counts_;  // columns by world; players under the empty name
  std::set<std::string> doubted_;
  std::vector<ListedObject> gone_;
};

}  // namespace worldkeep::saves
