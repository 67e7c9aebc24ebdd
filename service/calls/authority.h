// What a token may ask for: by its role, its worlds and groups, and the leases that it opened.
#pragma once

#include "absl/status/status.h"
#include "records/token_info.h"
#include "util/client_id.h"

namespace google::protobuf {
class Message;
}

namespace worldkeep {

class Universe;
struct Job;

// For Bearer::Needs.
inline constexpr std::string_view kPrivateFile = "a file that may hold accounts or passwords";

struct Bearer {
  ClientId client;
  Role role = Role::kRead;
  Grant access{};

  absl::Status Needs(Role least, std::string_view what) const;
  bool Reaches(const Job& job) const;
};

// Checks the fields of a request. A limited token may make only the calls that this knows.
absl::Status Authorize(const Bearer& bearer, Universe& universe,
                       const google::protobuf::Message& request);

}  // namespace worldkeep
