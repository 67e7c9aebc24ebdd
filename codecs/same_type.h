// Numbers that people write have no type, and stored ones do.
#pragma once

#include "worldkeep/codecs/document.h"

namespace worldkeep {

bool IsNumber(const Value& value);
// Numbers are the same whatever their types.
bool IsSame(const Value& a, const Value& b);
// A whole number takes the type of the number that it replaces, if it fits. All else stays as it
// is.
Value InTypeOf(const Value& stored, const Value& replacement);

}  // namespace worldkeep
