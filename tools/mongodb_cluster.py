"""Usage: mongodb_cluster.py run BIN_DIR COMMAND... | step-down

`run` starts a MongoDB cluster on loopback: a config server, a router, a shard that is a replica set
of three and one of a single member. It runs the command with WORLDKEEP_TEST_MONGODB set to the
router's address and WORLDKEEP_TEST_MONGODB_BIN to BIN_DIR, and then stops the cluster and removes
its files. Within that command, `step-down` has the first shard's primary give way, and returns once
another has taken its place.
"""
import contextlib
import os
import secrets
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
PROGRAMS = "WORLDKEEP_TEST_MONGODB_BIN"
# The second lets tests make commands fail. The others keep it from reporting on itself.
PARAMETERS = ["diagnosticDataCollectionEnabled=false", "enableTestCommands=true"]
PARAMETERS_OF_8_3 = ["featureFlagOtelMetrics=false", "featureFlagTracing=false"]


def admin(host: str, command: str, value: Any = 1, login: Any = None, **options: Any) -> Any:
    settings = dict(login or {}, directConnection=True, serverSelectionTimeoutMS=500)
    with pymongo.MongoClient(host, **settings) as client:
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
    raise TimeoutError(f"gave up waiting for {what}: {failure}")


def primary_among(hosts: list[str], login: Any = None) -> str | None:
    return next((h for h in hosts if admin(h, "hello", login=login)["isWritablePrimary"]), None)


class Cluster(contextlib.ExitStack):
    def __init__(self, programs: Path) -> None:
        super().__init__()
        self.programs = programs
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="mongodb-")))
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.login: dict[str, Any] = {}
        # "db version v8.3.7"
        version = subprocess.check_output([programs / "mongod", "--version"], text=True).split()[2]
        is_late = [int(each) for each in version[1:].split(".")[:2]] >= [8, 3]
        parameters = PARAMETERS + PARAMETERS_OF_8_3 if is_late else PARAMETERS
        self.flags = [f"--setParameter={each}" for each in parameters]

    def run(self, host: str, command: Any) -> None:
        self.processes[host] = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        self.callback(self.enter_context(self.processes[host]).kill)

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
        self.run(f"127.0.0.1:{port}", command + self.flags)
        return f"127.0.0.1:{port}"

    def make_first_user(self, router: str) -> None:
        """There is none without access control."""

    def start(self, shards: dict[str, int], routers: int) -> list[str]:
        """Takes the number of members of each shard, and returns the routers."""
        sets = {"config": [self.launch("mongod", "--configsvr", "--replSet", "config")]}
        for name, size in shards.items():
            sets[name] = [
                self.launch("mongod", "--shardsvr", "--replSet", name) for _ in range(size)
            ]
        seeds = {name: f"{name}/{','.join(hosts)}" for name, hosts in sets.items()}
        for name, hosts in sets.items():
            wait_until(name, lambda: all(admin(host, "ping", 1, self.login) for host in hosts))
            members = [dict(_id=number, host=host) for number, host in enumerate(hosts)]
            admin(hosts[0], "replSetInitiate", dict(_id=name, members=members), self.login)
        entries = [self.launch("mongos", "--configdb", seeds["config"]) for _ in range(routers)]
        wait_until("routers", lambda: all(admin(host, "ping", 1, self.login) for host in entries))
        for name in shards:
            wait_until(name, lambda: primary_among(sets[name], self.login))
        self.make_first_user(entries[0])
        for name in shards:
            wait_until(name, lambda: admin(entries[0], "addShard", seeds[name], self.login))
        return entries


class SecuredCluster(Cluster):
    """Takes only TLS, and enforces privileges. `login` is that of a user who may do anything."""

    def __init__(self, programs: Path) -> None:
        super().__init__(programs)
        self.certificate = self.folder / "certificate.pem"
        key, both, shared = (self.folder / name for name in ("key.pem", "both.pem", "shared"))
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        request += " -subj /CN=cluster -addext subjectAltName=IP:127.0.0.1,DNS:127.0.0.1"
        files = ["-out", str(self.certificate), "-keyout", str(key)]
        subprocess.run(request.split() + files, check=True, capture_output=True)
        both.write_text(self.certificate.read_text() + key.read_text())
        shared.touch(0o600)
        shared.write_text(secrets.token_hex())
        self.flags += ["--tlsMode=requireTLS", "--tlsAllowConnectionsWithoutCertificates"]
        self.flags += [f"--tlsCertificateKeyFile={both}", f"--tlsCAFile={self.certificate}"]
        self.flags += [f"--keyFile={shared}"]
        self.login = dict(tls=True, tlsCAFile=str(self.certificate))

    def make_first_user(self, router: str) -> None:
        password = secrets.token_hex()
        admin(router, "createUser", "root", self.login, pwd=password, roles=["root"])
        self.login |= dict(username="root", password=password)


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
        (router,) = cluster.start(dict(first=3, second=1), routers=1)
        found = {ROUTER: f"mongodb://{router}", PROGRAMS: str(cluster.programs.resolve())}
        status = subprocess.call(sys.argv[3:], env=os.environ | found)
    return status


if __name__ == "__main__":
    sys.exit(main())
