"""The commands, on a world of Luanti."""
import json
import unittest

from harness import contents, write
from luanti_maps import WorldCase, add_account, block, files_of, land, plain, rows, save_blocks
from web import pixel

CHEST = (1, 0, 2)


class Commands(WorldCase):
    def setUp(self):
        super().setUp()
        self.make_world(land())
        add_account(self.world, "alice")
        self.point = self.worldkeep("import", self.world)["snapshot"]

    def places(self, *arguments):
        return sorted(tuple(e["position"]) for e in self.worldkeep("find", *arguments)["found"])

    def test_an_edit_shows_in_blame_and_diff_and_is_rolled_back(self):
        self.assertEqual(self.places("default:apple"), [CHEST])
        self.worldkeep("set-block", *CHEST, "Empty")
        now, then = self.worldkeep("blame", *CHEST)["changes"]
        self.assertEqual((now["block"], now["items"]), ("air", {"default:apple": -5}))
        self.assertEqual(then["block"], "default:chest")
        self.assertIn("default:chest", json.dumps(self.worldkeep("diff", self.point)["objects"]))
        self.worldkeep("rollback", "--to", self.point, "--box", "1,0,2,1,0,2", "--yes")
        self.assertEqual(self.places("default:apple"), [CHEST])
        self.assertEqual(self.worldkeep("block", *CHEST)["param2"], 200)

    def test_land_that_was_never_generated_stays_so(self):
        for at in ((1, 17, 1), (17, 17, 1), (1, 500, 1)):
            self.refused("has not generated it", "set-block", *at, "default:stone")
        self.worldkeep("set-block", 500, 0, 0, "default:stone", status=1)
        self.refused("only Luanti", "set-block", 5, 5, 5, "ignore")
        self.worldkeep("copy", "--box", "0,-9,0,9,-1,9", "--offset", "0,30,0", "--yes")
        self.assert_blocks(rows(self.export()), land())

    def test_a_map_has_north_up_and_colours(self):
        save_blocks(self.world, {(0, 0, 5): block("default:water_source")})
        save_blocks(self.world, {(5, 0, 0): block("default:leaves")})
        self.worldkeep("import", self.world)

        def corners(*flags):
            left, top, width, height = self.worldkeep("map", "m.png", "--size", 96, *flags)["frame"]
            places = ((left + width // 12, top + height // 12),)
            places += ((left + width * 11 // 12, top + height * 11 // 12),)
            return [pixel((self.root / "m.png").read_bytes(), *at) for at in places]

        def strongest(colours):
            return ["rgb"[each.index(max(each))] for each in colours]

        self.assertEqual(strongest(corners()), ["b", "g"])
        write(self.root / "colors.txt", "# autumn\ndefault:leaves 200 20 20\n")
        self.assertEqual(strongest(corners("--colors", "colors.txt")), ["b", "r"])

    def test_a_migration_renames_nodes_and_items(self):
        steps = [
            {"op": "rename_block", "from": "default:stone", "to": "mod:rock"},
            {"op": "replace_value", "key": "Id", "from": "default:apple", "to": "mod:pear"},
        ]
        write(self.root / "plan.json", json.dumps(dict(steps=steps)))
        self.worldkeep("migrate", "plan.json", "--yes")
        blocks = rows(self.export())
        self.assertIn(b"\0\x08mod:rock", plain(blocks[3, -1, 3]))
        self.assertNotIn(b"default:stone", plain(blocks[3, -1, 3]))
        self.assertIn(b"\nItem mod:pear 5\n", plain(blocks[0, 0, 0]))

    def test_a_pattern_does_not_match_what_was_never_generated(self):
        step = {"op": "replace_block", "matching": "*", "to": "air"}
        write(self.root / "plan.json", json.dumps(dict(steps=[step])))
        self.worldkeep("migrate", "plan.json", "--yes")
        self.assertEqual([self.node(1, y, 1) for y in (-1, 17)], ["air", "ignore"])

    def test_a_copy_and_a_prefab_take_chests_and_objects_along(self):
        self.worldkeep("copy", "--box", "0,0,0,4,4,4", "--offset", "30,2,13", "--yes")
        self.worldkeep("prefab", "save", "hut.prefab.json", "--box", "0,0,0,4,4,4")
        self.worldkeep("prefab", "paste", "hut.prefab.json", 50, 1, 50, "--yes")
        self.worldkeep("copy", "--area", "0,0,31,31", "--offset", "320,0", "--yes")
        out, self.data = self.export(), self.root / "again"
        self.worldkeep("import", out)
        chests = [CHEST, (31, 2, 15), (51, 1, 52), (321, 0, 2), (351, 2, 15)]
        self.assertEqual(self.places("default:apple"), chests)
        self.assertEqual([self.worldkeep("block", *at)["param2"] for at in chests], [200] * 5)
        sheep = sorted(each["position"] for each in self.worldkeep("entities")["entities"])
        self.assertEqual(sheep, [[3, 1, 3], [33, 3, 16], [53, 2, 53], [323, 1, 3]])

    def test_metadata_and_objects_are_edited(self):
        [sheep] = self.worldkeep("entities")["entities"]
        self.worldkeep("entity", "set", sheep["uuid"], "StaticObject.State", "shorn", "--yes")
        self.worldkeep("block-entity", "set", *CHEST, "NodeMetadata.Fields.owner", "bob", "--yes")
        self.refused("Lock", "block-entity", "set", *CHEST, "Lock", "{}", "--yes")
        saved = plain(rows(self.export())[0, 0, 0])
        self.assertIn(b"mobs:sheep\0\0\0\5shorn", saved)
        self.assertIn(b"owner\0\0\0\3bob", saved)

    def test_a_fork_and_a_backup_are_worlds_of_luanti(self):
        self.worldkeep("fork", "trial")
        self.worldkeep("set-block", *CHEST, "air", "--world", "world")
        self.worldkeep("backup", "create", "backups")
        self.worldkeep("backup", "restore", "backups", "--world", "trial", "--as", "third", "--yes")
        outs = [self.export("--world", name) for name in ("trial", "third")]
        self.data = self.root / "restored"
        self.worldkeep("backup", "restore", "backups", "--yes")
        for out in (*outs, self.export("--world", "trial")):
            self.assert_blocks(rows(out), land())
            self.assertEqual(files_of(out), files_of(self.world))

    def test_a_universe_holds_worlds_of_both_games(self):
        universe = self.make_save()
        self.worldkeep("import", universe.parent, "--mirror", "--yes")
        self.worldkeep("import", self.world, "--mirror", "--yes")
        self.assertIn("with --world", self.worldkeep("export", "out", status=3)["left_out"][0])
        self.assertEqual(contents(self.root / "out"), contents(universe))
        self.assert_blocks(rows(self.export("--world", "world")), land())
        copy = ("copy", "--from", "default", "--world", "world", "--area", "0,0,9,9", "--yes")
        self.refused("Luanti", *copy)


if __name__ == "__main__":
    unittest.main()
