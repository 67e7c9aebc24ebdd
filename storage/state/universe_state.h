// A universe at one revision. Once published it never changes, and threads may share it.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "storage/format/entries.h"
#include "storage/state/catalog.h"

namespace worldkeep {

class Definitions;
class ObjectCache;
class Pins;
class Tokens;
struct JobTable;

// A column that differs between a state and the next.
struct ChangedColumn {
  OwnerId world;
  ColumnPos position;
};

// How some worlds and groups are read at a restore point that is a view.
struct PointView {
  RestorePoint point;
  std::set<OwnerId> owners;
};

struct UniverseState {
  UniverseEntry universe;
  std::shared_ptr<const Catalog> catalog;
  std::shared_ptr<const Definitions> definitions;
  std::shared_ptr<const Tokens> tokens;
  std::shared_ptr<const Pins> pins;
  std::shared_ptr<const JobTable> jobs;
  std::shared_ptr<const EngineSnapshot> snapshot;
  std::shared_ptr<ObjectCache> cache;
  // Whether the snapshot is of a later revision. Then only the revision, the catalog and the
  // objects that are read are of the past.
  bool past = false;
  std::shared_ptr<const PointView> view{};

  // A world that does not exist is FAILED_PRECONDITION, so that it is never taken for an absent
  // column. A group that does not exist is null.
  absl::StatusOr<const Owner*> FindOwner(bool in_world, const std::string& name) const;

  // Nothing if the object was never there. Fails if it has records and no head.
  absl::StatusOr<std::optional<Head>> ReadHead(const Owner& owner, ObjectKind kind,
                                               std::string_view listing_key) const;

  // `revision` is that which the head lists for it.
  absl::StatusOr<std::string> ReadRecord(const Owner& owner, ObjectKind kind,
                                         std::string_view listing_key, RecordId id,
                                         uint64_t revision) const;

  // Takes a record's id and the revision that wrote it, and returns whether to read it.
  using RecordFilter = absl::FunctionRef<bool(RecordId, uint64_t)>;

  // What a read says of an object that the unfinished import or restore of its world may yet bring.
  enum class NotYet : uint8_t { kUnavailable, kAbsent };

  StoredObject Read(const Address& address, NotYet not_yet = NotYet::kUnavailable) const;
  StoredObject Read(const Address& address, RecordFilter wanted,
                    NotYet not_yet = NotYet::kUnavailable) const;
  // Without any records.
  StoredObject ReadRevision(const Address& address) const;
  // For before reading many objects, `kAhead` at a time. It changes no result.
  static constexpr size_t kAhead = 64;
  void ReadAhead(size_t count, absl::FunctionRef<Address(size_t)> address_at) const;

  // The revision that the commit with this request id made, if one did.
  absl::StatusOr<std::optional<Revision>> FindCommit(Uuid id) const;
};

using SharedState = std::shared_ptr<const UniverseState>;

}  // namespace worldkeep
