"""Writing into the save of a stock server loses nothing, and leaves files that the game can use."""
import json
import os
import shutil
import struct
import unittest

from harness import PLAYER, contents, differences, on_disk, write
from stock import HOUR, StockCase, area_of

GAME, TOOL, GROUP = 4001, 4002, 4000


def size_of(folder):
    return sum(each.stat().st_size for each in folder.rglob("*") if each.is_file())


class WriteBack(StockCase):
    def setUp(self):
        super().setUp()
        self.first = self.cron()["snapshot"]
        self.good = contents(self.universe)

    def rollback(self, to, *scope):
        return self.worldkeep("rollback", "--to", to, *scope, "--into", self.server, "--yes")

    def test_a_rollback_imports_first_and_can_be_undone(self):
        self.fill_chest()
        self.build((1, 0))
        griefed = contents(self.universe)
        done = self.rollback(self.first, area_of((0, 0)))
        self.assertEqual(done["items"], dict(Food_Bread=3))
        self.assertEqual(differences(contents(self.universe), self.good), {("default", 1, 0)})
        self.rollback(done["snapshot"], area_of((0, 0)))
        self.assertEqual(contents(self.universe), griefed)
        self.assertIsNone(self.cron()["snapshot"])

    def test_a_full_disk_changes_nothing_and_is_named(self):
        self.worldkeep("set-block", 40, 200, 5, "Rock_Ice")
        edited, full = self.stored(), self.root / "full"
        full.touch()
        command = ("export", "--into", self.server, "--yes", "--data", self.data)
        run = self.raw(*command, env=os.environ | on_disk(self.server, FULL=full))
        self.assertEqual(run.returncode, 1)
        self.assertIn(str(self.server), run.stderr)
        self.assertIn("No space left", run.stderr)
        self.assertEqual(contents(self.universe), self.good)
        self.into()
        self.assertEqual(self.saved(), edited)

    def test_a_linked_world_is_written_through_its_link(self):
        self.world.rename(self.root / "disk")
        self.world.symlink_to(self.root / "disk")
        self.worldkeep("set-block", 40, 200, 5, "Rock_Ice")
        edited = self.stored()
        self.into()
        self.assertTrue(self.world.is_symlink())
        self.assertEqual(self.saved(), edited)

    def test_edits_go_back_and_what_the_game_wrote_since_stays(self):
        self.worldkeep("set-block", 40, 200, 5, "Rock_Ice")
        self.worldkeep("set-block", -5, 200, 5, "Rock_Ice")
        self.worldkeep("player", "set", PLAYER, "Backpack.Bricks", 1, "--yes")
        for at in ((0, 0), (-1, 0)):
            self.build(at)
        played = contents(self.universe)
        preview = self.worldkeep("export", "--into", self.server, "--dry-run", status=3)
        self.assertEqual((preview["columns"], contents(self.universe)), (1, played))
        self.assertIn("column -1,0: the game has changed it", self.into(status=3)["left_out"][0])
        self.assertEqual(
            differences(contents(self.universe), played),
            {("default", 1, 0), f"players/{PLAYER}.json"},
        )
        self.assertEqual(self.stored()[1, 0], self.saved()[1, 0])

    def test_a_world_that_was_wiped_or_is_gone_goes_back_whole(self):
        shutil.rmtree(self.world / "chunks")
        self.cron(status=3)
        self.rollback(self.first, "--all")
        self.assertEqual(contents(self.universe), self.good)
        write(self.universe / "worlds/other/config.json", "{}")
        shutil.rmtree(self.world)
        self.into("--world", "default")
        self.assertEqual(
            differences(contents(self.universe), self.good), {"worlds/other/config.json"}
        )

    def test_what_the_game_generated_over_a_wipe_is_replaced_and_kept_as_a_file(self):
        for at in ((0, 1), (1, 0), (1, 1)):
            self.lose(at)
        self.build((0, 0))
        regrown = self.region((0, 0)).read_bytes()
        for _ in range(2):
            self.build((-1, 0))
            self.cron(status=3)
        self.assertEqual(len(self.last_copies()), 1)
        kept_in = self.root / self.into("--world", "default")["kept_in"]
        self.assertEqual(differences(contents(self.universe), self.good), {("default", -1, 0)})
        self.assertEqual((kept_in / "worlds/default/chunks/0.0.region.bin").read_bytes(), regrown)
        self.cron()

    def test_an_old_save_is_brought_up_to_date_started_or_not(self):
        old = shutil.copytree(self.universe, self.root / "old")
        for started in (False, True):
            self.wait(9 * HOUR)
            self.build()
            self.cron()
            built = self.saved()
            shutil.copytree(old, self.universe, dirs_exist_ok=True)
            self.wait(HOUR)
            if started:
                self.touch(self.player)
            self.cron(status=3 if started else 1)
            self.assertEqual(self.stored(), built)
            self.into("--world", "default")
            self.assertEqual(self.saved(), built)

    def test_a_box_takes_no_other_edit_with_it(self):
        self.worldkeep("prune", area_of((0, 0)), "--yes")
        box = ("--box", "1,1,1,1,1,1", "--into", self.server, "--yes")
        self.refused("an edit that is not in the save", "rollback", "--to", self.first, *box)
        self.assertEqual(contents(self.universe), self.good)

    def test_it_is_of_the_saves_own_world_or_changes_nothing(self):
        lobby = shutil.copytree(self.server, self.root / "lobby")
        write(lobby / "universe/worlds/default/config.json", '{"UUID": "lobby"}')
        flags = ("--as", "lobby", "--group", "lobby")
        point = self.worldkeep("import", lobby, *flags)["snapshot"]
        self.build()
        self.cron()
        rollback = ("rollback", "--to", point, "--into", lobby, "--yes")
        self.worldkeep(*rollback, area_of((0, 0)))
        self.refused("was not imported from", *rollback, "--world", "default")
        self.refused("other saves", *rollback, "--all")
        self.assertEqual(self.stored("--world", "default"), self.saved())

    def test_the_only_world_comes_back_and_what_is_forgotten_is_kept_as_a_file(self):
        shutil.rmtree(self.world)
        self.rollback(self.first, "--all")
        self.assertEqual(contents(self.universe), self.good)
        self.worldkeep("prune", area_of((1, 1)), "--forget", "--yes")
        done = self.into()
        self.assertEqual((done["before"], bool(done["kept_in"])), (None, True))

    def test_a_trim_frees_space_and_its_columns_stay_away(self):
        before = size_of(self.server)
        self.worldkeep("prune", "--beyond", 1, "--around", "16,16", "--yes")
        self.assertEqual(self.into()["removed"], 8)
        self.assertEqual(self.saved(), {(0, 0): self.good["default", 0, 0]})
        self.assertEqual(len(list(self.world.glob("chunks/*"))), 1)
        self.assertLess(size_of(self.server), before / 4)
        self.wait(HOUR)
        self.build()
        self.assertEqual(self.stored("--as-of", self.cron()["snapshot"]), self.saved())
        self.rollback(self.first)
        self.assertEqual(contents(self.universe), self.good)

    def test_an_open_region_or_log_lock_refuses_it(self):
        self.build()
        write(self.server / "logs/server.log.lck", "")
        for file in (self.region((-1, -1)), self.server / "logs/server.log.lck"):
            with open(file, "r+b"):
                self.refused(
                    "stop the server",
                    "rollback",
                    "--to",
                    self.first,
                    "--into",
                    self.server,
                    "--yes",
                )
        self.assertEqual(self.snapshots(), [self.first])


@unittest.skipUnless(os.geteuid() == 0, "it needs root, to be several users")
class Users(StockCase):
    def setUp(self):
        super().setUp()
        self.first = self.cron()["snapshot"]
        self.build()
        self.root.chmod(0o755)
        self.program = shutil.copy(os.environ["WORLDKEEP_PROGRAM"], self.root)
        self.give(self.server, GAME)

    def give(self, folder, user):
        for each in (folder, *folder.rglob("*")):
            os.chown(each, user, GROUP)
            each.chmod(0o2775 if each.is_dir() else 0o644)

    def run_as(self, user, *arguments):
        user = dict(user=user, group=GROUP, extra_groups=[], executable=self.program)
        return self.raw(*arguments, "--data", self.data, **user)

    def put_back(self, user, *flags):
        self.give(self.data, user)
        scope = (area_of((0, 0)), "--as-of", self.first)
        return self.run_as(user, "export", "--into", self.server, *scope, "--yes", *flags)

    def test_another_user_changes_nothing(self):
        before = contents(self.server)
        self.assertIn("cannot tell whether", self.put_back(TOOL).stderr)
        self.assertIn(f"belongs to user {GAME}", self.put_back(TOOL, "--server-stopped").stderr)
        self.assertEqual(contents(self.server), before)
        self.assertEqual(self.put_back(GAME).returncode, 0)

    def test_root_keeps_owners_and_acls_also_of_new_files(self):
        entries = ((1, 6, -1), (2, 6, TOOL), (4, 4, -1), (16, 6, -1), (32, 0, -1))
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
        os.setxattr(self.region((0, 0)), "system.posix_acl_access", acl)
        shutil.rmtree(self.universe / "players")
        self.worldkeep("rollback", "--all", "--to", self.first, "--into", self.server, "--yes")
        self.assertEqual(os.getxattr(self.region((0, 0)), "system.posix_acl_access"), acl)
        self.assertEqual({each.stat().st_uid for each in self.universe.rglob("*")}, {GAME})
        self.assertIn("Components", json.loads(self.player.read_text()))

    def test_root_does_not_lock_the_owner_out(self):
        self.back_up()
        for folder in (self.data, self.root / "backups"):
            self.give(folder, TOOL)
        for command in (("import", self.server), ("backup", "create", "backups")):
            self.assertEqual(self.raw(*command, "--data", self.data, umask=0o077).returncode, 0)
        for command in (("stats",), ("backup", "verify", "backups")):
            result = self.run_as(TOOL, *command)
            self.assertEqual(result.returncode, 0, result.stderr)


if __name__ == "__main__":
    unittest.main()
