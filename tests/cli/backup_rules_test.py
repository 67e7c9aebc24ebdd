"""A backup knows its universe, and gives back all that made it safe."""
import json
import os
import shutil
import unittest

from harness import on_disk, wait_until, write
from stock import DAY, HOUR, StockCase
from stubs import Client
from worldkeep.proto import jobs_pb2 as jobs
from worldkeep.proto import jobs_pb2_grpc as jobs_rpc

NEWEST_ONLY = ("--keep-hourly", 0, "--keep-daily", 0, "--keep-weekly", 0, "--keep-monthly", 0)


class BackupRules(StockCase):
    def setUp(self):
        super().setUp()
        self.first = self.cron()["snapshot"]

    def restore(self, *flags, to="restored"):
        self.data = self.root / to
        return self.worldkeep("backup", "restore", "backups", "--yes", *flags)

    def test_points_snapshots_and_edits_survive_the_disk(self):
        states = {self.first: self.saved()}
        self.worldkeep("set-block", 40, 200, 5, "Rock_Ice")
        self.worldkeep("snapshot", "create", "edited")
        states["edited"] = self.stored()
        for change in (self.build, lambda: self.lose((1, 1)), self.build):
            self.wait(DAY)
            change()
            states[self.cron()["snapshot"]] = self.saved()
            self.back_up()
        present = self.stored()
        self.worldkeep("backup", "prune", "backups", *NEWEST_ONLY, "--yes")
        self.restore()
        self.assertEqual((self.snapshots(), self.stored()), (list(states), present))
        for name, state in states.items():
            self.assertEqual(self.stored("--as-of", name), state, name)
        self.assertEqual(self.stored("--as-of", "36h"), list(states.values())[2])
        self.wait(HOUR)
        self.build()
        self.assertEqual(self.stored("--as-of", self.cron()["snapshot"]), self.saved())
        self.assertEqual(self.worldkeep("block", 40, 200, 5)["block"], "Rock_Ice")
        self.restore("--as-of", "edited", to="one point")
        self.assertEqual(self.stored(), states["edited"])

    def test_after_half_a_year_a_restore_removes_nothing_even_on_a_full_disk(self):
        for _ in range(3):
            self.wait(DAY)
            self.build()
            self.cron()
            self.back_up()
        points, backups = self.snapshots(), self.backups()
        self.wait(183 * DAY)
        self.assertEqual((self.snapshots(), self.backups()), (points, backups))
        target, full = self.root / "restored", self.root / "full"
        full.touch()
        command = ("backup", "restore", "backups", "--yes", "--data", target)
        run = self.raw(*command, env=os.environ | on_disk(target, FULL=full))
        self.assertEqual(run.returncode, 1)
        self.assertIn(str(target), run.stderr)
        self.restore()
        self.assertEqual((self.snapshots(), self.backups()), (points, backups))
        self.assertEqual(self.stored(), self.saved())

    def test_tokens_and_limits_come_along_and_a_revoked_token_stays_so(self):
        for name in ("kept", "revoked"):
            write(
                self.root / name,
                self.worldkeep("token", "create", name, "--role", "admin")["token"],
            )
        self.worldkeep("history", "--max-age", "90d")
        old = self.back_up()
        with self.serving("--backup-to", self.root / "backups"):
            self.worldkeep("token", "revoke", "revoked")
            wait_until(lambda: "backup_done" in self.log.read_text())
        self.restore("--id", old)
        self.assertEqual(self.worldkeep("history")["max_age_seconds"], 90 * DAY)
        with self.serving() as address:
            self.refused("needs a token", "stats", "--server", address)
            self.refused("revoked", "stats", "--server", address, "--token-file", "revoked")
            self.worldkeep("stats", "--server", address, "--token-file", "kept")

    def test_a_directory_that_cron_has_begun_anew_is_closed_and_told_what_it_lacks(self):
        self.worldkeep("token", "create", "admin", "--role", "admin")
        self.back_up()
        self.cron("--data", "restored")
        self.assertIn("restore points were not restored", self.restore()["notes"][0])
        self.assertEqual(len(self.worldkeep("token")["tokens"]), 1)

    def test_two_universes_keep_and_restore_their_own(self):
        mine, state = self.back_up(), self.stored()
        config = self.world / "config.json"
        write(config, json.dumps(json.loads(config.read_text()) | dict(Seed=2)))
        self.build()
        self.cron("--data", "other")
        self.refused("another universe", "backup", "restore", "backups", "--yes", "--data", "other")
        theirs = self.back_up("--data", "other")
        self.worldkeep("backup", "prune", "backups", *NEWEST_ONLY, "--yes")
        self.assertEqual(self.backups(), [mine, theirs])
        self.assertEqual((self.restore(to="data")["backup"], self.stored()), (mine, state))
        self.refused("several other", "backup", "restore", "backups", "--data", "new")
        self.assertFalse((self.root / "new").exists())

    def test_the_schedule_thins_only_its_own(self):
        by_hand = [self.back_up(), self.back_up()]
        for _ in range(2):
            self.wait(2 * HOUR)
            last = self.run_schedule(*NEWEST_ONLY)
        self.assertEqual(self.backups(), [*by_hand, last])
        self.assertIn("backups_removed", self.log.read_text())
        self.worldkeep("backup", "delete", "backups", by_hand[0], "--yes")
        self.assertEqual(self.backups(), [by_hand[1], last])

    def test_a_repository_that_has_gone_is_not_started_again(self):
        self.back_up()
        self.restore()
        shutil.rmtree(self.root / "backups")
        for data in ("data", "restored"):
            self.refused("backups is gone", "backup", "create", "backups", "--data", data)
        with self.serving("--backup-to", self.root / "backups/"):
            wait_until(lambda: "backup_failed" in self.log.read_text())
        self.assertFalse((self.root / "backups").exists())
        self.worldkeep("backup", "init", "backups")
        self.back_up()

    def test_a_wrong_clock_neither_wins_nor_pushes_a_backup_out(self):
        right = []
        for jump in (0, 0, 400 * DAY, 0, -400 * DAY, 0):
            self.wait(DAY + jump)
            made = self.back_up()
            self.wait(-jump)
            right += [] if jump else [made]
        flags = (*NEWEST_ONLY[:2], "--keep-daily", 6, *NEWEST_ONLY[4:], "--yes")
        self.assertLessEqual(
            set(right), set(self.worldkeep("backup", "prune", "backups", *flags)["kept_backups"])
        )
        self.assertEqual(self.restore()["backup"], right[-1])

    def test_the_last_backup_of_a_world_stays(self):
        self.worldkeep("fork", "gone")
        with_it = self.back_up()
        self.worldkeep("worlds", "delete", "gone", "--yes")
        ids = [self.back_up(), self.back_up()]
        self.worldkeep("backup", "prune", "backups", *NEWEST_ONLY, "--yes")
        self.assertEqual(self.backups(), [with_it, ids[1]])

    def test_more_jobs_than_one_message_holds_are_listed(self):
        worlds = [f"{number:03}" + "w" * 250 for number in range(400)]
        with self.serving() as address, Client(address) as client:
            stub = jobs_rpc.JobsStub(client.channel)
            for number in range(1, 45):
                step = dict(job=f"{number:08}-0000-4000-8000-000000000000")
                job = dict(step=step, order=dict(kind="KIND_IMPORT"), worlds=worlds)
                begun = stub.BeginJob(jobs.BeginJobRequest(job=job)).job
                begun.state = jobs.Job.STATE_DONE
                stub.EndJob(jobs.EndJobRequest(job=begun))
            self.assertTrue(stub.ListJobs(jobs.ListJobsRequest()).next_page)
            self.assertEqual(len(self.worldkeep("jobs", "--server", address)["jobs"]), 45)
            self.assertEqual(len(self.snapshots("--server", address)), 45)


if __name__ == "__main__":
    unittest.main()
