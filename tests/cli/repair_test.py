"""Damage to the bytes on the disk: finding it, and repairing it."""
import json
import os
import random
import shutil
import unittest
import uuid

from harness import Case, bson, damage_table, differences, write
from stubs import Client, column_at


class Repair(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")
        self.worldkeep("backup", "create", "repo")
        self.original = self.exported()

    def test_a_changed_byte_then_a_compaction_then_a_commit(self):
        damaged = damage_table(self.data).read_bytes()
        with self.serving() as address:
            live = ("--server", address)
            self.worldkeep("set-block", -96, 200, -96, "Rock_Gold", *live)
            self.worldkeep("compact", *live, status=1)
            self.refused("repair", "set-block", -96, 201, -96, "Rock_Gold", *live)
            found = self.worldkeep("verify", *live, status=1)
            self.assertEqual(len(found["damaged_files"]), 1)

            preview = self.worldkeep("repair", "--backup", "repo", "--dry-run", *live)
            self.assertEqual(len(preview["repairs"]), len(found["damaged"]))
            self.worldkeep("verify", *live, status=1)
            done = self.worldkeep("repair", "--backup", "repo", "--yes", *live)
            self.assertEqual({each["loss"] for each in done["repairs"]}, {"nothing"})
            self.assertEqual((self.data / done["kept_files"][0]).read_bytes(), damaged)
            self.worldkeep("set-block", -96, 201, -96, "Rock_Gold", *live)
            self.worldkeep("compact", *live)
            self.worldkeep("verify", *live)
        self.assertEqual(differences(self.exported(), self.original), {("demo", -3, -3)})
        self.assertEqual(self.worldkeep("find", "Rock_Gold")["count"], 2)

    def largest_table(self):
        return max(self.data.glob("db/*.sst"), key=os.path.getsize)

    def test_without_a_copy_it_stays_damaged_and_the_rest_can_be_written(self):
        damage_table(self.data)
        lost = self.worldkeep("verify", status=1)["damaged"]
        self.assertEqual(len(self.worldkeep("repair", "--yes", status=3)["left_out"]), len(lost))
        after = self.worldkeep("verify", status=1)
        self.assertEqual((len(after["damaged"]), after["damaged_files"]), (len(lost), []))
        self.worldkeep("compact")
        self.worldkeep("repair", "--backup", "repo", "--yes")
        self.assertEqual(differences(self.exported(), self.original), set())

    def test_history_gives_an_older_copy_and_says_so(self):
        self.worldkeep("compact")
        before = set(self.data.glob("db/*.sst"))
        noise = random.Random(1)
        cells = [
            dict(x=x, y=y, z=z, block=f"Rock_{noise.randrange(200)}")
            for x in range(32) for y in range(8) for z in range(32)
        ]  # fmt: skip
        with self.serving() as address, Client(address) as client:
            client.edit(column_at(0, 0, "demo"), cells=cells)
        damage_table(self.data, but=before)
        [repair] = self.worldkeep("repair", "--yes")["repairs"]
        self.assertEqual(repair["from"], "history")
        self.assertRegex(repair["loss"], r"up to .* of changes")
        self.assertEqual(differences(self.exported(), self.original), set())

    def test_any_changed_byte_ends_in_the_original_or_in_a_report(self):
        self.worldkeep("compact")
        shutil.copytree(self.data, self.root / "whole")
        noise, repaired = random.Random(2), 0
        for _ in range(12):
            shutil.rmtree(self.data)
            shutil.copytree(self.root / "whole", self.data)
            table = self.largest_table()
            content = bytearray(table.read_bytes())
            content[noise.randrange(len(content))] ^= 0x10
            write(table, content)
            result = self.raw("repair", "--backup", "repo", "--yes", "--json", "--data", self.data)
            if result.returncode == 0:
                repaired += 1
                self.assertEqual(differences(self.exported(), self.original), set())
            else:
                self.assertEqual(json.loads(result.stdout)["error"]["code"], "DATA_LOSS")
        self.assertGreater(repaired, 8)

    def test_oddities_are_warnings(self):
        twin = uuid.UUID(self.worldkeep("entities")["entities"][0]["uuid"])
        stray = dict(UUID=dict(UUID=twin), Transform=dict(Position=dict(X=500.0, Y=0.0, Z=0.0)))
        entities = [dict(bson=bson(dict(Components=each))) for each in (stray, {})]
        floating = dict(x=1, y=300, z=1, block_entity=dict(bson=bson(dict(Components=dict(A={})))))
        with self.serving() as address, Client(address) as client:
            client.edit(column_at(0, 0, "demo"), put_entities=entities, cells=[floating])
        kinds = (
            "block entity on air",
            "empty holder",
            "entity outside its column",
            "repeated UUID",
        )
        self.assertEqual(self.worldkeep("verify")["warning_totals"], dict.fromkeys(kinds, 1))


if __name__ == "__main__":
    unittest.main()
