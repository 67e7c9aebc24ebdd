"""Claims, edits and both streams in each encoding, from generated stubs alone."""
import os
import struct
import unittest
from concurrent.futures import ThreadPoolExecutor

import grpc
from harness import Case
from stubs import Client, Views, api, cell, column_at, live, whole

HOME = column_at(0, 0, "demo")
ENCODINGS = (api.ENCODING_PACKED, api.ENCODING_PLAIN, api.ENCODING_HYTALE)


def place(update):
    return update.object.address.column.x, update.object.address.column.z


def view(x, z, radius, **more):
    return dict(centre=dict(x=x, z=z), radius=radius, **more)


def members(bson):
    """The raw values of a BSON document that has only documents, arrays and nulls, by key."""
    found, at = {}, 4
    while bson[at]:
        kind, end = bson[at], bson.index(0, at + 1)
        size = 0 if kind == 10 else struct.unpack_from("<i", bson, end + 1)[0]
        found[bson[at + 1 : end].decode()] = bson[end + 1 : end + 1 + size]
        at = end + 1 + size
    return found


def sections(bson):
    return list(
        members(members(members(members(bson)["Components"])["ChunkColumn"])["Sections"]).values()
    )


class Streams(Case):
    def setUp(self):
        super().setUp()
        self.demo = self.worldkeep("demo")
        self.client = self.enterContext(Client(self.enterContext(self.serving())))

    def watch(self, *views, encoding=api.ENCODING_PACKED, **more):
        stream = Views(self.client, world="demo", encoding=encoding, views=views, **more)
        self.addCleanup(stream.close)
        return stream

    def dig(self, block="Gold", y=33):
        return self.client.edit(HOME, cells=[dict(x=1, y=y, z=2, block=block)]).number

    def test_columns_come_nearest_first_and_once_and_absent_ones_when_they_are_made(self):
        stream = self.watch(view(3, 0, 1), view(3, 1, 1))
        columns, _ = stream.until()
        self.assertEqual(
            sorted(map(place, columns)), [(x, z) for x in (2, 3, 4) for z in (-1, 0, 1, 2)]
        )
        distances = [
            min((x - 3) ** 2 + (z - k) ** 2 for k in (0, 1)) for x, z in map(place, columns)
        ]
        self.assertEqual(distances, sorted(distances))
        self.assertEqual(
            {place(each)[0] for each in columns if each.object.HasField("absent")}, {4}
        )

        self.dig()  # out of view
        made = self.client.put(column_at(4, 0, "demo"), column={})
        [update], _ = stream.until(made.number)
        self.assertTrue(place(update) == (4, 0) and update.object.HasField("content"))
        stream.move(views=[view(4, 0, 1)])
        columns, unloaded = stream.until()
        self.assertEqual(
            ({place(each)[0] for each in columns}, len(columns), len(unloaded)), ({5}, 3, 6)
        )

    def test_only_what_changes_is_sent_in_each_encoding(self):
        streams = [self.watch(view(0, 0, 0), encoding=each) for each in ENCODINGS]
        for stream in streams:
            self.assertFalse(stream.until()[0][0].partial)
        revision = self.dig()
        updates = [update for stream in streams for update in stream.until(revision)[0]]
        self.assertEqual([update.partial for update in updates], [True] * 3)
        packed, plain, hytale = (update.object.content for update in updates)
        self.assertEqual(
            [(each.kind, each.section) for each in packed.packed.records],
            [(api.Records.KIND_SECTION, 1)],
        )
        [section] = plain.column.sections
        self.assertEqual((section.y, cell(section.blocks, 1 << 10 | 2 << 5 | 1)), (1, "Gold"))
        self.assertFalse(plain.column.heights or plain.column.HasField("entities"))
        now = sections(self.client.load(HOME, api.ENCODING_HYTALE).content.bson)
        self.assertEqual(sections(hytale.bson), [b"", now[1]] + [b""] * 8)

    def test_what_the_caller_has_is_not_sent_again(self):
        columns, _ = self.watch(view(0, 0, 3)).until()
        have = [
            dict(position=dict(zip("xz", place(each))), revision=each.object.revision)
            for each in columns
        ]
        have[1]["revision"] = dict(epoch=1, number=1)
        self.dig()
        again, _ = self.watch(view(0, 0, 3), have=have).until()
        self.assertEqual(
            [(place(each), each.partial) for each in again],
            [((0, 0), True), (place(columns[1]), False)],
        )

    def test_a_range_of_heights_leaves_out_other_sections_and_their_changes(self):
        self.dig("Ice", y=5)  # the first change marks the light of all sections up to the surface
        stream = self.watch(view(0, 0, 0, heights=dict(min=1, max=2)), encoding=api.ENCODING_PLAIN)
        [update], _ = stream.until()
        self.assertEqual([each.y for each in update.object.content.column.sections], [1, 2])
        self.assertEqual(stream.until(self.dig(y=5))[0], [])
        stream.move(views=[view(0, 0, 0)])
        self.assertEqual(len(stream.until()[0][0].object.content.column.sections), 10)

    def test_a_burst_of_moves_ends_on_the_last(self):
        stream = self.watch(view(100, 0, 0))
        for burst in range(500):
            for x in range(4):
                stream.move(views=[view(101 + 4 * burst + x, 0, 0)])
            self.assertEqual(place(stream.until()[0][-1]), (104 + 4 * burst, 0))

    def test_a_stream_of_the_past_stays_so_however_soon_it_moves(self):
        then = self.client.list_worlds().revision
        self.dig()
        for _ in range(200):
            stream = self.watch(view(100, 0, 0), as_of=then)
            stream.move(views=[view(0, 0, 0)])
            self.assertLessEqual(stream.until()[0][-1].object.revision.number, then.number)
            stream.close()

    def test_a_column_that_the_encoding_could_not_hold_never_comes_as_a_change(self):
        stream = self.watch(view(0, 0, 0), encoding=api.ENCODING_HYTALE)
        stream.until()
        for change in (lambda: self.dig(y=-1), self.dig):
            [update], _ = stream.until(change())
            self.assertIn("section -1", update.object.failed.message)

    def test_a_section_and_an_entity_are_committed_in_hytales_form(self):
        there = column_at(1, 0, "demo")
        ours = sections(self.client.load(HOME, api.ENCODING_HYTALE).content.bson)
        empty = b"\x16\0\0\0\x03Components\0\x05\0\0\0\0\0"
        before = self.client.load(there).content.column
        self.client.edit(
            there, sections=[dict(y=1, holder=dict(bson=ours[1]))], put_entities=[dict(bson=empty)]
        )
        after = self.client.load(there).content.column
        self.assertEqual(after.sections[1], self.client.load(HOME).content.column.sections[1])
        self.assertEqual(after.sections[0], before.sections[0])
        self.assertEqual(len(after.entities.holders), len(before.entities.holders) + 1)

    def test_a_column_beyond_the_size_of_a_message_streams(self):
        stream = self.watch(view(0, 0, 0), encoding=api.ENCODING_PLAIN)
        stream.until()
        books = [dict(key="Book", value=dict(bytes_value=os.urandom(1 << 20))) for _ in range(16)]
        revision = self.client.edit(
            HOME, put_entities=[dict(plain=dict(components=[each])) for each in books]
        )
        [update], _ = stream.until(revision.number)
        arrived = [
            each.components[0].value.bytes_value
            for each in update.object.content.column.entities.holders[-16:]
        ]
        self.assertEqual(arrived, [each["value"]["bytes_value"] for each in books])

    def test_ticking_cells_come_without_terrain_and_with_details_on_request(self):
        call = self.client.streams.WatchTicking(
            live.WatchTickingRequest(world="demo", details=True)
        )
        self.addCleanup(call.cancel)
        responses = whole(call)
        snapshot = [next(responses)]
        while not snapshot[-1].HasField("mark"):
            snapshot.append(next(responses))
        self.assertTrue(snapshot[0].afresh)
        cells = sum(len(each.started) for part in snapshot for each in part.columns)
        self.assertEqual(cells, self.demo["ticking_blocks"])
        oven = dict(plain=dict(components=[dict(key="Oven", value=dict(int32_value=200))]))
        self.client.edit(
            HOME, cells=[dict(x=1, y=-2, z=3, block="Oven", ticking=True, block_entity=oven)]
        )
        [column] = next(responses).columns
        self.assertEqual(column.started, [-2 << 10 | 3 << 5 | 1])
        [details] = column.details
        self.assertEqual(
            (column.names[details.block], details.block_entity.components[0].key), ("Oven", "Oven")
        )
        self.client.edit(HOME, cells=[dict(x=1, y=-2, z=3, ticking=False)])
        self.assertEqual(next(responses).columns[0].stopped, column.started)

    def test_a_claim_waits_for_the_hand_over_and_comes_with_the_last_save(self):
        first, second = self.client.lease("first"), self.client.lease("second")
        claimed = self.client.claim(first, HOME)
        self.assertIsNone(claimed.objects[0].WhichOneof("outcome"))
        self.assertIn(
            'by "first"',
            self.client.claim(second, HOME, mode="MODE_WAIT", wait_millis=1)
            .objects[0]
            .claimed.message,
        )
        quiet = self.client.leases.RenewLease(live.RenewLeaseRequest(lease=first))
        with ThreadPoolExecutor() as pool:
            asking = pool.submit(
                self.client.claim,
                second,
                HOME,
                mode="MODE_ASK",
                wait_millis=600_000,
                encoding=api.ENCODING_PLAIN,
            )
            news = self.client.leases.RenewLease(
                live.RenewLeaseRequest(lease=first, version=quiet.version)
            )
            self.assertEqual([(each.target, each.by) for each in news.asked], [(HOME, "second")])
            for sequence, release in ((1, []), (2, [HOME])):
                write = dict(
                    address=HOME,
                    read=claimed.revision,
                    put=dict(column=dict(heights=[sequence] * 1024)),
                )
                commit = api.CommitRequest(
                    lease=first, sequence=sequence, writes=[write], release=release
                )
                self.client.objects.Commit(commit)
        self.assertEqual(asking.result().objects[0].content.column.heights[0], 2)
        commit.sequence = 3
        with self.assertRaises(grpc.RpcError) as refusal:
            self.client.objects.Commit(commit)
        self.assertEqual(refusal.exception.code(), grpc.StatusCode.ABORTED)


if __name__ == "__main__":
    unittest.main()
