// What a failure of MongoDB means. It is UNAVAILABLE if it is transient, OUT_OF_RANGE for a
// snapshot that MongoDB no longer has, and FAILED_PRECONDITION if it takes an operator.
#pragma once

#include <mongoc/mongoc.h>
#include <string_view>

#include "absl/status/status.h"

namespace worldkeep::mongodb {

absl::Status FromServer(int64_t code, std::string_view message);
// Once the address `has_worked`, a failed login or handshake is not taken for a mistake in it.
absl::Status FromDriver(const bson_error_t& error, const mongoc_uri_t& address, bool has_worked);

}  // namespace worldkeep::mongodb
