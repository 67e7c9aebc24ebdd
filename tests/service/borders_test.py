"""Three game servers share a strip of land while they and the service are killed and paused."""
import collections
import concurrent.futures
import itertools
import os
import random
import signal
import threading
import unittest
import uuid
from pathlib import Path

import grpc
from harness import PROGRAM, Case, wait_until
from stubs import Client, api, column_at, document, field, live, plain, worlds

COLUMNS = [column_at(x, 0, "strip") for x in range(6)]
PLAYERS = [api.Address(player=dict(uuid=str(uuid.UUID(int=n)))) for n in (1, 2, 3)]
MOBS_OF_COLUMN = 5


class WithoutTheCheck(grpc.GenericRpcHandler):
    """Stands before the service, and lets a column's owner replace what it has not seen yet."""

    def __init__(self, client):
        self.client = client
        self.lock = threading.Lock()

    def commit(self, requests, context):
        request = api.CommitRequest.FromString(next(requests))
        with self.lock:
            for write in request.writes:
                if write.patch.HasField("replaces_entities"):
                    stored = self.client.load(write.address).content.column.entities.holders
                    write.patch.replaces_entities = len(stored)
            try:
                yield self.client.objects.Commit(request).SerializeToString()
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())

    def service(self, call):
        def forward(requests, context):
            answers = self.client.channel.stream_stream(call.method)(requests)
            context.add_callback(answers.cancel)
            try:
                yield from answers
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())

        is_commit = call.method.endswith("/Commit")
        return grpc.stream_stream_rpc_method_handler(self.commit if is_commit else forward)


class Borders(Case):
    def setUp(self):
        super().setUp()
        seed = int(os.environ.get("WORLDKEEP_TEST_SEED", 1))
        print("seed", seed)
        self.random = random.Random(seed)
        self.names = itertools.count(1000 * seed)
        self.service = self.start_service()
        self.client = self.enterContext(Client(self.service.address))
        self.client.worlds.CreateWorld(worlds.CreateWorldRequest(world=dict(name="strip")))
        items = itertools.count()

        def carrier(number, x):
            bag = dict(values=[dict(int32_value=next(items)) for _ in range(2)])
            place = [field("X", double_value=x), field("Z", double_value=16)]
            return dict(
                components=[
                    document("UUID", field("UUID", uuid_value=str(uuid.UUID(int=number)))),
                    document("Transform", document("Position", *place)),
                    document("Bag", field("Items", array_value=bag)),
                ]
            )

        for x, column in enumerate(COLUMNS):
            mobs = [carrier(100 * (x + 1) + n, x * 32 + n * 7) for n in range(MOBS_OF_COLUMN)]
            self.client.put(column, column=dict(entities=dict(holders=mobs)))
        for n, player in enumerate(PLAYERS):
            self.client.put(player, player=carrier(n + 1, 60 + n * 34))
        self.places = collections.defaultdict(set)
        _, self.everything = self.census()
        self.assertEqual(len(self.everything), 3 * (MOBS_OF_COLUMN * len(COLUMNS) + len(PLAYERS)))

    def server(self, address, share):
        name = next(self.names)
        process = self.start(Path(PROGRAM).with_name("test-wanderer"), address, share, name)
        process.name = str(name)
        return process

    def census(self, revision=None):
        """The revision, and how often each mob, player and item is stored at it."""
        revision = revision or self.client.list_worlds().revision
        letters = list(self.client.addresses(resources_of_world="strip", as_of=revision))
        found = collections.Counter()
        for each in self.client.stream(api.ENCODING_PLAIN, COLUMNS + PLAYERS + letters, revision):
            content = each.content
            if content.HasField("document"):
                letter = plain(content.document.fields)
                holders = [letter.get("Components") or dict(Item=letter["Value"])]
            elif content.HasField("player"):
                holders = [plain(content.player.components)]
            else:
                holders = [plain(holder.components) for holder in content.column.entities.holders]
            for holder in holders:
                if "Bag" in holder:
                    name = holder["UUID"]["UUID"]
                    found.update([name, *holder["Bag"]["Items"]])
                    self.places[name].add(holder["Transform"]["Position"]["X"] // 64)
                else:
                    found[holder["Item"]["Number"]] += 1
        return revision, found

    def check(self, revision=None):
        revision, found = self.census(revision)
        wrong = dict(lost=self.everything - found, twice=found - self.everything)
        self.assertFalse(any(wrong.values()), f"at revision {revision.number}: {wrong}")
        return revision

    def watch(self, commits):
        """Counts again and again while that many commits are made."""
        until = self.check().number + commits
        wait_until(lambda: self.check().number >= until)

    def holders(self):
        leases = self.client.leases.ListClaims(live.ListClaimsRequest()).leases
        return [each.holder for each in leases]

    def test_every_mob_and_item_is_there_once_at_every_revision(self):
        first = self.check()
        address = self.service.address
        servers = [self.server(address, share) for share in range(3)]
        rounds = int(os.environ.get("WORLDKEEP_TEST_ROUNDS", 4))
        troubles = ["kill", "pause", "restart", "freeze", "revoke"] * rounds
        self.random.shuffle(troubles)
        for trouble in troubles:
            self.watch(40)
            for server in servers:
                wait_until(lambda: server.poll() is not None or server.name in self.holders())
                self.assertIsNone(server.poll())
            share = self.random.randrange(len(servers))
            if trouble == "kill":
                servers[share].kill()
                servers[share] = self.server(address, share)
            elif trouble == "pause":
                servers[share].send_signal(signal.SIGSTOP)
                wait_until(lambda: servers[share].name not in self.holders())
                self.watch(10)
                servers[share].send_signal(signal.SIGCONT)
            elif trouble == "restart":
                self.service.kill()
                self.service.wait()
                self.service = self.start_service(listen=address)
                self.client = self.enterContext(Client(address))
            elif trouble == "freeze":
                self.service.send_signal(signal.SIGSTOP)
                threading.Timer(0.6, self.service.send_signal, [signal.SIGCONT]).start()
            else:
                targets = self.random.sample(COLUMNS + PLAYERS, 2)
                self.client.leases.RevokeClaims(live.RevokeClaimsRequest(targets=targets))
        self.watch(40)
        for server in servers:
            server.kill()
            server.wait()
        last = self.check()
        for number in range(first.number, last.number):
            self.check(api.Revision(epoch=last.epoch, number=number))
        crossed = [name for name, shares in self.places.items() if len(shares) > 1]
        print(len(troubles), "troubles,", last.number, "commits,", len(crossed), "have crossed")
        self.assertGreater(len(crossed), len(self.places) / 2)
        self.assertTrue({each.player.uuid for each in PLAYERS}.intersection(crossed))

    def test_without_the_check_of_a_hand_over_the_same_count_fails(self):
        proxy = grpc.server(concurrent.futures.ThreadPoolExecutor(64))
        proxy.add_generic_rpc_handlers([WithoutTheCheck(self.client)])
        port = proxy.add_insecure_port("127.0.0.1:0")
        proxy.start()
        self.addCleanup(proxy.stop, None)
        for share in range(3):
            self.server(f"127.0.0.1:{port}", share)
        with self.assertRaisesRegex(AssertionError, r"at revision \d+: {'lost': Counter\({"):
            self.watch(3000)


if __name__ == "__main__":
    unittest.main()
