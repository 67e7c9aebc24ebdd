"""Runs the real program for the tests, and reads and writes region files without it."""
import contextlib
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import zstandard

PROGRAM = os.environ["WORLDKEEP_PROGRAM"]
PLAYER = "de30de30-de30-4e30-8e30-de30de30de30"  # the demo's
DOCS = Path(__file__).parents[2] / "docs"
SKIPPED = 77


class Case(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="wörld keep ")))
        self.data = self.root / "data"
        self.log = Path(self.enterContext(tempfile.NamedTemporaryFile()).name)

    def raw(self, *arguments):
        command = [PROGRAM, *map(str, arguments)]
        return subprocess.run(
            command, capture_output=True, text=True, stdin=subprocess.DEVNULL, cwd=self.root
        )

    def worldkeep(self, *arguments, status=0):
        """Runs a command, on self.data unless told otherwise, and returns its JSON."""
        target = (
            [] if {"--data", "--server", "--engine"} & set(arguments) else ["--data", self.data]
        )
        result = self.raw(*arguments, *target, "--json")
        self.assertEqual(result.returncode, status, result.stderr)
        return json.loads(result.stdout)

    def refused(self, text, *arguments):
        self.assertIn(text, self.worldkeep(*arguments, status=1)["error"]["message"])

    def shell(self, script):
        """Runs it with the program on the path, and returns what it printed."""
        path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        result = subprocess.run(
            ["bash", "-ec", script],
            cwd=self.root,
            env=os.environ | dict(PATH=path),
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def start(self, *command, **streams):
        """A process that is killed when the test ends."""
        process = self.enterContext(subprocess.Popen(list(map(str, command)), text=True, **streams))
        self.addCleanup(process.kill)
        return process

    def start_service(self, *flags, listen="127.0.0.1:0"):
        """Returns the process, with `serving` for what it printed. It logs to self.log."""
        with self.log.open("a") as log:
            command = [PROGRAM, "serve", "--json", "--data", self.data, "--listen", listen, *flags]
            service = self.start(*command, stdout=subprocess.PIPE, stderr=log)
        service.serving = json.loads(service.stdout.readline())
        self.assertIn("address", service.serving)
        service.address = service.serving["address"]
        return service

    @contextlib.contextmanager
    def serving(self, *flags):
        service = self.start_service(*flags)
        try:
            yield service.address
        finally:
            service.terminate()
        self.assertEqual(service.wait(), 0)

    def make_save(self, name="server", uuid="AAAAAAAAAAAAAAAAAAAAAQ=="):
        """A server folder made from the demo world. Returns its universe."""
        universe = self.root / name / "universe"
        scratch = self.root / f"{name} data"
        self.worldkeep("demo", "--data", scratch)
        self.worldkeep("export", universe, "--as", "default", "--data", scratch)
        config = {"UUID": {"$binary": uuid, "$type": "04"}, "ChunkStorage": {"Type": "Hytale"}}
        write(universe / "worlds/default/config.json", json.dumps(config))
        write(universe / "warps.json", '{"Warps": []}')
        write(universe.parent / "config.json", '{"Password": "secret"}')
        return universe

    def exported(self, *arguments, status=0):
        out = Path(tempfile.mkdtemp(dir=self.root))
        self.worldkeep("export", out, *arguments, status=status)
        return contents(out)


def wait_until(condition):
    """For what the service does in its own time."""
    while not condition():
        time.sleep(0.01)


def on_disk(folder, **settings):
    """The environment in which a program has the faults of tests/disk/preload.cc in that folder."""
    faults = {f"DISK_{name}": str(value) for name, value in dict(settings, ROOT=folder).items()}
    return faults | dict(LD_PRELOAD=os.environ["WORLDKEEP_PRELOAD"])


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def damage_table(data, but=()):
    """Changes one bit in the middle of a data directory's largest table file, and returns it."""
    table = max(set(data.glob("db/*.sst")) - set(but), key=os.path.getsize)
    content = bytearray(table.read_bytes())
    content[len(content) // 2] ^= 1
    write(table, content)
    return table


def bson(value):
    body = b""
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(each, (dict, list)):
            kind, data = 3 if isinstance(each, dict) else 4, bson(each)
        elif isinstance(each, str):
            kind, data = 2, struct.pack("<i", len(each.encode()) + 1) + each.encode() + b"\0"
        elif isinstance(each, bytes):
            kind, data = 5, struct.pack("<iB", len(each), 0) + each
        elif each is None:
            kind, data = 10, b""
        elif isinstance(each, bool):
            kind, data = 8, bytes([each])
        elif isinstance(each, int):
            kind, data = 16, struct.pack("<i", each)
        elif isinstance(each, float):
            kind, data = 1, struct.pack("<d", each)
        else:
            kind, data = 5, struct.pack("<iB", 16, 4) + each.bytes  # a UUID
        body += bytes([kind]) + str(key).encode() + b"\0" + data
    return struct.pack("<i", len(body) + 5) + body + b"\0"


def set_slot(region, slot, segment):
    with open(region, "r+b") as file:
        file.seek(32 + 4 * slot)
        file.write(struct.pack(">i", segment))


def save_slot(region, slot, column):
    """Saves a column as the game does: in free space, and then in the table."""
    frame = zstandard.compress(column)
    segments = -(-(region.stat().st_size - 4128) // 4096)
    with open(region, "r+b") as file:
        file.seek(4128 + segments * 4096)
        file.write(struct.pack(">ii", len(column), len(frame)) + frame)
    set_slot(region, slot, segments + 1)


def columns(region):
    """The BSON of each column of a region file, by position."""
    data = region.read_bytes()
    rx, rz = map(int, region.name.split(".")[:2])
    found = {}
    for slot, segment in enumerate(struct.unpack_from(">1024i", data, 32)):
        if segment:
            start = 4128 + (segment - 1) * 4096
            size, packed = struct.unpack_from(">ii", data, start)
            column = zstandard.decompress(data[start + 8 : start + 8 + packed], size)
            found[rx * 32 + slot % 32, rz * 32 + slot // 32] = column
    return found


def contents(universe):
    """Each column's BSON, each JSON file's values and each other file's bytes."""
    items = {}
    for path in universe.rglob("*"):
        name = str(path.relative_to(universe))
        if path.name.endswith(".region.bin"):
            world = path.parent.parent.name
            items.update({(world, *at): each for at, each in columns(path).items()})
        elif path.is_file():
            items[name] = path.read_bytes()
            if path.suffix == ".json":
                with contextlib.suppress(ValueError):
                    items[name] = json.dumps(json.loads(items[name]))
    return items


def differences(a, b):
    return {key for key in a.keys() | b.keys() if a.get(key) != b.get(key)}


def install(prefix):
    """Installs the build there."""
    command = ["cmake", "--install", Path(PROGRAM).parents[1], "--prefix", prefix]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return prefix


def compare_with_real_save(test, saves, name, exported):
    """By the independent reader. A template has no config.json, and its export has one."""
    original, out = saves / name / "universe", exported
    if not original.exists():
        original, out = saves / name, exported / "worlds" / name
        config = (out / "config.json").read_text()
        test.assertEqual(json.loads(config), json.loads((original / "instance.bson").read_text()))
        (out / "config.json").unlink()
    command = [sys.executable, saves.parent / "tools/compare-saves", original, out]
    result = subprocess.run(command, capture_output=True, text=True)
    test.assertIn(" 0 differences", result.stdout, result.stderr)


def real_saves():
    """The folder of real saves. Without one, the whole file reports a skip."""
    if not os.environ.get("WORLDKEEP_TEST_SAVES"):
        print("skipped: WORLDKEEP_TEST_SAVES is not set")
        sys.exit(SKIPPED)
    return Path(os.environ["WORLDKEEP_TEST_SAVES"])
