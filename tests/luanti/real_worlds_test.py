"""Worlds that the game wrote go in and out."""
import collections
import unittest

from harness import real_saves
from luanti_maps import WorldCase, count_nodes, files_of, rows

WORLDS = real_saves() / "luanti"


class RealWorlds(WorldCase):
    def check(self, name):
        self.assertEqual(self.worldkeep("import", WORLDS / name)["kept_payloads"], 0)
        blocks, out = rows(WORLDS / name), self.export()
        self.assert_blocks(rows(out), blocks)
        self.assertEqual(files_of(out), files_of(WORLDS / name))
        totals = collections.Counter()
        for data in blocks.values():
            totals.update(count_nodes(data))
        self.assertEqual(self.worldkeep("stats", "--blocks")["block_totals"], totals)

    def test_old_versions(self):
        self.check("circuits")
        sign = self.worldkeep("block-entity", "get", 22, 3, -28)["Components"]["NodeMetadata"]
        self.assertEqual(sign["Fields"]["text"], "4-Bit Clock")

    def test_the_new_schema(self):
        self.check("xyz")


if __name__ == "__main__":
    unittest.main()
