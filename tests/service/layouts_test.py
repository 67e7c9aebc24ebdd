"""The three encodings and the streams, on the layouts of game versions 0.6 and 0.7."""
import unittest

import grpc
from harness import bson
from layouts import (
    CHEST,
    LAYOUTS,
    LayoutCase,
    content,
    key_of,
    layout_of,
    parse,
    parsed_columns,
    parts,
)
from stubs import Client, Views, api, column_at

HOME = column_at(0, 0)
NINE = [column_at(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1)]


def names_by_height(environments, cell):
    names = {each.id: each.name for each in environments.names}
    runs = environments.runs[cell]
    return [names[runs.ids[sum(top < y for top in runs.tops)]] for y in range(320)]


def comparable(column):
    """Ids of environments and the order of holders are the layout's own, and 0.7 has no health."""
    return (
        column.sections,
        column.heights,
        column.tints,
        [names_by_height(column.environments, cell) for cell in range(0, 1024, 37)],
        sorted(map(str, column.entities.holders)),
        sorted(map(str, column.block_entities.entries)),
        {each.key for each in column.components} - {"BlockHealthChunk"},
    )


def merge(copy, update):
    """Applies an update in HYTALE to a parsed column."""
    new = parse(update.object.content.bson)
    if not update.partial:
        return new
    for name, component in new["Components"].items():
        if name == "ChunkColumn":
            old = copy["Components"][name]["Sections"]
            component = dict(Sections=[a or b for a, b in zip(component["Sections"], old)])
        copy["Components"][name] = component
    return copy


class Encodings(LayoutCase):
    def serve(self, layout):
        self.world = self.new_save(layout)
        self.load(self.world)
        self.client = self.enterContext(Client(self.enterContext(self.serving())))

    def hytale(self, address=HOME):
        return parse(self.client.load(address, api.ENCODING_HYTALE).content.bson)

    def test_plain_is_the_same_and_nothing_changes_by_being_put_back(self):
        self.serve("0.5")
        expected = [comparable(self.client.load(at).content.column) for at in NINE]
        for layout in LAYOUTS:
            self.serve(layout)
            self.assertTrue(
                [comparable(self.client.load(at).content.column) for at in NINE] == expected
            )
            revision, saved = self.client.list_worlds().revision, parsed_columns(self.world)
            for at in NINE:
                self.assertEqual(bson(self.hytale(at)), bson(saved[at.column.x, at.column.z]))
                for encoding in (api.ENCODING_PLAIN, api.ENCODING_PACKED, api.ENCODING_HYTALE):
                    found = self.client.load(at, encoding)
                    write = api.Write(address=at, read=found.revision, put=found.content)
                    self.client.objects.Commit(api.CommitRequest(writes=[write]))
                section = parts(self.hytale(at))[1][2]
                self.client.edit(
                    at, sections=[dict(y=2, holder=dict(bson=bson(dict(Components=section))))]
                )
            self.assertEqual(self.client.list_worlds().revision, revision)

    def test_a_reader_in_hytale_keeps_up_with_each_kind_of_change(self):
        for layout in ("0.6", "0.7"):
            self.serve(layout)
            view = dict(centre=dict(x=0, z=0))
            stream = Views(self.client, world="default", encoding=api.ENCODING_HYTALE, views=[view])
            self.addCleanup(stream.close)
            copy, partial = merge(None, stream.until()[0][0]), 0
            column = self.client.load(HOME).content.column
            column.entities.holders[0].components[1].value.document_value.fields[
                0
            ].value.document_value.fields[1].value.double_value = 200
            column.block_entities.entries[0].holder.components[0].key = "Crate"
            column.environments.runs[3].tops[0] = 150
            column.heights[9] = 7
            for field in ("entities", "block_entities", "environments", "heights"):
                read = self.client.load(HOME).revision
                revision = self.client.put(HOME, read, column={field: getattr(column, field)})
                [update], _ = stream.until(revision.number)
                copy, partial = merge(copy, update), partial + update.partial
                self.assertTrue(copy == self.hytale(), (layout, field))
            self.assertEqual((partial, layout_of(copy)), (4, layout))
            self.assertEqual(len(parts(copy)[1][6]["Entity"]["Entities"]), 1)
            self.assertEqual(content(copy)["heights"][9], 7)
            address = self.client.load(HOME, api.ENCODING_HYTALE)
            self.client.put(column_at(5, 5), bson=address.content.bson)
            again = self.client.load(column_at(5, 5)).content.column.environments
            self.assertEqual(names_by_height(again, 3), names_by_height(column.environments, 3))

    def test_a_section_in_hytale_brings_its_holders_unless_it_is_of_another_layout(self):
        self.serve("0.6")
        older = parts(self.hytale())[1][2]
        self.serve("0.7")
        before = content(self.hytale())
        section = parts(self.hytale())[1][2]
        del section["BlockComponent"]
        section["Entity"]["Entities"].pop()

        def put(y, components):
            self.client.edit(
                HOME, sections=[dict(y=y, holder=dict(bson=bson(dict(Components=components))))]
            )

        put(2, section)
        after = content(self.hytale())
        self.assertEqual(len(after["entities"]), len(before["entities"]) - 1)
        self.assertEqual(
            before["block_entities"].keys() - after["block_entities"].keys(), {str(key_of(*CHEST))}
        )
        with self.assertRaisesRegex(grpc.RpcError, "another version of the game"):
            put(8, older)
        put(8, dict(Block=older["Block"], Fluid=older["Fluid"]))
        self.assertEqual(layout_of(self.hytale()), "0.7")
        self.assertEqual(content(self.hytale())["heights"][19 << 5 | 20], 73 + 6 * 32)


if __name__ == "__main__":
    unittest.main()
