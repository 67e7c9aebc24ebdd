"""The admin's commands on real saves, against an independent reader."""
import concurrent.futures
import json
import random
import sys
import unittest

from harness import Case, real_saves

SAVES = real_saves()
sys.path.append(str(SAVES.parent / "tools"))
import hytale_oracle as oracle  # noqa: E402

EXPECTED = json.loads((SAVES / "expected.json").read_text())
CELLS = 1000


class RealAdmin(Case):
    def check_cells(self, folder, target, count):
        """Half lie near the surface, where the variety is."""
        noise = random.Random(folder.name)
        regions = map(oracle.Region, oracle.region_paths(folder))
        columns = [region.coords(slot) for region in regions for slot in region.slots()]
        cells = {}
        while len(cells) < count:
            x, z = (32 * each + noise.randrange(32) for each in noise.choice(columns))
            y = noise.randrange(160)
            if len(cells) % 2:
                height = oracle.describe_block(folder, x, y, z)["height"]
                y = min(319, max(0, height + noise.randrange(-2, 3)))
            cells[x, y, z] = oracle.describe_block(folder, x, y, z)
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            answers = pool.map(lambda at: self.worldkeep("block", *at, *target), cells)
        for (at, expected), answer in zip(cells.items(), answers):
            holders = [each.pop("block_entity") for each in (expected, answer)]
            self.assertEqual(*(each and list(each["Components"]) for each in holders), at)
            self.assertEqual({key: answer[key] for key in expected}, expected, at)

    def check_save(self, save):
        self.worldkeep("import", SAVES / save)
        worlds = {k: v for k, v in EXPECTED.items() if k.split("/")[0] == save}
        with self.serving() as address:
            self.assertEqual(self.worldkeep("verify", "--server", address)["damaged"], [])
            for path, expected in worlds.items():
                target = ("--server", address, "--world", path.split("/")[-1])
                found = self.worldkeep("find", "*", *target)
                expected["block_totals"].pop("Empty", None)
                self.assertEqual(found["block_totals"], expected["block_totals"])
                self.assertEqual(self.worldkeep("entities", *target)["count"], expected["entities"])
                drawn = self.worldkeep("map", "map.png", "--size", 512, *target)
                self.assertEqual(drawn["columns"], expected["columns"])
                self.check_cells(SAVES / path, target, -(-CELLS // len(EXPECTED)))
            for player in self.worldkeep("player", "--server", address)["players"]:
                which = (player["uuid"], "--server", address)
                (self.root / "it.json").write_text(self.raw("player", "get", *which).stdout)
                self.assertFalse(self.worldkeep("player", "put", *which, "it.json")["changed"])

    def test_the_games_prefabs_come_back_as_they_were(self):
        self.worldkeep("demo")
        for path in (SAVES / "prefabs").glob("*.json"):
            original = json.loads(path.read_text())
            anchor = [original["anchor" + axis] for axis in "XYZ"]
            self.worldkeep("prefab", "paste", path, anchor[0], 250 + anchor[1], anchor[2], "--yes")
            box = ("--box", "-40,220,-40,40,280,40", "--no-air", "--yes")
            self.worldkeep("prefab", "save", "copy.json", *box)
            copy = json.loads((self.root / "copy.json").read_text())
            self.worldkeep("rollback", "--to", 3, "--world", "demo", "--yes")
            moved = [
                dict(each, x=each["x"] - 40, y=each["y"] - 30, z=each["z"] - 40)
                for each in copy["blocks"]
            ]
            solid = [each for each in original["blocks"] if each["name"] != "Empty"]
            self.assertCountEqual(moved, solid, path.name)
            self.assertEqual(*(len(each.get("entities", [])) for each in (copy, original)))


for name in {key.split("/")[0] for key in EXPECTED}:
    setattr(RealAdmin, f"test_{name}", lambda self, name=name: self.check_save(name))

if __name__ == "__main__":
    unittest.main()
