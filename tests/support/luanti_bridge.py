"""Runs the bridge, and speaks to it as Luanti does."""
import json
import socket
import struct
import subprocess

from harness import PROGRAM
from luanti_maps import WorldCase

WHERE = "WHERE posX = $1::int4 AND posY = $2::int4 AND posZ = $3::int4"
STATEMENTS = {
    "read_block": f"SELECT data FROM blocks {WHERE}",
    "write_block": "INSERT INTO blocks (posX, posY, posZ, data) VALUES "
    "($1::int4, $2::int4, $3::int4, $4::bytea) "
    "ON CONFLICT ON CONSTRAINT blocks_pkey DO UPDATE SET data = $4::bytea",
    "delete_block": f"DELETE FROM blocks {WHERE}",
    "list_all_loadable_blocks": "SELECT posX, posY, posZ FROM blocks",
}


class Refusal(Exception):
    pass


class Connection:
    def __init__(self, address):
        host, port = address.split(":")
        self.socket = socket.create_connection((host, int(port)))
        self.stream = self.socket.makefile("rb")
        self.ask(("", struct.pack(">I", 3 << 16) + b"user\0luanti\0\0"))

    def close(self):
        self.stream.close()
        self.socket.close()

    def ask(self, *messages):
        """Returns the rows of the answer."""
        framed = (k.encode() + struct.pack(">I", len(body) + 4) + body for k, body in messages)
        self.socket.sendall(b"".join(framed))
        found, error = [], None
        while head := self.stream.read(5):
            kind, body = head[:1], self.stream.read(int.from_bytes(head[1:], "big") - 4)
            if kind == b"E":
                error = body.decode()
            elif kind == b"D":
                found.append([])
                at = 2
                while at < len(body):
                    size = int.from_bytes(body[at : at + 4], "big")
                    found[-1].append(body[at + 4 : at + 4 + size])
                    at += 4 + size
            elif kind == b"Z":
                break
        if error or not head:
            raise Refusal(error or "closed")
        return found

    def query(self, sql):
        return self.ask(("Q", sql.encode() + b"\0"))

    def prepare(self, name, sql):
        self.ask(("P", f"{name}\0{sql}\0\0\0".encode()), ("S", b""))

    def greet(self):
        self.query("SELECT relname FROM pg_class WHERE relname='blocks';")
        for name, sql in STATEMENTS.items():
            self.prepare(name, sql)

    def execute(self, name, at=(), *data):
        values = [struct.pack(">i", each) for each in at] + list(data)
        bind = f"\0{name}\0".encode() + struct.pack(">3H", 1, 1, len(values))
        bind += b"".join(struct.pack(">I", len(each)) + each for each in values)
        bind += struct.pack(">2H", 1, 1 if at else 0)
        return self.ask(("B", bind), ("D", b"P\0"), ("E", bytes(5)), ("S", b""))

    def read(self, at):
        found = self.execute("read_block", at)
        return found[0][0] if found else None

    def write(self, at, data):
        self.execute("write_block", at, data)

    def list(self):
        return sorted(tuple(map(int, row)) for row in self.execute("list_all_loadable_blocks"))

    def save(self, blocks):
        self.query("BEGIN;")
        for at, data in blocks.items():
            self.write(at, data)
        self.query("COMMIT;")


class BridgeCase(WorldCase):
    """Once it serves, commands go to the service."""

    service = bridge = None

    def worldkeep(self, *arguments, status=0):
        if self.service and not {"--data", "--server"} & set(arguments):
            arguments += ("--server", self.service.address)
        return super().worldkeep(*arguments, status=status)

    def serve(self):
        """At the same address as before, if there was one."""
        address = self.service.address if self.service else "127.0.0.1:0"
        self.service = self.start_service(listen=address)

    def start_bridge(self, *flags, world="world"):
        command = [PROGRAM, "bridge", "luanti", "--json", "--world", world, *flags]
        command += ["--listen", self.bridge.address if self.bridge else "127.0.0.1:0"]
        with self.log.open("a") as log:
            command += ["--server", self.service.address]
            self.bridge = self.start(*command, stdout=subprocess.PIPE, stderr=log)
        self.bridge.said = json.loads(self.bridge.stdout.readline())
        self.assertIn("address", self.bridge.said)
        self.bridge.address = self.bridge.said["address"]

    def connect(self, greet=True):
        connection = Connection(self.bridge.address)
        self.addCleanup(connection.close)
        if greet:
            connection.greet()
        return connection

    def logged(self, event):
        return self.log.read_text().count(f'"{event}"')

    def kill(self, *processes):
        for each in processes:
            each.kill()
        for each in processes:
            each.wait()
