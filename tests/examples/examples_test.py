"""Runs each example, as its reader would."""
import subprocess
import sys
import unittest
from pathlib import Path

from harness import PROGRAM, Case


EXAMPLES = Path(__file__).parents[2] / "examples"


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

    def test_a_sheep_grazes_across_two_servers_and_both_see_the_harvest(self):
        command = [EXAMPLES / "two_servers.sh", Path(PROGRAM).parent]
        lines = subprocess.check_output(command, text=True).splitlines()
        east = ["east: the sheep is home", "east: 8 eaten, and grown again"]
        west = ["west: the sheep has left", "west: 8 eaten, and grown again"]
        self.assertEqual(sorted(lines[1:], key=lambda line: line[:4]), east + west)

    def test_the_python_game_survives_a_restart_of_the_service(self):
        service = self.start_service()
        command = [sys.executable, "-B", EXAMPLES / "campfire.py", service.address]
        game = self.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        print(file=game.stdin, flush=True)
        self.assertEqual(game.stdout.readline(), "1 ticking\n")
        service.kill()
        service.wait()
        print(file=game.stdin, flush=True)
        self.start_service(listen=service.address)
        self.assertEqual((game.communicate()[0], game.returncode), ("2 ticking\n", 0))
        self.assertEqual(self.worldkeep("claims", "--server", service.address)["leases"], [])


if __name__ == "__main__":
    unittest.main()
