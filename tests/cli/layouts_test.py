"""Saves of game versions 0.6 and 0.7 give what the same world gives in the layout of 0.5."""
import json
import unittest

from harness import contents, differences, write
from layouts import (
    CHEST,
    LAYOUTS,
    NO_HEIGHT,
    LayoutCase,
    content,
    convert,
    key_of,
    layout_of,
    parsed_columns,
    parts,
    position,
    read_map,
    rewrite,
)

QUESTIONS = (
    "fetch",
    "ticking --blocks --cells",
    "entities --limit 5",
    "entities --where Text=Sheep",
    "find Food_Bread",
    "find ItemContainerBlock --components",
    "find Nameplate --components --limit 4",
    "find Ore_* --blocks",
    "map map.png --overlay entities",
    "verify",
    "block 20 73 19",
    "block -21 66 42",
    "block 40 3 -7",
    "block -1 319 -1",
    "block-entity get 20 73 19",
)
SIZES = {"seconds", "columns_per_second"}


def first_entity(world, at):
    return parts(parsed_columns(world)[at])[0]["EntityChunk"]["Entities"][0]


def uuid_of(entity):
    return entity["Components"]["UUID"]["UUID"]


class SameAnswers(LayoutCase):
    def answers(self):
        found = {}
        for line in QUESTIONS:
            answer = self.worldkeep(*line.split())
            found[line] = {key: each for key, each in answer.items() if key not in SIZES}
        stats = self.worldkeep("stats", "--blocks")
        found["stats"] = {key: stats[key] for key in ("entities", "most_entities", "block_totals")}
        self.worldkeep(
            "prefab", "save", "p.json", "--box", "-25,60,10,25,80,45", "--no-air", "--yes"
        )
        return found, (self.root / "map.png").read_bytes(), (self.root / "p.json").read_text()

    def test_each_command_answers_alike_and_the_export_is_the_save(self):
        self.load(self.new_save("0.5"))
        expected, size = self.answers(), self.worldkeep("stats")["bytes"]
        self.assertEqual(expected[0]["find Food_Bread"]["item_totals"], {"Food_Bread": 2 * 3})
        self.assertTrue(json.loads(expected[2])["entities"])
        for layout in LAYOUTS:
            world = self.new_save(layout)
            self.assertEqual(self.load(world)["kept_payloads"], 0)
            self.assertEqual(self.answers(), expected, layout)
            self.assertEqual(differences(self.exported(), contents(world.parent.parent)), set())
            self.assertLess(self.worldkeep("stats")["bytes"], size * 1.1)

    def test_edits_give_the_same_content_in_the_columns_own_layout(self):
        old = self.new_save("0.5")
        sheep = uuid_of(first_entity(old, (0, 0)))
        write(self.root / "lock.json", '{"Components": {"Lock": {"Code": 1}}}')
        steps = [
            dict(op="replace_value", key="Id", to="Food_Pie") | {"from": "Food_Bread"},
            dict(op="replace_block", matching="Wood_*", to="Empty"),
            dict(op="drop_component", component="Nameplate"),
        ]
        write(self.root / "plan.json", json.dumps(dict(steps=steps)))
        edits = (
            "prefab save chest.json --box 20,73,19,20,73,19 --no-entities --yes",
            "set-block 20 73 19 Empty",
            "prefab paste chest.json -3 200 40 --yes",
            "set-block 33 300 1 Rock_Ice --ticking",
            "block-entity put 33 300 1 lock.json --yes",
            f"entity set {sheep} Transform.Position.Y 400.5 --yes",
            f"entity set {sheep} Transform.Position.X -7.5 --yes",
            "migrate plan.json --yes",
        )

        def edited(world):
            self.load(world)
            for line in edits:
                self.worldkeep(*line.split())
            return self.exported_columns()

        expected = {at: content(each) for at, each in edited(old).items()}
        self.assertIn("Food_Pie", str(expected[-1, 1]["block_entities"][str(key_of(-3, 200, 40))]))
        self.assertEqual(expected[1, 0]["heights"][33], 300)
        for layout in LAYOUTS:
            world = self.new_save(layout)
            before, after = parsed_columns(world), edited(world)
            for at, column in after.items():
                self.assertEqual(content(column), expected[at], (layout, at))
                self.assertEqual(layout_of(column), layout_of(before[at]))
                for was, now in zip(parts(before[at])[1], parts(column)[1], strict=True):
                    self.assertEqual(now.get("Environment"), was.get("Environment"))
                    if layout_of(column) == "0.7":
                        self.assertEqual(now["Block"]["Data"][-8:], was["Block"]["Data"][-8:])

    def test_a_place_without_blocks_has_no_height_in_07_and_0_before(self):
        shaft = [dict(x=0, y=y, z=0, name="Empty") for y in range(320)]
        write(self.root / "shaft.json", json.dumps(dict(version=8, blocks=shaft)))
        for layout, shown, stored in (("0.6", 0, 0), ("0.7", None, NO_HEIGHT)):
            self.load(self.new_save(layout))
            self.worldkeep("prefab", "paste", "shaft.json", 5, 0, 0, "--yes")
            self.assertEqual(self.worldkeep("block", 5, 0, 0)["height"], shown)
            top = parts(self.exported_columns()[0, 0])[0]
            apart = top.get("HeightmapColumn", {}).get("Heightmap", {}).get("Height")
            self.assertEqual(read_map(apart or top["BlockChunk"]["Data"][1:])[0][5], stored)

    def test_an_entity_that_has_crossed_a_border_exists_once_also_across_an_update(self):
        sheep = first_entity(self.new_save("0.5"), (0, 0))
        position(sheep).update(X=40.5, Y=130.0)

        def walk(column, at):
            entities = parts(column)[0]["EntityChunk"]["Entities"]
            entities[:] = [each for each in entities if uuid_of(each) != uuid_of(sheep)]
            entities += [sheep] if at == (1, 0) else []

        for then, now in (("0.6", "0.6"), ("0.5", "0.7"), ("0.7", "0.7")):
            for area in ("0,0,0,0", "32,0,32,0"):
                self.load(self.new_save(then))
                self.worldkeep("snapshot", "create", "then")
                live = self.new_save(now, before=walk)
                self.worldkeep("import", live.parent.parent)
                counts = self.worldkeep("diff", "then")["counts"]
                self.assertEqual((counts["entities added"], counts["entities removed"]), (1, 1))
                flags = ("--area", area, "--yes")
                self.worldkeep("export", "--into", live.parent.parent, "--as-of", "then", *flags)
                self.worldkeep("rollback", "--to", "then", *flags)
                for result in (self.exported_columns(), parsed_columns(live)):
                    places = [
                        at
                        for at, each in result.items()
                        if repr(sheep) in content(each)["entities"]
                    ]
                    self.assertEqual(places, [(1, 0)], (then, now, area))
                    self.assertEqual(repr(result).count(repr(uuid_of(sheep))), 1)
                    self.assertLessEqual(set(map(layout_of, result.values())), {then, now})


class OpenForms(LayoutCase):
    """What the sources on these versions leave open."""

    def check(self, change, layout="0.7"):
        """After `change` to column 0,0 all is still read, and exported as it came."""
        world = self.new_save(layout)
        self.load(world)
        expected = self.worldkeep("fetch"), self.worldkeep("block", *CHEST)
        rewrite(world, lambda column, _: change(*parts(column)), only=(0, 0))
        self.assertEqual(self.load(world)["kept_payloads"], 0)
        for key in ("entities", "block_entities", "ticking_blocks"):
            self.assertEqual(self.worldkeep("fetch")[key], expected[0][key])
        self.assertEqual(self.worldkeep("block", *CHEST), expected[1])
        self.assertEqual(differences(self.exported(), contents(world.parent.parent)), set())

    def move_a_sheep_up(self):
        sheep = self.worldkeep("entities", "--area", "0,0,0,0")["entities"][0]["uuid"]
        self.worldkeep("entity", "set", sheep, "Transform.Position.Y", 250.0, "--yes")
        return parts(self.exported_columns()[0, 0])

    def test_an_empty_component_may_have_any_form_and_a_version_of_0(self):
        def change(_, sections):
            empties = ({}, dict(Version=0), dict(Entities=[]), dict(Entities={}), dict(Blocks=[]))
            for section, empty in zip(sections[5:], empties):
                section.update(Entity=empty, BlockComponent=empty)
            for name in ("Entity", "BlockComponent", "Environment"):
                sections[2][name] = dict(Version=0) | sections[2][name]
            reordered = dict(reversed(sections[2].items()))
            sections[2].clear()
            sections[2].update(reordered)

        self.check(change)
        self.assertEqual(len(self.move_a_sheep_up()[1][7]["Entity"]["Entities"]), 1)

    def test_the_list_of_entities_may_have_another_key_which_is_used_for_adding(self):
        def change(_, sections):
            sections[2]["Entity"] = dict(Holders=sections[2]["Entity"]["Entities"])

        self.check(change)
        self.assertEqual(list(self.move_a_sheep_up()[1][7]["Entity"]), ["Holders"])

    def test_a_section_may_be_null_or_lack_components(self):
        def change(top, sections):
            top["ChunkColumn"]["Sections"][7] = top["ChunkColumn"]["Sections"][9] = None
            del sections[8]["Fluid"], sections[8]["Environment"]

        self.check(change)
        self.assertIsNone(self.worldkeep("block", 0, 270, 0)["environment"])
        sections = self.move_a_sheep_up()[1]
        self.assertEqual(sections[7]["Block"], dict(Version=7, Data=b"\0\0\0\x0b" + bytes(21)))
        self.assertIsNone(sections[9])

    def test_holders_may_lie_in_both_places_and_in_another_section(self):
        def change(top, sections):
            sheep = sections[2]["Entity"]["Entities"]
            top["EntityChunk"] = dict(Entities=[sheep.pop()])
            sections[9]["Entity"] = dict(Entities=[sheep.pop()])
            chest = sections[2].pop("BlockComponent")["Blocks"].popitem()[1]
            top["BlockComponentChunk"] = dict(BlockComponents={str(key_of(*CHEST)): chest})

        self.check(change, "0.6")
        self.worldkeep("set-block", 1, 1, 1, "Rock_Ice")
        top, sections = parts(self.exported_columns()[0, 0])
        self.assertEqual(len(top["EntityChunk"]["Entities"] + sections[9]["Entity"]["Entities"]), 2)

    def test_names_records_and_heights_may_be_in_any_order_at_little_cost(self):
        self.load(self.new_save("0.5"))
        size, chest = self.worldkeep("stats")["bytes"], self.worldkeep("block", *CHEST)
        for arrange in (sorted, lambda each: list(each)[::-1]):
            world = self.new_save("0.5")
            rewrite(world, lambda column, at: convert(column, "0.7", at[0], arrange))
            self.load(world)
            self.assertEqual(self.worldkeep("block", *CHEST), chest)
            self.assertEqual(differences(self.exported(), contents(world.parent.parent)), set())
            self.assertLess(self.worldkeep("stats")["bytes"], size * 1.1)

    def test_an_environment_may_be_written_in_a_roundabout_way(self):
        def change(_, sections):  # a name twice, a run that changes nothing, and a spare record
            sections[9]["Environment"]["Data"] = b"\2\0\1A\0\1A\2\2\1\x09\0\1\0\0" + bytes(128)

        self.check(change)
        self.assertEqual(self.worldkeep("block", 0, 300, 0)["environment"], "A")

    def test_a_replaced_block_loses_its_damage(self):
        cell, other = str(key_of(*CHEST) & 32767), "7"
        damage = {key: dict(Health=0.5) for key in (cell, other)}
        self.check(lambda _, sections: sections[2].update(BlockHealthSection=dict(Health=damage)))
        self.worldkeep("set-block", *CHEST, "Empty")
        health = parts(self.exported_columns()[0, 0])[1][2]["BlockHealthSection"]
        self.assertEqual(health, dict(Health={other: dict(Health=0.5)}))


if __name__ == "__main__":
    unittest.main()
