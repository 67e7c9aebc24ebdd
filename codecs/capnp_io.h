// Cap'n Proto messages to and from bytes, without exceptions. Include this before any generated
// header.
#pragma once

#include "proto/capnp_clang.h"  // first

#include <capnp/message.h>

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace worldkeep {

inline capnp::Data::Reader ToData(std::string_view bytes) {
  return {reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()};
}

inline std::string_view FromData(capnp::Data::Reader data) {
  return {reinterpret_cast<const char*>(data.begin()), data.size()};
}

// In the packed encoding.
std::string WriteMessage(capnp::MessageBuilder& message);

// Runs `read` on a packed message of any alignment. A message that is malformed, or that unpacks to
// more than `max_bytes`, is INVALID_ARGUMENT.
absl::Status ReadMessage(std::string_view bytes, size_t max_bytes,
                         absl::FunctionRef<absl::Status(capnp::MessageReader&)> read);

}  // namespace worldkeep
