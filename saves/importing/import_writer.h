// The writing half of an import: decides for each object whether the save or the store wins, and
// commits in batches. For one thread at a time, but for Needs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "saves/import_plan.h"

namespace worldkeep::saves {

// What the store has of one part of a save.
using StoredObjects = std::map<Address, ListedObject>;

// Deleted ones too. Adds the listing's gaps to `gaps`.
absl::StatusOr<StoredObjects> ListOf(RecordReader& reader, ListRequest request,
                                     std::vector<std::string>& gaps);

// Whether it was changed after its last import, or came from none.
inline bool ChangedInStore(const ListedObject& stored) { return stored.edited || !stored.imported; }

class ImportWriter {
 public:
  // The plan's worlds are marked incomplete from the first write until Finish. `dated` is the
  // save's date.
  ImportWriter(RecordStore& store, const ImportOptions& options, const ImportPlan& plan,
               std::vector<std::string> groups, WallTime dated, ImportReport& report);

  // Adds to `objects`, deleted ones too.
  absl::Status List(const ListRequest& request, StoredObjects& objects);

  // Whether an import of another save brought the object. Only a group can hold such.
  bool FromOtherSave(const ListedObject& stored) const;

  // Whether Put needs the records of an object whose content in the save has this hash.
  bool Needs(const ListedObject* stored, uint64_t hash) const;

  // `stored` is null for an object that the store does not have.
  absl::Status Put(const Address& address, const ListedObject* stored, uint64_t hash,
                   std::vector<Record> records);

  // Whether the store has the object as a document.
  bool HasDocument(const Address& address);

  // For what the save has and cannot be read, so that it is not taken for absent.
  absl::Status MarkUnreadable(const Address& address, const ListedObject* stored);

  // Whether an import of this save brought the object, so that the save should have it.
  bool Expects(const ListedObject& stored) const;
  // For a stored object that the save does not have.
  absl::Status Gone(const ListedObject& stored);

  // Makes a snapshot of a world as it was before this import, or with an empty name of the groups
  // alone. Returns its name.
  absl::StatusOr<std::string> KeepLastCopy(const std::string& world);

  // Begins the job, creates the worlds that are new, and marks the others. Refuses a save that is
  // older than the last import.
  absl::Status Begin();
  absl::Status DeleteWorld(const std::string& name);
  // Makes a restore point, if anything has changed. `partial` is as in RestorePoint.
  absl::Status Finish(bool partial);
  absl::Status CheckNotOlder();

 private:
  Tally& TallyOf(const Address& address);
  void LeaveOut(const Address& address, std::string_view why);
  bool StoreHasSame(const Address& address, const std::vector<Record>& records);
  absl::Status ReplaceResetWorlds();
  absl::Status Displace(const ListedObject& stored);
  absl::StatusOr<std::vector<uint64_t>> Bases();
  absl::Status Add(Write write);
  absl::Status Flush();
  absl::Status Commit(const std::vector<Write>& writes);

  RecordStore& store_;
  const ImportOptions& options_;
  const ImportPlan& plan_;
  WallTime dated_;
  ImportReport& report_;
  bool begun_ = false;
  uint64_t last_edit_ = 0;  // the latest revision of the edits that stay
  std::map<std::string, std::string> last_copies_;
  Job job_;
  std::vector<Write> batch_;
  CommitSize batch_size_;
};

}  // namespace worldkeep::saves
