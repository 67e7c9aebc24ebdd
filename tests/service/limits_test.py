"""Each limit, just under and just over, and input that is made to exhaust the program."""
import contextlib
import os
import random
import re
import struct
import subprocess
import sys
import threading
import time
import unittest
import zipfile
from pathlib import Path

import grpc
import zstandard
from harness import PROGRAM, Case, bson, set_slot, write
from stubs import Client, column_at
from worldkeep.proto import live_pb2 as live
from worldkeep.proto import worldkeep_pb2 as api

MIB = 1 << 20


def cap(process, mib):
    """Kills it once it has had more resident memory than that, or two minutes.

    The kernel's limits would count the threads' unused stacks. A sanitizer needs far more of both.
    """
    status = Path(f"/proc/{process.pid}/status")
    end = time.monotonic() + 120

    def watch():
        with contextlib.suppress(OSError):
            while peak := re.search(r"VmHWM:\s*(\d+)", status.read_text()):
                if int(peak[1]) > mib * 1024 or time.monotonic() > end:
                    print(f"killed at {peak[1]} KiB", file=sys.stderr)
                    return process.kill()
                time.sleep(0.01)

    if not os.environ.get("WORLDKEEP_SANITIZER"):
        threading.Thread(target=watch, daemon=True).start()


def named(name):
    return api.Address(group_resource=dict(group="default", name=str(name)))


def document(content):
    return dict(document=dict(fields=[dict(key="A", value=dict(bytes_value=content))]))


class Limits(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")
        service = self.start_service()
        cap(service, 1024)
        self.live = ("--server", service.address)
        self.client = self.enterContext(Client(service.address))

    def revision(self):
        return self.client.list_worlds().revision.number

    def commit(self, *contents, first=0):
        writes = [dict(address=named(first + i), put=each) for i, each in enumerate(contents)]
        self.client.objects.Commit(api.CommitRequest(writes=writes))

    def assert_over(self, limit, call, *arguments, **more):
        before = self.revision()
        with self.assertRaises(grpc.RpcError) as raised:
            call(*arguments, **more)
        self.assertEqual(raised.exception.code(), grpc.StatusCode.INVALID_ARGUMENT)
        self.assertIn(limit, raised.exception.details())
        self.assertEqual(self.revision(), before)

    def assert_limit(self, limit, under, over):
        self.assert_over(limit, self.commit, *over)
        self.commit(*under)
        loaded = self.client.load(named(len(under) - 1))
        self.assertTrue(loaded.content == api.Content(**under[-1]))

    def test_a_record_packed(self):
        noise = random.Random(1).randbytes(15 * MIB)
        self.assert_limit("15 MiB packed", [document(noise[:-200_000])], [document(noise)])

    def test_a_record_unpacked(self):
        zeros = bytes(64 * MIB - 65)  # two values and a key count for the rest
        self.assert_limit("64 MiB unpacked", [document(zeros)], [document(zeros + b"\0")])

    def test_the_bytes_of_a_commit(self):
        noise = random.Random(1).randbytes(8 * MIB)
        self.assert_limit("32 MiB packed", [document(noise[:-8300])] * 4, [document(noise)] * 4)

    def test_the_records_of_a_commit(self):
        self.assert_limit("limit of 10000", [dict(file=b"a")] * 10_000, [dict(file=b"a")] * 10_001)

    def test_nesting(self):
        nested = {}
        for _ in range(99):
            nested = dict(A=nested)
        self.assert_over("limit of 100", self.commit, dict(bson=bson(dict(A=nested))))
        self.commit(dict(bson=bson(nested)))
        self.assertEqual(self.client.load(named(0), api.ENCODING_HYTALE).content.bson, bson(nested))
        abyss = b"".join(struct.pack("<i", 5 + 8 * n) + b"\3A\0" for n in range(100_000, 0, -1))
        abyss += struct.pack("<i", 5) + bytes(100_001)
        self.assert_over("limit of 100", self.commit, dict(bson=abyss), first=1)

    def test_the_radius_of_a_view(self):
        def watch(radius):
            view = dict(world="demo", encoding="ENCODING_PACKED", views=[dict(radius=radius)])
            return next(self.client.streams.WatchViews(iter([live.WatchViewsRequest(**view)])))

        self.assert_over("64", watch, 65)
        self.assertTrue(watch(64).columns)

    def test_names(self):
        longest = "é" * 127 + "a"
        for command in (("worlds", "create"), ("snapshot", "create")):
            self.refused("limit of 255 bytes", *command, longest + "a", *self.live)
            self.worldkeep(*command, longest, *self.live)
            for name in ("..", "a/b", "a\x1b[2Jb"):
                self.refused("name", *command, name, *self.live)
        self.refused("name", "fork", "../b", "--world", "demo", *self.live)
        home = column_at(0, 0, "demo")
        self.assert_over("255 bytes", self.client.edit, home, cells=[dict(block=longest + "a")])
        self.client.edit(home, cells=[dict(block=longest)])
        block = self.worldkeep("block", 0, 0, 0, "--world", "demo", *self.live)
        self.assertEqual(block["block"], longest)
        for name in ("../a", "/a", "a//b", "a\nb", "a\0b"):
            self.assert_over("resource name", self.client.put, named(name), file=b"")

    def test_a_few_bytes_that_unpack_to_gigabytes(self):
        self.commit(document(bytes(60 * MIB)))
        packed = self.client.load(named(0), api.ENCODING_PACKED).content.packed
        self.assertLess(packed.ByteSize(), 10_000)
        self.assert_over("2 GiB unpacked", self.commit, *[dict(packed=packed)] * 3000, first=1)


class Bombs(Case):
    def setUp(self):
        super().setUp()
        self.universe = self.make_save()

    def left_out(self, save):
        command = (PROGRAM, "import", save, "--data", self.data)
        process = self.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        cap(process, 400)
        printed = process.stderr.read()
        self.assertEqual(process.wait(), 3, printed)
        return [line for line in printed.splitlines() if "left out: " in line]

    def test_zstd_bombs_and_lengths_that_lie_cost_only_their_slots(self):
        region = self.universe / "worlds/default/chunks/0.0.region.bin"
        zeros = bytes(600 * MIB)
        bomb = zstandard.compress(zeros, 1)
        unsized = zstandard.ZstdCompressor(1, write_content_size=False)
        small = unsized.compress(b"abc")
        blobs = [
            (len(zeros), len(bomb), bomb),
            (100, len(bomb), bomb),
            (100, None, unsized.compress(zeros)),
            (256 * MIB, len(small), small),
            (256 * MIB, len(small), small),
            (-1, len(small), small),
            (3, 256 * MIB, small),
        ]
        for slot, (inflated, packed, frame) in enumerate(blobs, 512):
            segments = -(-(region.stat().st_size - 4128) // 4096)
            with open(region, "r+b") as file:
                file.seek(4128 + segments * 4096)
                file.write(struct.pack(">ii", inflated, packed or len(frame)) + frame)
            set_slot(region, slot, segments + 1)
        for slot, line in zip(range(512, 519), self.left_out(self.universe), strict=True):
            self.assertIn(f"slot {slot} ", line)

    def test_zip_bombs_and_names_that_lead_elsewhere_cost_only_their_entries(self):
        path = self.root / "save.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in self.universe.rglob("*"):
                archive.write(file, file.relative_to(self.universe))
            for name in ("bomb.bin", "liar.bin"):
                archive.writestr(name, bytes(256 * MIB + 1))
            for name in ("a/../../up.txt", "..\\back.txt", "new\nline.txt", "bell\a.txt"):
                archive.writestr(name, "x")
        content = bytearray(path.read_bytes())
        for at in (content.find(b"liar.bin") - 8, content.rfind(b"liar.bin") - 22):
            struct.pack_into("<I", content, at, 1000)
        write(path, content)
        lines = "\n".join(self.left_out(path))
        for text in (
            "bomb.bin: larger than the limit",
            "liar.bin",
            "up.txt",
            "back.txt",
            "line.txt",
        ):
            self.assertIn(text, lines)
        names = {name for name in self.exported() if isinstance(name, str)}
        self.assertEqual([name for name in names if name.endswith((".bin", ".txt"))], [])


if __name__ == "__main__":
    unittest.main()
