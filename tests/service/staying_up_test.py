"""The service among what surrounds it: its log, its files, its connections, its certificate."""
import json
import os
import resource
import signal
import socket
import ssl
import subprocess
import time
import unittest
import urllib.request
from pathlib import Path

import grpc
from harness import PROGRAM, Case, wait_until, write
from stubs import Client, api, live

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])


def endpoint(address):
    host, port = address.rsplit(":", 1)
    return host, int(port)


class StayingUp(Case):
    def events(self, name):
        lines = [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
        return [line for line in lines if line["event"] == name]

    def serve(self, *prefix, **streams):
        command = (PROGRAM, "serve", "--json", "--data", self.data, "--listen", "127.0.0.1:0")
        service = self.start(*prefix, *command, stdout=subprocess.PIPE, **streams)
        service.address = json.loads(service.stdout.readline())["address"]
        return service

    def dial(self, address):
        return self.enterContext(socket.create_connection(endpoint(address)))

    def certificate(self, name, *prefix):
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        paths = self.root / "cert.pem", self.root / "key.pem"
        more = ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
        more += ["-out", paths[0], "-keyout", paths[1]]
        subprocess.run([*prefix, *command.split(), *more], check=True, capture_output=True)
        return "--tls-cert", paths[0], "--tls-key", paths[1]

    def test_a_log_that_is_not_read_is_dropped_and_counted(self):
        service = self.serve(stderr=subprocess.PIPE)
        client = self.enterContext(Client(service.address))
        request = live.OpenLeaseRequest(holder="x" * 250, timeout_millis=600_000)
        for _ in range(50):
            calls = [client.leases.OpenLease.future(request, timeout=60) for _ in range(100)]
            self.assertEqual({call.code() for call in calls}, {grpc.StatusCode.OK})
        written = 0
        while (line := json.loads(service.stderr.readline()))["event"] != "log_dropped":
            written += line["event"] == "lease_opened"
        self.assertEqual(written + line["lines"], 5000)

        for _ in range(500):
            client.leases.OpenLease(request, timeout=60)
        service.terminate()
        self.assertEqual(service.wait(60), 0)

    def test_connections_beyond_the_limit_push_out_the_least_used(self):
        with self.log.open("w") as log:
            service = self.serve("prlimit", "--nofile=64:200", stderr=log)
        self.assertEqual(resource.prlimit(service.pid, resource.RLIMIT_NOFILE), (200, 200))
        game = self.enterContext(Client(service.address))
        lease = game.lease()
        version = game.leases.RenewLease(live.RenewLeaseRequest(lease=lease)).version
        waiting = game.leases.RenewLease.future(
            live.RenewLeaseRequest(lease=lease, version=version)
        )
        for _ in range(300):
            self.dial(service.address).sendall(PREFACE)
        with Client(service.address) as newcomer:
            newcomer.put(api.Address(group_resource=dict(name="a")), file=b"a")
        self.assertFalse(waiting.done())
        waiting.cancel()
        self.assertLess(len(os.listdir(f"/proc/{service.pid}/fd")), 120)
        wait_until(lambda: self.events("connections_closed"))
        self.assertEqual(self.events("accept_failed"), [])

    def test_it_accepts_again_once_files_are_free(self):
        service = self.start_service()
        limits = resource.prlimit(service.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(service.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        self.dial(service.address)
        wait_until(lambda: self.events("accept_failed"))
        resource.prlimit(service.pid, resource.RLIMIT_NOFILE, limits)
        with Client(service.address) as client:
            self.assertEqual(list(client.list_worlds().worlds), [])

    def test_silent_connections_do_not_hold_up_a_scrape(self):
        service = self.start_service("--metrics", "127.0.0.1:0")
        for _ in range(40):
            self.dial(service.serving["metrics"])
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{service.serving['metrics']}/metrics", timeout=20) as page:
            self.assertIn(b"worldkeep_revision", page.read())

    def test_it_listens_on_the_family_that_was_asked_for(self):
        port = endpoint(self.start_service("--insecure", listen="0.0.0.0:0").address)[1]
        for table, there in (("tcp", True), ("tcp6", False)):
            path = Path("/proc/net", table)
            rows = map(str.split, path.read_text().splitlines()) if path.exists() else []
            found = any(row[1].endswith(f":{port:04X}") and row[3] == "0A" for row in rows)
            self.assertEqual(found, there, table)

    def test_a_client_without_calls_may_ping_every_second(self):
        peer = self.dial(self.start_service().address)
        peer.sendall(PREFACE)
        frames = peer.makefile("rb")
        self.addCleanup(frames.close)
        for _ in range(6):
            peer.sendall(bytes([0, 0, 8, 6, 0, 0, 0, 0, 0]) + bytes(8))
            while (head := frames.read(9))[3:5] != bytes([6, 1]):
                self.assertNotEqual(head[3], 7, "GOAWAY")
                frames.read(int.from_bytes(head[:3], "big"))
            frames.read(8)
            time.sleep(1)

    def test_sighup_reloads_the_certificate_and_keeps_it_if_the_new_one_is_bad(self):
        flags = self.certificate("first")
        service = self.start_service(*flags)

        def served():
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            context.set_alpn_protocols(["h2"])
            with context.wrap_socket(self.dial(service.address)) as peer:
                return peer.getpeercert(True)

        self.assertIn(b"first", served())
        self.assertIn("certificate_ends", service.serving)
        old_key = flags[3].read_text()
        self.certificate("second")
        service.send_signal(signal.SIGHUP)
        wait_until(lambda: self.events("certificate_reloaded"))
        self.assertIn(b"second", served())
        write(flags[3], old_key)
        service.send_signal(signal.SIGHUP)
        wait_until(lambda: self.events("certificate_failed"))
        self.assertIn("not a pair", self.events("certificate_failed")[0]["message"])
        self.worldkeep("worlds", "--server", service.address, "--tls-ca", flags[1])
        self.certificate("third", "faketime", "-10 days")
        service.send_signal(signal.SIGHUP)
        wait_until(lambda: len(self.events("certificate_failed")) == 2)
        self.certificate("fourth")
        write(flags[1], flags[1].read_text() + flags[1].read_text()[:300])
        service.send_signal(signal.SIGHUP)
        wait_until(lambda: len(self.events("certificate_failed")) == 3)
        self.assertIn(b"second", served())

    def test_sighup_without_a_certificate_does_nothing(self):
        service = self.start_service()
        service.send_signal(signal.SIGHUP)
        self.worldkeep("worlds", "--server", service.address)
        service.terminate()
        self.assertEqual(service.wait(), 0)

    def test_the_log_is_json_and_names_a_certificate_that_has_expired(self):
        service = self.start_service(*self.certificate("old", "faketime", "-10 days"))
        self.dial(service.address).sendall(b"GET / HTTP/1.0\r\n\r\n")
        wait_until(lambda: self.events("library_error") and self.events("certificate_failed"))
        self.assertIn("expired at", self.events("certificate_failed")[0]["message"])


if __name__ == "__main__":
    unittest.main()
