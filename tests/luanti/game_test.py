"""Luanti's own server plays from worldkeep, and beside it."""
import os
import unittest
from unittest import mock

from harness import wait_until, write
from luanti_game import GameCase
from luanti_maps import rows
from stock import FAKETIME

HOME = 'emerge(at(0, 9, 0)) put(0, 9, 0, "default:brick")'
RAID = 'stored(0, 9, 0) put(0, 9, 0, "air") put(20, 9, 0, "default:cobble")'
LOOK = "return stored(0, 9, 0), stored(20, 9, 0)"

BUILD = """
for _, y in ipairs({-30000, 100, 30000}) do
  emerge(at(5, y, -5))
  put(5, y, -5, "default:chest", 3)
  local chest = minetest.get_meta(at(5, y, -5))
  chest:get_inventory():set_stack("main", 2, "default:pick_steel 1 99")
  chest:set_string("secret", "caf\\233")
  chest:mark_as_private("secret")
  put(6, y, -5, "default:brick", 200)
  minetest.get_node_timer(at(6, y, -5)):set(5000, 12)
  minetest.add_entity(at(7, y, -5), "orders:statue", "of " .. y)
end
await(function() return next(minetest.luaentities) == nil end)
put(8, 100, -5, "default:mese")
"""

READ_BACK = """
local y = %d
local name, chest = stored(5, y, -5), minetest.get_meta(at(5, y, -5))
local timeout = minetest.get_node_timer(at(6, y, -5)):get_timeout()
minetest.forceload_block(at(7, y, -5), true)
local statue
await(function()
  statue = minetest.get_objects_inside_radius(at(7, y, -5), 1)[1]
  return statue
end)
return name, chest:get_inventory():get_stack("main", 2):to_string(),
  chest:get_string("secret") == "caf\\233", minetest.get_node(at(6, y, -5)).param2, timeout,
  statue:get_luaentity().state
"""

TERRAIN = """
local from, to = at(-32, -32, -32), at(47, 47, 47)
local generated = emerge(from, to)
local nodes, sum = VoxelManip(from, to):get_data(), 0
for i = 1, #nodes do sum = (sum * 31 + #minetest.get_name_from_content_id(nodes[i])) % 1000003 end
return generated, sum
"""


def hours_ago(hours):
    """Programs that start within it have such a clock."""
    clock = dict(FAKETIME=f"-{hours}h", NO_FAKE_STAT="1", DONT_FAKE_MONOTONIC="1")
    return mock.patch.dict(os.environ, clock, LD_PRELOAD=str(FAKETIME))


class ThroughTheBridge(GameCase):
    def test_all_that_was_saved_survives_a_kill_of_everything(self):
        self.configure("mg_name = v7\nmg_flags = caves,biomes,decorations,ores")
        self.use_bridge()
        self.start_game()
        self.assertGreater(self.play(TERRAIN)[0], 0)
        self.play(BUILD)
        terrain = self.play(TERRAIN)
        self.await_saved(8, 100, -5, "default:mese")
        self.kill(self.bridge, self.game, self.service)
        self.serve()
        self.start_bridge()
        self.assertTrue(self.logged("world_awaited"))
        self.start_game()
        self.assertEqual(self.play(TERRAIN), terrain)
        for y in (-30000, 100, 30000):
            built = ["default:chest", "default:pick_steel 1 99", True, 200, 5000, f"of {y}"]
            self.assertEqual(self.play(READ_BACK % y), built)
            chest = self.worldkeep("block-entity", "get", 5, y, -5)["Components"]["NodeMetadata"]
            self.assertEqual(chest["Private"], ["secret"])
        self.assertEqual(self.worldkeep("find", "default:pick_steel", "--items")["count"], 3)
        self.assertFalse((self.world / "map.sqlite").exists())

    def test_the_game_rides_out_a_restart_of_the_service(self):
        self.use_bridge()
        self.start_game()
        self.play(HOME)
        self.kill(self.service)
        self.order('put(20, 9, 0, "default:mese")')
        wait_until(lambda: self.logged("service_awaited"))
        self.serve()
        self.await_saved(20, 9, 0, "default:mese")
        self.stop_game()
        (self.world / "answer").unlink()
        self.assertEqual(self.visit(LOOK), ["default:brick", "default:mese"])

    def test_the_game_sees_a_rollback(self):
        self.use_bridge()
        self.visit(HOME)
        self.worldkeep("snapshot", "create", "before")
        self.visit(RAID)
        self.worldkeep("rollback", "--to", "before", "--box", "0,0,0,9,20,9", "--yes")
        self.assertEqual(self.visit(LOOK), ["default:brick", "default:cobble"])
        self.worldkeep("rollback", "--to", "before", "--area", "0,0,31,31", "--yes")
        self.assertEqual(self.visit(LOOK), ["default:brick", "air"])

    def test_a_rollback_by_age_goes_to_what_was_played_and_not_to_an_import(self):
        self.visit("emerge(at(0, 9, 0))")
        with hours_ago(3):
            self.worldkeep("import", self.world, "--dated", "2020-01-01")
        with hours_ago(2):
            self.use_bridge()
        self.visit(HOME)
        self.kill(self.service)
        self.serve()
        self.start_game()
        self.play(RAID)
        self.await_saved(0, 9, 0, "air")
        write(self.world / "ipban.txt", "192.0.2.1|raider\n")
        self.worldkeep("import", self.world, "--dated", "2020-01-02")
        self.stop_game()
        self.worldkeep("rollback", "--to", "1h", "--box", "0,0,0,31,20,9", "--yes")
        self.assertEqual(self.visit(LOOK), ["default:brick", "air"])
        self.assertIn("raider", (self.export() / "ipban.txt").read_text())

    def test_a_forced_rollback_ends_the_game_before_it_can_save_over_it(self):
        self.use_bridge()
        self.visit(HOME)
        self.worldkeep("snapshot", "create", "before")
        self.start_game()
        self.play(RAID + ' minetest.register_globalstep(function() put(1, 9, 0, "wool:red") end)')
        self.await_saved(1, 9, 0, "wool:red")
        rollback = ("rollback", "--to", "before", "--box", "0,0,0,31,20,9", "--yes")
        self.refused("bridge luanti", *rollback)
        self.worldkeep(*rollback, "--force")
        self.assertNotEqual(self.game.wait(), 0)
        self.assertIn("has been taken from this server", self.log.read_text())
        self.assertEqual(self.visit(LOOK + ", stored(1, 9, 0)"), ["default:brick", "air", "air"])

    def test_the_games_own_migration_gives_the_same_blocks_both_ways(self):
        self.visit(HOME)
        original = rows(self.world)
        self.use_bridge()
        with (self.world / "world.mt").open("a") as settings:
            settings.write("backend = sqlite3\n")
        self.assertEqual(self.start_game("--migrate", "postgresql").wait(), 0)
        self.assert_blocks(rows(self.export()), original)
        (self.world / "map.sqlite").unlink()
        self.assertEqual(self.start_game("--migrate", "sqlite3").wait(), 0)
        self.assert_blocks(rows(self.world), original)

    def test_the_game_needs_the_password(self):
        write(self.root / "password", "sesame\n")
        self.use_bridge("--password-file", self.root / "password")
        self.assertNotEqual(self.start_game().wait(), 0)
        self.assertIn("the password is not", self.log.read_text())
        settings = self.world / "world.mt"
        write(settings, settings.read_text().replace("THE_PASSWORD", "sesame"))
        self.visit(HOME)
        self.assertEqual(self.node(0, 9, 0), "default:brick")

    def test_an_export_opens_in_the_game_with_its_accounts(self):
        self.use_bridge()
        self.start_game()
        self.play(HOME + ' minetest.get_auth_handler().create_auth("alice", "hash")')
        self.await_saved(0, 9, 0, "default:brick")
        self.worldkeep("import", self.world)
        exported = self.export()
        self.stop_game()
        self.kill(self.bridge)
        self.world = exported
        look = LOOK + ', minetest.get_auth_handler().get_auth("alice").password'
        self.assertEqual(self.visit(look), ["default:brick", "air", "hash"])


class OnSqlite(GameCase):
    def test_it_is_mirrored_while_it_runs_and_written_into_only_when_stopped(self):
        self.visit(HOME)
        point = self.worldkeep("import", self.world)["snapshot"]
        self.start_game()
        self.play(RAID)
        while self.node(0, 9, 0) != "air":
            self.worldkeep("import", self.world, "--mirror", "--yes")
        rollback = ("rollback", "--to", point, "--area", "0,0,31,31", "--into", self.world, "--yes")
        self.refused("stop the server first", *rollback)
        self.stop_game()
        self.worldkeep(*rollback)
        self.assertEqual(self.visit(LOOK), ["default:brick", "air"])


if __name__ == "__main__":
    unittest.main()
