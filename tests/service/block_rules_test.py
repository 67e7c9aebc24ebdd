"""Each way of changing a block does what the game would."""
import json
import struct
import unittest

import grpc
from harness import bson, write
from layouts import CHEST, LayoutCase, key_of, light_counters, parts
from stubs import Client, api, cell, column_at

HOME, EAST = column_at(0, 0), column_at(1, 0)
# Two wide and two high, with its origin first: across two columns and two sections.
GATE = [(31, 127, 5), (32, 127, 5), (31, 128, 5), (32, 128, 5)]


def index(at):
    return key_of(*at) & 32767


def one_cell(name, at, rest):
    return dict(palette=[rest, name], indices=[int(i == index(at)) for i in range(32768)])


def raw(name, document):
    return dict(key=name, value=dict(bson_value=dict(type=3, content=bson(document))))


class BlockRules(LayoutCase):
    def setUp(self):
        super().setUp()

        def damage(column, at):
            entries = [struct.pack(">3ifq", *each, 0.5, 0) for each in (CHEST, (1, 2, 3))]
            data = b"\2\0\0\0\2" + b"".join(entries) + bytes(4)
            parts(column)[0]["BlockHealthChunk"]["Data"] = data

        self.load(self.new_save("0.5", before=damage))
        self.address = self.enterContext(self.serving())
        self.client = self.enterContext(Client(self.address))

    def do(self, *command, status=0):
        return self.worldkeep(*command, "--server", self.address, status=status)

    def paste(self, at, status=0, **prefab):
        write(
            self.root / "p.json", json.dumps(dict(version=8, blockIdVersion=11, blocks=[]) | prefab)
        )
        return self.do("prefab", "paste", "p.json", *at, "--yes", status=status)

    def build_gate(self):
        blocks = [
            dict(x=x, y=y, z=0, name="Gate", filler=x | y << 10) for x in (0, 1) for y in (0, 1)
        ]
        blocks[0]["components"] = dict(Components=dict(Lock={}))
        self.paste(GATE[0], blocks=blocks)

    def gate(self):
        cells = [self.do("block", *at) for at in GATE]
        return [(each["block"], each["filler"], each["block_entity"]) for each in cells]

    def put(self, address, **column):
        return self.client.put(address, self.client.load(address).revision, column=column)

    def counters(self, at=(0, 0)):
        return light_counters(self.exported_columns("--server", self.address)[at])

    def test_a_migration_of_an_area_takes_the_cells_beyond_it(self):
        self.build_gate()
        step = dict(op="replace_block", matching="Gate", to="Ice")
        write(self.root / "plan.json", json.dumps(dict(steps=[step])))
        self.do("migrate", "plan.json", "--area", "0,0,0,0", "--yes")
        self.assertEqual(self.gate(), [("Ice", 0, None)] + [("Empty", 0, None)] * 3)

    def test_replacing_any_cell_of_a_large_block_removes_the_others(self):
        def plain(at):
            self.put(
                column_at(at[0] >> 5, 0),
                sections=[dict(y=at[1] >> 5, blocks=one_cell("Ice", at, "Empty"))],
            )

        ways = (
            lambda at: self.do("set-block", *at, "Ice"),
            lambda at: self.paste(at, blocks=[dict(x=0, y=0, z=0, name="Ice")]),
            plain,
        )
        for way in ways:
            for at in (GATE[0], GATE[3]):
                self.build_gate()
                way(at)
                expected = [("Ice" if each == at else "Empty", 0, None) for each in GATE]
                self.assertEqual(self.gate(), expected)
        self.assertLess(self.do("block", *GATE[0])["height"], 100)

    def test_a_migration_replaces_a_large_block_once(self):
        self.build_gate()
        step = dict(op="replace_block", to="Ice") | {"from": "Gate"}
        write(self.root / "plan.json", json.dumps(dict(steps=[step])))
        self.do("migrate", "plan.json", "--yes")
        self.assertEqual(self.gate(), [("Ice", 0, None)] + [("Empty", 0, None)] * 3)

    def test_a_cell_whose_origin_is_another_block_goes_alone_and_a_placed_one_is_said_to_be_one(
        self,
    ):
        self.build_gate()
        self.paste(GATE[0], blocks=[dict(x=0, y=-1, z=0, name="Spike", filler=31 << 10)])
        self.do("set-block", 31, 126, 5, "Empty")
        self.assertEqual([each[0] for each in self.gate()], ["Gate"] * 4)
        self.assertIn("gets only this one", self.do("set-block", 9, 200, 9, "Gate")["notes"][0])

    def test_a_large_block_that_reaches_into_anothers_claim_stays_whole(self):
        self.build_gate()
        self.client.claim(self.client.lease("neighbour"), EAST)
        self.assertIn(
            "neighbour", self.do("set-block", *GATE[0], "Empty", status=1)["error"]["message"]
        )
        self.assertEqual([each[0] for each in self.gate()], ["Gate"] * 4)
        self.do("set-block", 31, 5, 5, "Empty")

    def test_light_is_marked_up_to_the_height_and_in_the_neighbours_of_the_same_commit(self):
        self.assertEqual(self.counters((1, 0)), [(0, 0)] * 10)
        self.do("set-block", 40, 200, 9, "Rock_Ice")
        marked = [(0, 0)] * 2 + [(1, 1)] * 5 + [(0, 0)] * 3
        self.assertEqual((self.counters((1, 0)), self.counters((1, 1))), (marked, [(0, 0)] * 10))
        writes = [
            api.Write(address=at, read=self.client.load(at).revision, edit=dict(cells=[edit]))
            for at, edit in (
                (EAST, dict(x=40, y=300, z=9, block="Rock_Ice")),
                (column_at(1, 1), dict(x=40, y=5, z=40, ticking=True)),
            )
        ]
        self.client.objects.Commit(api.CommitRequest(writes=writes))
        self.assertEqual(self.counters((1, 1)), [(0, 0)] * 6 + [(0, 1)] * 4)

    def test_a_plain_put_of_blocks_does_for_each_cell_what_an_edit_does(self):
        self.client.edit(HOME, cells=[dict(zip("xyz", CHEST), rotation=2)])
        self.put(HOME, sections=[dict(y=y, blocks=dict(palette=["Empty"])) for y in (2, 3)])
        chest = self.do("block", *CHEST)
        self.assertEqual((chest["rotation"], chest["block_entity"], chest["height"]), (0, None, 63))
        health = parts(self.exported_columns("--server", self.address)[0, 0])[0]["BlockHealthChunk"]
        self.assertEqual(
            health["Data"], b"\2\0\0\0\1" + struct.pack(">3ifq", 1, 2, 3, 0.5, 0) + bytes(4)
        )
        self.put(HOME, sections=[dict(y=9, blocks=dict(palette=["Rock_Ice"]))])
        self.assertEqual(set(self.client.load(HOME).content.column.heights), {319})
        self.assertEqual(self.counters()[1:], [(1, 1)] * 9)
        self.assertEqual(self.do("verify")["warning_totals"], {})

    def test_what_a_plain_put_brings_stays_and_so_does_a_chest_that_opens(self):
        blocks = self.client.load(HOME).content.column.sections[2].blocks
        name = cell(blocks, index(CHEST))
        blocks.palette[list(blocks.palette).index(name)] = f"*{name}_State_Definitions_Open"
        light = dict(palette=[15])
        section = dict(y=2, blocks=blocks, rotation=dict(palette=[3]), local_light=light)
        self.put(HOME, sections=[section], heights=[5] * 1024)
        chest = self.do("block", *CHEST)
        self.assertEqual((chest["rotation"], chest["height"], chest["local_light"]), (3, 5, 15))
        self.assertIsNotNone(chest["block_entity"])

    def test_a_replaced_section_moves_the_heights_and_takes_its_block_entities(self):
        self.client.edit(HOME, sections=[dict(y=y, holder=dict(plain={})) for y in (2, 3)])
        chest = self.do("block", *CHEST)
        self.assertEqual((chest["block_entity"], chest["height"]), (None, 63))

    def test_a_fluids_name_and_level_agree(self):
        fluids = [
            dict(x=0, y=0, z=0, name="Water", level=0),
            dict(x=1, y=0, z=0, name="Empty", level=5),
        ]
        self.paste((0, 200, 0), fluids=fluids)
        self.client.edit(HOME, cells=[dict(x=2, y=200, z=0, fluid=dict(name="Water"))])
        self.put(HOME, sections=[dict(y=7, fluids=dict(palette=["Lava"]))])
        self.put(HOME, sections=[dict(y=8, fluids=dict(palette=["Lava_Source"]))])
        self.put(HOME, sections=[dict(y=9, fluids=dict(palette=["Lava"]), fluid_levels=b"")])
        found = [
            self.do("block", *at)
            for at in [(x, 200, 0) for x in range(3)] + [(0, y, 0) for y in (230, 260, 300)]
        ]
        self.assertEqual(
            [(each["fluid"], each["fluid_level"]) for each in found],
            [("Empty", 0)] * 3 + [("Lava", 8), ("Lava_Source", 1), ("Empty", 0)],
        )
        self.assertEqual(self.counters()[6:9], [(0, 0), (1, 1), (1, 1)])

    def test_what_the_game_cannot_hold_is_refused_by_each_way_and_in_a_fork_too(self):
        self.do("fork", "copy")
        self.do("worlds", "create", "own")
        tall = column_at(0, 0, "own")
        self.client.put(tall, column=dict(sections=[dict(y=-1, blocks=dict(palette=["Ice"]))]))
        packed = self.client.load(tall, api.ENCODING_PACKED).content.packed
        revision = self.client.list_worlds().revision
        for cause, change in (
            ("rotation 64", lambda at: self.client.edit(at, cells=[dict(rotation=64)])),
            (
                "rotation 200",
                lambda at: self.put(at, sections=[dict(rotation=dict(palette=[200]))]),
            ),
            ("y 320 to 351", lambda at: self.client.edit(at, cells=[dict(y=320, block="Ice")])),
            ("y 384 to 415", lambda at: self.put(at, block_entities=dict(entries=[dict(y=400)]))),
            ("y -32 to -1", lambda at: self.client.put(at, revision, packed=packed)),
        ):
            for world in ("default", "copy"):
                with self.assertRaisesRegex(grpc.RpcError, cause):
                    change(column_at(0, 0, world))
        ice = dict(x=0, y=0, z=0, name="Ice")
        self.assertIn("0 320 0", self.paste((0, 320, 0), 1, blocks=[ice])["error"]["message"])
        self.assertIn(
            "rotation",
            self.paste((0, 0, 0), 1, blocks=[ice | dict(rotation=64)])["error"]["message"],
        )
        self.assertEqual(self.client.list_worlds().revision, revision)

    def test_verify_warns_of_what_the_game_cannot_load(self):
        self.do("worlds", "create", "own")
        block = dict(Migration=11, Version=6, Rotation=dict(Keys=[200]))
        fluid = dict(Fluids=dict(Keys=["Water"]))
        section = dict(y=1, components=[raw("Block", block), raw("Fluid", fluid)])
        self.client.put(column_at(0, 0, "own"), column=dict(sections=[section]))
        self.assertEqual(
            self.do("verify")["warning_totals"],
            {
                "rotation that the game lacks": 1,
                "fluid without a level, or level without a fluid": 1,
            },
        )

    def test_a_prefab_without_a_version_of_its_names_is_of_version_8(self):
        notes = self.paste(
            (0, 200, 0), blockIdVersion=None, blocks=[dict(x=0, y=0, z=0, name="Ice")]
        )["notes"]
        self.assertIn("names are of version 8", notes[0])


if __name__ == "__main__":
    unittest.main()
