// The forms that values have in what the page is sent.
#pragma once

#include <optional>
#include <string>

#include "console/web/http_server.h"
#include "records/history_calls.h"

namespace worldkeep::console {

// It prints bare.
Value Number(int64_t number);
// For any text that comes from a world or a user.
Value Text(std::string_view text);
Array Texts(const std::vector<std::string>& texts);
// Milliseconds since 1970, rounded up so that the time of a commit resolves to it. Null for zero.
Value Time(WallTime time);
// [x, y, z], or null.
Value Place(std::optional<BlockPos> at);
// [{id, quantity}].
Array Items(const ItemChanges& items);
// The same with `path`, for each stack that a holder has.
Array StacksOf(const Address& address, Document& holder);

Response Json(const Document& document);
Response Failure(const absl::Status& status);

}  // namespace worldkeep::console
