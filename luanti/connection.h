// The value of `pgsql_connection` that leads a server to a bridge.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/host_port.h"

namespace worldkeep::luanti {

std::string ConnectionTo(HostPort bridge, std::string_view world);

// The world that it names, if it leads to a bridge.
std::optional<std::string> WorldOfConnection(std::string_view connection);

}  // namespace worldkeep::luanti
