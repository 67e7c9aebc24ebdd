// The objects of a map block, as Luanti's bytes and as entities with the component StaticObject.
#pragma once

#include "luanti/column/section.h"
#include "util/byte_io.h"

namespace worldkeep::luanti {

// One that the game gives no id gets a UUID that is made of its content.
absl::StatusOr<Array> ReadObjects(ByteReader& in, MapPos block);

// Fails on what Luanti cannot hold.
absl::Status WriteObjects(const Array& entities, std::string& out);

// The map block that holds an entity of that column.
absl::StatusOr<MapPos> HomeOf(const Value& entity, ColumnPos column);

}  // namespace worldkeep::luanti
