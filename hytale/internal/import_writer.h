// The writing half of an import: decides for each object whether the save or the store wins, and
// commits in batches. For one thread at a time, but for Needs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "worldkeep/hytale/import.h"

namespace worldkeep::hytale {

// What the store has of one part of a save.
using StoredObjects = std::map<Address, ListedObject>;

// Whether it was changed after its last import, or came from none.
inline bool ChangedInStore(const ListedObject& stored) { return stored.edited || !stored.imported; }

class ImportWriter {
 public:
  // `save` marks what is written. `worlds` are marked incomplete from the first write until Finish.
  ImportWriter(RecordStore& store, const ImportOptions& options, uint64_t save,
               std::vector<WorldInfo> worlds, std::vector<std::string> groups,
               ImportReport& report);

  // Adds to `objects`, deleted ones too.
  absl::Status List(ListRequest request, StoredObjects& objects);

  // Whether an import of another save brought the object. Only a group can hold such.
  bool FromOtherSave(const ListedObject& stored) const;

  // Whether Put needs the records of an object whose content in the save has this hash.
  bool Needs(const ListedObject* stored, uint64_t hash) const;

  // `stored` is null for an object that the store does not have.
  absl::Status Put(const Address& address, const ListedObject* stored, uint64_t hash,
                   std::vector<Record> records);

  // Whether the store has the object as a document.
  bool HasDocument(const Address& address);

  // For a stored object that the save does not have.
  absl::Status Gone(const ListedObject& stored);

  // Begins the job, creates the worlds that are new, and marks the others.
  absl::Status Begin();
  absl::Status DeleteWorld(const std::string& name);
  // Makes a restore point of that date, if anything has changed.
  absl::Status Finish(WallTime dated);

 private:
  Tally& TallyOf(const Address& address);
  void LeaveOut(const Address& address, std::string_view why);
  bool StoreHasSame(const Address& address, const std::vector<Record>& records);
  absl::Status Add(Write write);
  absl::Status Flush();
  absl::Status Commit(const std::vector<Write>& writes);

  RecordStore& store_;
  const ImportOptions& options_;
  uint64_t save_;
  std::vector<WorldInfo> worlds_;
  ImportReport& report_;
  bool begun_ = false;
  Job job_;
  std::vector<Write> batch_;
  CommitSize batch_size_;
};

}  // namespace worldkeep::hytale
