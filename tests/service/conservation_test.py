"""Real game servers trade coins while they and the service are killed, paused and restarted."""
import concurrent.futures
import itertools
import os
import random
import signal
import threading
import unittest
from pathlib import Path

import grpc
from harness import PROGRAM, Case, wait_until
from stubs import Client, api, column_at, document, field, live, live_rpc, rpc, worlds, worlds_rpc

COLUMNS = [column_at(x, 0, "market") for x in range(6)]
PLAYERS = [api.Address(player=dict(uuid=f"00000000-0000-0000-0000-{n:012}")) for n in (1, 2, 3)]
START = (100 * (2 * len(COLUMNS) + len(PLAYERS)), len(COLUMNS))


def coins_of(holder):
    [coins] = [each.value.document_value for each in holder.components if each.key == "Coins"]
    return coins.fields[0].value.int32_value


class Unfenced(rpc.ObjectsServicer, worlds_rpc.WorldsServicer, live_rpc.LeasesServicer):
    """Stands before the service, grants every claim, and lets the last writer win."""

    def __init__(self, client):
        self.client = client
        self.lock = threading.Lock()
        for stub, name in (
            (client.worlds, "ListWorlds"),
            (client.objects, "Publish"),
            (client.leases, "OpenLease"),
            (client.leases, "RenewLease"),
        ):
            setattr(self, name, lambda request, _, call=getattr(stub, name): call(request))

    def Claim(self, request, _):
        return self.client.objects.Load(
            api.LoadRequest(encoding=api.ENCODING_PACKED, addresses=request.targets)
        )

    def Commit(self, request, _):
        with self.lock:
            for write in request.writes:
                write.read.CopyFrom(self.client.load(write.address).revision)
            return self.client.objects.Commit(api.CommitRequest(writes=request.writes))


class Conservation(Case):
    def setUp(self):
        super().setUp()
        seed = int(os.environ.get("WORLDKEEP_TEST_SEED", 1))
        print("seed", seed)
        self.random = random.Random(seed)
        self.names = itertools.count(100 * seed)
        self.service = self.start_service()
        self.client = self.enterContext(Client(self.service.address))
        self.client.worlds.CreateWorld(worlds.CreateWorldRequest(world=dict(name="market")))
        coins = document("Coins", field("Count", int32_value=100))
        for x, column in enumerate(COLUMNS):
            place = document("Transform", document("Position", field("X", double_value=x * 32)))
            chest = dict(entries=[dict(holder=dict(components=[coins]))])
            mule = dict(holders=[dict(components=[coins, place])])
            self.client.put(column, column=dict(block_entities=chest, entities=mule))
        for player in PLAYERS:
            self.client.put(player, player=dict(components=[coins]))

    def trader(self, address):
        name = next(self.names)
        process = self.start(Path(PROGRAM).with_name("test-trader"), address, name)
        process.name = str(name)
        return process

    def census(self):
        """The revision, and at that revision the coins and the mules."""
        request = api.LoadRequest(encoding=api.ENCODING_PLAIN, addresses=COLUMNS + PLAYERS)
        coins = mules = 0
        for response in self.client.objects.Load(request):
            for each in response.objects:
                column = each.content.column
                holders = [entry.holder for entry in column.block_entities.entries]
                holders += (
                    column.entities.holders
                    if each.content.HasField("column")
                    else [each.content.player]
                )
                coins += sum(map(coins_of, holders))
                mules += len(column.entities.holders)
        return response.revision.number, (coins, mules)

    def watch(self, commits):
        """Counts again and again while that many commits are made."""
        until = self.census()[0] + commits
        while True:
            revision, found = self.census()
            self.assertEqual(found, START, f"at revision {revision}")
            if revision >= until:
                return

    def holders(self):
        return [
            each.holder for each in self.client.leases.ListClaims(live.ListClaimsRequest()).leases
        ]

    def test_the_total_never_changes(self):
        address = self.service.address
        traders = [self.trader(address) for _ in range(3)]
        troubles = ["kill", "pause", "restart", "revoke"] * int(
            os.environ.get("WORLDKEEP_TEST_ROUNDS", 5)
        )
        self.random.shuffle(troubles)
        for trouble in troubles:
            self.watch(15)
            for trader in traders:
                wait_until(lambda: trader.poll() is not None or trader.name in self.holders())
                self.assertIsNone(trader.poll())
            victim = self.random.randrange(len(traders))
            if trouble == "kill":
                traders[victim].kill()
                traders[victim] = self.trader(address)
            elif trouble == "pause":
                traders[victim].send_signal(signal.SIGSTOP)
                wait_until(lambda: traders[victim].name not in self.holders())
                self.watch(5)
                traders[victim].send_signal(signal.SIGCONT)
            elif trouble == "restart":
                self.service.kill()
                self.service.wait()
                self.service = self.start_service(listen=address)
                self.client = self.enterContext(Client(address))
            else:
                self.client.leases.RevokeClaims(
                    live.RevokeClaimsRequest(targets=self.random.sample(COLUMNS + PLAYERS, 3))
                )
        self.watch(15)
        print(len(troubles), "troubles,", self.census()[0], "commits")
        self.assertIn("lease_expired", self.log.read_text())

    def test_without_fencing_the_same_check_fails(self):
        proxy = grpc.server(concurrent.futures.ThreadPoolExecutor(16))
        servicer = Unfenced(self.client)
        rpc.add_ObjectsServicer_to_server(servicer, proxy)
        worlds_rpc.add_WorldsServicer_to_server(servicer, proxy)
        live_rpc.add_LeasesServicer_to_server(servicer, proxy)
        port = proxy.add_insecure_port("127.0.0.1:0")
        proxy.start()
        self.addCleanup(proxy.stop, None)
        with self.assertRaisesRegex(AssertionError, "at revision"):
            for _ in range(3):
                self.trader(f"127.0.0.1:{port}")
            self.watch(300)


if __name__ == "__main__":
    unittest.main()
