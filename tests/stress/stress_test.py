"""A short run of worldkeep-stress, and the bugs that it must catch."""
import json
import os
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAM

STRESS = Path(PROGRAM).with_name("worldkeep-stress")
# A client that leaves reconnecting to gRPC's slow timer then never gets through again.
WITHOUT_FALLBACK = dict(GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS="0")


class Stress(unittest.TestCase):
    def stress(self, *flags, bug=""):
        seed = os.environ.get("WORLDKEEP_TEST_SEED", 1)
        result = subprocess.run(
            list(map(str, (STRESS, "--seed", seed, *flags))),
            env=os.environ | WITHOUT_FALLBACK | dict(WORLDKEEP_BUG=bug),
            capture_output=True,
            text=True,
        )
        self.assertTrue(result.stdout, result.stderr)
        report = json.loads(result.stdout)
        broken = {name: found for name, found in report["violations"].items() if found}
        self.assertEqual(result.returncode, 1 if broken else 0)
        return report["counts"], broken

    def test_every_guarantee_holds(self):
        counts, broken = self.stress("--rounds", 30)
        self.assertEqual(broken, {})
        for checked in ("kills", "clock_jumps", "commits", "refusals", "loads", "claims", "marks"):
            self.assertGreater(counts[checked], 0)

    def test_games_go_on_beside_each_bad_client(self):
        counts, broken = self.stress("--rounds", 8, "--only", "bad_clients")
        self.assertEqual((counts["bad_clients"], broken), (8, {}))

    def test_a_commit_that_is_late_is_caught(self):
        flags = ("--program", STRESS.with_name("test-planted"), "--rounds", 2, "--progress", 2)
        for fault, said in (("cuts", "took"), ("clock_jumps", "is late|took")):
            broken = self.stress(*flags, "--only", fault, bug="stuck-commit")[1]
            self.assertRegex(broken["Bounded"][0], said)

    def test_each_planted_bug_is_caught_under_the_name_of_its_guarantee(self):
        planted = ("--program", STRESS.with_name("test-planted"))
        counts, broken = self.stress(*planted, "--rounds", 5, "--only", "cuts")
        self.assertEqual(broken, {})
        for bug, guarantee, fault in (
            ("no-sync", "Durable", "power_losses"),
            ("torn-commit", "Atomic", "cuts"),
            ("forgotten-id", "Once", "cuts"),
            ("no-fence", "Fenced", "cuts"),
            ("skipped-event", "Gap-free", "cuts"),
            ("read-as-absent", "Intact", "cuts"),
            ("lossy-export", "Lossless", "cuts"),
            ("leak", "Bounded", "cuts"),
        ):
            with self.subTest(bug):
                flags = (
                    "--rounds",
                    5,
                    "--only",
                    fault,
                    "--memory",
                    counts["service_peak_mib"] + 150,
                )
                self.assertIn(guarantee, self.stress(*planted, *flags, bug=bug)[1])


if __name__ == "__main__":
    unittest.main()
