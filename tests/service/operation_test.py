"""Tokens, TLS, caps, metrics, logs, the config file and stopping."""
import json
import os
import re
import shutil
import subprocess
import threading
import unittest
import urllib.request

import grpc
from harness import PROGRAM, Case, wait_until, write
from stubs import Client, Views, api, column_at, live, worlds
from worldkeep.proto import admin_pb2 as admin
from worldkeep.proto import history_pb2 as history
from worldkeep.proto import jobs_pb2 as jobs

HOME = column_at(0, 0, "demo")
ROLES = ["read", "write", "admin"]
# A call that is in neither list is taken to be an admin's.
READ = {"Load", "List", "ListWorlds", "ListClaims", "WatchViews", "WatchTicking"}
READ |= {"Resolve", "ReleaseHold", "ReadLog", "ListSnapshots", "DescribeHistory", "ListJobs"}
READ |= {"ListPublished", "CheckFiles", "Examine"}
READ |= {"Blame", "RankHolders", "ReadSettings", "NoteRepository", "FindPlayers"}
READ |= {"NoteOutcome", "DescribeHealth", "DescribeCaller"}
WRITE = {"Commit", "Publish", "CreateWorld", "OpenLease", "RenewLease", "CloseLease", "Claim"}
WRITE |= {"ForkTemporary", "DiscardWorld", "Share"}
METHODS = [
    method
    for module in (api, worlds, live, admin, history, jobs)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]


def code_of(channel, path, token=None):
    """Of a call with an empty request. On the wire, every kind of call is a stream."""
    metadata = [("authorization", f"Bearer {token}")] if token else []
    try:
        list(channel.stream_stream(path)(iter([b""]), metadata=metadata))
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK


def metric(service, name):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://{service.serving['metrics']}/metrics") as page:
        found = re.search(rf"^{re.escape(name)} (\S+)$", page.read().decode(), re.M)
    return float(found[1]) if found else 0


class Operation(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def token(self, role):
        return self.worldkeep("token", "create", role, "--role", role)["token"]

    def certificate(self):
        paths = self.root / "cert.pem", self.root / "key.pem"
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        )
        subprocess.run(
            [
                *command.split(),
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-out",
                paths[0],
                "-keyout",
                paths[1],
            ],
            check=True,
            capture_output=True,
        )
        return paths

    def test_every_call_is_refused_without_a_token_of_its_role(self):
        tokens = [self.token(role) for role in ROLES]
        refusals = {grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED}
        self.assertGreaterEqual(len(METHODS), 37)
        with self.serving() as address, Client(address) as client:
            for method in METHODS:
                path = f"/{method.containing_service.full_name}/{method.name}"
                needed = 0 if method.name in READ else 1 if method.name in WRITE else 2
                self.assertEqual(method.GetOptions().Extensions[api.role], needed + 1, path)
                for wrong in (None, "wk_guess"):
                    self.assertEqual(
                        code_of(client.channel, path, wrong), grpc.StatusCode.UNAUTHENTICATED, path
                    )
                for rank, token in enumerate(tokens):
                    self.assertEqual(
                        code_of(client.channel, path, token) in refusals,
                        rank < needed,
                        (path, rank),
                    )
            self.assertEqual(
                code_of(client.channel, "/grpc.health.v1.Health/Check"), grpc.StatusCode.OK
            )
        stored = self.log.read_bytes() + b"".join(
            path.read_bytes() for path in self.data.rglob("*") if path.is_file()
        )
        self.assertFalse(any(token[3:].encode() in stored for token in tokens))

    def test_the_command_uses_tls_and_a_token_and_a_revoked_one_ends_its_stream(self):
        cert, key = self.certificate()
        write(self.root / "admin", "\ufeff" + self.token("admin") + "\r\n")
        write(self.root / "read", self.token("read"))
        with self.serving("--tls-cert", cert, "--tls-key", key) as address:
            secure = ("--server", address, "--tls-ca", cert)
            reader, boss = (*secure, "--token-file", self.root / "read"), (
                *secure,
                "--token-file",
                self.root / "admin",
            )
            self.refused("without TLS", "stats", "--server", address)
            self.refused("with TLS", "stats", "--server", address, "--tls")
            self.refused("--token-file", "stats", *secure)
            self.refused("needs the role write", "set-block", 0, 0, 0, "Gold", *reader)
            follower = self.start(
                PROGRAM,
                "ticking",
                "--follow",
                "--json",
                *reader,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
            follower.stdout.readline()
            self.worldkeep("token", "revoke", "read", *boss)
            self.worldkeep("set-block", 0, 0, 0, "Gold", "--ticking", *boss)
            self.assertIn("revoked", json.loads(follower.stdout.read())["error"]["message"])
            self.assertEqual(
                [each["name"] for each in self.worldkeep("token", *boss)["tokens"]], ["admin"]
            )

    def test_listening_beyond_loopback_needs_both_tls_and_a_token(self):
        cert, key = self.certificate()
        self.refused(
            "needs a token",
            "serve",
            "--listen",
            "192.0.2.1:0",
            "--tls-cert",
            cert,
            "--tls-key",
            key,
        )
        self.token("admin")
        for cause, flags in (
            ("needs TLS", ("--listen", "192.0.2.1:0")),
            ("no whole certificate", ("--tls-cert", key, "--tls-key", cert)),
            ("absent.pem", ("--tls-cert", self.root / "absent.pem", "--tls-key", key)),
        ):
            result = self.raw("serve", "--data", self.data, *flags)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)

    def test_a_config_file_gives_the_flags_that_are_not_given(self):
        config = self.root / "etc/worldkeep.conf"
        text = '# the lobby\ndata = "../data"  # beside\nlisten = nonsense\n'
        text += "max_streams=7\nmetrics =\u00a0127.0.0.1:0\n"
        text += "insecure = false\n"
        for content in (
            text.encode(),
            text.replace("\n", "\r\n").encode(),
            text.encode("utf-8-sig"),
        ):
            write(config, content)
            service = self.start(
                PROGRAM,
                "serve",
                "--json",
                "--config",
                config,
                "--listen",
                "127.0.0.1:0",
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            service.serving = json.loads(service.stdout.readline())
            self.assertGreater(metric(service, "worldkeep_revision"), 0)
            service.terminate()
            service.wait()
        for line, cause in (
            ("lisen = x", 'no setting "lisen"'),
            ("cache = lots", "whole number"),
            ("insecure", "NAME = VALUE"),
            ("insecure = no way", "true or false"),
        ):
            write(config, f"\n{line}\n")
            result = self.raw("serve", "--config", config)
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, f"line 2: .*{cause}")
        write(config, text.encode("utf-16"))
        result = self.raw("serve", "--config", config)
        self.assertEqual(result.returncode, 2)
        self.assertIn("worldkeep.conf is not UTF-8; save it as UTF-8", result.stderr)

    def test_bounded_streams_and_memory_have_caps(self):
        with self.serving("--max-streams", 2, "--max-memory", 1) as address, Client(
            address
        ) as client:

            def watch(radius):
                stream = Views(
                    client,
                    world="demo",
                    encoding=api.ENCODING_PACKED,
                    views=[dict(centre=dict(x=900), radius=radius)],
                )
                self.addCleanup(stream.close)
                stream.until()

            watch(1)
            self.assertRaisesRegex(grpc.RpcError, "limit of 1 MiB", watch, 64)
            wait_until(
                lambda: code_of(client.channel, "/worldkeep.v1.Objects/Load")
                != grpc.StatusCode.RESOURCE_EXHAUSTED
            )
            big = api.Address(group_resource=dict(name="big"))
            client.put(big, file=bytes(1 << 20))  # streams cannot keep a commit out
            self.assertRaisesRegex(
                grpc.RpcError, "limit of 2 open streams", lambda: (watch(1), watch(1))
            )

    def test_bounded_a_reader_that_stops_holds_nobody_up_and_is_caught_up_from_storage(self):
        with self.serving() as address, Client(address) as client, Client(address) as other:
            stalled = Views(
                other, world="demo", encoding=api.ENCODING_PACKED, views=[dict(radius=0)]
            )
            self.addCleanup(stalled.close)
            stalled.until()
            revision = client.load(HOME).revision
            for _ in range(150):
                noise = dict(key="Noise", value=dict(bytes_value=os.urandom(1 << 20)))
                revision = client.put(HOME, revision, column=dict(components=[noise]))
            updates, _ = stalled.until(revision.number)
            self.assertLess(len(updates), 50)
            self.assertEqual(updates[-1].object.revision, revision)

    def test_ten_thousand_abrupt_disconnects_leave_no_subscription_or_lease(self):
        service = self.start_service("--metrics", "127.0.0.1:0")
        area = dict(min=dict(x=99), max=dict(x=99))
        for batch in range(100):
            with Client(service.address) as client:
                leases = [
                    client.leases.OpenLease.future(live.OpenLeaseRequest(timeout_millis=1000))
                    for _ in range(100)
                ]
                streams = [
                    client.streams.WatchTicking(live.WatchTickingRequest(world="demo", area=area))
                    for _ in leases
                ]
                for lease, stream in zip(leases, streams):
                    lease.result(), next(stream)
                client.claim(client.lease(millis=3000), column_at(batch, 9, "demo"))
                self.assertGreaterEqual(metric(service, "worldkeep_subscriptions"), 100)
        for name in ("subscriptions", "streams", "leases", "claims", "call_memory_bytes"):
            wait_until(lambda: metric(service, f"worldkeep_{name}") == 0)
        self.assertEqual(
            metric(service, 'worldkeep_calls_total{code="OK",method="OpenLease"}'), 10_100
        )

    def test_durable_a_stop_or_a_kill_under_load_loses_nothing_acknowledged(self):
        for name, status in (("terminate", 0), ("kill", -9)):
            service = self.start_service()
            acknowledged = []

            def commit(client, writer):
                try:
                    for count in range(1 << 20):
                        resource = api.Address(
                            world_resource=dict(world="demo", name=f"{name}/{writer}/{count}")
                        )
                        client.put(resource, file=b"x")
                        acknowledged.append(resource)
                except grpc.RpcError:
                    pass

            with Client(service.address) as client:
                stream = client.streams.WatchTicking(live.WatchTickingRequest(world="demo"))
                writers = [threading.Thread(target=commit, args=(client, n)) for n in range(8)]
                for writer in writers:
                    writer.start()
                wait_until(lambda: len(acknowledged) > 300)
                getattr(service, name)()
                self.assertEqual(service.wait(10), status)
                for writer in writers:
                    writer.join()
                self.assertRaises(grpc.RpcError, list, stream)
            with self.serving() as address, Client(address) as client:
                self.assertEqual(
                    [each.content.file for each in client.stream(api.ENCODING_PLAIN, acknowledged)],
                    [b"x"] * len(acknowledged),
                )
        events = [json.loads(line)["event"] for line in self.log.read_text().splitlines()]
        self.assertEqual(events[:2], ["serving", "stopping"])

    @unittest.skipUnless(shutil.which("grpcurl"), "grpcurl is not installed")
    def test_grpcurl_lists_and_calls_the_api(self):
        with self.serving() as address:
            listed = subprocess.check_output(["grpcurl", "-plaintext", address, "list"], text=True)
            ours = {name for name in listed.split() if not name.startswith("grpc.")}
            self.assertEqual(ours, {method.containing_service.full_name for method in METHODS})
            answer = subprocess.check_output(
                ["grpcurl", "-plaintext", address, "worldkeep.v1.Worlds/ListWorlds"]
            )
            self.assertEqual(json.loads(answer)["worlds"], [{"name": "demo", "id": 1}])


if __name__ == "__main__":
    unittest.main()
