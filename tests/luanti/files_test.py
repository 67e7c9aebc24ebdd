"""A world's folder goes in and out, is mirrored, and is written back into."""
import json
import shutil
import sqlite3
import unittest
import uuid

from harness import write
from luanti_bridge import BridgeCase
from luanti_maps import (
    WorldCase,
    add_account,
    block,
    database,
    files_of,
    land,
    metadata,
    mob,
    rows,
    save_blocks,
)

MESE = block("default:mese")


class InAndOut(WorldCase):
    def round_trip(self, blocks, **schema):
        self.make_world(blocks, **schema)
        report = self.worldkeep("import", self.world)
        self.assertEqual(report["kept_payloads"], 0, report)
        self.assert_blocks(rows(self.export()), blocks)
        self.assertEqual(self.worldkeep("verify")["warnings"], [])

    def test_both_schemas_with_a_column_of_another_tool(self):
        blocks = {(-1937, 1937, 5): MESE, (3, -1937, -1937): MESE, (-1, -1, -1): block()}
        for xyz in (False, True):
            self.world, self.data = self.root / f"world {xyz}", self.root / f"data {xyz}"
            self.make_world({}, xyz=xyz)
            with database(self.world / "map.sqlite") as db:
                db.execute("ALTER TABLE blocks ADD COLUMN mtime INTEGER DEFAULT 0")
            self.round_trip(blocks, xyz=xyz)
            self.assertEqual(self.node(-30992, 31007, 80), "default:mese")

    def test_each_version_and_form_of_metadata(self):
        chest = {(1, 2, 3): (dict(text="hi", secret="x"), [b"", b"default:apple 2"])}
        forms = (b"\0", b"\1\0\0", b"\2\0\0", metadata(chest, 1), metadata(chest, 2))
        parts = dict(objects=[mob((1, 1, 1))], timers=[((9, 9, 9), 5, 1), ((1, 2, 3), 7000, 250)])
        nodes = {(1, 2, 3): ("default:chest", 0xA5, 255)}
        self.round_trip(
            {
                (x, version, 0): block("air", nodes, version, meta=meta, **parts)
                for version in range(25, 30)
                for x, meta in enumerate(forms)
            }
        )
        for version in range(25, 30):
            cell = self.worldkeep("block", 65, version * 16 + 2, 3)
            self.assertEqual((cell["param1"], cell["param2"]), (0xA5, 255))
            timer = cell["block_entity"]["Components"]["NodeTimer"]
            self.assertEqual(timer, dict(TimeoutMillis=7000, ElapsedMillis=250))
        self.assertEqual(
            self.worldkeep("find", "default:apple")["item_totals"], {"default:apple": 20}
        )

    def test_odd_name_tables(self):
        tables = (
            [(1, "a:b"), (0, "air")],
            [(900, "air"), (7, "a:b")],
            [(0, "air"), (1, "a:unused"), (2, "a:b")],
            [(0, "air"), (1, "air"), (2, "a:b")],
        )
        self.round_trip(
            {(x, 0, 0): block(nodes={(5, 5, 5): "a:b"}, ids=ids) for x, ids in enumerate(tables)}
        )
        self.assertEqual([self.node(x, 5, 5) for x in (5, 21, 37, 53)], ["a:b"] * 4)

    def test_more_than_256_names_in_a_section(self):
        cells = [(x, y, z) for x in range(16) for y in range(3) for z in range(16)]
        self.round_trip({(0, 0, 0): block(nodes={at: "mod:n%d_%d_%d" % at for at in cells})})
        self.assertEqual(self.node(15, 2, 14), "mod:n15_2_14")

    def test_strings_that_are_not_utf_8(self):
        fields = {b"k\xff": b"\xfe\0", "like": "\\xff", "a.b\0": "", "": "$x"}
        items = [b'mod:book 1 0 "\\u0001text\\u0002EndInventory\\u0003"', b"mod:\xe9 2"]
        meta = metadata({(0, 0, 0): (fields, items)})
        objects = [mob((1, 1, 1), b"mod:\xff", b"\x80")]
        self.round_trip({(0, 0, 0): block(meta=meta, objects=objects)})
        shown = self.worldkeep("block-entity", "get", 0, 0, 0)["Components"]["NodeMetadata"]
        self.assertEqual(shown["Fields"]["\\x6bff"], "\\xfe00")

    def test_objects_with_ids_twins_and_those_in_the_wrong_block(self):
        known = uuid.UUID(int=0x1234 << 100)
        objects = [mob((1, 1, 1), uuid=known), mob((2, 2, 2)), mob((2, 2, 2)), mob((20, -3, 2))]
        self.round_trip({(0, 0, 0): block(objects=objects), (1, 0, 0): block(objects=objects[1:2])})
        ids = {each["uuid"] for each in self.worldkeep("entities")["entities"]}
        self.assertEqual(len(ids), 5)
        self.assertIn(str(known), ids)

    def test_blocks_that_cannot_be_read_are_named_and_kept(self):
        odd = (
            b"",
            b"\x1e later",
            MESE[:-5],
            b"\x18 earlier",
            block("m:" + "x" * 300),
            block(b"m:\xe9"),
        )
        blocks = land() | {(x, 1, 1): data for x, data in enumerate(odd)}
        self.make_world(blocks)
        report = self.worldkeep("import", self.world, status=3)
        self.assertEqual(report["kept_payloads"], len(odd))
        self.assertIn(
            "map block 1,1,1 (nodes from 16 16 16): it is of version 30", report["left_out"][1]
        )
        self.assert_blocks(rows(self.export()), blocks)
        self.worldkeep("set-block", 0, 0, 0, "default:mese")
        self.assertEqual([rows(self.export())[x, 1, 1] for x in range(4)], list(odd[:4]))

    def copy_in_use(self, mode, commit):
        """A copy of the world from while a program changes each block."""
        self.make_world(land())
        db = sqlite3.connect(self.world / "map.sqlite")
        self.addCleanup(db.close)
        db.executescript(f"PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1")
        db.execute("UPDATE blocks SET data = ?", (MESE + bytes(0 if commit else 9000),))
        if commit:
            db.commit()
        return shutil.copytree(self.world, self.root / "copy")

    def test_a_hot_journal_is_rolled_back_without_changing_the_save(self):
        copy = self.copy_in_use("DELETE", commit=False)
        before = files_of(copy), (copy / "map.sqlite").read_bytes()
        self.assertIn("map.sqlite-journal", before[0])
        self.worldkeep("import", copy)
        self.assert_blocks(rows(self.export()), land())
        self.assertEqual((files_of(copy), (copy / "map.sqlite").read_bytes()), before)

    def test_a_write_ahead_log_is_read(self):
        self.worldkeep("import", self.copy_in_use("WAL", commit=True))
        out = self.export()
        self.assertEqual(sorted(files_of(out)), ["map_meta.txt", "world.mt"])
        self.assert_blocks(rows(out), dict.fromkeys(land(), MESE))

    def test_archives(self):
        self.make_world(land())
        add_account(self.world, "alice")
        write(self.world / "worldmods/a/init.lua", b"\xff")
        for form in ("gztar", "zip"):
            self.data = self.root / form
            archive = shutil.make_archive(self.root / "backup", form, self.root, "world")
            self.assertEqual(self.worldkeep("import", archive)["worlds"], ["world"])
            out = self.export()
            self.assert_blocks(rows(out), land())
            self.assertEqual(files_of(out), files_of(self.world))

    def test_settings_from_windows(self):
        self.make_world(land())
        write(self.world / "world.mt", "\ufeffbackend = leveldb\r\ngameid = minetest\r\n")
        self.refused("--migrate sqlite3", "import", self.world)
        write(self.world / "world.mt", "\ufeffbackend = sqlite3\r\ngameid = minetest\r\n")
        self.worldkeep("import", self.world)
        self.assertEqual(files_of(self.export()), files_of(self.world))


class Mirror(WorldCase):
    def setUp(self):
        super().setUp()
        self.make_world(land())
        add_account(self.world, "alice")
        self.first = self.cron()["snapshot"]

    def cron(self, *flags, status=0):
        return self.worldkeep("import", self.world, "--mirror", "--yes", *flags, status=status)

    def test_it_follows_the_game_and_each_point_has_its_state(self):
        gone = {(x, y, z): None for x, y, z in land() if x > 3 and z > 3}
        save_blocks(self.world, gone | {(1, 0, 1): MESE, (2, 0, 0): None, (0, 900, 0): MESE})
        columns = self.cron()["columns"]
        self.assertEqual([columns[k] for k in ("written", "deleted", "unchanged")], [2, 1, 6])
        self.assert_blocks(rows(self.export()), rows(self.world))
        self.assert_blocks(rows(self.export("--as-of", self.first)), land())

    def test_a_wiped_or_half_copied_map_replaces_nothing(self):
        path = self.world / "map.sqlite"
        whole = path.read_bytes()
        for wipe in (
            path.unlink,
            lambda: write(path, b""),
            lambda: write(path, whole[: len(whole) // 2]),
            lambda: save_blocks(self.world, dict.fromkeys(land()) | {(0, 0, 0): MESE}),
            lambda: save_blocks(self.world, {at: None for at in land() if at[1] != 0}),
        ):
            wipe()
            result = self.raw("import", self.world, "--mirror", "--yes", "--data", self.data)
            self.assertIn(result.returncode, (1, 3), result.stdout + result.stderr)
            self.assert_blocks(rows(self.export()), land())
            write(path, whole)

    def test_accounts_that_vanish_are_kept(self):
        accounts = (self.world / "auth.sqlite").read_bytes()
        (self.world / "auth.sqlite").unlink()
        self.assertIn("auth.sqlite", self.cron()["notes"][0])
        self.assertEqual((self.export() / "auth.sqlite").read_bytes(), accounts)

    def test_a_map_that_has_lost_its_depths_is_taken_only_when_that_is_meant(self):
        save_blocks(self.world, {at: None for at in land() if at[1] < 0})
        self.assertIn("lost parts of 9", self.cron(status=3)["left_out"][0])
        [note] = self.cron("--overwrite")["notes"]
        self.assert_blocks(rows(self.export()), rows(self.world))
        self.assert_blocks(
            rows(self.export("--as-of", note.split("snapshot ")[1].split()[0])), land()
        )

    def test_accounts_that_are_emptied_or_damaged_replace_nothing(self):
        path = self.world / "auth.sqlite"
        whole = path.read_bytes()
        with database(path) as db:
            db.execute("DELETE FROM auth")
        for broken in (path.read_bytes(), b"", whole[:5000], whole[:4096] + b"x" * 4096, b"text"):
            write(path, broken)
            self.assertIn("auth.sqlite", self.cron(status=3)["left_out"][0])
            self.assertEqual((self.export() / "auth.sqlite").read_bytes(), whole)
        self.cron("--overwrite")
        self.assertEqual((self.export() / "auth.sqlite").read_bytes(), b"text")

    def test_edits_are_written_into_the_map_and_what_they_replace_is_kept(self):
        self.worldkeep("set-block", 40, 3, 40, "default:mese")
        self.worldkeep("export", "--into", self.world, "--yes")
        self.assert_blocks(rows(self.world), rows(self.export()))
        changed = {at: data for at, data in land().items() if rows(self.world)[at] != data}
        self.assertEqual(list(changed), [(2, 0, 2)])
        [kept] = self.root.glob("worldkeep-replaced/**/map.sqlite")
        self.assertEqual(rows(kept.parent), changed)

    def test_a_rollback_into_the_world_leaves_the_rest_and_all_other_files(self):
        save_blocks(self.world, {(0, 0, 0): MESE, (1, 7, 1): MESE, (5, 0, 5): MESE})
        add_account(self.world, "bob")
        write(self.world / "players/bob", "name = bob\n")
        write(self.world / "worldmods/shop/init.lua", "-- new\n")
        write(self.world / "map_meta.txt", "seed = 7\nmg_name = v7\n[end_of_params]\n")
        files = files_of(self.world)
        into = ("rollback", "--to", self.first, "--into", self.world, "--yes")
        self.worldkeep(*into, "--area", "0,0,31,31")
        self.assert_blocks(rows(self.world), land() | {(5, 0, 5): MESE})
        self.worldkeep(*into, "--world", "world")
        self.assert_blocks(rows(self.world), land())
        self.assertEqual(files_of(self.world), files)
        self.assertEqual(files_of(self.export()), files)


class Accounts(BridgeCase):
    def setUp(self):
        super().setUp()
        self.make_world(land())
        write(self.world / "auth.txt", "alice:hunter2:interact\n")
        write(self.world / "mod.json", '{"password": "hunter2"}')
        self.point = self.worldkeep("import", self.world)["snapshot"]

    def test_only_an_admin_gets_them(self):
        write(self.world / "auth.txt", "alice:hunter2:interact\nbob:hunter2:\n")
        write(self.world / "mod.json", '{"password": "hunter22"}')
        self.worldkeep("import", self.world)
        self.worldkeep("fork", "copy")
        for role in ("read", "write", "admin"):
            write(
                self.root / role, self.worldkeep("token", "create", role, "--role", role)["token"]
            )
        self.serve()
        self.worldkeep("fork", "own", "--world", "world", "--temporary", "--token-file", "write")
        for role in ("read", "write"):
            token = ("--token-file", role)
            for world in (["world"], ["world", "--as-of", self.point], ["copy"], ["own"]):
                self.refused("admin", "resource", "get", "mod.json", "--world", *world, *token)
                self.refused("accounts", "export", "out", "--world", *world, *token)
            diff = self.raw("diff", self.point, "--server", self.service.address, *token)
            self.assertIn("admin", diff.stdout + diff.stderr)
            self.assertNotIn("hunter2", diff.stdout + diff.stderr)
            report = self.worldkeep("backup", "create", f"{role} backups", *token, status=3)
            self.assertIn("auth.txt", json.dumps(report["left_out"]))
            restored = ("--data", f"{role} data")
            self.worldkeep("backup", "restore", f"{role} backups", "--yes", *restored, status=3)
            self.assertEqual(self.node(1, 0, 2, "--world", "world", *restored), "default:chest")
            report = self.worldkeep("export", f"{role} out", "--world", "world", *restored)
            self.assertIn("no accounts", report["notes"][0])
            self.assertEqual(
                sorted(files_of(self.root / f"{role} out")), ["map_meta.txt", "world.mt"]
            )
        self.assertFalse((self.root / "out").exists())
        out = self.export("--world", "world", "--token-file", "admin")
        self.assertEqual(files_of(out), files_of(self.world))

    def test_an_export_is_refused_if_they_were_too_large_to_import(self):
        with (self.world / "auth.sqlite").open("wb") as accounts:
            accounts.truncate(300 << 20)
        self.assertIn("auth.sqlite", self.worldkeep("import", self.world, status=3)["left_out"][0])
        self.refused("accounts", "export", "out")

    def test_a_rollback_leaves_them(self):
        write(self.world / "auth.txt", "alice:changed:interact\n")
        write(self.world / "ipban.txt", "192.0.2.1|raider\n")
        save_blocks(self.world, {(0, 0, 0): MESE})
        self.worldkeep("import", self.world)
        self.worldkeep("rollback", "--to", self.point, "--all", "--yes")
        out = self.export()
        self.assert_blocks(rows(out), land())
        self.assertEqual(files_of(out), files_of(self.world))


if __name__ == "__main__":
    unittest.main()
