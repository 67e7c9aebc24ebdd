"""Loads of some heights or parts of a column, and what putting those back does."""
import unittest

import grpc
from harness import Case
from layouts import CHEST, parse
from stubs import Client, api, column_at, field, unzipped

HOME = column_at(0, 0, "demo")
SIGN = dict(plain=dict(components=[field("Sign", string_value="up here")]))


def named(message):
    return {each.name for each, _ in message.ListFields()} - {"components", "y"}


def places(column):
    return [(each.x, each.y, each.z) for each in column.block_entities.entries]


class Portions(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")
        self.client = self.enterContext(Client(self.enterContext(self.serving())))
        self.client.edit(HOME, cells=[dict(x=1, y=200, z=1, block="Sign", block_entity=SIGN)])
        self.whole = self.client.load(HOME).content.column

    def refused(self, cause, call, *arguments, **more):
        with self.assertRaises(grpc.RpcError) as caught:
            call(*arguments, **more)
        self.assertEqual(caught.exception.code(), grpc.StatusCode.INVALID_ARGUMENT)
        self.assertIn(cause, caught.exception.details())

    def test_heights_leave_out_other_sections_and_their_block_entities(self):
        only = dict(min_section=5, max_section=6)
        column = self.client.load(HOME, **only).content.column
        self.assertEqual(list(column.sections), self.whole.sections[5:7])
        self.assertEqual(places(column), [(1, 200, 1)])
        self.assertEqual(column.entities, self.whole.entities)
        compact = unzipped(self.client.load(HOME, api.ENCODING_COMPACT, min_section=8).content)
        self.assertEqual([each.y for each in compact.sections], [8, 9])
        packed = self.client.load(HOME, api.ENCODING_PACKED, **only).content.packed
        self.assertEqual({each.section for each in packed.records}, {0, 6})
        hytale = parse(self.client.load(HOME, api.ENCODING_HYTALE, **only).content.bson)
        sections = hytale["Components"]["ChunkColumn"]["Sections"]
        self.assertEqual([y for y, each in enumerate(sections) if each], [5, 6])
        claimed = self.client.claim(self.client.lease(), HOME, encoding="ENCODING_PLAIN", only=only)
        self.assertEqual(claimed.objects[0].content.column, column)

    def test_each_part_brings_its_fields_and_no_others(self):
        for part, of_column, of_sections in (
            ("SECTIONS", {"sections"}, set()),
            ("BLOCKS", {"sections"}, {"blocks", "rotation", "filler", "migration_version"}),
            ("FLUIDS", {"sections"}, {"fluids", "fluid_levels"}),
            ("TICKING", {"sections"}, {"ticking"}),
            ("SURFACE", {"heights", "tints"}, set()),
            ("ENVIRONMENTS", {"environments"}, set()),
            ("BLOCK_ENTITIES", {"block_entities"}, set()),
            ("ENTITIES", {"entities"}, set()),
        ):
            with self.subTest(part):
                column = self.client.load(HOME, parts=[f"PART_{part}"]).content.column
                self.assertEqual(named(column), of_column)
                self.assertEqual(column.components, self.whole.components)
                for name in of_column - {"sections"}:
                    self.assertEqual(getattr(column, name), getattr(self.whole, name))
                for section, whole in zip(column.sections, self.whole.sections):
                    self.assertEqual(named(section) - {"support"}, of_sections)
                    for name in of_sections:
                        self.assertEqual(getattr(section, name), getattr(whole, name))

    def test_putting_a_portion_back_never_loses_the_rest(self):
        before = self.client.list_worlds().revision
        for only in (dict(min_section=5), dict(max_section=3), dict(parts=["PART_BLOCKS"])):
            for encoding in (api.ENCODING_PLAIN, api.ENCODING_COMPACT, api.ENCODING_PACKED):
                content = self.client.load(HOME, encoding, **only).content
                request = api.CommitRequest(writes=[dict(address=HOME, read=before, put=content)])
                if encoding == api.ENCODING_PACKED:
                    self.refused("only a part", self.client.objects.Commit, request)
                else:
                    self.assertEqual(self.client.objects.Commit(request).revision, before)
        content = self.client.load(HOME, api.ENCODING_HYTALE_ZSTD, max_section=3).content
        request = api.CommitRequest(writes=[dict(address=HOME, read=before, put=content)])
        self.refused("only a part", self.client.objects.Commit, request)

        upper = self.client.load(HOME, min_section=5).content.column
        upper.block_entities.entries[0].y = 20
        self.refused("outside the sections", self.client.put, HOME, before, column=upper)
        del upper.block_entities.entries[:]
        upper.sections.add(y=2)
        self.refused("a section lies outside", self.client.put, HOME, before, column=upper)
        del upper.sections[-1]
        self.client.put(HOME, before, column=upper)
        left = places(self.client.load(HOME).content.column)
        self.assertEqual(left, [each for each in places(self.whole) if each != (1, 200, 1)])
        self.assertIn(CHEST, left)

    def test_a_portion_that_makes_no_sense_is_refused(self):
        load = self.client.load
        self.refused("lowest section is above", load, HOME, min_section=3, max_section=2)
        self.refused("no part 77", load, HOME, parts=[77])
        self.refused("cannot be divided", load, HOME, api.ENCODING_HYTALE, parts=["PART_BLOCKS"])


if __name__ == "__main__":
    unittest.main()
