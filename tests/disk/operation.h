// One change that a program makes to the file system.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace worldkeep::disk {

struct Operation {
  enum class Kind : uint8_t { kCreate, kMakeFolder, kWrite, kTruncate, kSync, kRename, kRemove };

  Kind kind = Kind::kSync;
  std::string path;
  std::string data{};   // what is written, or the new path
  uint64_t offset = 0;  // or the new size

  bool needs_room() const { return kind <= Kind::kWrite; }

  std::string Encode() const;
  // Of many in a row. The last may be cut short, and is then left out.
  static std::vector<Operation> Decode(std::string_view trace);
};

}  // namespace worldkeep::disk
