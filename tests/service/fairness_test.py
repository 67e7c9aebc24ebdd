"""What one client can take of the service's memory, threads and tables."""
import re
import unittest
from pathlib import Path

import grpc
from harness import Case, wait_until
from stubs import Client, api, cell, column_at, document, field, live
from worldkeep.proto import history_pb2 as history
from worldkeep.proto import history_pb2_grpc as history_rpc

Code = grpc.StatusCode
HOME = column_at(0, 0, "demo")
MIB = 1 << 20


def resource(name):
    return api.Address(group_resource=dict(name=name))


def peak_mib(service):
    status = Path(f"/proc/{service.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1024


def pillar(heights):
    water = dict(name="Water", level=1)
    return [dict(x=16_000, y=32 * y, block="Ice", rotation=1, fluid=water) for y in heights]


class Fairness(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def connect(self, service, token=None):
        return self.enterContext(Client(service.address, token))

    def frozen(self, service):
        """A client that takes next to nothing of a stream that it does not read."""
        options = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
        return self.enterContext(Client(service.address, options=options))

    def fails(self, code, text, call, *arguments, **more):
        with self.assertRaises(grpc.RpcError) as caught:
            call(*arguments, **more)
        self.assertEqual(caught.exception.code(), code)
        self.assertIn(text, caught.exception.details())

    def granted(self, call):
        """How many times it works before the client's share is used up."""
        for count in range(5000):
            try:
                call()
            except grpc.RpcError as error:
                self.assertEqual(error.code(), Code.RESOURCE_EXHAUSTED)
                self.assertIn("share", error.details())
                return count
        self.fail("there is no limit")

    def test_a_connection_gets_half_of_the_streams_and_a_token_three_quarters(self):
        game, other = (
            self.worldkeep("token", "create", name, "--role", "read")["token"] for name in "ab"
        )
        service = self.start_service("--max-streams", 200)
        streams = []

        def watcher(token):
            client = self.connect(service, token)

            def watch():
                stream = client.streams.WatchTicking(live.WatchTickingRequest(world="demo"))
                next(stream)
                streams.append(stream)

            return watch

        taken = [self.granted(watcher(token)) for token in (game, game, game, other)]
        self.assertEqual(taken, [100, 50, 0, 16])

    def test_holds_that_leak_leave_room_for_others_and_for_snapshots(self):
        service = self.start_service()
        leaker = history_rpc.HistoryStub(self.connect(service).channel)
        request = history.ResolveRequest(hold=True)
        self.assertEqual(self.granted(lambda: leaker.Resolve(request)), 1024)
        self.worldkeep("snapshot", "create", "evening")
        self.worldkeep("backup", "create", self.root / "backups")

    def test_what_a_server_watches_counts_against_its_share(self):
        service = self.start_service()
        client, other = self.connect(service), self.connect(service)
        lease = client.lease()
        names = iter(range(5000))

        def share(by, lease, columns):
            world = f"world {next(names)}"
            watch = [column_at(x, 0, world) for x in range(columns)]
            list(by.leases.Share(live.ShareRequest(lease=lease, world=world, watch=watch)))

        self.assertLess(self.granted(lambda: share(client, lease, 50_000)), 11)
        share(other, other.lease(), 1000)

    def test_readers_that_stop_stay_within_the_cap_and_give_way(self):
        service = self.start_service("--max-memory", 64, "--cache", 8)
        client = self.connect(service)
        client.put(resource("small"), file=bytes(2 * MIB))
        client.put(resource("large"), file=bytes(24 * MIB))
        self.assertEqual(len(client.load(resource("large")).content.file), 24 * MIB)
        before = peak_mib(service)

        def load(frozen, name):
            request = api.LoadRequest(encoding=api.ENCODING_PLAIN, addresses=[resource(name)])
            return frozen.objects.Load(request)

        large = load(self.frozen(service), "large")
        large.initial_metadata()
        crowd = self.frozen(service)
        calls = [load(crowd, "small") for _ in range(120)]
        for call in calls:
            call.initial_metadata()
        self.assertLess(peak_mib(service) - before, 80)
        self.assertTrue(client.load(HOME).HasField("content"))

        def loads_large():
            try:
                return client.load(resource("large")).content.file
            except grpc.RpcError as error:
                self.assertEqual(error.code(), Code.RESOURCE_EXHAUSTED)

        wait_until(loads_large)
        self.fails(Code.CANCELLED, "", list, large)

    def test_a_flood_of_large_commits_waits_at_the_client(self):
        service = self.start_service("--max-memory", 128, "--cache", 8)
        client = self.connect(service)
        before = peak_mib(service)
        requests = (
            api.CommitRequest(
                writes=[dict(address=resource(str(i)), put=dict(file=bytes(4 * MIB)))]
            )
            for i in range(80)
        )
        calls = [client.objects.Commit.future(request) for request in requests]
        self.assertEqual({call.code() for call in calls}, {Code.OK})
        self.assertLess(peak_mib(service) - before, 160)

    def test_a_save_overtakes_the_backlog_of_another_connection(self):
        service = self.start_service()
        editor, game = self.connect(service), self.connect(service)
        sections = [dict(y=y, blocks=dict(palette=["Ice"])) for y in range(10)]
        requests = [
            api.CommitRequest(
                writes=[
                    dict(address=column_at(x, z, "demo"), put=dict(column=dict(sections=sections)))
                    for z in range(100, 105)
                ]
            )
            for x in range(150)
        ]
        fills = [editor.objects.Commit.future(request) for request in requests]
        first = fills[0].result().revision.number
        saved = game.put(resource("note"), file=b"a").number
        self.assertEqual({each.code() for each in fills}, {Code.OK})
        self.assertLess(saved - first, 75)

    def test_a_small_request_cannot_stand_for_too_much(self):
        service = self.start_service()
        client = self.connect(service)
        far = column_at(500, 0, "demo")
        client.put(far, column={})
        limit = "limit of 2048"
        self.fails(Code.INVALID_ARGUMENT, limit, client.edit, far, cells=pillar(range(2049)))
        wet = [dict(y=y, fluids=dict(palette=["Water"])) for y in range(2049)]
        self.fails(Code.INVALID_ARGUMENT, limit, client.put, HOME, column=dict(sections=wet))
        commit = client.channel.unary_unary("/worldkeep.v1.Objects/Commit")
        self.fails(Code.INVALID_ARGUMENT, "too many parts", commit, b"\x12\x00" * 6_000_000)
        self.assertLess(peak_mib(service), 200)

        client.edit(far, cells=pillar(range(-350, 350)))
        self.assertIn("256 MiB in PLAIN", client.load(far).failed.message)
        self.assertTrue(client.load(far, api.ENCODING_PACKED).HasField("content"))

    def test_a_request_that_can_never_work_is_not_to_be_retried(self):
        client = self.connect(self.start_service())
        commit = client.channel.unary_unary("/worldkeep.v1.Objects/Commit")
        self.fails(Code.INVALID_ARGUMENT, "not UTF-8", commit, b"\x0a\x01\xff")
        self.fails(Code.INVALID_ARGUMENT, "128 MiB", commit, bytes(128 * MIB + 1))
        wait_until(lambda: self.log.read_text().count('"call_failed"') == 2)

    def test_an_edit_of_many_entities_and_block_entities_keeps_their_order(self):
        client = self.connect(self.start_service())
        far = column_at(0, 500, "demo")
        client.put(far, column={})

        def uuid(number):
            return f"00000000-0000-4000-8000-{number:012x}"

        def entity(number, tag):
            parts = [document("UUID", field("UUID", uuid_value=uuid(number))), document(tag)]
            return dict(plain=dict(components=parts))

        def chest(y, block):
            holder = dict(plain=dict(components=[document(block)]))
            return dict(y=y, z=16_000, block=block, block_entity=holder)

        client.edit(
            far,
            put_entities=[entity(number, "Old") for number in (1, 2, 3)],
            cells=[chest(y, "Old") for y in (1, 2, 3)],
        )
        client.edit(
            far,
            remove_entities=[uuid(1)],
            put_entities=[entity(1, "Back"), entity(3, "New"), entity(1, "Again")],
            cells=[chest(1, "New"), dict(y=2, z=16_000, block="Ice"), chest(1, "Again")],
        )
        column = client.load(far).content.column

        def tags(holders):
            return [each.key for one in holders for each in one.components if each.key != "UUID"]

        self.assertEqual(tags(column.entities.holders), ["Old", "New", "Again"])
        entries = column.block_entities.entries
        self.assertEqual([each.y for each in entries], [3, 1])
        self.assertEqual(tags(each.holder for each in entries), ["Old", "Again"])
        self.assertEqual(cell(column.sections[0].blocks, 2 * 1024), "Ice")


if __name__ == "__main__":
    unittest.main()
