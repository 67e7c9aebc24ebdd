"""The two compressed encodings, against PLAIN and HYTALE."""
import io
import os
import struct
import unittest
from pathlib import Path

import grpc
import numpy
import zstandard
from harness import PLAYER, Case
from stubs import Client, api, column_at, plain_pb2, unzipped
from worldkeep.client import Section

HOME = column_at(0, 0, "demo")
SAVES = os.environ.get("WORLDKEEP_TEST_SAVES")


def values(cells):
    """Of a list in PLAIN."""
    return numpy.array(cells.palette)[numpy.array(cells.indices or [0] * 32768)]


def streamed(data):
    """A frame that does not state its size."""
    out = io.BytesIO()
    with zstandard.ZstdCompressor().stream_writer(out, closefd=False) as writer:
        writer.write(data)
    return out.getvalue()


class Compact(Case):
    def serve(self):
        self.client = self.enterContext(Client(self.enterContext(self.serving())))

    def put(self, column, pack=zstandard.compress):
        compact = pack(plain_pb2.Column(**column).SerializeToString())
        return self.client.put(HOME, self.client.load(HOME).revision, compact=compact)

    def expect_same(self, address):
        plain = self.client.load(address).content.column
        compact = unzipped(self.client.load(address, api.ENCODING_COMPACT).content)
        self.assertEqual([each.y for each in compact.sections], [each.y for each in plain.sections])
        for numbers, section in zip(plain.sections, map(Section, compact.sections)):
            for name in ("blocks", "rotation", "filler", "fluids"):
                if numbers.HasField(name):
                    cells = getattr(section, name)
                    decoded = numpy.array(cells.palette)[cells.indices.ravel()]
                    self.assertTrue((decoded == values(getattr(numbers, name))).all(), name)
            for name in ("local_light", "global_light"):
                light = getattr(section, name)
                self.assertEqual(light is not None, numbers.HasField(name))
                if light is not None:
                    self.assertTrue((light.ravel() == values(getattr(numbers, name))).all())
            self.assertEqual(list(numpy.flatnonzero(section.ticking)), numbers.ticking.cells)
            for name in ("fluid_levels", "support", "components", "migration_version"):
                self.assertEqual(getattr(section.message, name), getattr(numbers, name))
        words = [
            n for each in plain.environments.runs for n in (len(each.tops), *each.tops, *each.ids)
        ]
        self.assertEqual(compact.environments.run_bytes, struct.pack(f"<{len(words)}i", *words))
        for column in (plain, compact):
            column.ClearField("sections")
            column.environments.ClearField("runs")
            column.environments.ClearField("run_bytes")
        self.assertEqual(compact, plain)

    def expect_no_change_from_putting_back(self, addresses):
        before = self.client.list_worlds().revision
        for encoding in (api.ENCODING_COMPACT, api.ENCODING_HYTALE_ZSTD):
            writes = [
                api.Write(address=each.address, read=each.revision, put=each.content)
                for each in self.client.stream(encoding, addresses)
            ]
            answer = self.client.objects.Commit(api.CommitRequest(writes=writes))
            self.assertEqual(answer.revision, before)

    def test_it_says_what_plain_does_also_with_gaps_among_ids_wide_palettes_and_light(self):
        self.worldkeep("demo")
        self.serve()
        random = numpy.random.default_rng(1)
        light = dict(palette=[0, 0xF123, 7], indices=numpy.repeat(random.integers(0, 3, 4096), 8))
        names = [f"Block_{i}" for i in range(300)]
        sections = [
            dict(y=y, blocks=dict(palette=names[:count], indices=numpy.arange(32768) % count))
            for y, count in ((6, 300), (7, 257), (8, 5))
        ]
        sections.append(dict(y=9, local_light=light, global_light=dict(palette=[15])))
        self.client.put(HOME, self.client.load(HOME).revision, column=dict(sections=sections))
        # Taking out every cell of a block leaves a gap among the ids.
        for y, count in ((6, 300), (7, 257), (8, 5)):
            cells = [
                dict(x=i & 31, y=32 * y + (i >> 10), z=i >> 5 & 31, block="Block_0")
                for i in range(1, 32768, count)
            ]
            self.client.edit(HOME, cells=cells)
        self.client.put(HOME, self.client.load(HOME).revision, column=dict(sections=sections[3:]))
        self.assertTrue(self.client.load(HOME).content.column.sections[9].HasField("local_light"))
        self.expect_same(HOME)
        player = api.Address(player=dict(group="demo", uuid=PLAYER))
        self.expect_no_change_from_putting_back([HOME, column_at(1, 1, "demo"), player])

    @unittest.skipUnless(SAVES, "WORLDKEEP_TEST_SAVES is not set")
    def test_real_columns_lose_nothing(self):
        for save in ("dense", "built", "small"):
            self.data = self.root / save
            world = self.worldkeep("import", Path(SAVES) / save)["worlds"][0]
            self.serve()
            addresses = list(self.client.addresses(columns_of_world=world))
            for address in addresses[:: len(addresses) // 4]:
                self.expect_same(address)
            self.expect_no_change_from_putting_back(addresses[:: len(addresses) // 40])

    def test_hytale_zstd_is_hytale_and_a_frame_need_not_state_its_size(self):
        self.worldkeep("demo")
        self.serve()
        bson = self.client.load(HOME, api.ENCODING_HYTALE).content.bson
        frame = self.client.load(HOME, api.ENCODING_HYTALE_ZSTD).content.bson_zstd
        self.assertEqual(zstandard.decompress(frame), bson)
        self.assertLess(len(frame), len(bson) / 5)
        copy = column_at(50, 50, "demo")
        self.client.put(copy, bson_zstd=streamed(bson))
        self.assertEqual(self.client.load(copy, api.ENCODING_HYTALE).content.bson, bson)
        notes = dict(key="Notes", value=dict(string_value="x" * 5_000_000))
        self.put(dict(components=[notes]), streamed)
        self.assertEqual(
            len(self.client.load(HOME).content.column.components[-1].value.string_value), 5_000_000
        )

    def test_a_column_that_was_sent_before_is_sent_as_it_is_now(self):
        self.worldkeep("demo")
        self.worldkeep("fork", "twin")
        self.serve()
        twin = column_at(0, 0, "twin")
        for address, block in ((HOME, "Rock_Ice"), (twin, "Soil_Mud"), (HOME, "Empty")):
            for each in (HOME, twin):
                frame = self.client.load(each, api.ENCODING_HYTALE_ZSTD).content.bson_zstd
                bson = self.client.load(each, api.ENCODING_HYTALE).content.bson
                self.assertEqual(zstandard.decompress(frame), bson)
                part = self.client.load(each, api.ENCODING_COMPACT, min_section=2, max_section=2)
                self.assertEqual(len(unzipped(part.content).sections), 1)
                self.expect_same(each)
            before = self.client.load(address, api.ENCODING_COMPACT)
            self.client.edit(address, cells=[dict(x=1, y=70, z=1, block=block)])
            self.assertNotEqual(self.client.load(address, api.ENCODING_COMPACT), before)
            [past] = self.client.stream(api.ENCODING_COMPACT, [address], before.revision)
            self.assertEqual(past.content, before.content)

    def test_what_is_malformed_is_named_and_changes_nothing(self):
        self.worldkeep("demo")
        self.serve()
        before = self.client.list_worlds().revision

        def section(**fields):
            return dict(sections=[dict(y=1, **fields)])

        for cause, column, *pack in (
            ("has 5 bytes for its 32768", section(blocks=dict(palette=["A"], cells=bytes(5)))),
            ("has id 1", section(blocks=dict(palette=["A"], cells=b"\1" * 32768))),
            (
                "not both",
                section(filler=dict(palette=[0], cells=bytes(32768), indices=[0] * 32768)),
            ),
            ("ticking: has 3 bytes", section(ticking=dict(bits=bytes(3)))),
            ("light tree is malformed", section(local_light_tree=b"\1")),
            ("do not cover", dict(environments=dict(run_bytes=bytes(9)))),
            ("not a zstd frame", {}, lambda _: b"plain text"),
            ("broken zstd frame", section(), lambda data: zstandard.compress(data * 99)[:-2]),
            ("is not a Column", {}, lambda _: zstandard.compress(b"\xff")),
            ("at most 134217728", {}, lambda _: zstandard.compress(bytes(129 << 20))),
            ("more than 134217728", {}, lambda _: streamed(bytes(129 << 20))),
            ("too many parts", {}, lambda _: zstandard.compress(b"\x0a\0" * 10_000_000)),
        ):
            with self.subTest(cause), self.assertRaises(grpc.RpcError) as caught:
                self.put(column, *pack)
            self.assertEqual(caught.exception.code(), grpc.StatusCode.INVALID_ARGUMENT)
            self.assertRegex(caught.exception.details(), f"column 0,0.*{cause}")
        self.assertEqual(self.client.list_worlds().revision, before)


if __name__ == "__main__":
    unittest.main()
