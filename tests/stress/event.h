// What a client has seen, as a line of its log.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "worldkeep/chunks/address.h"

namespace worldkeep::stress {

inline constexpr const char* kWorld = "stress";
// Objects have numbers. The first are columns in a row, and the rest players.
inline constexpr int kColumns = 6;
inline constexpr int kObjects = 8;
// So large that a stream of it stalls if it is not read.
inline constexpr ColumnPos kBulkColumn{100, 0};

std::vector<Address> AllObjects();

// By object. The stamp that a commit writes is its id.
using Stamps = std::map<int, int64_t>;

struct Event {
  enum class Kind : char {
    kSent = 's',  // `stamps` are those that it replaces; `since` is when its claim was answered
    kDone = 'd',  // `since` of these two is how long the answer took
    kRefused = 'r',
    kClaimed = 'c',  // `since` is when it asked
    kLoaded = 'l',
    kMark = 'm',  // of a stream
  };

  Kind kind = Kind::kSent;
  int64_t commit = 0;
  uint64_t revision = 0;
  int64_t since = 0;  // by the machine's steady clock
  Stamps stamps{};

  std::string ToLine() const;
  // A last line that is cut short is left out.
  static std::vector<Event> ReadAll(const std::filesystem::path& log);
};

}  // namespace worldkeep::stress
