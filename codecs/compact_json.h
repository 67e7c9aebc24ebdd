// JSON on one line, for messages and logs.
#pragma once

#include <string>

#include "worldkeep/codecs/document.h"

namespace worldkeep {

// In the exact dialect. A value that has no JSON form is "null".
std::string CompactJson(const Value& value);

}  // namespace worldkeep
