// The start of a connection, up to its first statement.
#pragma once

#include "luanti/bridge/pg_channel.h"

namespace worldkeep::luanti {

// It declines encryption. Unless `password` is empty, the client has to prove that it has it, by
// SCRAM-SHA-256, so that it is not sent.
absl::Status StartConnection(PgChannel& channel, const std::string& password);

}  // namespace worldkeep::luanti
