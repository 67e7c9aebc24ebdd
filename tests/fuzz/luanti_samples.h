// A map block of any version with some of everything, written without the code under test.
#pragma once

#include <string>

#include "luanti/column/section.h"

namespace worldkeep::fuzz {

// In the order in which they follow each other.
struct SampleParts {
  uint8_t version = 0;
  std::string head{};
  std::string nodes{};  // they repeat after 16
  std::string metadata{};
  std::string tail{};

  std::string Compressed(bool quick) const;
};

// Its objects stand at `position`, or near it.
SampleParts SampleBlock(uint8_t version, luanti::MapPos position);

}  // namespace worldkeep::fuzz
