// The one form that each kind of value has in every command, as text and in JSON.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "records/history_calls.h"
#include "worldkeep/chunks/address.h"
#include "worldkeep/codecs/document.h"
#include "worldkeep/codecs/vocabulary.h"

namespace worldkeep::cli {

// With a column's place in blocks too.
std::string PlaceOf(const Address& address);
// With its revision and its time.
std::string DescribePoint(const Point& point);

Document JsonOf(const Address& address);
// [x, y, z], or null.
Value JsonOf(std::optional<BlockPos> at);
Value JsonOf(std::optional<Vector3> at);
Document JsonOf(const std::map<std::string, uint64_t>& counts);
Document JsonOf(const ItemChanges& items);
Value TextOrNull(const std::string& text);

}  // namespace worldkeep::cli
