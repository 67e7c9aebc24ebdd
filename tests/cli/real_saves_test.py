"""The main job on real saves, against their expected totals and an independent reader."""
import collections
import hashlib
import json
import unittest

import numpy
from harness import Case, compare_with_real_save, real_saves
from stubs import Client, api, cell

SAVES = real_saves()
EXPECTED = json.loads((SAVES / "expected.json").read_text())
TOTALS = ("columns", "entities", "block_entities", "ticking_blocks")


def blocks_of(expected):
    return {name: count for name, count in expected["block_totals"].items() if name != "Empty"}


class RealSaves(Case):
    def check_save(self, save):
        report = self.worldkeep("import", SAVES / save)
        self.assertEqual(report["kept_payloads"], 0)
        self.assertEqual(self.worldkeep("import", SAVES / save)["revision"], report["revision"])

        self.worldkeep("export", self.root / "out")
        compare_with_real_save(self, SAVES, save, self.root / "out")

        worlds = {k.split("/")[-1]: v for k, v in EXPECTED.items() if k.split("/")[0] == save}
        self.assertEqual(sorted(report["worlds"]), sorted(worlds))
        with self.serving() as address, Client(address) as client:
            for world, expected in worlds.items():
                target = ("--server", address, "--world", world)
                fetched = self.worldkeep("fetch", *target)
                self.assertEqual([fetched[k] for k in TOTALS], [expected[k] for k in TOTALS])
                ticking = self.worldkeep("ticking", "--blocks", *target)
                self.assertEqual(ticking["ticking_blocks"], expected["ticking_blocks"])
                self.assertEqual(sum(ticking["block_totals"].values()), ticking["ticking_blocks"])
                stats = self.worldkeep("stats", "--blocks", *target)
                self.assertEqual(stats["block_totals"], blocks_of(expected))
                columns = list(client.addresses(columns_of_world=world))
                self.check_hytale(client, columns, expected)
                self.check_plain(client, columns, expected)

    def check_hytale(self, client, columns, expected):
        digests = sorted(
            (each.address.column.x, each.address.column.z, hashlib.sha256(each.content.bson))
            for each in client.stream(api.ENCODING_HYTALE, columns)
        )
        lines = "".join(f"{x},{z} {digest.hexdigest()}\n" for x, z, digest in digests)
        self.assertEqual(hashlib.sha256(lines.encode()).hexdigest(), expected["world_sha256"])

    def check_plain(self, client, columns, expected):
        totals, blocks = collections.Counter(), collections.Counter()
        for each in client.stream(api.ENCODING_PLAIN, columns):
            column = each.content.column
            totals["columns"] += 1
            totals["entities"] += len(column.entities.holders)
            totals["block_entities"] += len(column.block_entities.entries)
            for section in column.sections:
                totals["ticking_blocks"] += len(section.ticking.cells)
                indices = numpy.array(section.blocks.indices[:], numpy.int64)
                counts = numpy.bincount(indices) if len(indices) else [32768]
                for name, count in zip(section.blocks.palette, counts):
                    blocks[name] += int(count)
            if totals["columns"] % 20 == 1:  # sent back as it came, it changes nothing
                before = client.list_worlds().revision
                self.assertEqual(client.put(each.address, each.revision, column=column), before)
        self.assertEqual([totals[k] for k in TOTALS], [expected[k] for k in TOTALS])
        del blocks["Empty"]
        self.assertEqual(dict(+blocks), blocks_of(expected))

    def test_vectors(self):
        self.worldkeep("import", SAVES / "small")
        vectors = {
            (-1024, 0, 1024): dict(
                block="Rock_Bedrock", environment="Env_Zone1_Caves_Volcanic_T3", height=115
            ),
            (-1023, 115, 1024): dict(
                block="Soil_Grass", environment="Env_Zone1_Azure", tint=4281303690
            ),
            (-1024, 116, 1025): dict(block="Plant_Crop_Mushroom_Common_Blue"),
            (-961, 21, 1105): dict(block="Empty", fluid="Lava_Source", fluid_level=1, ticking=True),
        }
        with self.serving() as address, Client(address) as client:
            for (x, y, z), expected in vectors.items():
                found = self.worldkeep("block", x, y, z, "--server", address)
                self.assertEqual({key: found[key] for key in expected}, expected)
                at = api.Address(column=dict(world="default", x=x >> 5, z=z >> 5))
                section = client.load(at).content.column.sections[y >> 5]
                index = (y & 31) << 10 | (z & 31) << 5 | x & 31
                self.assertEqual(cell(section.blocks, index), expected["block"])
                self.assertEqual(cell(section.fluids, index), found["fluid"])
                self.assertEqual(index in section.ticking.cells, found["ticking"])
        entity = self.worldkeep("block", -1024, 116, 1025)["block_entity"]
        self.assertEqual(list(entity["Components"]), ["FarmingBlock"])


for name in {key.split("/")[0] for key in EXPECTED}:
    setattr(RealSaves, f"test_{name}", lambda self, save=name: self.check_save(save))

if __name__ == "__main__":
    unittest.main()
