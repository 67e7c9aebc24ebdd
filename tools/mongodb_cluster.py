"""Usage: mongodb_cluster.py run BIN_DIR COMMAND... | step-down

`run` starts a MongoDB cluster on loopback: a config server, a router, a shard that is a replica set
of three and one of a single member. It runs the command with WORLDKEEP_TEST_MONGODB set to the
router's address, and then stops the cluster and removes its files. Within that command,
`step-down` has the first shard's primary give way, and returns once another has taken its place.
"""
import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pymongo

ROUTER = "WORLDKEEP_TEST_MONGODB"
# The second lets tests make commands fail. The others keep it from reporting on itself.
PARAMETERS = (
    "diagnosticDataCollectionEnabled=false",
    "enableTestCommands=true",
    "featureFlagOtelMetrics=false",
    "featureFlagTracing=false",
)


def admin(host: str, command: str, value: Any = 1, **options: Any) -> Any:
    with pymongo.MongoClient(host, directConnection=True, serverSelectionTimeoutMS=500) as client:
        return client.admin.command(command, value, **options)


def wait_until(what: str, condition: Callable[[], object]) -> None:
    until = time.monotonic() + 120
    failure = None
    while time.monotonic() < until:
        try:
            if condition():
                return
        except pymongo.errors.PyMongoError as error:
            failure = error
        time.sleep(0.1)
    raise SystemExit(f"gave up waiting for {what}: {failure}")


def primary_among(hosts: list[str]) -> str | None:
    return next((host for host in hosts if admin(host, "hello")["isWritablePrimary"]), None)


class Cluster(contextlib.ExitStack):
    def __init__(self, programs: Path) -> None:
        super().__init__()
        self.programs = programs
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="mongodb-")))

    def launch(self, program: str, *flags: str) -> str:
        # The port stays bound, so that nothing else is given it before the server listens there.
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        port = str(holder.getsockname()[1])
        folder = self.folder / port
        folder.mkdir()
        command = [str(self.programs / program), "--bind_ip", "127.0.0.1", "--port", port]
        command += ["--nounixsocket", "--quiet", "--logpath", str(folder / "log"), *flags]
        if program == "mongod":
            command += ["--dbpath", str(folder), "--wiredTigerCacheSizeGB", "0.5"]
        command += [f"--setParameter={each}" for each in PARAMETERS]
        process = self.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        self.callback(process.kill)
        return f"127.0.0.1:{port}"

    def start(self) -> str:
        sets = {
            name: [self.launch("mongod", role, "--replSet", name) for _ in range(members)]
            for name, role, members in (
                ("config", "--configsvr", 1),
                ("first", "--shardsvr", 3),
                ("second", "--shardsvr", 1),
            )
        }
        seeds = {name: f"{name}/{','.join(hosts)}" for name, hosts in sets.items()}
        for name, hosts in sets.items():
            wait_until(name, lambda: all(admin(host, "ping") for host in hosts))
            members = [dict(_id=number, host=host) for number, host in enumerate(hosts)]
            admin(hosts[0], "replSetInitiate", dict(_id=name, members=members))
        router = self.launch("mongos", "--configdb", seeds.pop("config"))
        for name, seed in seeds.items():
            wait_until(name, lambda: primary_among(sets[name]) and admin(router, "addShard", seed))
        return f"mongodb://{router}"


def step_down() -> None:
    shards = admin(os.environ[ROUTER], "listShards")["shards"]
    hosts = next(each for each in shards if each["_id"] == "first")["host"].split("/")[1].split(",")
    wait_until("a primary", lambda: primary_among(hosts))
    old = primary_among(hosts)

    def has_given_way() -> bool:
        primary = primary_among(hosts)
        if primary is not None and primary == old:
            admin(primary, "replSetStepDown", 3, secondaryCatchUpPeriodSecs=2)
        return primary not in (None, old)

    wait_until("another primary", has_given_way)


def main() -> int:
    if sys.argv[1:] == ["step-down"]:
        step_down()
        return 0
    if len(sys.argv) < 4 or sys.argv[1] != "run":
        raise SystemExit(__doc__)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with Cluster(Path(sys.argv[2])) as cluster:
        status = subprocess.call(sys.argv[3:], env=os.environ | {ROUTER: cluster.start()})
    return status


if __name__ == "__main__":
    sys.exit(main())
