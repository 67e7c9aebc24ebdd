"""Finding out what happened, and putting right exactly that."""
import json
import unittest
import uuid

from harness import PLAYER, contents, write
from layouts import CHEST, content, parse, parsed_columns, parts
from stock import DAY, HOUR, StockCase, area_of
from stubs import Client, api, column_at


def container(**items):
    stacks = [dict(Id=name, Quantity=count) for name, count in items.items()]
    return dict(Id="Simple", Items={str(slot): stack for slot, stack in enumerate(stacks)})


class Mending(StockCase):
    def setUp(self):
        super().setUp()
        self.first = self.cron()["snapshot"]

    def block(self, *at):
        return self.worldkeep("block", *at)["block"]

    def test_blame_goes_through_edits_imports_and_thinned_points(self):
        for items in (dict(Food_Bread=1), dict(Food_Bread=1), dict(Gem=5)):
            self.wait(HOUR)
            self.fill_chest(**items)
            self.build()
            self.cron()
        broken = self.worldkeep("set-block", *CHEST, "Empty")["revision"]
        expected = [
            dict(Gem=-5),
            dict(Food_Bread=-1, Gem=5),
            dict(Food_Bread=-2),
            dict(Food_Bread=3),
        ]
        with self.serving() as address:
            changes = self.worldkeep("blame", "20.7,", 73.2, 19, "--server", address)["changes"]
        self.assertEqual([each["items"] for each in changes], expected)
        self.assertEqual((changes[0]["revision"], changes[0]["block"]), (broken, "Empty"))
        self.assertIn("set-block", changes[0]["author"])
        self.assertEqual(f"import-{changes[-1]['revision']}", self.first)
        self.worldkeep("history", "--max-size", 0, "--yes")
        self.wait(DAY)
        self.worldkeep("compact")
        later = self.worldkeep("blame", *CHEST)["changes"]
        self.assertEqual([each["items"] for each in later], expected)
        self.assertEqual(
            [each["time"] for each in later[1:]], [each["time"] for each in changes[1:]]
        )
        self.assertEqual(len(self.worldkeep("blame", *CHEST, "--limit", 2)["changes"]), 2)

    def test_a_box_goes_back_and_the_neighbours_house_stays(self):
        old = content(parsed_columns(self.world)[0, 0])
        self.worldkeep("set-block", *CHEST, "Empty")
        for at in ((21, 200, 19), (22, 200, 19), (33, 200, 19)):
            self.worldkeep("set-block", *at, "Rock_Ice")
        box = ("rollback", "--to", self.first, "--box", "20,0,19,21.5,250,19")
        self.assertEqual(self.worldkeep(*box, "--dry-run")["items"], dict(Food_Bread=3))
        self.assertEqual(self.block(*CHEST), "Empty")
        self.worldkeep(*box, "--yes")
        self.assertEqual(
            [self.block(x, 200, 19) for x in (21, 22, 33)], ["Empty"] + ["Rock_Ice"] * 2
        )
        now = content(parse(self.stored()[0, 0]))
        self.assertEqual(
            (now["block_entities"], now["entities"]), (old["block_entities"], old["entities"])
        )
        row = 19 * 32
        self.assertEqual(
            now["heights"][row + 20 : row + 23], old["heights"][row + 20 : row + 22] + [200]
        )

    def test_entities_that_cross_a_box_are_neither_doubled_nor_lost(self):
        def place(**positions):
            def change(column):
                parts(column)[0]["EntityChunk"]["Entities"] = [
                    dict(
                        Components=dict(
                            UUID=dict(UUID=uuid.UUID(int=ord(name))),
                            Transform=dict(Position=dict(X=x, Y=70.0, Z=1.0)),
                        )
                    )
                    for name, x in positions.items()
                ]

            self.play((0, 0), change)
            return self.cron()["snapshot"]

        then = place(l=1.0, c=20.0, d=2.0, m=3.0, o=21.0)  # leaves, comes, dies, moves, outside
        place(l=22.0, c=4.0, m=5.0, b=6.0, n=23.0)  # born inside, and born outside
        self.worldkeep("rollback", "--to", then, "--box", "0,0,0,9,99,9", "--yes")
        found = self.worldkeep("entities", area_of((0, 0)))["entities"]
        found = sorted((chr(int(each["uuid"][-2:], 16)), each["position"][0]) for each in found)
        self.assertEqual(found, [("c", 4), ("d", 2), ("l", 22), ("m", 3), ("n", 23)])

    def test_an_inventory_goes_back_alone_also_across_its_move_to_components(self):
        self.change_player(Player=dict(Inventory=dict(Storage=container(Gem=4)), Recipes=[]))
        then = self.cron()["snapshot"]
        learnt = dict(Recipes=["Pie"])
        self.change_player(
            Player=learnt,
            StorageInventory=dict(Inventory=container(Gem=1)),
            ArmorInventory=dict(Inventory=container(Hat=1)),
        )
        self.cron()
        done = self.worldkeep("rollback", "--to", then, "--player", PLAYER, "--inventory", "--yes")
        self.assertEqual(done["items"], dict(Gem=3, Hat=-1))
        now = self.worldkeep("player", "get", PLAYER)["Components"]
        self.assertEqual(
            (now["Player"], now["StorageInventory"]["Inventory"]), (learnt, container(Gem=4))
        )

    def test_holders_are_ranked_and_saved_hotbars_do_not_count(self):
        hotbars = dict(HotbarManager=dict(SavedHotbars=[container(Food_Bread=50)]))
        self.change_player(Player=hotbars | dict(Inventory=dict(Storage=container(Food_Bread=5))))
        self.fill_chest(Food_Bread=7, Gem=99)
        self.cron()
        ranked = self.worldkeep("find", "food_*", "--items", "--rank")
        found = [(each["kind"], each["quantity"]) for each in ranked["holders"]]
        self.assertEqual(found, [("block entity", 7), ("player", 5), ("block entity", 3)])
        self.assertEqual(ranked["holders"][0]["position"], list(CHEST))
        self.assertEqual(self.worldkeep("find", "Food_Bread")["item_totals"], dict(Food_Bread=15))
        then = self.worldkeep("find", "Food_Bread", "--rank", "--as-of", self.first, "--limit", 1)
        self.assertEqual(([each["quantity"] for each in then["holders"]], then["count"]), ([3], 2))

    def test_one_step_removes_a_mod(self):
        def add(column):
            entities = parts(column)[0]["EntityChunk"]["Entities"]
            entities.append(dict(Components=dict(NPC=dict(RoleName="Mod_Wolf"))))
            entities.append(dict(Components=dict(Item=dict(Item=dict(Id="Mod_Gem", Quantity=1)))))

        entities = self.worldkeep("stats")["entities"]
        self.play((0, 0), add)
        self.fill_chest(Mod_Gem=2, Food_Bread=1)
        self.change_player(Mod_Mana={}, StorageInventory=dict(Inventory=container(Mod_Gem=1)))
        self.cron()
        self.worldkeep("set-block", 5, 200, 5, "Mod_Lamp")
        write(
            self.root / "plan.json",
            json.dumps(dict(steps=[dict(op="remove_mod", matching="Mod_*")])),
        )
        self.assertEqual(self.worldkeep("migrate", "plan.json", "--dry-run")["changed"], 2)
        self.worldkeep("migrate", "plan.json", "--yes")
        self.assertEqual(self.worldkeep("find", "Mod_*", "--all")["count"], 0)
        self.assertEqual(self.worldkeep("stats")["entities"], entities)
        self.assertEqual(self.worldkeep("find", "Food_Bread")["item_totals"], dict(Food_Bread=4))

    def test_a_box_is_copied_across_columns_and_whole_columns_to_new_land(self):
        above = [self.block(CHEST[0], y, CHEST[2]) for y in (72, 73, 74)]
        self.worldkeep("copy", "--box", "10,72,19,30,74,19", "--offset", "-25,100,-30", "--yes")
        self.assertEqual([self.block(-5, y, -11) for y in (172, 173, 174)], above)
        self.assertEqual(self.worldkeep("find", "Food_Bread")["item_totals"], dict(Food_Bread=9))
        self.worldkeep("copy", area_of((0, 0)), "--offset", "650,0", "--yes", status=3)
        source = self.worldkeep("entities", area_of((0, 0)))["entities"]
        self.worldkeep(
            "copy", "--from-save", self.server, area_of((0, 0)), "--offset", "640,0", "--yes"
        )
        self.assertEqual(self.block(660, 73, 19), above[1])
        copies = self.worldkeep("entities", area_of((20, 0)))["entities"]
        self.assertEqual(
            [each["position"][0] - 640 for each in copies], [each["position"][0] for each in source]
        )
        self.assertFalse({each["uuid"] for each in copies} & {each["uuid"] for each in source})
        self.assertEqual(self.into()["columns"], 3)
        self.assertEqual(self.exported(), contents(self.universe))

    def test_untouched_keeps_all_that_may_have_been_built_on(self):
        with self.serving() as address, Client(address) as client:
            packed = client.load(column_at(0, 0), api.ENCODING_PACKED).content.packed
            client.put(column_at(9, 9), None, packed=packed)
            built = api.Write(address=column_at(9, 20), put=dict(packed=packed), edited=True)
            client.objects.Commit(api.CommitRequest(writes=[built]))
        self.assertEqual(
            self.worldkeep("prune", "--untouched", "--margin", 400, "--yes")["removed"], 0
        )
        report = self.worldkeep("prune", "--untouched", "--yes")
        self.assertEqual(set(self.stored()), {*self.saved(), (9, 20)})
        self.assertIn("9 imported columns stay", report["notes"][0])

    def test_blocks_and_a_margin_keep_columns_and_the_map_shows_the_rest(self):
        self.worldkeep("set-block", -5, 200, -5, "*My_Door_State_Definitions_Open")
        keep = ("prune", "--keep-blocks", "Nothing, my_door")
        preview = self.worldkeep(*keep, "--dry-run", "--map", "a.png")
        self.assertEqual(
            (preview["removed"], preview["notes"][0]), (8, 'no block there matches "Nothing"')
        )
        self.worldkeep(*keep, "--margin", 1, "--map", "b.png", "--yes")
        self.assertEqual(set(self.stored()), {(-1, -1), (-1, 0), (0, -1), (0, 0)})
        self.assertNotEqual((self.root / "a.png").read_bytes(), (self.root / "b.png").read_bytes())


if __name__ == "__main__":
    unittest.main()
