"""A stock server and its operator, under a clock that the test moves."""
import json
import os
import subprocess
import time
from pathlib import Path

from harness import PLAYER, PROGRAM, bson, columns, save_slot, set_slot, wait_until, write
from layouts import CHEST, LayoutCase, key_of, parse, parts

HOUR, DAY = 3600, 86400
[FAKETIME] = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")


def slot_of(at):
    return (at[1] & 31) << 5 | at[0] & 31


def area_of(at):
    return f"--area={at[0] * 32},{at[1] * 32},{at[0] * 32},{at[1] * 32}"


def only_columns(items, world="default"):
    return {key[1:]: each for key, each in items.items() if key[:1] == (world,)}


class StockCase(LayoutCase):
    """Its world has nine columns in four regions. `ahead` is the clock's lead, in seconds."""

    def setUp(self):
        super().setUp()
        self.ahead, self.builds = 0, 0
        self.world = self.new_save("0.5")
        self.universe = self.world.parents[1]
        self.server = self.universe.parent
        self.player = self.universe / f"players/{PLAYER}.json"

    def environment(self):
        fake = dict(LD_PRELOAD=str(FAKETIME), FAKETIME=f"{self.ahead:+d}", NO_FAKE_STAT="1")
        return os.environ | (fake | dict(DONT_FAKE_MONOTONIC="1") if self.ahead else {})

    def raw(self, *arguments, **options):
        return subprocess.run(
            [PROGRAM, *map(str, arguments)],
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            cwd=self.root,
            **dict(env=self.environment()) | options,
        )

    def start(self, *command, **streams):
        return super().start(*command, env=self.environment(), **streams)

    def wait(self, seconds):
        self.ahead += seconds

    def touch(self, *paths):
        for path in paths:
            os.utime(path, (time.time() + self.ahead,) * 2)

    def region(self, at, world=None):
        return (world or self.world) / f"chunks/{at[0] >> 5}.{at[1] >> 5}.region.bin"

    def saved(self):
        regions = self.world.glob("chunks/*.bin")
        return {at: each for region in regions for at, each in columns(region).items()}

    def play(self, at, change):
        """The game changes a column, and saves it."""
        column = parse(columns(self.region(at))[at])
        change(column)
        save_slot(self.region(at), slot_of(at), bson(column))
        self.touch(self.region(at))

    def build(self, at=(0, 0)):
        self.builds += 1
        self.play(at, lambda column: column["Components"].update(Build=dict(N=self.builds)))

    def fill_chest(self, **items):
        def change(column):
            chest = parts(column)[0]["BlockComponentChunk"]["BlockComponents"][str(key_of(*CHEST))]
            stacks = [dict(Id=name, Quantity=count) for name, count in items.items()]
            container = chest["Components"]["ItemContainerBlock"]["ItemContainer"]
            container["Items"] = {str(slot): stack for slot, stack in enumerate(stacks)}

        self.play((0, 0), change)

    def lose(self, at):
        set_slot(self.region(at), slot_of(at), 0)
        self.touch(self.region(at))

    def change_player(self, **components):
        player = json.loads(self.player.read_text())
        player["Components"].update(components)
        write(self.player, json.dumps(player))
        self.touch(self.player)

    def cron(self, *flags, status=0):
        return self.worldkeep("import", self.server, "--mirror", "--yes", *flags, status=status)

    def into(self, *flags, status=0):
        return self.worldkeep("export", "--into", self.server, "--yes", *flags, status=status)

    def stored(self, *flags, status=0):
        return only_columns(self.exported(*flags, status=status))

    def snapshots(self, *flags):
        return [each["name"] for each in self.worldkeep("snapshot", "list", *flags)["snapshots"]]

    def last_copies(self):
        return [name for name in self.snapshots() if name.startswith("last-copy")]

    def backups(self, repository="backups"):
        return [each["id"] for each in self.worldkeep("backup", "list", repository)["backups"]]

    def back_up(self, *flags, status=0):
        return self.worldkeep("backup", "create", "backups", *flags, status=status)["id"]

    def run_schedule(self, *flags):
        """Serves until a backup is done, which must be due. Returns its id."""
        self.log.write_text("")
        with self.serving("--backup-to", self.root / "backups", *flags):
            wait_until(lambda: "backup_" in self.log.read_text())
        events = [json.loads(line) for line in self.log.read_text().splitlines()]
        [done] = [each for each in events if each["event"] in ("backup_done", "backup_failed")]
        self.assertEqual(done["event"], "backup_done", done)
        return done["id"]
