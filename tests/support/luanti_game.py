"""Runs Luanti's own server, with a mod that does what a test orders."""
import json
import os
import socket
import subprocess

from harness import wait_until, write
from luanti_bridge import BridgeCase

SERVER = "/usr/games/minetestserver"

SETTINGS = """
bind_address = 127.0.0.1
ipv6_server = false
server_announce = false
mg_name = flat
mg_flags = light,nocaves,nodungeons,nodecorations,nobiomes,noores
fixed_map_seed = 1
dedicated_server_step = 0.02
server_map_save_interval = 0.1
active_block_mgmt_interval = 0.1
liquid_update = 1000000
abm_interval = 1000000
"""

MOD = """
minetest.register_entity("orders:statue", {
  on_activate = function(self, state) self.state = state end,
  get_staticdata = function(self) return self.state end,
})

at = vector.new

function await(condition)
  local deadline = os.time() + 300
  while not condition() do
    assert(os.time() < deadline, "it has not come about")
    coroutine.yield()
  end
end

-- Returns how many blocks had to be generated.
function emerge(from, to)
  local generated, left = 0, 1
  minetest.emerge_area(from, to or from, function(_, action, remaining)
    if action == minetest.EMERGE_GENERATED then generated = generated + 1 end
    left = remaining
  end)
  await(function() return left == 0 end)
  return generated
end

function put(x, y, z, name, param2)
  minetest.set_node(at(x, y, z), {name = name, param2 = param2})
end

function stored(x, y, z)
  assert(emerge(at(x, y, z)) == 0, "it was generated anew")
  return minetest.get_node(at(x, y, z)).name
end

local folder, order = minetest.get_worldpath()
minetest.register_globalstep(function()
  local file = not order and io.open(folder .. "/order")
  if file then
    order = coroutine.wrap(assert(loadstring(file:read("*a"))))
    file:close()
    os.remove(folder .. "/order")
  end
  local answer = order and order()
  if answer then
    order = nil
    minetest.safe_file_write(folder .. "/answer", minetest.write_json(answer))
  end
end)
"""


class GameCase(BridgeCase):
    """Its land is flat, with the highest stone at y = 8."""

    def setUp(self):
        super().setUp()
        parts = ("", "auth_", "player_", "mod_storage_")
        backends = "".join(f"{each}backend = sqlite3\n" for each in parts)
        write(self.world / "world.mt", "gameid = minetest\n" + backends)
        write(self.world / "worldmods/orders/mod.conf", "name = orders\n")
        write(self.world / "worldmods/orders/init.lua", MOD)
        self.configure()

    def configure(self, more=""):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        write(self.root / "game.conf", f"{SETTINGS}port = {port}\n{more}\n")

    def use_bridge(self, *flags):
        self.serve()
        self.start_bridge(*flags)
        with (self.world / "world.mt").open("a") as settings:
            print(*self.bridge.said["world_mt"], sep="\n", file=settings)

    def start_game(self, *flags):
        command = [SERVER, "--world", self.world, "--config", self.root / "game.conf"]
        command += ["--logfile", "", *flags]
        with self.log.open("a") as log:
            environment = os.environ | dict(HOME=str(self.root))
            self.game = self.start(*command, env=environment, stdout=log, stderr=subprocess.STDOUT)
        return self.game

    def order(self, lua):
        write(self.root / "order", f"return {{{{(function() {lua} end)()}}, 0}}")
        (self.root / "order").rename(self.world / "order")

    def play(self, lua):
        """Has the running game do that, and returns the list of what it returns."""
        answer = self.world / "answer"
        self.order(lua)
        wait_until(lambda: answer.exists() or self.game.poll() is not None)
        self.assertTrue(answer.exists(), self.log.read_text()[-1500:])
        values = json.loads(answer.read_text())[0]
        answer.unlink()
        return values

    def stop_game(self):
        self.game.terminate()
        self.assertEqual(self.game.wait(), 0, self.log.read_text()[-1500:])
        if self.service:
            wait_until(lambda: not self.worldkeep("claims")["claims"])

    def visit(self, lua):
        """Starts the game, plays and stops it."""
        self.start_game()
        values = self.play(lua)
        self.stop_game()
        return values

    def await_saved(self, x, y, z, name):
        command = ("block", x, y, z, "--json", "--server", self.service.address)
        wait_until(lambda: json.loads(self.raw(*command).stdout).get("block") == name)
