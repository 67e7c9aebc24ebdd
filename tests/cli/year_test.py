"""A stock server's year, in random order. After each step, all that must be recoverable is.

The model keeps what the save had at each import. It knows the rules of docs/stock-server.md and
docs/backups.md, and nothing of how they are kept.
"""
import os
import random
import shutil
import time
import unittest

from harness import write
from stock import DAY, StockCase, area_of

SEED = int(os.environ.get("WORLDKEEP_TEST_SEED", 1))
STEPS = dict(cron_after_play=66, edit=6, wipe=4, half_copy=4, jump=3, trim=2, grief=6, schedule=8)
STEPS |= dict(manual_backup=3, lose_the_disk=2)


class Year(StockCase):
    def setUp(self):
        super().setUp()
        self.random = random.Random(SEED)
        self.error, self.wrong_for = 0, 0  # of the clock
        self.points = []  # each with its name, its month if the clock was right, and its state
        self.edits = set()
        self.manual, self.scheduled = [], []
        self.mirror()

    # What the operator runs. Each of the planted bugs replaces one.

    def run_cron(self):
        return self.raw("import", self.server, "--mirror", "--yes", "--data", self.data)

    def write_back(self, *flags):
        self.into(*flags)

    def after_schedule(self):
        pass

    def after_import(self):
        pass

    # The model.

    def mirror(self):
        """Notes each point that has been made since the last call."""
        self.assertIn(self.run_cron().returncode, (0, 3))
        self.note_points([self.saved()])
        self.after_import()

    def note_points(self, states):
        known = {name for name, _, _ in self.points}
        new = [name for name in self.snapshots() if name.startswith("import") and name not in known]
        month = None if self.error else time.gmtime(time.time() + self.ahead)[:2]
        self.points += [(name, month, state) for name, state in zip(new, states[-len(new) :])]

    def required(self):
        """The last 48, the first, and the last of each month."""
        points = self.points
        monthly = [a for a, b in zip(points, points[1:]) if a[1] and a[1] != b[1]]
        return {name: state for name, _, state in (points[0], *monthly, *points[-48:])}

    def check(self, count=1):
        required = self.required()
        self.assertLessEqual(required.keys(), set(self.snapshots()), "a restore point is gone")
        names = {
            self.points[-1][0],
            *self.random.sample(sorted(required), min(count, len(required))),
        }
        for name in names:
            self.assertTrue(self.stored("--as-of", name) == required[name], f"{name} has changed")

    # The steps.

    def column(self):
        return self.random.choice(sorted(self.saved()))

    def cron_after_play(self):
        at = self.column()
        self.build(at)
        self.edits.discard(at)
        self.mirror()

    def edit(self):
        at = self.column()
        self.builds += 1
        self.worldkeep("set-block", at[0] * 32, 200, at[1] * 32, f"Rock_{self.builds}")
        self.edits.add(at)

    def with_a_broken_save(self, harm):
        whole, present = shutil.copytree(self.world / "chunks", self.root / "whole"), self.stored()
        harm(sorted(self.world.glob("chunks/*"), key=os.path.getsize))
        status = self.run_cron().returncode
        self.after_import()
        self.assertTrue(self.worldkeep("stats")["columns"] == len(present), "the world is lost")
        self.assertEqual((status, self.stored() == present), (3, True))
        shutil.rmtree(self.world / "chunks")
        whole.rename(self.world / "chunks")

    def wipe(self):
        self.with_a_broken_save(lambda regions: [each.unlink() for each in regions])

    def half_copy(self):
        def harm(regions):
            regions[0].unlink()
            write(regions[-1], regions[-1].read_bytes()[:5000])

        self.with_a_broken_save(harm)

    def jump(self):
        if not self.error:
            self.error, self.wrong_for = self.random.choice((-400, 400, 45)) * DAY, 4
            self.wait(self.error)

    def trim(self):
        """The game builds meanwhile, and that must stay."""
        at, built = self.random.sample(sorted(self.saved().keys() - self.edits), 2)
        self.worldkeep("prune", area_of(at), "--yes")
        self.build(built)
        before = self.saved()
        self.write_back()
        after = self.saved()
        kept = before.keys() - {at} - self.edits
        self.assertTrue(all(after[each] == before[each] for each in kept), "a build is overwritten")
        self.assertNotIn(at, after)
        self.edits.clear()
        self.note_points([before, after])

    def grief(self):
        at = self.random.choice(sorted(self.saved().keys() - self.edits))
        name, state = self.random.choice(sorted(self.required().items()))
        self.build(at)
        before = self.saved()
        self.write_back(area_of(at), "--as-of", name)
        self.assertTrue(self.saved() == before | {at: state[at]}, "a build is overwritten")
        self.note_points([before, self.saved()])

    def schedule(self):
        self.scheduled.append(self.run_schedule())
        self.after_schedule()
        self.assertLessEqual(
            {*self.manual, *self.scheduled[-24:]}, set(self.backups()), "a backup is gone"
        )

    def manual_backup(self):
        self.manual.append(self.back_up())

    def lose_the_disk(self):
        self.manual_backup()
        present = self.stored()
        shutil.rmtree(self.data)
        self.worldkeep("backup", "restore", "backups")
        self.assertTrue(self.stored() == present)
        self.check(8)

    def live(self, steps):
        self.random.shuffle(steps)
        for step in steps:
            self.wait(self.random.randint(2 * 3600, self.random.choice((DAY, 13 * DAY))))
            self.wrong_for -= 1
            if self.error and self.wrong_for == 0:
                self.wait(-self.error)
                self.error = 0
            getattr(self, step)()
            self.check()

    def test_a_year(self):
        self.live([step for step, count in STEPS.items() for _ in range(count)])
        self.assertTrue(
            {name for name, _, _ in self.points} - set(self.snapshots()), "none is thinned"
        )
        self.check(len(self.points))

    def catches(self, fault, *steps):
        with self.assertRaisesRegex(AssertionError, fault):
            self.live([*steps, "cron_after_play"] * 3)

    def test_it_catches_a_mirror_that_believes_a_wipe(self):
        flags = ("--mirror", "--overwrite", "--yes", "--data", self.data)
        self.run_cron = lambda: self.raw("import", self.server, *flags)
        self.catches("the world is lost", "wipe")

    def test_it_catches_points_that_go_by_age(self):
        def drop_when_old():
            if self.ahead > 7 * DAY:
                self.worldkeep("prune", area_of(self.column()), "--forget", "--yes")

        self.after_import = drop_when_old
        self.catches("a restore point is gone", "cron_after_play")

    def test_it_catches_a_schedule_that_thins_all_backups(self):
        self.manual_backup()
        flags = [f"--keep-{tier}=0" for tier in ("hourly", "daily", "weekly", "monthly")]
        self.after_schedule = lambda: self.worldkeep("backup", "prune", "backups", *flags, "--yes")
        self.catches("a backup is gone", "schedule")

    def test_it_catches_a_write_back_that_does_not_import_first(self):
        def from_the_last_import(*_):
            self.worldkeep("export", self.root / "stale")
            shutil.rmtree(self.world)
            (self.root / "stale/worlds/default").rename(self.world)

        self.write_back = from_the_last_import
        self.catches("a build is overwritten", "trim")


if __name__ == "__main__":
    unittest.main()
