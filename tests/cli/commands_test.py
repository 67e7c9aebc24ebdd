"""The command line's conventions, and the data directory behind it."""
import contextlib
import os
import pty
import subprocess
import unittest

from harness import PLAYER, PROGRAM, Case, damage_table, write
from stubs import Client, api, column_at


class Commands(Case):
    def setUp(self):
        super().setUp()
        self.demo = self.worldkeep("demo")

    def files(self):
        paths = filter(os.path.isfile, self.data.rglob("*"))
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    def on_terminal(self, *arguments, typed=b""):
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        command = [PROGRAM, *map(str, arguments), "--data", self.data]
        shown = b""
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            with contextlib.suppress(OSError):  # how a terminal reports its end
                while chunk := os.read(ours, 4096):
                    shown += chunk
        os.close(ours)
        return process.returncode, shown.decode()

    def test_the_demo_leaves_a_world_with_entities_and_ticking_blocks(self):
        stats = self.worldkeep("stats", "--blocks")
        for key in ("columns", "entities", "block_entities", "ticking_blocks"):
            self.assertGreater(stats[key], 0)
            self.assertEqual(stats[key], self.demo[key])
        self.assertEqual(stats["block_totals"]["Rock_Stone_Brick"] + self.demo["bricks_left"], 64)
        self.assertIn("@", self.raw("demo").stdout)
        self.assertEqual(list(self.root.iterdir()), [self.data])

    def test_coordinates_are_decimal_and_an_area_widens_to_whole_columns(self):
        self.assertEqual(self.worldkeep("fetch", "--area", "-1,-1,0,0")["columns"], 4)
        self.assertEqual(self.worldkeep("stats", "--area", "31, 64, -32, 32")["columns"], 4)
        everywhere = "-2147483648,-2147483648,2147483647,2147483647"
        self.assertEqual(self.worldkeep("fetch", "--area", everywhere)["columns"], 49)
        self.assertEqual(self.worldkeep("block", -9, "070", 9), self.worldkeep("block", -9, 70, 9))
        self.assertEqual(self.worldkeep("block", -96, 0, -96)["block"], "Rock_Bedrock")
        self.refused("column -4,-3: is absent", "block", -97, 0, -96)

    def test_wrong_usage_is_status_two(self):
        for line in ("", "nonsense", "block 1 2", "block 1 2 x", "fetch --area 1,2,3", "import"):
            self.assertEqual(self.raw(*line.split()).returncode, 2, line)
        self.assertEqual(self.raw("stats", "--data", "a", "--server", "b").returncode, 2)
        self.assertIn("Example:", self.raw("block", "--help").stdout)

    def test_wrong_usage_is_a_json_error_too(self):
        for line, cause in (
            ("nonsense", "no command"),
            ("backup", "give a command"),
            ("block 1 2", "Z is required"),
            ("fetch --area 1,2,3", "X1,Z1,X2,Z2"),
            ("completion tcsh", "bash, zsh, fish"),
            ("salvage --server 127.0.0.1:0", "give --data"),
            ("backup restore repo --as-of start --id 1", "not both"),
            ("serve --listen nonsense", "HOST:PORT"),
            ("serve --listen 127.0.0.1:0 --tls-cert cert", "--tls-key"),
            ("serve --listen 127.0.0.1:0 --tls", "go with --server"),
            (f"player --as-of 3 unset {PLAYER} Backpack --yes", "`player unset` takes no --as-of"),
        ):
            error = self.worldkeep(*line.split(), status=2)["error"]
            self.assertEqual(error["code"], "INVALID_ARGUMENT")
            self.assertIn(cause, error["message"])

    def test_a_dry_run_has_the_keys_of_a_real_one(self):
        self.worldkeep("backup", "create", "repo")
        self.worldkeep("export", "save")
        self.worldkeep("prefab", "save", "box.json", "--box", "0,0,0,1,1,1")
        self.worldkeep("snapshot", "create", "start")
        for line in (
            f"player set {PLAYER} Backpack.Bricks 1",
            "prefab paste box.json 0 200 0",
            "export --into save --area 0,0,1,1",
            "import save --as other",
            "rollback --to start --world demo",
            "prune --area 0,0,1,1 --world demo",
            "backup restore repo --world demo",
            "backup prune repo",
            "repair",
            "history --max-age 1d",
            "claims revoke --world demo",
            "snapshot delete start",
            "worlds delete other",
        ):
            dry, real = (self.worldkeep(*line.split(), flag) for flag in ("--dry-run", "--yes"))
            self.assertEqual(list(dry), list(real), line)
            self.assertEqual((dry["dry_run"], real["dry_run"]), (True, False), line)

    def test_json_has_one_form_for_each_kind_of_value(self):
        def check(value, line):
            for each in value if isinstance(value, list) else ():
                check(each, line)
            for key, each in value.items() if isinstance(value, dict) else ():
                where = (line, key)
                self.assertNotEqual(each, "", where)
                if key.endswith("time") and each is not None:
                    self.assertRegex(each, r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$", where)
                if key.endswith(("revision", "bytes", "count", "ticking_blocks")):
                    self.assertIs(type(each), int, where)
                if key.endswith("_totals"):
                    self.assertLessEqual(set(map(type, each.values())), {int}, where)
                if key in ("column", "position") and each is not None:
                    self.assertEqual(len(each), 2 if key == "column" else 3, where)
                check(each, line)

        lines = f"""stats --blocks; column 0 0; ticking --blocks; find *; entities; player
            player show {PLAYER}; map map.png; verify; fork copy --temporary; worlds; log; diff 1
            prune --area 0,0,1,1 --yes; jobs; snapshot; history; backup create repo
            backup list repo; backup verify repo; token create a --role admin; token"""
        for line in lines.replace("\n", ";").split(";"):
            check(self.worldkeep(*line.split()), line)

    def test_an_unknown_world_lists_those_there_are(self):
        self.refused("--world: demo", "stats", "--world", "dmeo")

    def test_a_directory_in_use_names_the_server_to_use(self):
        with self.serving() as address:
            self.refused(f"use --server {address}", "transfer", self.root / "copy")
            self.assertEqual(self.worldkeep("stats")["columns"], 49)
            self.refused("cannot listen", "serve", "--listen", address, "--data", self.root / "b")
        self.refused(f"no worldkeep service answers at {address}", "stats", "--server", address)

    def test_serving_beyond_loopback_needs_insecure(self):
        # The data directory is a file, so nothing would listen even if the guard failed.
        flags = ("--listen", "0.0.0.0:0", "--data", self.data / "FORMAT")
        self.assertIn("--insecure", self.worldkeep("serve", *flags, status=2)["error"]["message"])

    def test_a_later_format_is_refused_before_any_write_naming_both(self):
        write(self.data / "FORMAT", "worldkeep format 3\n")
        before = self.files()
        for command in (["stats"], ["demo"], ["serve", "--listen", "127.0.0.1:0"]):
            self.refused("format 3, and this release of worldkeep reads up to format 2", *command)
        self.assertEqual(self.files(), before)

    def test_only_a_missing_or_empty_folder_becomes_a_data_directory(self):
        self.refused("not a worldkeep data directory", "stats", "--data", self.root / "typo")
        self.refused("is not empty", "demo", "--data", self.root)
        self.assertEqual(list(self.root.iterdir()), [self.data])
        (self.data / "db/CURRENT").unlink()
        self.refused("CURRENT is missing", "demo")

    def test_a_damaged_table_file_costs_only_its_columns_and_is_never_absence(self):
        damage_table(self.data)
        report = self.worldkeep("fetch", status=3)
        lost = len(report["left_out"])
        self.assertEqual(report["columns"] + lost, 49)
        self.assertLess(lost, 8)
        self.assertRegex(report["left_out"][0], r'world "demo", column -?\d,-?\d: record')
        self.assertEqual(self.worldkeep("export", "out", status=3)["columns"], 49 - lost)
        with self.serving() as address, Client(address) as client:
            everything = list(client.addresses(columns_of_world="demo"))
            found = client.stream(api.ENCODING_PLAIN, everything)
            self.assertEqual(sum(each.HasField("damaged") for each in found), lost)

    def test_text_from_a_world_never_reaches_the_terminal_as_controls(self):
        with self.serving() as address, Client(address) as client:
            section = dict(blocks=dict(palette=["Evil\x1b[2J\x9b"]))
            client.put(column_at(9, 0, "demo"), column=dict(sections=[section]))
        for line in ("block 288 0 0", "stats --blocks", "stats --blocks --json"):
            shown = self.raw(*line.split(), "--data", self.data).stdout
            self.assertIn("Evil", shown)
            self.assertNotRegex(shown, "[\x1b\x9b]")

    def test_a_terminal_gets_progress_bars_and_questions_and_a_pipe_neither(self):
        self.assertRegex(self.on_terminal("fetch")[1], r"fetching \[[#.]{30}\] +\d+%")
        self.assertEqual(self.raw("fetch", "--data", self.data).stderr, "")
        universe = self.make_save()
        self.assertEqual(self.on_terminal("import", universe, "--mirror", typed=b"n\n")[0], 1)
        status, shown = self.on_terminal("import", universe, "--mirror", typed=b"y\n")
        self.assertEqual(status, 0)
        self.assertIn("importing [", shown)


if __name__ == "__main__":
    unittest.main()
