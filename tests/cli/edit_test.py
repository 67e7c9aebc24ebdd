"""Editing as JSON, and prefabs."""
import json
import unittest

from harness import PLAYER, Case, differences, write
from stubs import Client, api

CHEST = (20, 73, 19)


class Edit(Case):
    def setUp(self):
        super().setUp()
        self.demo = self.worldkeep("demo")
        self.file = self.root / "it.json"

    def get(self, kind, *which):
        result = self.raw(kind, "get", *which, "--data", self.data)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def components(self, *which):
        return json.loads(self.get(*which))["Components"]

    def test_what_is_got_goes_back_unchanged(self):
        numbers = '{"Small": {"$numberLong": "1"}, "Large": 9007199254740993, "Whole": 2.0}'
        self.worldkeep("player", "set", PLAYER, "Numbers", numbers, "--yes")
        sheep = self.worldkeep("entities")["entities"][0]["uuid"]
        for which in (("player", PLAYER), ("entity", sheep), ("block-entity", *CHEST)):
            write(self.file, self.get(*which))
            self.assertFalse(self.worldkeep(which[0], "put", *which[1:], self.file)["changed"])
        text = self.get("player", PLAYER)
        for exact in ('"$numberLong": "1"', "9007199254740993", '"Whole": 2.0'):
            self.assertIn(exact, text)

    def test_files_as_editors_save_them(self):
        text = self.get("player", PLAYER).replace('"Y": 100.0', '"Y": 130')
        turned = json.loads(self.get("player", PLAYER))
        uuid = turned["Components"]["UUID"]
        uuid["UUID"] = dict(reversed(uuid["UUID"].items()))
        write(self.file, json.dumps(turned))
        self.assertFalse(self.worldkeep("player", "put", PLAYER, self.file)["changed"])
        for encoding in ("utf-16", "utf-16-le"):
            write(self.file, text.encode(encoding))
            cause = f"{self.file.name} is not UTF-8; save it as UTF-8"
            self.refused(cause, "player", "put", PLAYER, self.file, "--yes")
        write(self.file, text.replace("\n", "\r\n").encode("utf-8-sig"))
        done = self.worldkeep("player", "put", PLAYER, self.file, "--dry-run")
        self.assertEqual(len(done["details"]), 2)
        self.worldkeep("player", "put", PLAYER, self.file, "--yes")
        self.assertIn('"Y": 130.0', self.get("player", PLAYER))

    def test_a_bad_edit_names_its_place_and_changes_nothing(self):
        for path, value, cause in (
            ("Backpack.Bricks", "many", "Backpack.Bricks"),
            ("Backpack.Bricks", "-1", "Bricks"),
            ("UUID.UUID", "00000000-0000-4000-8000-000000000000", "must stay"),
            ("Transform.Position.X", "NaN", "outside the world"),
            ("Backpack.Bricks", "2.5", "was a whole number"),
            ("Backpack.Bricks", "null", "is null"),
            ("Transform.Position.y", "5", "expected X, Y and Z"),
            ("Transfrom", "5", "a component is a document"),
            ("Bag.Pocket.Size", "1", "no document Components.Bag.Pocket"),
            ("Bag", '{"Size": ', "line 1"),
        ):
            result = self.raw("player", "set", PLAYER, path, value, "--yes", "--data", self.data)
            self.assertIn(cause, result.stderr)
            self.assertEqual(result.returncode, 1)
        write(self.file, '{"Components": {\n"Backpack": {"Bricks": 1,}}}')
        self.refused("line 2", "player", "put", PLAYER, self.file, "--yes")
        self.refused("--yes", "player", "set", PLAYER, "Backpack.Bricks", 1)
        self.assertEqual(self.worldkeep("stats")["revision"], self.demo["revision"])

    def test_a_put_never_overwrites_unseen_changes_and_can_be_undone(self):
        original = self.exported()
        write(self.file, self.get("block-entity", *CHEST).replace('"Quantity": 3', '"Quantity": 9'))
        self.worldkeep("set-block", 21, 100, 19, "Rock_Gold")  # in its column, and no matter
        done = self.worldkeep("block-entity", "put", *CHEST, self.file, "--yes")
        self.assertEqual(self.worldkeep("find", "Food_Bread")["item_totals"]["Food_Bread"], 33)
        self.refused("may have changed", "block-entity", "put", *CHEST, self.file, "--yes")
        write(self.file, self.get("block-entity", *CHEST, "--as-of", done["revision"] - 1))
        self.worldkeep("block-entity", "put", *CHEST, self.file, "--yes")
        self.worldkeep("set-block", 21, 100, 19, "Empty")
        self.assertEqual(self.worldkeep("diff", self.demo["revision"])["counts"], {})
        self.assertLessEqual(differences(self.exported(), original), {("demo", 0, 0)})

    def test_a_block_entity_goes_with_its_last_component(self):
        self.worldkeep("block-entity", "unset", *CHEST, "ItemContainerBlock", "--yes")
        self.assertIsNone(self.worldkeep("block", *CHEST)["block_entity"])

    def test_claims_are_obeyed(self):
        with self.serving() as address, Client(address) as client:
            client.claim(client.lease("game"), api.Address(player=dict(group="demo", uuid=PLAYER)))
            edit = ("player", "unset", PLAYER, "Backpack", "--yes", "--server", address)
            self.refused("--force", *edit)
            self.worldkeep(*edit, "--force")
            self.assertEqual(self.worldkeep("claims", "--server", address)["claims"], [])
        self.assertNotIn("Backpack", self.components("player", PLAYER))

    def test_an_entity_moves_to_the_column_of_its_position(self):
        sheep = self.worldkeep("entities")["entities"][0]["uuid"]
        move = ("entity", "set", sheep, "Transform.Position.X")
        self.refused("cannot move there", *move, 5000, "--yes")
        self.worldkeep(*move, 100, "--yes")
        [found] = self.worldkeep("entities", "--uuid", sheep, "--area", "96,-96,127,127")[
            "entities"
        ]
        self.assertEqual(found["position"][0], 100)
        self.assertEqual(self.worldkeep("entities")["count"], self.demo["entities"])

    def test_resources_and_inventories(self):
        write(self.file, '{"Name": "Home", "Size": 3}')
        self.worldkeep("resource", "put", "warps.json", self.file, "--world", "demo", "--yes")
        self.worldkeep("resource", "set", "warps.json", "Name", "42", "--yes")
        self.assertEqual(json.loads(self.get("resource", "warps.json"))["Name"], "42")
        self.assertEqual(self.worldkeep("resource")["resources"][0]["name"], "warps.json")
        self.refused('did you mean "warps.json"', "resource", "get", "wraps.json")
        put = ("resource", "put", "../escape.json", self.file, "--world", "demo", "--yes")
        self.refused("..", *put)
        for name in ("warps.json/a.json", "chunks/0.0.region.bin"):
            self.refused("could not be exported", "resource", "put", name, *put[3:])
        self.refused('did you mean "demo"', "resource", "put", "a", self.file, "--group", "dmeo")

        bag = '{"Items": [{"Id": "Torch", "Quantity": 4}]}'
        self.worldkeep("player", "set", PLAYER, "Bag", bag, "--yes")
        self.worldkeep("player", "set", PLAYER, "Nameplate", '{"Text": "Zoë"}', "--yes")
        items = self.worldkeep("player", "inventory", "Zoë")["items"]
        self.assertEqual(items, [dict(path="Bag.Items.0", id="Torch", quantity=4)])
        self.assertEqual(self.worldkeep("player", "show", "Zoë")["uuid"], PLAYER)

    def save(self, box, *flags):
        box = ",".join(map(str, box))
        self.worldkeep("prefab", "save", self.file, "--box", box, "--yes", *flags)
        return json.loads(self.file.read_text())

    def test_a_pasted_prefab_is_the_box_that_was_saved(self):
        saved = self.save((-10, 55, 10, 40, 90, 50))
        self.assertTrue(any("components" in each for each in saved["blocks"]))
        self.assertTrue(any(each["name"] != "Empty" for each in saved["fluids"]))
        self.worldkeep("prefab", "paste", self.file, -70, 140, -70, "--yes")
        copy = self.save((-70, 140, -70, -20, 175, -30))
        self.assertEqual((copy["blocks"], copy["fluids"]), (saved["blocks"], saved["fluids"]))

        def of(prefab, name):
            return {json.dumps(each["Components"][name]) for each in prefab["entities"]}

        self.assertEqual(of(copy, "Transform"), of(saved, "Transform"))
        self.assertFalse(of(copy, "UUID") & of(saved, "UUID"))
        self.assertEqual(self.worldkeep("verify")["warnings"], [])
        self.assertNotIn("entities", self.save((-70, 140, -70, -20, 175, -30), "--no-entities"))

    def test_a_bad_prefab_changes_nothing(self):
        block = dict(x=0, y=0, z=0, name="Rock_Gold")
        for blocks, cause in (
            ([block, dict(block, x=5000)], "has not been generated"),
            ([dict(block, name="Rock_Gold ")], "space"),
            ([block, dict(block, y="1")], "blocks[1].y"),
            ([block, dict(block, x=1, name="\x1b[2J")], "printable"),
        ):
            write(self.file, json.dumps(dict(version=8, blocks=blocks)))
            self.refused(cause, "prefab", "paste", self.file, 0, 200, 0, "--yes")
        self.assertEqual(self.worldkeep("stats")["revision"], self.demo["revision"])


if __name__ == "__main__":
    unittest.main()
