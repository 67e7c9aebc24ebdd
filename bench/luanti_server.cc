#include "bench/luanti_server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sstream>

#include "tools/child.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kServer = "/usr/games/minetestserver";
constexpr std::string_view kMark = "EMERGED";

constexpr const char* kSettings = R"(bind_address = 127.0.0.1
ipv6_server = false
server_announce = false
mg_name = v7
fixed_map_seed = 1
)";

// The area is 6 x 3 x 6 of the generator's chunks: caves, the surface, and hills and air.
constexpr const char* kMod = R"(
minetest.after(0, function()
  local blocks, counts = 0, {}
  local start = minetest.get_us_time()
  minetest.emerge_area(vector.new(-272, -112, -272), vector.new(207, 127, 207),
    function(_, action, left)
      blocks = blocks + 1
      counts[action] = (counts[action] or 0) + 1
      if left > 0 then return end
      print("EMERGED " .. (minetest.get_us_time() - start) / 1000 .. " " .. blocks .. " " ..
        (counts[minetest.EMERGE_GENERATED] or 0) .. " " .. (counts[minetest.EMERGE_FROM_DISK] or 0))
      minetest.request_shutdown()
    end)
end)
)";

absl::StatusOr<int> FreeUdpPort() {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int probe = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const bool bound = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  if (!bound) return FailedPrecondition("no UDP port is free on loopback");
  return ntohs(address.sin_port);
}

absl::Status Prepare(const fs::path& folder, const std::string& backend) {
  const fs::path mod = folder / "world/worldmods/bench";
  WK_RETURN_IF_ERROR(MakeFolders(mod));
  WK_RETURN_IF_ERROR(ReplaceFile(mod / "mod.conf", "name = bench\n"));
  WK_RETURN_IF_ERROR(ReplaceFile(mod / "init.lua", kMod));
  WK_RETURN_IF_ERROR(ReplaceFile(folder / "minetest.conf", kSettings));
  return ReplaceFile(folder / "world/world.mt",
                     "gameid = minetest\nplayer_backend = sqlite3\nauth_backend = sqlite3\n"
                     "mod_storage_backend = sqlite3\n" +
                         backend);
}

}  // namespace

absl::StatusOr<Emerged> RunLuantiServer(const fs::path& folder, const std::string& backend) {
  if (!fs::exists(kServer))
    return FailedPrecondition("{} is missing; Debian has it in minetest-server", kServer);
  WK_RETURN_IF_ERROR(Prepare(folder, backend));
  WK_ASSIGN_OR_RETURN(const int port, FreeUdpPort());
  WK_ASSIGN_OR_RETURN(const auto server,
                      Child::Start({"/usr/bin/env", "HOME=" + folder.string(), kServer, "--world",
                                    folder / "world", "--config", folder / "minetest.conf",
                                    "--port", std::to_string(port), "--logfile", "", "--quiet"}));
  const Child::Exit exit = server->Wait();
  const size_t mark = exit.output.find(kMark);
  if (exit.status != 0 || mark == std::string::npos)
    return FailedPrecondition("Luanti's server ended with {}: {}", exit.status, exit.output);
  Emerged emerged;
  std::istringstream(exit.output.substr(mark + kMark.size())) >> emerged.millis >> emerged.blocks >>
      emerged.generated >> emerged.from_storage;
  return emerged;
}

}  // namespace worldkeep::bench
