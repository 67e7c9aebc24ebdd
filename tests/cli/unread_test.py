"""What cannot be read is kept, and each command that it could affect says so."""
import json
import unittest

from harness import bson, contents, differences, write
from layouts import CHEST, LayoutCase, parts, rewrite

HERE = "--area 0,0,0,0"
BOX = "--box 0,64,0,31,95,31 --no-air --yes"
COUNTS = ("stats", "fetch", "column 0 0", f"prune {HERE} --yes", f"prefab save p.json {BOX}")
OF_CELLS = (*COUNTS, "find Ice --blocks", "map m.png", "migrate cells.json --yes")
OF_HOLDERS = (*COUNTS, "find Ice --items", "find Ice --components", "components")
OF_HOLDERS += ("migrate values.json --yes",)
OF_ENTITIES = (*OF_HOLDERS, "entities", "map m.png --overlay entities")
OF_BLOCK_ENTITIES = (*OF_HOLDERS, "block 20 73 19")
EVERY = {*OF_CELLS, *OF_ENTITIES, *OF_BLOCK_ENTITIES, "ticking"}


def sealed(name, version, of_section=True):
    """Packs the component's content as a later game might."""

    def change(top, sections):
        holder = sections[2] if of_section else top
        holder[name] = dict(Version=version, Data=bson(holder[name])[::-1])

    return change


class Unread(LayoutCase):
    def setUp(self):
        super().setUp()
        for name, step in dict(
            cells=dict(op="rename_block", to="B") | {"from": "A"},
            values=dict(op="drop_component", component="A"),
        ).items():
            write(self.root / f"{name}.json", json.dumps(dict(steps=[step])))

    def changed_save(self, change, layout="0.7", before=None):
        world = self.new_save(layout, before)
        rewrite(world, lambda column, _: change(*parts(column)), only=(0, 0))
        return world

    def says(self, name, *command):
        self.assertIn(name, " ".join(self.worldkeep(*command, status=3)["left_out"]), command)

    def check(self, name, change, affected, layout="0.7", refused=()):
        world = self.changed_save(change, layout)
        self.assertIn(name, self.load(world, status=3)["left_out"][0])
        self.says(name, "import", world.parent.parent)  # also when nothing is new
        for line in refused:
            self.refused(name, *line.split())
        for line in affected:
            self.says(name, *line.split())
        for line in EVERY - {*affected, *refused}:
            self.worldkeep(*line.split())
        self.worldkeep("stats", "--area", "32,0,63,31")
        self.assertIn(name, json.dumps(self.worldkeep("verify")["warnings"]))
        self.assertEqual(differences(self.exported(), contents(world.parent.parent)), set())

    def test_blocks_of_a_later_version(self):
        refused = ("block 20 73 19", "set-block 20 73 19 Ice", "set-block 0 99 0 Empty")
        affected = (*OF_CELLS, "ticking", "map m.png --overlay entities")
        self.check("Block of version 8", sealed("Block", 8), affected, refused=refused)
        self.assertEqual(self.worldkeep("block", 0, 5, 0)["block"], "Rock_Stone")
        self.worldkeep("set-block", 5, 5, 5, "Empty")
        self.assertGreater(self.worldkeep("block", 5, 5, 5)["height"], 63)

    def test_blocks_under_another_name(self):
        def change(_, sections):
            sections[2]["Voxels"] = sections[2].pop("Block")

        self.load(self.changed_save(change), status=3)
        for line in (*OF_CELLS, "block 20 73 19"):
            self.says("Voxels of version 7", *line.split())
        self.refused("Voxels of version 7", "set-block", *CHEST, "Rock_Ice")

    def test_fluids_under_another_name(self):
        def change(_, sections):
            sections[2]["Liquid"] = sections[2].pop("Fluid") | dict(Data=b"\1" + bytes(99))

        self.load(self.changed_save(change), status=3)
        for line in (*COUNTS, "map m.png", "block 20 73 19"):
            self.says("Liquid", *line.split())

    def test_block_entities_under_another_name(self):
        def change(_, sections):
            sections[2]["Fixtures"] = sections[2].pop("BlockComponent")

        self.load(self.changed_save(change), status=3)
        for line in (*COUNTS, "block 20 73 19"):
            self.says("Fixtures", *line.split())
        self.refused("Fixtures", "block-entity", "get", *CHEST)

    def test_no_paste_or_edit_reaches_into_it(self):
        self.load(self.changed_save(sealed("Entity", 9)), status=3)
        entity = dict(Components=dict(Transform=dict(Position=dict(X=0.5, Y=0.5, Z=0.5))))
        prefab = dict(version=8, blockIdVersion=11, blocks=[])
        write(self.root / "p.json", json.dumps(prefab | dict(entities=[entity])))
        self.refused("Entity of version 9", "prefab", "paste", "p.json", 5, 70, 5, "--yes")
        self.load(self.changed_save(sealed("Block", 8)), status=3)
        part = dict(x=0, y=0, z=0, name="Gate", filler=1)  # its origin is in column 0,0
        write(self.root / "p.json", json.dumps(prefab | dict(blocks=[part])))
        self.worldkeep("set-block", 32, 94, 5, "Ice")
        self.worldkeep("set-block", 32, 94, 5, "Empty")
        self.worldkeep("prefab", "paste", "p.json", 32, 94, 5, "--yes")
        self.refused("Gate may have cells there", "set-block", 32, 94, 5, "Empty")

    def test_entities_of_a_later_version(self):
        refused = ("entity get 00000000-0000-4000-8000-000000000001",)
        self.check("Entity of version 9", sealed("Entity", 9), OF_ENTITIES, refused=refused)

    def test_entities_beside_something_unknown(self):
        def change(_, sections):
            sections[2]["Entity"]["Sleeping"] = bytes(3)

        self.check("Entity of version 0", change, OF_ENTITIES, "0.6")

    def test_the_columns_own_entities_under_another_key(self):
        def change(top, _):
            top["EntityChunk"] = dict(Packed=bson(top["EntityChunk"]))

        self.check("EntityChunk of version 0", change, OF_ENTITIES, "0.5")

    def test_block_entities_of_a_later_version(self):
        refused = ("set-block 20 73 19 Empty", "block-entity get 20 73 19")
        change = sealed("BlockComponent", 2)
        self.check("BlockComponent of version 2", change, OF_BLOCK_ENTITIES, refused=refused)

    def test_block_entities_with_other_keys(self):
        def change(_, sections):
            blocks = sections[2]["BlockComponent"]["Blocks"]
            blocks["20,9,19"] = blocks.popitem()[1]

        self.check("BlockComponent of version 0", change, OF_BLOCK_ENTITIES, "0.6")

    def test_another_kind_of_height_map_gets_a_note_and_takes_no_edit(self):
        world = self.changed_save(
            lambda top, _: top["HeightmapColumn"]["Heightmap"].update(Id="Tree")
        )
        self.assertIn("HeightmapColumn of version 0", self.load(world)["notes"][0])
        cell = self.worldkeep("block", *CHEST)
        self.assertEqual((cell["block"], cell["height"]), ("Furniture_Crude_Chest_Small", None))
        self.assertIn("HeightmapColumn", cell["notes"][0])
        self.refused("HeightmapColumn", "set-block", *CHEST, "Empty")
        self.assertEqual(differences(self.exported(), contents(world.parent.parent)), set())

    def test_a_diff_and_a_rollback_say_so_where_it_has_changed(self):
        for name, version in (("Entity", 9), ("BlockComponent", 2), ("Block", 8)):
            self.load(self.new_save("0.7"))
            self.worldkeep("snapshot", "create", "then")
            world = self.changed_save(sealed(name, version))
            save, said = world.parent.parent, f"{name} of version {version}"
            self.says(said, "import", save)
            self.says(said, "diff", "then")
            self.worldkeep("rollback", "--to", "then", "--area", "32,0,32,0", "--yes")
            for scope in (HERE.split(), ["--all"]):
                self.says(said, "rollback", "--to", "then", *scope, "--dry-run")
            if name == "Entity":
                self.says(
                    said, "export", "--into", save, "--as-of", "then", *HERE.split(), "--dry-run"
                )
            self.says(said, "rollback", "--to", "then", *HERE.split(), "--yes")
            self.assertEqual(self.worldkeep("diff", "then")["changed"], 0)

    def test_an_entity_that_may_have_walked_into_it_is_said_too(self):
        def leave(column, at):
            if at == (1, 0):
                parts(column)[0]["EntityChunk"]["Entities"].pop()

        self.load(self.new_save("0.7"))
        self.worldkeep("snapshot", "create", "then")
        self.says(
            "Entity", "import", self.changed_save(sealed("Entity", 9), before=leave).parents[1]
        )
        self.says("doubled or lost", "rollback", "--to", "then", "--area", "32,0,32,0", "--yes")

    def test_an_entity_for_such_a_section_goes_to_the_next_and_force_prunes(self):
        self.load(self.changed_save(sealed("Entity", 9)), status=3)
        [sheep, *_] = self.worldkeep("entities", "--area", "32,0,32,0")["entities"]
        position = json.dumps(dict(X=1.0, Y=70.0, Z=1.0))
        flags = ("Transform.Position", position, "--area", "32,0,32,0", "--yes")
        self.worldkeep("entity", "set", sheep["uuid"], *flags)
        sections = parts(self.exported_columns()[0, 0])[1]
        self.assertEqual(sections[2]["Entity"]["Version"], 9)
        self.assertEqual(len(sections[1]["Entity"]["Entities"]), 1)
        self.assertEqual(
            self.worldkeep("prune", *HERE.split(), "--force", "--yes", status=3)["removed"], 1
        )


if __name__ == "__main__":
    unittest.main()
