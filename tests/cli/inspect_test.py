"""Searching, listing and drawing the demo world."""
import struct
import unittest
import zlib

from harness import PLAYER, Case, bson, damage_table, write
from stubs import Client, column_at

CHEST = "Furniture_Crude_Chest_Small"


def pixels(path):
    """The rows of an 8-bit RGB PNG, each a list of (red, green, blue)."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height, depth, kind = struct.unpack_from(">IIBB", data, 16)
    assert (depth, kind) == (8, 2)
    while at < len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    raw, above, rows = zlib.decompress(packed), [0] * (3 * width + 3), []
    for start in range(0, len(raw), 3 * width + 1):
        row = [0, 0, 0]
        for i, byte in enumerate(raw[start + 1 : start + 1 + 3 * width]):
            a, b, c = row[i], above[i + 3], above[i]
            paeth = min((a, b, c), key=lambda each: abs(a + b - c - each))
            row.append((byte + (0, a, b, (a + b) // 2, paeth)[raw[start]]) % 256)
        above = row
        rows.append(list(zip(row[3::3], row[4::3], row[5::3])))
    assert len(rows) == height
    return rows


class Inspect(Case):
    def setUp(self):
        super().setUp()
        self.demo = self.worldkeep("demo")

    def test_find_gives_every_place_and_the_totals_of_stats(self):
        totals = self.worldkeep("stats", "--blocks")["block_totals"]
        self.assertEqual(self.worldkeep("find", "*", "--blocks")["block_totals"], totals)
        found = self.worldkeep("find", "*CHEST*")["found"]
        self.assertEqual(len(found), totals[CHEST])
        for each in found:
            self.assertEqual(self.worldkeep("block", *each["position"])["block"], CHEST)
        few = self.worldkeep("find", "Food_Bread", "--limit", "2")
        self.assertEqual((len(few["found"]), few["item_totals"]), (2, {"Food_Bread": 27}))
        self.assertEqual(self.worldkeep("find", "Food_Bread", "--blocks")["count"], 0)
        [backpack] = self.worldkeep("find", "backpack")["found"]
        self.assertIn(PLAYER, backpack["in"])
        self.assertEqual(backpack["count"], 1)

    def test_a_name_finds_its_states(self):
        self.worldkeep("set-block", 0, 200, 0, "*Door_State_Definitions_Open")
        self.assertEqual(self.worldkeep("find", "Door")["found"][0]["position"], [0, 200, 0])

    def test_searches_go_into_unknown_components(self):
        """As game version 0.7 keeps entities."""
        item = dict(Item=dict(Id="Relic", Quantity=2))
        holder = dict(Item=item, Transform=dict(Position=dict(X=1.5, Y=70.0, Z=2.5)))
        before = self.worldkeep("entities")["count"]
        self.put_in_section(EntitySection=dict(Entities=[dict(Components=holder)]))
        self.assertEqual(self.worldkeep("entities")["count"], before + 1)
        [entity] = self.worldkeep("entities", "--where", "Id=rel*")["entities"]
        self.assertEqual((entity["kind"], entity["position"]), ("Relic", [1.5, 70, 2.5]))
        self.assertEqual(self.worldkeep("find", "Relic")["found"][0]["position"], [1, 70, 2])
        unknown = self.worldkeep("components", "--unknown")["components"]
        self.assertIn(("EntitySection", 1), [(each["name"], each["count"]) for each in unknown])

    def put_in_section(self, **components):
        air = dict(Block=dict(Version=6, Data=b"\0\0\0\x0b" + bytes(13)))
        section = dict(y=9, holder=dict(bson=bson(dict(Components=air | components))))
        with self.serving() as address, Client(address) as client:
            client.edit(column_at(0, 0, "demo"), sections=[section])

    def test_what_cannot_be_read_is_never_not_found(self):
        self.put_in_section(Vault=dict(Data=bytes(100)))
        self.assertEqual(self.worldkeep("find", "Relic", status=3)["unread"], 1)
        self.assertEqual(self.worldkeep("find", "Relic", "--blocks")["unread"], 0)
        self.worldkeep("compact")
        damage_table(self.data)
        for command in (("find", "Relic"), ("entities",), ("components",), ("map", "map.png")):
            self.assertGreater(self.worldkeep(*command, status=3)["unread"], 0)
        printed = self.raw("find", "Relic", "--data", self.data).stdout
        self.assertIn("could not be read", printed)
        self.assertNotIn("not found", printed)

    def test_entities_are_filtered(self):
        everything = self.worldkeep("entities", "--limit", "100")
        self.assertEqual(everything["kind_totals"], {"Sheep": self.demo["entities"]})
        first = everything["entities"][0]
        x, _, z = first["position"]
        for flags in (("--uuid", first["uuid"]), ("--where", f"Position.X={x}")):
            self.assertIn(first, self.worldkeep("entities", *flags)["entities"])
            self.assertLess(self.worldkeep("entities", *flags)["count"], 4)
        near = self.worldkeep("entities", "--area", f"{x:.0f},{z:.0f},{x:.0f},{z:.0f}")
        self.assertEqual(near["count"], 2)
        self.assertEqual(self.worldkeep("entities", "--component", "Wings")["count"], 0)

    def test_a_column_shows_its_author_and_its_claimant(self):
        with self.serving() as address, Client(address) as client:
            client.claim(client.lease("lobby"), column_at(0, 0, "demo"))
            column = self.worldkeep("column", 31, 5, "--server", address)
            claims = self.worldkeep("map", "m.png", "--overlay", "claims", "--server", address)
        self.assertEqual((column["author"], column["claimant"]), ("demo server A", "lobby"))
        bricks = sum(each["block_totals"].get("Rock_Stone_Brick", 0) for each in column["sections"])
        self.assertEqual((bricks, claims["marked"]), (12, 1))
        largest = self.worldkeep("stats")["largest"][0]
        named = self.worldkeep("column", *(32 * each for each in largest["column"]))
        self.assertEqual(largest["bytes"], named["bytes"])

    def colours(self, *flags):
        """A function from a block's x and z to its colour."""
        drawn = self.worldkeep("map", "map.png", "--size", "224", *flags)
        rows = pixels(self.root / "map.png")
        (x0, z0, *_), (left, top, *_) = drawn["area"], drawn["frame"]
        return lambda x, z: rows[top + z - z0][left + x - x0]

    def test_a_map_has_each_thing_in_its_place(self):
        at = self.colours()
        red, green, blue = at(-13, 66)
        self.assertEqual(self.worldkeep("block", -13, 62, 66)["fluid"], "Water_Source")
        self.assertGreater(blue, max(red, green) + 40)
        red, green, blue = at(-10, -10)
        self.assertGreater(green, max(red, blue) + 30)
        self.assertGreater(min(at(0, 0)), 150)  # the tower
        red, green, blue = self.colours("--slice", "5")(-13, 66)
        self.assertTrue(red == green == blue or red > blue)  # rock, or ore

        self.worldkeep("set-block", 40, 5, 40, "Rock_Gold")
        changes = self.colours("--since", self.demo["revision"])
        self.assertGreater(abs(changes(48, 48)[0] - at(48, 48)[0]), 50)
        overlay = ("map", "map.png", "--overlay")
        self.assertEqual(self.worldkeep(*overlay, "entities")["marked"], self.demo["entities"])
        self.assertEqual(self.worldkeep(*overlay, "ticking")["marked"], self.demo["ticking_blocks"])

    def test_a_vast_world_is_scaled_and_other_files_are_safe(self):
        with self.serving() as address, Client(address) as client:
            for corner in (-(2**26), 2**26 - 1):
                client.put(column_at(corner, corner, "demo"), column={})
        drawn = self.worldkeep("map", "map.png")
        self.assertEqual(drawn["columns"], 51)
        self.assertLessEqual(max(drawn["frame"][2:]), 2048)
        write(self.root / "notes.txt", "mine")
        self.assertNotEqual(self.raw("map", "notes.txt", "--data", self.data).returncode, 0)
        self.assertEqual((self.root / "notes.txt").read_text(), "mine")


if __name__ == "__main__":
    unittest.main()
