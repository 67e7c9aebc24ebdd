"""A game server in Python, with generated stubs alone: campfire.py HOST:PORT.

It creates a world, claims and generates a column, and lights a fire for each line of its input,
which it then sees start ticking. The service may restart at any time.
"""
import sys
import threading
import time
import uuid
from typing import Any, Callable, Iterator

import grpc
from worldkeep.proto import live_pb2 as live
from worldkeep.proto import live_pb2_grpc as live_rpc
from worldkeep.proto import worldkeep_pb2 as api
from worldkeep.proto import worldkeep_pb2_grpc as rpc
from worldkeep.proto import worlds_pb2 as worlds
from worldkeep.proto import worlds_pb2_grpc as worlds_rpc

WORLD = "camp"
HOME = api.Address(column=dict(world=WORLD, x=0, z=0))


def patiently(call: Callable[[], Any]) -> Any:
    while True:
        try:
            return call()
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
                raise
            time.sleep(0.1)


def keep_alive(leases: Any, lease: int) -> None:
    request = live.RenewLeaseRequest(lease=lease)
    while True:
        request.version = patiently(lambda: leases.RenewLease(request)).version


def ticking_cells(streams: Any) -> Iterator[set[int]]:
    """The cells of our column that tick, at each mark."""
    request = live.WatchTickingRequest(world=WORLD, area=api.Area())
    cells: set[int] = set()
    while True:
        try:
            for response in streams.WatchTicking(request, wait_for_ready=True):
                if response.afresh:
                    cells.clear()
                    request.ClearField("resume")
                for column in response.columns:
                    kept = set() if column.whole else cells - set(column.stopped)
                    cells = kept | set(column.started)
                if response.HasField("mark"):
                    request.resume.CopyFrom(response.mark)
                    yield cells
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise


def main(address: str) -> None:
    channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
    objects, leases = rpc.ObjectsStub(channel), live_rpc.LeasesStub(channel)
    universe = worlds_rpc.WorldsStub(channel)
    if WORLD not in [each.name for each in universe.ListWorlds(worlds.ListWorldsRequest()).worlds]:
        universe.CreateWorld(worlds.CreateWorldRequest(world=dict(name=WORLD)))
    lease = leases.OpenLease(live.OpenLeaseRequest(holder="campfire")).lease
    threading.Thread(target=keep_alive, args=(leases, lease), daemon=True).start()
    claim = live.ClaimRequest(lease=lease, targets=[HOME], mode="MODE_ASK", wait_millis=60_000)
    [claimed] = leases.Claim(claim)

    def commit(sequence: int, **change: Any) -> None:
        write = api.Write(address=HOME, read=claimed.revision, **change)
        request = api.CommitRequest(
            writes=[write], request_id=uuid.uuid4().bytes, lease=lease, sequence=sequence
        )
        patiently(lambda: objects.Commit(request))  # with the same id, so it is applied once

    if claimed.objects[0].HasField("absent"):
        ground = dict(y=0, blocks=dict(palette=["Rock_Stone"]))
        commit(1, put=dict(column=dict(sections=[ground], heights=[31] * 1024)))
    marks = ticking_cells(live_rpc.StreamsStub(channel))
    for count, _ in enumerate(sys.stdin):
        commit(
            2 + count, edit=dict(cells=[dict(x=0, y=32 + count, z=0, block="Fire", ticking=True)])
        )
        cells = next(each for each in marks if (32 + count) << 10 in each)
        print(len(cells), "ticking", flush=True)
    threading.excepthook = lambda _: None  # the heartbeat is about to be refused
    leases.CloseLease(live.CloseLeaseRequest(lease=lease))


if __name__ == "__main__":
    main(sys.argv[1])
