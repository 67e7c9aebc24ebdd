// A view stream as packed records. proto/live.proto says more.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "records/stored_object.h"
#include "worldkeep/chunks/streams.h"

namespace worldkeep {

inline constexpr int kMaxViewRadius = 64;
inline constexpr size_t kMaxStreamColumns = 262'144;

struct HeldColumn {
  ColumnPos position;
  Revision revision;  // zero: known to be absent
  Heights heights{};
};

struct ViewRequest {
  std::string world;
  std::vector<ColumnView> views{};
  std::vector<HeldColumn> have{};
  uint64_t number = 0;
  // Like the world, these three count only in the first request.
  bool kept_payloads = false;  // whether kept records have their payloads
  Revision as_of{};
  bool cells = false;  // whether updates have `before` and `after`
};

struct ColumnUpdate {
  StoredObject object;
  Heights heights{};
  // The records of `object` are only those that changed. The column also has those of `kept`, and
  // no others.
  bool partial = false;
  std::vector<Record> kept{};
  // All records within the heights, as the reader has them and as they are now. Empty unless they
  // were asked for, and the first is still known.
  std::vector<Record> before{};
  std::vector<Record> after{};
};

struct ViewMark {
  Revision revision;
  uint64_t request = 0;  // the number of the last that was taken up
  uint32_t pending = 0;  // columns in view that are still to come
};

struct ViewBatch {
  std::vector<ColumnPos> unloaded{};
  std::vector<ColumnUpdate> columns{};
  std::optional<ViewMark> mark{};
};

// Move and Next may run at the same time, each on one thread.
class ViewStream {
 public:
  virtual ~ViewStream() = default;

  // A failure is reported by Next.
  virtual void Move(ViewRequest request) = 0;
  // Waits. Any failure ends the stream.
  virtual absl::StatusOr<ViewBatch> Next() = 0;
};

absl::Status CheckViews(const std::vector<ColumnView>& views);

// The document of a column that came with only some heights, without the other sections.
absl::StatusOr<Document> UnpackHeights(const StoredObject& column, Heights heights);

}  // namespace worldkeep
