"""Backups, and patching the save of a stock server, as an admin uses them."""
import hashlib
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import (
    Case,
    PLAYER,
    PROGRAM,
    columns,
    contents,
    differences,
    on_disk,
    save_slot,
    set_slot,
    wait_until,
    write,
)
from stubs import Client, column_at

HOME, FAR = (5, 200, 7), (70, 200, 70)


def files(folder):
    return {
        each.relative_to(folder): each.read_bytes() for each in folder.rglob("*") if each.is_file()
    }


class Backups(Case):
    def setUp(self):
        super().setUp()
        self.universe = self.make_save()
        self.worldkeep("import", self.universe)
        self.repo = self.root / "repo"
        self.first = self.backup("create")

    def backup(self, command, *flags, status=0):
        return self.worldkeep("backup", command, self.repo, *flags, status=status)

    def edit(self, at=HOME, block="Rock_Ice"):
        self.worldkeep("set-block", *at, block)

    def test_a_copy_of_the_folder_alone_restores_all_and_what_imports_know(self):
        self.edit()
        self.worldkeep("prune", "--area", "64,64,64,64", "--yes")
        expected = self.exported()
        self.backup("create")
        self.repo = shutil.copytree(self.repo, self.root / "elsewhere")
        shutil.rmtree(self.data)
        write(self.data / "unrelated", "mine")
        self.refused("is not empty", "backup", "restore", self.repo)
        (self.data / "unrelated").unlink()
        self.assertEqual(self.backup("restore", "--dry-run")["added"], 51)
        self.assertEqual(os.listdir(self.data), [])
        self.backup("restore")
        self.assertEqual(self.exported(), expected)
        again = self.worldkeep("import", self.universe)["columns"]
        self.assertEqual((again["written"], again["edits_kept"]), (0, 2))
        self.assertEqual(again["unchanged"], 47)

    def test_a_world_an_area_or_a_player_is_restored_into_a_running_service(self):
        original = self.exported()
        write(
            self.root / "plan.json",
            '{"steps": [{"op": "drop_component", "component": "Backpack"}]}',
        )
        self.worldkeep("migrate", "plan.json", "--yes")
        self.edit()
        self.edit(FAR)
        self.backup("create")
        with self.serving() as address, Client(address) as client:
            server = ("--server", address)
            old = ("--id", self.first["id"], *server)
            self.assertEqual(self.backup("restore", *server)["changed"], 0)
            self.refused("add --yes", "backup", "restore", self.repo, *old)
            self.backup(
                "restore", "--player", PLAYER, "--as-of", self.first["time"], "--yes", *server
            )
            self.assertEqual(
                differences(self.exported(*server), original),
                {("default", 0, 0), ("default", 2, 2)},
            )
            client.claim(client.lease("game"), column_at(0, 0))
            area = ("--area", "0,0,40,40", "--yes", *old)
            self.refused('claimed by "game"', "backup", "restore", self.repo, *area)
            self.backup("restore", *area, "--force")
            self.assertEqual(differences(self.exported(*server), original), {("default", 2, 2)})
            self.backup("restore", "--as", "old", *old)
            self.assertEqual(self.exported("--world", "old", "--as", "default", *server), original)

    def test_verify_fails_on_any_removed_or_altered_file_and_says_what_is_affected(self):
        self.edit()
        second = self.backup("create")
        self.assertEqual(self.backup("verify")["faults"], [])
        whole = files(self.repo)
        self.assertEqual(len(whole), 5)
        for name, content in whole.items():
            changes = [None, content[:-1], content + b"\n", b""]
            for at in (0, len(content) // 2, len(content) - 1):
                changes.append(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
            for changed in changes:
                (self.repo / name).unlink() if changed is None else write(self.repo / name, changed)
                self.assertIn(str(name), self.backup("verify", status=1)["faults"][0])
            write(self.repo / name, content)

        newer = min(
            (each for each in whole if each.suffix == ".pack"), key=lambda each: len(whole[each])
        )
        write(self.repo / newer, whole[newer][:20] + b"\xff" * 40 + whole[newer][60:])
        lost = {each["id"]: each["lost"] for each in self.backup("verify", status=1)["backups"]}
        self.assertEqual(lost[self.first["id"]], [])
        self.assertRegex(
            lost[second["id"]][0], f'world "default", column 0,0: record .*{newer.name}'
        )
        self.assertIn(
            "column 0,0", self.backup("restore", "--data", "other", status=3)["left_out"][0]
        )
        tiers = ("--keep-hourly", 0, "--keep-daily", 0, "--keep-weekly", 0)
        self.refused("Nothing was removed", "backup", "prune", self.repo, *tiers, "--yes")
        self.backup("create", "--thorough")
        self.backup("prune", "--keep-last", 9)
        self.assertEqual(len(self.backup("verify")["backups"]), 3)

    def test_a_backup_or_a_prune_that_is_killed_at_any_step_leaves_earlier_backups_whole(self):
        original = self.exported()
        self.edit()
        self.backup("create")
        write(
            self.root / "plan.json",
            '{"steps": [{"op": "rename_block", "from": "Rock_Stone", "to": "X"}]}',
        )
        self.worldkeep("migrate", "plan.json", "--yes")
        prune = ("prune", "--yes", "--keep-hourly", 0, "--keep-daily", 0, "--keep-weekly", 0)
        for command, expected in ((("create",), original), (prune, self.exported())):
            before, kills = files(self.repo), 0
            for call in ("fsync", "rename", "remove"):
                for nth in range(1, 99):
                    shutil.rmtree(self.repo)
                    for name, content in before.items():
                        write(self.repo / name, content)
                    killer = on_disk(self.repo, KILL_AT=f"{call} {nth}")
                    run = subprocess.run(
                        [
                            PROGRAM,
                            "backup",
                            command[0],
                            self.repo,
                            *map(str, command[1:]),
                            "--data",
                            self.data,
                        ],
                        env=os.environ | killer,
                        capture_output=True,
                    )
                    if run.returncode != -signal.SIGKILL:
                        self.assertEqual(run.returncode, 0, run.stderr)
                        break
                    kills += 1
                    self.assertGreaterEqual(
                        len(self.backup("verify")["backups"]), 1 if command == prune else 2
                    )
                    self.backup(*command)
                    self.backup("verify")
            self.assertGreater(kills, 8)
            chosen = () if command == prune else ("--id", self.first["id"])
            self.backup("restore", *chosen, "--data", command[0])
            self.assertEqual(self.exported("--data", command[0]), expected)

    def test_a_copy_of_the_directory_that_went_its_own_way_is_not_taken_for_unchanged(self):
        copy = shutil.copytree(self.data, self.root / "copy")
        self.edit()
        self.backup("create")
        self.data = copy
        self.edit(block="Rock_Gold")
        self.backup("create")
        self.backup("restore", "--data", "restored")
        self.assertEqual(self.worldkeep("block", *HOME, "--data", "restored")["block"], "Rock_Gold")

    def test_another_folder_and_a_later_format_are_refused_untouched(self):
        for name in ("backups", "packs"):
            write(self.universe / name / "theirs.zip", "")
        self.refused("is not empty", "backup", "create", self.universe)
        self.refused("is not a backup repository", "backup", "verify", self.root / "nothing")
        index = b"worldkeep backups, format 3\n"
        write(self.repo / "INDEX", index + hashlib.sha256(index).hexdigest()[:32].encode() + b"\n")
        before = files(self.repo)
        for command in ("create", "prune", "restore"):
            self.refused(
                "has format 3, and this release of worldkeep reads up to format 2",
                "backup",
                command,
                self.repo,
            )
        self.assertEqual(files(self.repo), before)

    def test_serve_takes_backups_on_a_schedule_and_prunes_them(self):
        def done():
            return [
                each
                for each in map(json.loads, self.log.read_text().splitlines())
                if each["event"] == "backup_done"
            ]

        with self.serving(
            "--backup-to",
            self.repo,
            "--backup-every",
            "1s",
            "--keep-hourly",
            0,
            "--keep-daily",
            0,
            "--keep-weekly",
            0,
        ) as address:
            revision = self.worldkeep("set-block", *HOME, "Rock_Ice", "--server", address)[
                "revision"
            ]
            wait_until(lambda: sum(each["revision"] == revision for each in done()) == 2)
        scheduled = [each for each in self.backup("list")["backups"] if each["scheduled"]]
        self.assertEqual({each["revision"] for each in scheduled}, {revision})


class StockServer(Case):
    def setUp(self):
        super().setUp()
        self.universe = self.make_save()
        self.region = self.universe / "worlds/default/chunks/0.0.region.bin"
        self.player = self.universe / f"players/{PLAYER}.json"
        self.date(1_700_000_000)

    def date(self, seconds):
        for each in self.universe.rglob("*"):
            os.utime(each, (seconds, seconds))

    def grief(self):
        """Two columns become copies of a third, one is generated, and the player is robbed."""
        other = columns(self.region)[3, 3]
        for slot in (0, 2, 5):
            save_slot(self.region, slot, other)
        write(self.player, self.player.read_text().replace('"Bricks": 52', '"Bricks": 0'))

    def test_each_import_is_a_restore_point_dated_by_its_source(self):
        original = contents(self.universe)
        self.worldkeep("import", self.universe)
        self.grief()
        self.date(1_700_003_600)
        self.worldkeep("import", self.universe)
        self.assertIsNone(self.worldkeep("import", self.universe)["snapshot"])
        self.assertEqual(
            [each["time"] for each in self.worldkeep("snapshot", "list")["snapshots"]],
            ["2023-11-14T22:13:20.000Z", "2023-11-14T23:13:20.000Z"],
        )
        self.assertEqual(self.exported("--as-of", "2023-11-14T23:00Z"), original)
        self.assertEqual(self.exported("--as-of", "2023-11-15T00:00Z"), contents(self.universe))
        self.refused(
            "the oldest import is dated 2023-11-14T22:13:20", "stats", "--as-of", "2023-01-01"
        )

    def test_export_into_changes_only_its_slots_and_files_and_keeps_the_old_ones(self):
        original = contents(self.universe)
        point = self.worldkeep("import", self.universe)["snapshot"]
        self.grief()
        self.worldkeep("import", self.universe)
        set_slot(self.region, 900, -7)  # damage outside the area is not its business
        self.region.chmod(0o640)
        before = files(self.universe)
        command = (
            "export",
            "--into",
            self.universe.parent,
            "--as-of",
            point,
            "--area",
            "64,0,191,31",
            "--player",
            PLAYER,
        )
        self.refused("add --yes", *command)
        self.assertIn("imports the save", self.worldkeep(*command, "--dry-run")["notes"][-1])
        with self.region.open():
            self.refused("stop the server first", *command, "--yes")
        self.assertEqual(files(self.universe), before)
        done = self.worldkeep(*command, "--yes")
        self.assertEqual([done[key] for key in ("columns", "removed", "players")], [1, 1, 1])
        changed = {each.relative_to(self.universe) for each in (self.region, self.player)}
        self.assertEqual(differences(files(self.universe), before), changed)
        self.assertEqual(files(Path(done["kept_in"])), {name: before[name] for name in changed})
        old = before[self.region.relative_to(self.universe)]
        self.assertEqual(self.region.read_bytes()[56 : len(old)], old[56:])
        self.assertEqual(self.region.stat().st_mode & 0o777, 0o640)
        set_slot(self.region, 900, 0)
        self.assertEqual(differences(contents(self.universe), original), {("default", 0, 0)})
        other = self.make_save("other", uuid="AAAAAAAAAAAAAAAAAAAAAg==")
        self.refused("say with --as", "export", "--into", other, "--area", "0,0,1,1", "--yes")


if __name__ == "__main__":
    unittest.main()
