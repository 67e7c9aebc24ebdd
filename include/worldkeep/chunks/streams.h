// What the two streams of a WorldStorage take and give.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/fluid.h"
#include "worldkeep/chunks/revision.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// In sections, both included.
struct Heights {
  int32_t min = kMinSectionY;
  int32_t max = kMaxSectionY;

  bool Contains(int32_t y) const { return y >= min && y <= max; }
  friend bool operator==(const Heights&, const Heights&) = default;
};

// The square of columns within `radius` of its centre, which is at most 64. Where views overlap, a
// column has the heights from the lowest of theirs to the highest.
struct ColumnView {
  ColumnPos centre;
  int32_t radius = 0;
  Heights heights{};

  friend bool operator==(const ColumnView&, const ColumnView&) = default;
};

struct TickingQuery {
  std::string world;
  std::optional<Area> area{};  // none: the whole world
  bool details = false;
  // That of the last mark, to go on from an earlier stream of the same query.
  Revision resume{};
  // With this the stream is of that revision alone, and has nothing after its first mark.
  Revision as_of{};
};

struct TickingDetails {
  std::string block;
  Fluid fluid;
  std::optional<Document> block_entity{};

  friend bool operator==(const TickingDetails&, const TickingDetails&) = default;
};

// Each cell is an IndexBlockInColumn, and they rise.
struct TickingColumn {
  ColumnPos position;
  // Forget what ticked here before: `started` is all that does.
  bool whole = false;
  // With details, also those that go on ticking and whose details have changed.
  std::vector<int32_t> started{};
  std::vector<int32_t> stopped{};
  std::vector<TickingDetails> details{};  // if asked for, one for each of `started`
  absl::Status status{};                  // if not OK, nothing is known of this column
};

struct TickingUpdate {
  // Forget everything before applying the columns: a snapshot begins. That is so at the start,
  // unless the stream could resume.
  bool afresh = false;
  std::vector<TickingColumn> columns{};
  // With these applied, the reader's copy is that of this revision.
  std::optional<Revision> mark{};
};

}  // namespace worldkeep
