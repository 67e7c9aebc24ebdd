"""Runs each example, as its reader would."""
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAM, Case


class Examples(Case):
    def example(self, name):
        program = Path(PROGRAM).with_name(f"example-{name}")
        result = subprocess.run([program, self.data], capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout.splitlines()

    def test_poison_passes_through_the_pipeline_and_the_survivor_is_saved(self):
        lines = self.example("poison")
        rat = [f"the rat takes 5 and has {left}" for left in (5, 0)]
        knight = [f"the knight takes 3 and has {left}" for left in (17, 14, 11, 8)]
        knight.insert(3, "the poison in the knight is spent")
        self.assertEqual([line for line in lines if "rat" in line], rat)
        self.assertEqual([line for line in lines if "knight" in line], knight)
        self.assertEqual(lines[-1], "1 left standing")
        self.assertEqual(self.worldkeep("stats")["entities"], 1)

    def test_ice_goes_on_after_a_restart(self):
        for radius in (10, 20):
            diamond = 2 * radius * (radius + 1) + 1
            self.assertEqual(self.example("ice"), [f"{diamond} blocks of ice"])
            self.assertEqual(self.worldkeep("stats")["ticking_blocks"], 4 * radius)

    def test_particles_arrive_and_decay(self):
        expected = [
            "after 0 s: 20000 particles, 0 at the beacon",
            "after 10 s: 20000 particles, 20000 at the beacon",
            "after 20 s: 0 particles, 0 at the beacon",
        ]
        self.assertEqual(self.example("particles"), expected)


if __name__ == "__main__":
    unittest.main()
