"""Import and export of saves as people have them."""
import json
import os
import shutil
import subprocess
import unittest
import zipfile

from harness import (
    PLAYER,
    PROGRAM,
    Case,
    columns,
    contents,
    damage_table,
    differences,
    save_slot,
    set_slot,
    write,
)
from stubs import Client, column_at

PLAYER_FILE = f"players/{PLAYER}.json"


class SaveCase(Case):
    def setUp(self):
        super().setUp()
        self.universe = self.make_save()
        self.world = self.universe / "worlds/default"
        self.region = self.world / "chunks/0.0.region.bin"
        self.original = contents(self.universe)

    def load(self, *flags, status=0):
        return self.worldkeep("import", self.universe, *flags, status=status)

    def assert_exports(self, expected):
        self.assertEqual(differences(self.exported(), expected), set())


class Inputs(SaveCase):
    def zip(self, name, folder, rename=str):
        with zipfile.ZipFile(self.root / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in filter(os.path.isfile, folder.rglob("*")):
                archive.writestr(rename(path.relative_to(folder)), path.read_bytes())
        return self.root / name

    def test_a_server_a_universe_and_their_zips_give_the_universe_alone(self):
        server = self.universe.parent
        write(server / "auth.enc", "secret")
        write(server / "mods/m/Server/Instances/Arena/instance.bson", "{}")
        windows = self.zip("win.zip", server, lambda path: f"Server/{path}".replace("/", "\\"))
        sources = [server, f"{self.universe}/", self.zip("backup.zip", self.universe), windows]
        for number, source in enumerate(sources):
            self.data = self.root / f"data {number}"
            self.worldkeep("import", source)
            self.assert_exports(self.original)

    def test_one_world_and_a_template_keep_their_folders_names(self):
        template = shutil.copytree(self.world, self.root / "Arène 1")
        (template / "config.json").unlink()
        write(template / "instance.bson", '{"Version": 2}')
        self.assertEqual(self.worldkeep("import", f"{template}/")["worlds"], ["Arène 1"])
        self.assertEqual(self.worldkeep("import", self.world)["worlds"], ["default"])
        exported = self.exported()
        self.assertEqual(json.loads(exported["worlds/Arène 1/instance.bson"]), {"Version": 2})
        self.assertEqual(exported["Arène 1", 0, 0], self.original["default", 0, 0])
        self.assertNotIn(PLAYER_FILE, exported)

    def test_every_other_file_comes_back(self):
        files = {
            "mods/ünï/data.db": os.urandom(5 << 20),
            "mods/empty": b"",
            "mods/data.db.bak": b"older",
            "mods/list.json": b"[1,  2]",
            "mods/comments.json": b"{ // not JSON\n}",
            "worlds/notes.txt": b"hello",
            "players/index.json": b'{"a": 1}',
            "worlds/default/chunks/0.0.region (1).bin": b"a copy",
        }
        for name, content in files.items():
            write(self.universe / name, content)
        expected = contents(self.universe)
        write(self.universe / "mods/list.json.bak", "{}")
        self.load()
        self.assert_exports(expected)

    def test_json_from_windows_editors_is_read_if_it_is_utf_8(self):
        player = self.universe / PLAYER_FILE
        text = player.read_text().replace("\n", "\r\n")
        self.load()
        write(player, text.encode("utf-8-sig"))
        report = self.load()
        self.assertEqual((report["players"]["unchanged"], report["notes"]), (1, []))
        write(player, text.encode("utf-16"))
        [item] = self.load(status=3)["left_out"]
        self.assertRegex(item, f"{PLAYER_FILE}.* is not UTF-8; save it as UTF-8")

    def test_a_broken_or_missing_file_gives_way_to_its_bak(self):
        player = self.universe / PLAYER_FILE
        shutil.copy(player, f"{player}.bak")
        write(player, '{\n  "Components": ')
        (self.universe / "warps.json").rename(self.universe / "warps.json.bak")
        notes = self.load()["notes"]
        self.assertRegex(notes[0], f"{PLAYER_FILE}: not JSON.*line 2.*used its .bak")
        self.assertIn("warps.json: is missing; used its .bak", notes[1])
        self.assert_exports(self.original)

    def test_a_broken_player_is_listed_and_never_taken_for_deleted(self):
        self.load()
        write(self.universe / PLAYER_FILE, "")
        [item] = self.load("--mirror", "--yes", status=3)["left_out"]
        self.assertIn(f"{PLAYER_FILE}: not JSON", item)
        self.assert_exports(self.original)

    def test_links_are_followed_but_not_to_the_servers_own_files(self):
        self.world.rename(self.root / "elsewhere")
        self.world.symlink_to(self.root / "elsewhere")
        (self.universe / "leak.json").symlink_to("../config.json")
        (self.universe / "loop").symlink_to("..")
        self.assertEqual(len(self.load(status=3)["left_out"]), 2)
        self.assert_exports(self.original)

    def test_a_servers_own_files_are_not_read_where_it_keeps_its_universe_among_them(self):
        server = self.universe.rename(self.root / "all in one")
        for name in ("config.json", "auth.enc"):
            write(server / name, "{}")
        self.assertEqual(len(self.worldkeep("import", server, status=3)["left_out"]), 2)
        self.assert_exports(self.original)

    def test_a_name_in_a_zip_cannot_lead_out_of_the_export(self):
        archive = self.zip("backup.zip", self.universe)
        with zipfile.ZipFile(archive, "a") as appended:
            appended.writestr("../outside.txt", "x")
        [item] = self.worldkeep("import", archive, status=3)["left_out"]
        self.assertIn("../outside.txt", item)
        self.assert_exports(self.original)

    def test_damage_is_listed_with_its_place_and_the_rest_is_imported(self):
        set_slot(self.region, 33, 9999)
        save_slot(self.region, 2, b"not BSON")
        write(self.world / "chunks/5.5.region.bin", b"")
        report = self.load(status=3)
        self.assertEqual(report["columns"]["written"], 47)
        places = ["slot 2 (column 2,0): not BSON", "slot 33 (column 1,1)", "5.5.region.bin: has 0"]
        for item, place in zip(report["left_out"], places, strict=True):
            self.assertIn(place, item)
        lost = {("default", 2, 0), ("default", 1, 1)}
        self.assertEqual(differences(self.exported(status=3), self.original), lost)

    def test_a_payload_of_an_unknown_version_is_kept_and_counted(self):
        version = b"\x10Version\0"
        bson = self.original["default", 0, 0].replace(version + b"\x06", version + b"\x08", 2)
        save_slot(self.region, 0, bson)
        self.assertEqual(self.load(status=3)["kept_payloads"], 2)
        self.assert_exports(contents(self.universe))
        self.assertEqual(self.worldkeep("stats", status=3)["unread_components"], 2)
        self.refused("Block of version 8", "block", 0, 0, 0)

    def test_no_input_is_an_error_and_makes_no_data_directory(self):
        (self.root / "empty/universe/worlds").mkdir(parents=True)
        write(self.root / "cut.zip", self.zip("whole.zip", self.universe).read_bytes()[:999])
        self.refused("no Hytale world found", "import", self.root / "empty")
        self.refused("no Hytale world found", "import", self.universe / "players")
        self.refused("No such file", "import", self.root / "typo")
        self.refused("whole ZIP", "import", self.root / "cut.zip")
        self.refused("several saves", "import", self.root)
        self.refused("inside the save", "import", self.universe, "--data", self.universe / "d")
        self.assertFalse(self.data.exists())

    def test_a_world_in_the_games_rocksdb_store_is_an_error(self):
        shutil.rmtree(self.world / "chunks")
        write(self.world / "db/CURRENT", "MANIFEST-000005\n")
        for source in (self.universe, self.world):
            self.refused("Hytale's RocksDB store", "import", source)


class Again(SaveCase):
    def setUp(self):
        super().setUp()
        self.first = self.load()

    def test_only_what_changed_is_written(self):
        self.assertEqual(self.load()["revision"], self.first["revision"])
        save_slot(self.region, 0, self.original["default", 1, 1])
        self.assertEqual(self.load("--dry-run")["revision"], self.first["revision"])
        tally = self.load()["columns"]
        self.assertEqual((tally["written"], tally["unchanged"]), (1, 48))
        self.assert_exports(contents(self.universe))

    def test_deletions_are_mirrored_only_on_request_and_never_for_what_is_unreadable(self):
        set_slot(self.region, 0, 0)
        save_slot(self.region, 1, self.original["default", 1, 0])
        write(self.region, self.region.read_bytes()[:-64] + bytes(64))
        gone = set(columns(self.world / "chunks/-1.-1.region.bin")) | {(0, 0)}
        (self.world / "chunks/-1.-1.region.bin").unlink()
        whole = (self.world / "chunks/0.-1.region.bin").read_bytes()
        write(self.world / "chunks/0.-1.region.bin", b"damaged")
        (self.universe / PLAYER_FILE).unlink()
        self.assertEqual(self.load(status=3)["columns"]["not_mirrored"], len(gone))
        self.refused("--yes", "import", self.universe, "--mirror")
        self.assertEqual(self.load("--mirror", "--dry-run", status=3)["players"]["deleted"], 0)
        self.load("--mirror", "--overwrite", "--yes", status=3)
        self.assert_exports(self.original)
        write(self.world / "chunks/0.-1.region.bin", whole)
        self.load("--mirror", "--overwrite", "--yes", status=3)
        expected = {("default", *at) for at in gone} | {PLAYER_FILE}
        self.assertEqual(differences(self.exported(), self.original), expected)

    def test_a_world_that_is_gone_is_deleted_on_request(self):
        instance = self.universe / "worlds/instance-1"
        write(instance / "config.json", '{"UUID": "another"}')
        self.load()
        shutil.rmtree(instance)
        self.assertIn("--mirror", self.load()["notes"][0])
        self.assertEqual(self.load("--mirror", "--yes")["deleted_worlds"], ["instance-1"])
        self.assert_exports(self.original)

    def test_changes_made_in_worldkeep_are_overwritten_only_when_told(self):
        with self.serving() as address, Client(address) as client:
            for x in (0, 1, 2):
                at = column_at(x, 0)
                client.put(at, client.load(at).revision, column=dict(heights=[7] * 1024))
            client.remove(column_at(3, 0))
            client.put(column_at(20, 0), column={})
        edited = self.exported()
        save_slot(self.region, 1, self.original["default", 1, 1])
        set_slot(self.region, 2, 0)
        self.assertEqual(len(self.load(status=3)["left_out"]), 1)
        self.assert_exports(edited)
        report = self.load("--mirror", "--yes", status=3)
        self.assertEqual((report["columns"]["edits_kept"], len(report["left_out"])), (2, 2))
        self.assertEqual(
            differences(self.exported(), edited), {("default", 1, 0), ("default", 2, 0)}
        )
        [kept] = [each for each in self.worldkeep("snapshot")["snapshots"] if not each["expires"]]
        self.assertEqual(self.exported("--as-of", kept["name"]), edited)
        self.load("--mirror", "--overwrite", "--yes")
        own = {("default", 20, 0)}
        self.assertEqual(differences(self.exported(), contents(self.universe)), own)
        self.assertEqual(self.load()["columns"]["edits_kept"], 0)

    def test_several_servers_share_a_universe_and_clashes_are_refused(self):
        lobby = self.make_save("lobby", uuid="AAAAAAAAAAAAAAAAAAAAAg==")
        write(lobby / PLAYER_FILE, '{"Components": {}}')
        self.refused("--as", "import", lobby)
        self.refused("--group", "import", lobby, "--as", "lobby")
        self.assertEqual(self.worldkeep("stats")["revision"], self.first["revision"])
        self.worldkeep("import", lobby, "--as", "lobby", "--group", "lobby")
        self.assertEqual(self.worldkeep("import", lobby, "--as", "lobby")["group"], "lobby")
        self.assertEqual(self.exported("--world", "lobby", "--as", "default"), contents(lobby))
        self.assertEqual(self.exported("--world", "default"), self.original)
        self.exported(status=3)  # one group's players are left out

    def test_a_copy_of_a_server_is_another_server(self):
        write(self.universe / "worlds/nether/config.json", '{"UUID": "nether"}')
        self.load()
        clone = shutil.copytree(self.universe, self.root / "clone/universe")
        write(clone / PLAYER_FILE, '{"Components": {}}')
        self.refused('"nether" exists', "import", clone, "--as", "b", "--group", "b")
        shutil.rmtree(clone / "worlds/nether")
        self.refused("--group", "import", clone, "--as", "b")
        report = self.worldkeep("import", clone, "--as", "b", "--group", "b", "--mirror", "--yes")
        self.assertEqual(report["deleted_worlds"], [])

    def test_a_catch_up_that_would_fork_the_save_or_mix_two_is_refused(self):
        self.refused('into group "default"', "import", self.universe, "--group", "other")
        config = json.loads((self.world / "config.json").read_text())
        write(self.world / "config.json", json.dumps(config | {"Seed": 5}))
        self.refused("UUID and seed", "import", self.universe)
        self.load("--as", "second")
        self.world = self.world.rename(self.world.with_name("main"))
        self.refused('catch up with --as "second"', "import", self.universe)
        write(self.world / "config.json", "")
        self.refused("no readable config", "import", self.universe, "--as", "second")

    def test_what_is_out_of_reach_or_broken_replaces_and_deletes_nothing(self):
        write(self.universe / "warps.json", "")
        self.region.rename(f"{self.region}.old")
        self.assertEqual(len(self.load("--mirror", "--yes", status=3)["left_out"]), 2)
        self.assert_exports(self.original)
        shutil.rmtree(self.world / "chunks")
        self.assertIn("looks wiped", self.load("--mirror", "--yes", status=3)["left_out"][-1])
        self.assertEqual(self.worldkeep("fetch")["columns"], 49)

    def test_overwrite_repairs_damage_from_the_save(self):
        damage_table(self.data)
        self.worldkeep("fetch", status=3)
        self.assertGreater(self.load("--overwrite", "--yes")["columns"]["written"], 0)
        self.assert_exports(self.original)

    def test_what_a_killed_export_leaves_is_named_and_is_no_save(self):
        shutil.copytree(self.universe, self.root / "out/unfinished-export")
        self.refused("unfinished-export is from an export", "export", self.root / "out")
        self.refused("no Hytale world found", "import", self.root / "out")

    def test_mirroring_one_server_leaves_anothers_players_and_files(self):
        other = self.make_save("other", uuid="AAAAAAAAAAAAAAAAAAAAAg==")
        (other / PLAYER_FILE).unlink()
        write(other / "warps.json", '{"Warps": [1]}')
        flags = ("--as", "other", "--mirror", "--overwrite", "--yes")
        [item] = self.worldkeep("import", other, *flags, status=3)["left_out"]
        self.assertIn('"warps.json": came from another save', item)
        self.assertEqual(self.exported("--world", "default"), self.original)

    def test_a_killed_import_is_marked_incomplete_and_finished_by_the_next(self):
        for slot in range(100, 1024):
            save_slot(self.region, slot, self.original["default", slot % 3, 0])
        for x in range(1, 4):
            os.link(self.region, self.world / f"chunks/{x}.0.region.bin")

        def kill_import(count, *flags):
            with self.serving() as address, Client(address) as client:
                command = [PROGRAM, "import", self.universe, "--server", address, *flags]
                with subprocess.Popen(command) as job:
                    while sum(w.incomplete for w in client.list_worlds().worlds) < count:
                        self.assertIsNone(job.poll())
                    job.kill()

        kill_import(1)
        self.assertTrue(self.worldkeep("stats", status=3)["incomplete"])
        self.assert_exports(self.original)
        kill_import(2, "--as", "second")
        self.refused("incomplete", "export", self.root / "out", "--world", "second")
        self.refused("unfinished", "fork", "third", "--world", "second")
        self.worldkeep("worlds", "delete", "second", "--yes")
        self.load()
        self.assert_exports(contents(self.universe))

    def test_export_refuses_a_folder_that_is_not_empty(self):
        self.refused("is not empty", "export", self.universe)
        self.assertEqual(contents(self.universe), self.original)


if __name__ == "__main__":
    unittest.main()
