"""The C++ client, when the way to the service falls silent, moves or is not to be trusted."""
import concurrent.futures
import contextlib
import fcntl
import json
import os
import socket
import struct
import subprocess
import threading
import unittest

from harness import PROGRAM, Case, wait_until

PING = b"\0\0\x08\x06\0\0\0\0\0"  # the head of that frame of HTTP/2


def in_background(work, *arguments):
    def quietly():
        with contextlib.suppress(OSError):
            work(*arguments)

    threading.Thread(target=quietly, daemon=True).start()


class Relay:
    """Passes connections on to a service, and counts them."""

    def __init__(self, test, target, at=("127.0.0.1", 0)):
        host, port = target.split(":")
        self.target = host, int(port)
        self.listener = socket.create_server(at)
        self.port = self.listener.getsockname()[1]
        self.address = f"{at[0]}:{self.port}"
        self.pairs = []
        self.pings = self.ends = 0
        self.silent = 0  # so many of the first pass nothing
        test.addCleanup(self.close)
        in_background(self.accept)

    def accept(self):
        while True:
            pair = self.listener.accept()[0], socket.create_connection(self.target)
            self.pairs.append(pair)
            for source, sink in (pair, pair[::-1]):
                in_background(self.copy, len(self.pairs), source, sink)

    def copy(self, number, source, sink):
        while data := source.recv(1 << 16):
            if number > self.silent:
                sink.sendall(data)
                self.pings += data.count(PING)
        self.ends += 1

    def close(self):
        for each in (self.listener, *sum(self.pairs, ())):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


class NameServer:
    """Answers every name with `host`, or that there is none, and counts the queries for it."""

    def __init__(self, test, host):
        self.host = host
        self.queries = 0
        self.socket = test.enterContext(socket.socket(type=socket.SOCK_DGRAM))
        self.socket.bind(("127.0.0.1", 0))
        self.url = f"dns://127.0.0.1:{self.socket.getsockname()[1]}"
        in_background(self.answer)

    def answer(self):
        while True:
            query, client = self.socket.recvfrom(512)
            question = query[12 : query.index(b"\0", 12) + 5]
            host, record = self.host, b""
            if question.endswith(b"\0\1\0\1"):
                self.queries += 1
                if host:
                    record = b"\xc0\x0c" + struct.pack(">HHIH", 1, 1, 0, 4) + socket.inet_aton(host)
            header = struct.pack(">5H", 0x8180 if host else 0x8183, 1, bool(record), 0, 0)
            self.socket.sendto(query[:2] + header + question + record, client)


class Network(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def follow(self, server):
        command = (PROGRAM, "ticking", "--follow", "--json", "--server", server)
        follower = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.assertNotIn("error", json.loads(follower.stdout.readline()))
        return follower

    def expect_news(self, follower, service):
        """Far later than it should come, and sooner than with gRPC's own times."""
        self.worldkeep("set-block", 1, 200, 1, "Rock_Ice", "--ticking", "--server", service.address)
        reading = concurrent.futures.ThreadPoolExecutor(1).submit(follower.stdout.readline)
        self.assertNotIn("error", json.loads(reading.result(20)))

    def test_a_connection_that_falls_silent_is_replaced(self):
        service = self.start_service()
        relay = Relay(self, service.address)
        follower = self.follow(relay.address)
        relay.silent = 1
        self.expect_news(follower, service)
        self.assertEqual(len(relay.pairs), 2)

    def test_a_reader_that_is_busy_keeps_its_connection(self):
        relay = Relay(self, self.start_service().address)
        ends = os.pipe()
        for end in ends:
            self.addCleanup(os.close, end)
        os.write(ends[1], bytes(fcntl.fcntl(ends[1], fcntl.F_GETPIPE_SZ)))  # so printing blocks
        self.start(
            PROGRAM, "ticking", "--follow", "--json", "--server", relay.address, stdout=ends[1]
        )
        wait_until(lambda: relay.pings >= 6 or relay.ends)
        self.assertEqual(relay.ends, 0)

    def test_a_name_is_looked_up_again_also_after_it_was_missing(self):
        service = self.start_service()
        first = Relay(self, service.address)
        Relay(self, service.address, ("127.0.0.2", first.port))
        names = NameServer(self, "127.0.0.1")
        follower = self.follow(f"{names.url}/worlds.test.:{first.port}")
        names.host = None
        first.close()
        # By so many, gRPC would wait for half a minute before the next.
        wait_until(lambda: names.queries > 9 or follower.poll())
        names.host = "127.0.0.2"
        self.expect_news(follower, service)

    def test_a_certificate_that_is_not_accepted_is_named_and_final(self):
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        for name, when, host in (
            ("good", "", "IP:127.0.0.1"),
            ("other", "", "DNS:other.test"),
        ):
            self.shell(
                f"{when} {request} -subj /CN={name} -addext subjectAltName={host}"
                f" -out {name}.pem -keyout {name}.key"
            )
        for served, trusted, clock, cause in (
            ("good", "other", "", "not signed by an authority"),
            ("other", "other", "", "for another name"),
            ("good", "good", "faketime -f +9d", "has expired"),
        ):
            files = [self.root / f"{served}.{kind}" for kind in ("pem", "key")]
            with self.serving("--tls-cert", files[0], "--tls-key", files[1]) as address:
                stats = f"worldkeep stats --json --server {address} --tls-ca {trusted}.pem"
                error = json.loads(self.shell(f"! {clock} {stats}"))["error"]
            self.assertEqual(error["code"], "FAILED_PRECONDITION", error)
            self.assertIn("certificate is not accepted", error["message"])
            self.assertIn(cause, error["message"])


if __name__ == "__main__":
    unittest.main()
