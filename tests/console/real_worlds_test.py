"""The page on real saves of both games."""
import unittest

from browser import BrowserCase
from harness import real_saves

SAVES = real_saves()


class RealWorlds(BrowserCase):
    def test_a_block_that_is_found_shows_where_it_is_and_its_change_is_marked(self):
        for save, block in ((SAVES / "built", "Rock_Gold"), (SAVES / "luanti/xyz", "default:mese")):
            self.data = self.root / save.name
            imported = self.worldkeep("import", save)
            world = ("--world", imported["worlds"][0])
            found = self.worldkeep("find", "*stone*", "--blocks", "--limit", 1, *world)["found"][0]
            x, y, z = found["position"]
            self.worldkeep("set-block", x, y, z, block, *world)
            self.start_console()
            self.open(f"world={world[1]}&x={x}&z={z}&zoom=4&slice={y}&vs={imported['revision']}")
            self.drawn()
            self.until(lambda: self.colour("changes")[3] > 0, "the mark")
            self.assertEqual([self.colour("changes", *by)[3] for by in ((16, 0), (0, 16))], [0, 0])
            self.assertEqual(self.colour()[3], 255)
            self.find("#map").click()
            self.see(f"Cell at x {x}, z {z}")
            self.see(block)
            self.see(found["name"])
            self.press("Roll back", "nav")
            self.press("Preview")
            self.see("Blocks 1 ")
            self.press("Roll back", "#panel")
            self.see("Rolled back")
            self.until(lambda: self.colour("changes")[3] == 0, "the mark to go")
            self.assertEqual(self.worldkeep("block", x, y, z, *world)["block"], found["name"])


if __name__ == "__main__":
    unittest.main()
