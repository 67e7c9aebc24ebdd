// Compares and converts numbers, since stored ones have a type and those that people write do not.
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
