"""A view that asks for cells gets little, and still has what a new load would give."""
import random
import unittest
import uuid

import numpy
from layouts import CHEST, LayoutCase, parse
from stubs import Client, Views, api, column_at, document, field, plain
from worldkeep.client import connect

HOME = column_at(0, 0)
ENCODINGS = [each for each in api.Encoding.values() if each]


def holder(*components):
    return dict(plain=dict(components=components))


def everything(column):
    """Its values, whatever the palettes and the order of lists."""
    message = column.message
    values = dict(
        maps=(list(message.heights), list(message.tints), message.environments),
        entities=list(message.entities.holders),
        block_entities={(e.x, e.y, e.z): e.holder for e in message.block_entities.entries},
        components={each.key: each.value for each in message.components},
    )
    for y, section in column.sections.items():
        for name in ("blocks", "rotation", "filler", "fluids"):
            cells = getattr(section, name)
            values[y, name] = numpy.array(list(map(hash, cells.palette)))[cells.indices].tobytes()
        for name in ("support", "fluid_levels", "ticking"):
            values[y, name] = getattr(section, name).tobytes()
        values[y, "light"] = section.message.local_light_tree, section.message.global_light_tree
        values[y, "components"] = list(section.message.components)
    return values


class CellChanges(LayoutCase):
    def serve(self, layout="0.5"):
        self.load(self.new_save(layout))
        self.address = self.enterContext(self.serving())
        self.client = self.enterContext(Client(self.address))

    def watch(self, encoding=api.ENCODING_PLAIN, view=None, **more):
        stream = Views(
            self.client, world="default", encoding=encoding, views=[view or {}], cells=True, **more
        )
        self.addCleanup(stream.close)
        return stream

    def change(self, stream, **cell):
        [update], _ = stream.until(self.client.edit(HOME, cells=[cell]).number)
        return update

    def test_one_block_costs_under_a_kilobyte_in_each_encoding_and_layout(self):
        for layout in ("0.5", "0.7"):
            self.serve(layout)
            for x, encoding in enumerate(ENCODINGS):
                stream = self.watch(encoding)
                stream.until()
                for y in (20, 300):
                    update = self.change(stream, x=x, y=y, z=2, block="Rock_Gold")
                    self.assertLess(update.ByteSize(), 1024)
                    self.assertIsNone(update.object.WhichOneof("outcome"))
                    [cell] = update.changes.cells
                    self.assertEqual((cell.x, cell.y, cell.z, cell.block), (x, y, 2, "Rock_Gold"))
                [height] = update.changes.heights
                self.assertEqual((height.map_cell, height.y), (64 + x, 300))

    def test_block_entities_come_in_the_encoding_of_the_stream_and_go(self):
        self.serve()
        streams = [self.watch(each) for each in (api.ENCODING_COMPACT, api.ENCODING_HYTALE_ZSTD)]
        for stream in streams:
            stream.until()
        at = dict(zip("xyz", CHEST))
        note = holder(field("Note", string_value="empty"))
        revision = self.client.edit(HOME, cells=[dict(at, block_entity=note)]).number
        compact, hytale = (
            each.until(revision)[0][0].changes.cells[0].block_entity for each in streams
        )
        self.assertEqual(plain(compact.plain.components), dict(Note="empty"))
        self.assertEqual(parse(hytale.bson), dict(Components=dict(Note="empty")))
        [cell] = self.change(streams[0], **at, block="Empty").changes.cells
        self.assertTrue(cell.HasField("block_entity"))
        self.assertIsNone(cell.block_entity.WhichOneof("kind"))

    def test_a_resumed_stream_gets_cells_and_one_of_some_heights_only_those(self):
        self.serve()
        had = self.client.load(HOME).revision
        for y in (20, 300):
            self.client.edit(HOME, cells=[dict(x=1, y=y, z=1, block="Rock_Gold")])
        [update], _ = self.watch(have=[dict(revision=had)]).until()
        self.assertEqual([each.y for each in update.changes.cells], [20, 300])
        low = dict(heights=dict(min=0, max=1))
        [update], _ = self.watch(view=low, have=[dict(low, revision=had)]).until()
        self.assertEqual([each.y for each in update.changes.cells], [20])

    def test_what_cells_cannot_say_comes_as_content(self):
        self.serve()
        stream = self.watch()
        stream.until()
        for column in (
            dict(sections=[dict(y=8, blocks=dict(palette=["Rock_Gold"]))]),
            dict(sections=[dict(y=8, local_light=dict(palette=[9]))]),
            dict(sections=[dict(y=8, components=[field("Mod", int32_value=1)])]),
            dict(tints=[7] * 1024),
            dict(remove_sections=[8]),
        ):
            revision = self.client.put(HOME, self.client.load(HOME).revision, column=column)
            [update], _ = stream.until(revision.number)
            self.assertTrue(update.object.HasField("content"), column)
            self.assertFalse(update.HasField("changes"))

    def random_change(self, chance, mobs):
        def cell():
            at = dict(x=chance.randrange(3), y=chance.choice([5, 70, 71, 150, 319]), z=0)
            return at | chance.choice(
                [
                    dict(block=chance.choice(["Empty", "Rock_Gold", "Plant_Grass"])),
                    dict(block="Stairs", rotation=chance.randrange(4)),
                    dict(fluid=dict(name="Water", level=chance.randrange(3))),
                    dict(ticking=chance.random() < 0.5),
                    dict(block_entity=holder(field("Count", int32_value=chance.randrange(3)))),
                ]
            )

        kind = chance.randrange(8)
        if kind == 0:
            mobs.append(str(uuid.UUID(int=chance.getrandbits(128))))
            return dict(
                edit=dict(
                    put_entities=[holder(document("UUID", field("UUID", uuid_value=mobs[-1])))]
                )
            )
        if kind == 1 and mobs:
            return dict(edit=dict(remove_entities=[mobs.pop()]))
        if kind == 2:
            text = "x" * chance.choice([1, 2, 2000])
            return dict(put=dict(column=dict(components=[field("Mod", string_value=text)])))
        if kind == 3:
            light = dict(palette=[chance.randrange(16)])
            support = bytes([chance.randrange(3)]) + bytes(32767)
            section = chance.choice(
                [dict(local_light=light, global_light=light), dict(support=support)]
            )
            return dict(put=dict(column=dict(sections=[dict(section, y=chance.choice([2, 4]))])))
        return dict(edit=dict(cells=[cell() for _ in range(chance.randrange(1, 4))]))

    def test_after_any_changes_the_copy_is_that_of_a_new_load(self):
        for seed, layout in enumerate(("0.5", "0.7")):
            self.serve(layout)
            chance, mobs, as_cells = random.Random(seed), [], 0
            counted = self.watch()
            counted.until()
            with connect(self.address) as client, client.watch("default", [(0, 0, 0)]) as views:
                next(views)
                for step in range(60):
                    change = self.random_change(chance, mobs)
                    revision = client.commit(views.columns[0, 0].write(**change))
                    if revision == views.revision:
                        continue
                    while views.revision.number < revision.number:
                        next(views)
                    as_cells += counted.until(revision.number)[0][0].HasField("changes")
                    copy, loaded = map(
                        everything, (views.columns[0, 0], client.load("default", 0, 0))
                    )
                    self.assertEqual(
                        [key for key in copy | loaded if copy.get(key) != loaded.get(key)],
                        [],
                        (seed, step, change),
                    )
            self.assertGreater(as_cells, 40)


if __name__ == "__main__":
    unittest.main()
