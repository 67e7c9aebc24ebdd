// The parts of a column that are kept whole and cannot be read, such as those of a later version of
// the game. Whatever counts, searches or changes what they may hold has to say so.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "worldkeep/chunks/address.h"
#include "worldkeep/chunks/column.h"
#include "worldkeep/chunks/streams.h"

namespace worldkeep {

// What a part may hold, as bits.
using Contents = uint8_t;
inline constexpr Contents kBlocks = 1;
inline constexpr Contents kFluids = 2;
inline constexpr Contents kEntities = 4;
inline constexpr Contents kBlockEntities = 8;
// Entities that a mod's component has as plain holders, so that ForEachHolder still finds them.
inline constexpr Contents kForeignEntities = 16;
inline constexpr Contents kSupport = 32;
inline constexpr Contents kMaps = 64;  // heights, tints and environments

inline constexpr Contents kCells = kBlocks | kFluids;
inline constexpr Contents kHolders = kEntities | kBlockEntities;
inline constexpr Contents kCellsAndHolders = kCells | kHolders | kForeignEntities;
inline constexpr Contents kAnyContents = 0xff;

// The component of a section in which a game's importer keeps cells that it cannot read.
inline constexpr const char* kKeptCells = "WorldkeepKeptCells";

struct UnreadPart {
  std::optional<int32_t> section;
  Field component;
  Contents contents = 0;

  // "component Block of version 8".
  std::string Name() const;
  // The same, after its section and before what is unknown for it.
  std::string ToString() const;

  friend bool operator==(const UnreadPart&, const UnreadPart&) = default;
};

// What the game keeps in a component of that name; 0 for any other.
Contents ContentsOfComponent(std::string_view name, bool of_section);

// Those that may hold any of `wanted`, of the column itself and of its sections within `heights`.
std::vector<UnreadPart> UnreadPartsOf(Document& column, Contents wanted = kAnyContents,
                                      Heights heights = {});

// The same. It is quick unless the column or a section keeps a component.
std::vector<UnreadPart> UnreadPartsOf(const Holder<ChunkStore>& column,
                                      Contents wanted = kAnyContents, Heights heights = {});

// Those of cells and holders that only one of two states of a column has, or that differ.
std::vector<UnreadPart> ChangedUnreadParts(Document& then, Document& now);

// Takes what a section without live blocks keeps. Fails if its blocks may be in one of those.
absl::Status CheckBlocksReadable(const std::vector<const KeptComponent*>& kept);

// FAILED_PRECONDITION, naming them, if there are any.
absl::Status RefuseUnread(const std::vector<UnreadPart>& parts);

// Sums up the parts of many columns.
class UnreadTally {
 public:
  void Add(const Address& column, const std::vector<UnreadPart>& parts);

  uint64_t count() const { return count_; }
  // For a person, of those that may hold any of `wanted` and none of `but`: a line for each world,
  // component and version.
  std::vector<std::string> Lines(Contents wanted, Contents but = 0) const;

 private:
  struct Kind {
    uint64_t count = 0;
    std::string first;  // the place and the part
  };

  uint64_t count_ = 0;
  std::map<std::tuple<std::string, std::string, Contents>, Kind> kinds_;
};

}  // namespace worldkeep
