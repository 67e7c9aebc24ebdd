"""The cron job of a stock server follows the game, and never loses the last good copy."""
import json
import os
import shutil
import struct
import subprocess
import time
import unittest
import zipfile

from harness import PLAYER, contents, write
from stock import DAY, HOUR, StockCase, area_of, slot_of


class Mirror(StockCase):
    def setUp(self):
        super().setUp()
        self.first = self.cron()["snapshot"]
        self.good = self.saved()
        self.wait(HOUR)

    def test_a_wipe_in_any_form_replaces_nothing_and_is_said(self):
        whole = shutil.copytree(self.world / "chunks", self.root / "whole")
        region = self.region((0, 0))

        def zero_table():
            write(region, region.read_bytes()[:32] + bytes(4096) + region.read_bytes()[4128:])

        def regenerate():
            for at in ((0, 1), (1, 0), (1, 1)):
                self.lose(at)
            self.build((0, 0))

        for wipe in (lambda: shutil.rmtree(self.world / "chunks"), zero_table, regenerate):
            wipe()
            self.change_player(Visits=dict(N=self.ahead))
            report = self.cron(status=3)
            self.assertIn("looks wiped", report["left_out"][0])
            self.assertEqual(report["players"]["written"], 1)
            self.assertEqual(self.stored(), self.good)
            shutil.copytree(whole, self.world / "chunks", dirs_exist_ok=True)
            self.wait(200 * DAY)

    def test_a_loss_that_is_meant_is_taken_and_its_last_copy_kept(self):
        self.region((0, 0)).unlink()
        self.cron(status=3)
        self.cron("--overwrite")
        self.assertEqual(self.stored(), self.saved())
        self.cron()
        [kept] = self.last_copies()
        self.assertEqual(self.stored("--as-of", kept), self.good)

    def test_a_rollback_that_is_undone_leaves_no_edit(self):
        self.worldkeep("set-block", 5, 150, 5, "Rock_Gold")
        self.into()
        self.change_player(Visits=dict(N=1))
        self.cron()
        for scope in (["--box=0,0,0,31,319,31"], [area_of((0, 0))], ["--player", PLAYER]):
            done = self.worldkeep("rollback", "--to", self.first, *scope, "--yes")
            self.assertEqual(done["changed"], 1)
            self.worldkeep("rollback", "--to", done["snapshot"], *scope, "--yes")
        self.assertEqual(self.stored(), self.saved())
        self.wait(HOUR)
        self.build((0, 0))
        self.change_player(Visits=dict(N=2))
        self.assertEqual(self.cron()["columns"]["written"], 1)
        self.assertEqual(self.last_copies(), [])

    def test_one_lost_column_is_followed(self):
        self.lose((1, 1))
        self.assertEqual(self.cron()["columns"]["deleted"], 1)
        self.assertEqual((self.stored(), self.last_copies()), (self.saved(), []))

    def test_a_half_copy_deletes_nothing_and_its_point_removes_nothing(self):
        self.build((-1, 0))
        whole = shutil.copytree(self.universe, self.root / "whole")
        self.region((-1, -1)).unlink()
        write(self.region((0, 0)), self.region((0, 0)).read_bytes()[:9000])
        half = self.cron(status=3)
        self.assertEqual(half["columns"]["deleted"], 0)
        shutil.copytree(whole, self.universe, dirs_exist_ok=True)
        self.assertEqual(self.stored(), self.saved())
        self.refused("not known", "block", 500, 0, 0, "--as-of", half["snapshot"])
        self.refused("is absent", "block", 500, 0, 0)

    def test_an_older_save_is_refused_unless_the_clock_was_wrong(self):
        self.build()
        self.cron()
        built = self.saved()
        self.build()
        for path in self.universe.rglob("*"):
            os.utime(path, (time.time() - DAY,) * 2)
        self.refused("older than the last import", "import", self.server)
        self.assertEqual(self.stored(), built)
        for jump in (400 * DAY, -400 * DAY, -400 * DAY, 400 * DAY):
            self.wait(jump + HOUR)
            for path in self.universe.rglob("*"):
                self.touch(path)
            self.build()
            self.cron()
            self.assertEqual(self.stored(), self.saved())

    def test_a_point_has_the_games_state_and_the_present_keeps_the_edits(self):
        self.worldkeep("set-block", 40, 200, 5, "Rock_Ice")
        self.worldkeep("prune", area_of((-1, -1)), "--yes")
        edited, points = self.stored(), {}
        for _ in range(3):
            self.wait(HOUR)
            self.build((0, 0))
            points[self.cron()["snapshot"]] = self.saved()
        self.assertEqual(self.stored(), edited | {(0, 0): self.saved()[0, 0]})
        self.worldkeep("history", "--max-size", 0, "--yes")
        self.wait(HOUR)
        self.worldkeep("compact")
        for name, state in points.items():
            self.assertEqual(self.stored("--as-of", name), state)
        self.assertEqual(self.stored("--as-of", "30m"), self.saved())

    def test_the_game_replaces_an_edit_that_a_snapshot_keeps(self):
        self.worldkeep("set-block", 5, 200, 5, "Rock_Ice")
        self.build((0, 0))
        self.assertIn("gives way", self.cron(status=3)["left_out"][0])
        self.assertEqual(self.stored(), self.saved())
        [kept] = self.last_copies()
        self.assertEqual(self.worldkeep("block", 5, 200, 5, "--as-of", kept)["block"], "Rock_Ice")
        self.cron()

    def test_a_reset_world_is_followed_and_the_old_one_kept(self):
        config = self.world / "config.json"
        write(config, json.dumps(json.loads(config.read_text()) | dict(Seed=2)))
        self.build()
        self.assertIn("has been reset", self.cron(status=3)["left_out"][0])
        self.assertEqual(self.stored(), self.saved())
        self.assertEqual(self.stored("--as-of", *self.last_copies()), self.good)
        self.cron()

    def test_a_world_and_a_player_that_go_have_a_last_copy_beyond_history(self):
        other = self.player.with_name(PLAYER.replace("de30de30-", "aaaaaaaa-") + ".json")
        shutil.copy(self.player, other)
        for name in ("mine", "instance-Cave-1"):
            shutil.copytree(self.world, self.world.with_name(name))
            config = dict(UUID=name)
            write(self.world.with_name(name) / "config.json", json.dumps(config))
        self.build()
        self.cron()
        before = contents(self.universe)
        other.unlink()
        for name in ("mine", "instance-Cave-1"):
            shutil.rmtree(self.world.with_name(name))
        self.assertEqual(len(self.cron()["deleted_worlds"]), 2)
        self.worldkeep("history", "--max-size", 0, "--yes")
        self.wait(HOUR)
        self.worldkeep("compact")
        players, mine = self.last_copies()
        kept = self.exported("--as-of", mine, "--world", "mine")
        self.assertEqual(kept["mine", 0, 0], before["mine", 0, 0])
        self.assertEqual(kept[f"players/{other.name}"], before[f"players/{other.name}"])
        self.worldkeep("rollback", "--to", players, "--player", other.stem, "--yes")

    def test_a_copy_of_a_world_that_goes_is_deleted_too(self):
        shutil.copytree(self.world, self.world.with_name("copy"))
        self.cron()
        shutil.rmtree(self.world.with_name("copy"))
        self.assertEqual(self.cron()["deleted_worlds"], ["copy"])

    def test_reading_and_a_wrong_clock_remove_nothing(self):
        good = self.worldkeep("set-block", 5, 200, 5, "Rock_Good")["revision"]
        self.worldkeep("set-block", 5, 200, 5, "Rock_Bad")
        self.back_up()
        self.wait(400 * DAY)
        self.assertEqual((self.snapshots(), len(self.backups())), ([self.first], 1))
        self.worldkeep("set-block", 6, 200, 5, "Rock_Late")
        self.wait(-400 * DAY)
        self.assertEqual(self.worldkeep("block", 5, 200, 5, "--as-of", good)["block"], "Rock_Good")
        for day in range(9):
            self.wait(DAY)
            self.worldkeep("set-block", 7, 200, 5, f"Rock_{day}")
        self.assertGreater(self.worldkeep("history")["oldest_revision"], good + 2)
        self.assertEqual(self.stored("--as-of", self.first), self.good)

    def test_forgetting_a_world_lists_none_of_its_points(self):
        self.worldkeep("prune", area_of((1, 1)), "--forget", "--yes")
        self.assertEqual(self.snapshots(), [])

    def test_it_works_while_a_closed_service_runs(self):
        self.build()
        with self.serving("--require-token") as address:
            self.refused("needs a token", "stats", "--server", address)
            self.assertEqual(self.cron()["columns"]["written"], 1)
            self.assertEqual((self.data / "ACCESS").stat().st_mode & 0o777, 0o600)
            write(
                self.root / "t", self.worldkeep("token", "create", "t", "--role", "read")["token"]
            )
            self.worldkeep("stats", "--server", address, "--token-file", "t")
        self.assertFalse((self.data / "ACCESS").exists())

    def test_a_repository_inside_the_save_is_passed_over(self):
        self.worldkeep("backup", "create", self.universe / "backups")
        self.assertIsNone(self.cron()["snapshot"])

    def test_a_broken_link_deletes_nothing(self):
        self.world.rename(self.root / "disk")
        self.world.symlink_to(self.root / "disk")
        self.assertIsNone(self.cron()["snapshot"])
        (self.root / "disk").rename(self.root / "unmounted")
        self.cron(status=1)
        self.assertEqual(self.stored(), self.good)


class FirstImports(StockCase):
    def test_what_was_never_readable_is_never_absent(self):
        region, whole = self.region((1, 1)), self.region((1, 1)).read_bytes()
        start = 4128 + (struct.unpack_from(">i", whole, 32 + 4 * slot_of((1, 1)))[0] - 1) * 4096
        write(region, whole[: start + 8] + bytes(64) + whole[start + 72 :])
        first = self.cron(status=3)["snapshot"]
        self.refused("not known", "block", 40, 0, 40)
        self.assertEqual(len(self.stored(status=3)), 8)
        self.back_up(status=3)
        self.worldkeep("backup", "restore", "backups", "--data", "restored", status=3)
        self.refused("not known", "block", 40, 0, 40, "--data", "restored")
        write(region, whole)
        self.cron()
        self.into(area_of((1, 1)), "--as-of", first, status=3)
        self.worldkeep("rollback", "--to", first, "--yes", status=3)
        self.assertEqual((region.read_bytes(), self.stored()), (whole, self.saved()))

    def test_each_kind_of_archive_gives_the_folder(self):
        for suffix in ("tar", "tar.gz", "tar.zst", "tar.xz", "tar.bz2"):
            archive, self.data = self.root / f"save.{suffix}", self.root / suffix
            subprocess.run(["tar", "caf", archive, "-C", self.server, "."], check=True)
            self.worldkeep("import", archive)
            self.assertEqual(self.exported(), contents(self.universe))
            write(archive, archive.read_bytes()[: archive.stat().st_size // 2 + 1])
            self.refused("whole ZIP or tar", "import", archive, "--data", "cut")

    def zip(self, path, days):
        """With its time in UTC, and a wrong one beside that."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            for file in filter(os.path.isfile, self.universe.rglob("*")):
                entry = zipfile.ZipInfo(str(file.relative_to(self.universe)))
                entry.extra = struct.pack("<HHBi", 0x5455, 5, 1, int(time.time()) - days * DAY)
                archive.writestr(entry, file.read_bytes())

    def test_the_games_backups_become_points_by_their_dates_and_only_once(self):
        states, folder = {}, self.server / "backups"
        for days, name in ((5, "archive/z.zip"), (3, "y.zip"), (1, "x.zip")):
            self.build()
            self.zip(folder / name, days)
            states[days] = self.saved()
        self.assertEqual(len(self.worldkeep("import", folder)["archives"]), 3)
        for days, state in states.items():
            self.assertEqual(self.stored("--as-of", f"{days * 24 - 1}h"), state)
        self.assertEqual(self.worldkeep("import", folder)["archives"], [])

    def test_a_stale_universe_above_the_live_one_is_not_taken(self):
        shutil.copytree(self.universe, self.server / "old/universe")
        self.wait(HOUR)
        self.build()
        self.cron()
        self.wait(HOUR)
        self.touch(*self.server.glob("old/universe/worlds/default/chunks/*"))
        self.refused("old/universe", "import", self.server)

    def test_a_tilde_is_the_home_folder(self):
        home = os.environ | dict(HOME=str(self.server))
        result = self.raw("import", "~/universe", "--data=~/worlds", env=home)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue((self.server / "worlds/FORMAT").exists())


if __name__ == "__main__":
    unittest.main()
