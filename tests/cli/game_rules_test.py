"""Import reads what the game would open, and an export is what the game loads as it was meant."""
import json
import unittest

from harness import PLAYER, Case, contents, differences, write
from stubs import Client, api, column_at

REGIONS, ROCKSDB = dict(Type="Hytale"), dict(Type="RocksDb")
CONFIG = "worlds/default/config.json"
PLAYER_FILE = f"players/{PLAYER}.json"


class SaveCase(Case):
    def setUp(self):
        super().setUp()
        self.universe = self.make_save()
        self.world = self.universe / "worlds/default"

    def configure(self, **settings):
        file = self.universe / CONFIG
        write(file, json.dumps(json.loads(file.read_text()) | settings))

    def export(self, *flags, status=0):
        """Its report, and each world's config."""
        self.out = self.root / f"out {len(list(self.root.glob('out *')))}"
        report = self.worldkeep("export", self.out, *flags, status=status)
        files = self.out.glob("worlds/*/config.json")
        return report, {each.parent.name: json.loads(each.read_text()) for each in files}


class Stores(SaveCase):
    def store(self, wanted, current):
        self.configure(ChunkStorage=wanted)
        write(self.world / "resources/ChunkStorage.json", json.dumps(dict(CurrentProvider=current)))
        write(self.world / "db/CURRENT", "MANIFEST-000001\n")

    def into(self):
        return "export", "--into", self.universe, "--area", "0,0,0,0", "--yes"

    def test_region_files_that_the_game_has_not_left_yet_are_the_world(self):
        self.store(ROCKSDB, dict(Type="Migration", Loaders=[REGIONS], Saver=REGIONS))
        report = self.worldkeep("import", self.universe)
        self.assertEqual(report["columns"]["written"], 49)
        self.assertIn("db: is a store that the game no longer opens", report["notes"][0])
        self.assertEqual(
            differences(self.exported(), contents(self.universe)), {"worlds/default/db/CURRENT"}
        )

    def test_a_provider_in_an_unknown_form_is_refused_and_a_hand_edited_one_is_read(self):
        self.store(REGIONS, "RocksDb")
        self.refused("ChunkStorage.json", "import", self.universe)
        loose = "\ufeff{CurrentProvider: {Type: 'Hytale',},}".encode()
        write(self.world / "resources/ChunkStorage.json", loose)
        self.assertEqual(self.worldkeep("import", self.universe)["columns"]["written"], 49)

    def test_stale_region_files_are_neither_read_nor_written(self):
        self.worldkeep("import", self.universe)
        self.worldkeep("set-block", 1, 1, 1, "Rock_Ice")
        for current, cause in (
            (ROCKSDB, "RocksDB"),
            (dict(Type="Migration", Loaders=[REGIONS], Saver=ROCKSDB), "RocksDB"),
            (dict(Type="MyMod_Sql"), "MyMod_Sql"),
        ):
            self.store(REGIONS, current)
            before = contents(self.universe)
            for command in (("import", self.universe), self.into()):
                self.refused(cause, *command)
                self.refused('set ChunkStorage.Type in its config.json to "Hytale"', *command)
            self.assertEqual(contents(self.universe), before)

    def test_a_world_that_stores_nothing_gives_no_columns_and_deletes_none(self):
        self.worldkeep("import", self.universe)
        self.store(REGIONS, dict(Type="Empty"))
        report = self.worldkeep("import", self.universe, "--mirror", "--yes", status=3)
        self.assertIn("chunks: is not what the game opens", report["left_out"][0])
        self.assertEqual(self.worldkeep("stats")["columns"], 49)
        self.refused("keeps no columns", *self.into())
        self.assertIn("finds the region files", self.export()[0]["notes"][0])
        provider = (self.out / "worlds/default/resources/ChunkStorage.json").read_text()
        self.assertEqual(json.loads(provider), dict(CurrentProvider=REGIONS))

    def test_a_plugins_folder_is_imported_only_while_it_has_its_region_files(self):
        plugin, provider = dict(Type="Worldkeep"), self.world / "resources/ChunkStorage.json"
        self.configure(ChunkStorage=plugin, RequiredPlugins={"worldkeep:Storage": "*", "A:B": "*"})
        self.assertEqual(self.worldkeep("import", self.universe)["columns"]["written"], 49)
        config = self.export()[1]["default"]
        self.assertEqual(config["ChunkStorage"], REGIONS)
        self.assertEqual(config["RequiredPlugins"], {"A:B": "*"})

        write(provider, json.dumps(dict(CurrentProvider=plugin)))
        report = self.worldkeep("import", self.universe, "--data", self.root / "again")
        self.assertEqual(report["columns"]["written"], 49)
        (self.world / "chunks").rename(self.root / "moved")
        self.refused("through the plugin", "import", self.universe)
        write(provider, json.dumps(dict(CurrentProvider=REGIONS)))
        self.refused("through the plugin", "import", self.universe, "--mirror", "--yes")
        provider.unlink()
        self.refused("through the plugin", "import", self.universe, "--data", self.root / "new")
        self.refused("through the plugin", *self.into())
        self.assertEqual(self.worldkeep("stats")["columns"], 49)

    def test_the_players_that_a_plugin_has_taken_away_are_not_gone(self):
        self.worldkeep("import", self.universe)
        other = self.make_save("other", "AAAAAAAAAAAAAAAAAAAAAg==")
        (other / "worlds/default").rename(self.universe / "worlds/later")
        self.configure(ChunkStorage=dict(Type="Worldkeep"))
        (self.world / "chunks").rename(self.root / "moved")
        (self.universe / PLAYER_FILE).unlink()
        for flags in ((), ("--mirror", "--overwrite", "--yes")):
            self.worldkeep("import", self.universe, "--world", "later", *flags)
            self.assertEqual(
                [each["uuid"] for each in self.worldkeep("player")["players"]], [PLAYER]
            )

    def test_the_games_scratch_is_not_data(self):
        original = contents(self.universe)
        write(self.universe / f"{PLAYER_FILE}.tmp", '{"Compo')
        write(self.world / "resources/Time.json.tmp", "")
        write(self.universe / "worlds-deleted/old_del0badf00d/chunks/0.0.region.bin", "")
        self.assertEqual(self.worldkeep("import", self.universe)["notes"], [])
        self.assertEqual(differences(self.exported(), original), set())

    def test_a_file_that_the_game_reads_never_gives_way_to_its_older_copy(self):
        write(self.universe / f"{PLAYER_FILE}.bak", '{"Components": {"Old": {}}}')
        write(
            self.universe / PLAYER_FILE,
            """{Components: {'Tag': {a_1: 'it\\'s "x",]', "B": [1.0E2, true,],},}}""",
        )
        self.worldkeep("import", self.universe)
        expected = dict(Tag=dict(a_1='it\'s "x",]', B=[100.0, True]))
        self.assertEqual(self.worldkeep("player", "get", PLAYER)["Components"], expected)
        write(self.universe / PLAYER_FILE, '{"Components": {"Tag": {"N": NumberLong(5)}}}')
        [cause] = self.worldkeep("import", self.universe, status=3)["left_out"]
        self.assertIn("its older .bak is not used", cause)
        self.assertEqual(self.worldkeep("player", "get", PLAYER)["Components"], expected)


class Exports(SaveCase):
    def test_a_second_copy_gets_a_uuid_of_its_own_and_always_the_same(self):
        self.worldkeep("import", self.universe)
        self.worldkeep("import", self.world, "--as", "copy")
        report, configs = self.export()
        original = json.loads((self.universe / CONFIG).read_text())
        self.assertEqual(configs["default"], original)
        self.assertNotEqual(configs["copy"]["UUID"], original["UUID"])
        self.assertIn('"copy" has the UUID of "default"', report["notes"][0])
        self.assertEqual(self.export()[1], configs)
        self.assertEqual(self.export("--world", "copy")[1]["copy"], original)

    def test_of_two_names_that_differ_in_case_the_later_is_left_out(self):
        self.worldkeep("import", self.universe)
        self.worldkeep("fork", "Default")
        report, configs = self.export(status=3)
        self.assertEqual(list(configs), ["default"])
        self.assertIn('world "Default"', report["left_out"][0])

    def test_a_world_without_a_config_gets_that_of_its_template_or_a_void(self):
        template = dict(Version=2, WorldGen=dict(Type="Flat"), DeleteOnRemove=True)
        (self.universe / CONFIG).unlink()
        write(self.world / "instance.bson", json.dumps(template))
        self.worldkeep("import", self.world, "--as", "arena")
        for name in ("a", "b"):
            self.worldkeep("worlds", "create", name)
        configs = self.export()[1]
        self.assertEqual(configs["arena"], template | dict(DeleteOnRemove=False))
        self.assertEqual(configs["a"]["WorldGen"], dict(Type="Void"))
        self.assertNotEqual(configs["a"]["UUID"], configs["b"]["UUID"])

    def test_a_made_up_uuid_does_not_make_two_worlds_one(self):
        self.worldkeep("worlds", "create", "a")
        self.export()
        self.worldkeep("import", self.out, "--data", "other")
        self.export()
        self.refused('world "a" exists', "import", self.out, "--data", "other")

    def test_a_world_is_deleted_by_the_game_only_under_the_name_that_it_came_with(self):
        self.configure(DeleteOnUniverseStart=True)
        self.worldkeep("import", self.universe)
        self.worldkeep("fork", "copy")
        report, configs = self.export()
        self.assertIn("DeleteOnUniverseStart, so the game deletes it", report["notes"][0])
        flags = {name: each["DeleteOnUniverseStart"] for name, each in configs.items()}
        self.assertEqual(flags, dict(default=True, copy=False))
        self.assertFalse(
            self.export("--world", "default", "--as", "x")[1]["x"]["DeleteOnUniverseStart"]
        )
        self.worldkeep("worlds", "rename", "default", "kept")
        self.worldkeep("backup", "create", "backups")
        self.data = self.root / "restored"
        self.worldkeep("backup", "restore", "backups", "--yes")
        self.assertFalse(self.export()[1]["kept"]["DeleteOnUniverseStart"])

    def test_an_object_that_a_save_cannot_hold_costs_only_itself(self):
        self.worldkeep("import", self.universe)
        self.worldkeep("worlds", "create", "tall")
        odd = dict(key="When", value=dict(bson_value=dict(type=9, content=bytes(8))))
        with self.serving() as address, Client(address) as client:
            for name in ("config.json/x", "chunks", "chunks/9.9.region.bin", "a", "a/b"):
                client.put(api.Address(world_resource=dict(world="default", name=name)), file=b"")
            group = dict(group="default", name="odd.json")
            client.put(api.Address(group_resource=group), document=dict(fields=[odd]))
            ice = [dict(y=y, blocks=dict(palette=["Rock_Ice"])) for y in (-1, 9)]
            client.put(column_at(0, 0, "tall"), column=dict(sections=ice))
            client.put(column_at(1, 0, "tall"), column=dict(sections=[dict(y=10)]))
        left_out = self.export(status=3)[0]["left_out"]
        self.assertEqual(len(left_out), 6, left_out)
        self.assertIn("column 0,0: has section -1", " ".join(left_out))
        self.assertEqual(
            self.worldkeep("verify")["warning_totals"], {"section that no export can hold": 1}
        )
        original, exported = contents(self.universe), contents(self.out)
        self.assertEqual({key: exported[key] for key in original}, original)
        self.worldkeep("import", self.out, "--data", "again")
        cell = self.worldkeep("block", 0, 319, 0, "--world", "tall", "--data", "again")
        self.assertEqual(cell["block"], "Rock_Ice")
        self.assertIn(("tall", 1, 0), exported)


if __name__ == "__main__":
    unittest.main()
