"""Follows the README and each guide, against an installed copy of the build."""
import json
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import (
    DOCS,
    PLAYER,
    PROGRAM,
    columns,
    contents,
    damage_table,
    differences,
    install,
    save_slot,
    wait_until,
    write,
)
from manual import PAGES, Reader, blocks, replaced, text_of

BUILD = Path(PROGRAM).parents[1]
PREFIX = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))

# The blocks that are not for this file to run.
ELSEWHERE = {
    ("README", "sh dev"): "packaging/bare_test.py",
    ("install", "sh dev"): "packaging/bare_test.py",
    ("install", "sh tarball"): "packaging/tarball_test.py",
    ("install", "sh apt"): "packaging/deb_test.py",
    ("game-server", "sh apt"): "packaging/deb_test.py",
    ("game-server", "cmake fetch.cmake"): "packaging/deb_test.py",
    ("service", "sh systemd"): "packaging/deb_test.py",
    ("service", "ini settings.conf"): "packaging/deb_test.py",
    ("cluster", "sh mongodb"): "mongodb/release_test.py",
    ("console", "sh demo"): "console/http_test.py",
    ("console", "sh own"): "console/http_test.py",
    ("README", "sh luanti"): "luanti/manual_test.py",
    ("luanti", "sh play"): "luanti/manual_test.py",
    ("luanti", "sh rollback"): "luanti/manual_test.py",
    ("luanti", "sh mirror"): "luanti/manual_test.py",
    ("luanti", "sh export"): "luanti/manual_test.py",
}


def setUpModule():
    install(PREFIX)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


class Pages(unittest.TestCase):
    def test_each_block_has_a_test_that_runs_it(self):
        for name, page in PAGES.items():
            self.assertNotRegex(prose(page), r"\n\n    ", f"{name}: put the block between fences")
            for block in blocks(name):
                if other := ELSEWHERE.get((name, block.kind)):
                    test = (DOCS.parent / "tests" / other).read_text()
                    self.assertRegex(test, f'(?s)"{name}".*"{block.kind}"')
                elif block.kind != "text":
                    self.assertTrue(block.file or block.kind in ("sh", "crontab", "text output"))
                    self.assertIn(f"test_{name.lower().replace('-', '_')}", dir(Guides))

    def test_each_link_leads_somewhere(self):
        for page in PAGES.values():
            for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page)):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name}: {file}")
                if anchor:
                    titles = re.findall(r"^#+ (.*)$", prose(target), re.M)
                    anchors = [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
                    self.assertIn(anchor, anchors, f"{page.name}: {file}")

    def test_each_source_file_that_is_named_exists(self):
        for page in PAGES.values():
            for file in re.findall(r"`(\w+/[\w/]+\.(?:cc|h|py))`", prose(page)):
                folders = ("", "tests", "include")
                found = any((DOCS.parent / each / file).exists() for each in folders)
                self.assertTrue(found, f"{page.name}: {file}")

    def test_each_page_can_be_reached(self):
        text = "".join(map(prose, PAGES.values()))
        self.assertEqual([name for name in PAGES if f"{name}.md" not in text], ["README"])


class Guides(Reader):
    def setUp(self):
        super().setUp()
        self.names["/usr/include"] = str(PREFIX / "include")
        self.environment["CMAKE_PREFIX_PATH"] = str(PREFIX)
        self.environment["PATH"] = f"{PREFIX}/bin:{self.environment['PATH']}"

    def three_days_ago(self, script):
        self.environment["FAKETIME_DONT_FAKE_MONOTONIC"] = "1"
        self.type(script.replace("worldkeep ", "faketime -f -3d worldkeep "))

    def make_server(self):
        """A save in which the player is called Alice."""
        universe = self.make_save("hytale")
        self.player = universe / f"players/{PLAYER}.json"
        player = json.loads(self.player.read_text())
        player["Components"]["Nameplate"] = {"Text": "Alice"}
        write(self.player, json.dumps(player))
        return universe

    def run_game(self):
        project = text_of("game-server", "cmake CMakeLists.txt")
        write(self.root / "CMakeLists.txt", replaced(project, self.names))
        [build] = [each for each in blocks("game-server") if each.text.startswith("cmake -B")]
        return self.type(build.text).splitlines()[-1]

    def test_readme(self):
        original = contents(self.make_server())
        (self.root / "build").mkdir()
        (self.root / "build/release").symlink_to(BUILD)
        [printed] = self.follow("README").values()
        self.assertIn("Chest", printed)
        exported = contents(self.root / "new-universe")
        self.assertEqual(differences(exported, original), {("default", 0, 0)})
        self.assertEqual(self.worldkeep("fetch", "--server", self.address)["columns"], 49)

    def test_hytale(self):
        main, lobby = self.make_server(), self.make_save("lobby", "AAAAAAAAAAAAAAAAAAAAAg==")
        self.follow("hytale")
        for original, exported in ((main, "new-server"), (lobby, "new-lobby")):
            self.assertEqual(contents(self.root / exported / "universe"), contents(original))

    def test_stock_server(self):
        universe = self.make_server()
        original = contents(universe)
        for each in universe.rglob("*"):
            os.utime(each, (1_700_000_000, 1_700_000_000))
        self.type(text_of("stock-server", "crontab").split(maxsplit=5)[5])
        region = universe / "worlds/default/chunks/0.0.region.bin"
        for slot in (0, 2, 5):
            save_slot(region, slot, columns(region)[3, 3])
        write(self.player, self.player.read_text().replace('"Bricks": 52', '"Bricks": 0'))
        self.follow("stock-server")
        self.assertEqual(differences(contents(universe), original), {("default", 5, 0)})

    def test_admin(self):
        answers = self.follow("admin")
        chest = answers["My chest is gone"]
        self.assertRegex(chest, r"\w+_Chest\w* +demo +20 73 19")
        self.assertIn("set-block", chest)
        self.assertRegex(chest, r"Food_Bread +3 +demo +20 73 19")
        lag = answers["The server lags near spawn"]
        self.assertRegex(lag, r"most ticking cells.*\n.*\n +726 +32 +32")
        self.assertRegex(lag, r"\d+ +Sheep")
        self.assertRegex(answers["Why is the world so big?"], r"section +[\d.]+ kB")
        mod = answers["What is left of the mod we removed?"]
        self.assertRegex(mod, r"block +MyMod_Lamp +demo +4 95 4")
        self.assertRegex(mod, r"item +MyMod_Gem +2 +demo +-21 66 42")
        self.assertRegex(mod, r"MyMod_Lock +0 +1 +block entity +unknown")
        self.assertIn("52 -> 64", answers["Editing"])

    def test_history(self):
        universe = self.make_server()
        for each in universe.rglob("*"):
            os.utime(each, (1_700_000_000, 1_700_000_000))
        self.three_days_ago("worldkeep import hytale\nworldkeep fork dungeon\n")
        self.worldkeep("set-block", 0, 200, 0, "Rock_Ice")
        self.worldkeep("player", "set", "Alice", "Backpack.Bricks", 0, "--yes")
        self.names["--beyond 5000"] = "--beyond 100"  # the world is small
        printed = self.follow("history")
        self.assertIn("Rock_Ice", printed["History"])
        now, then = self.exported("--world", "default"), contents(universe)
        pruned = differences(now, then)
        self.assertTrue(("default", 3, 3) in pruned and pruned.isdisjoint(now), pruned)
        names = [each["name"] for each in self.worldkeep("worlds")["worlds"]]
        self.assertEqual(names, ["default", "dungeon", "dungeon-7", "trial"])

    def test_migration(self):
        self.worldkeep("demo")
        self.follow("migration")
        backpack = self.worldkeep("player", "get", PLAYER)["Components"]["Backpack"]
        self.assertEqual(backpack, dict(Stones=52, Version=1))
        # A step that finds nothing has a note.
        self.worldkeep("rollback", "--all", "--to", 3, "--yes")
        self.assertEqual(self.worldkeep("migrate", "plan.json", "--yes")["notes"], [])

    def test_service(self):
        self.worldkeep("demo")
        self.follow("service")
        [token] = self.worldkeep("token")["tokens"]
        self.assertEqual((token["worlds"], token["groups"]), (["lobby", "arena-*"], ["minigames"]))

    def test_backups(self):
        self.worldkeep("demo")
        original = self.exported()
        self.serve()
        self.follow("backups")
        self.assertEqual(self.exported("--data", "restored"), original)
        self.service.terminate()
        self.service.wait()

        shutil.rmtree(self.root / "backups")
        self.worldkeep("backup", "init", "backups")
        self.serve("--config", "schedule.conf")
        wait_until(lambda: "backup_done" in self.log.read_text())
        self.assertEqual(len(self.worldkeep("backup", "list", "backups")["backups"]), 1)
        self.worldkeep("backup", "restore", "backups", "--data", "scheduled", "--yes")
        self.assertEqual(self.exported("--data", "scheduled"), original)

    def test_recovery(self):
        self.worldkeep("demo")
        original = self.exported()
        shutil.copytree(self.data, self.root / "broken")
        self.worldkeep("backup", "create", "backups")
        self.serve()
        printed = self.follow("recovery", "Verifying and repairing")
        self.assertIn("no damage", printed["Verifying and repairing"])

        damage_table(self.root / "broken").unlink()
        self.follow("recovery", "Salvage", status=3)
        self.worldkeep("repair", "--data", "broken", "--backup", "backups", "--yes")
        self.assertEqual(self.exported("--data", "broken"), original)

    def test_game_server(self):
        self.follow("game-server")

    def test_python(self):
        self.environment["PYTHONPATH"] = str(PREFIX / "lib/python3/dist-packages")
        self.follow("python")

    def test_components(self):
        self.worldkeep("demo")
        self.serve()
        self.follow("components")
        self.assertEqual(self.run_game(), "OK")
        player = self.worldkeep("player", "get", PLAYER, "--server", self.address)
        self.assertEqual(player["Components"]["Poison"], dict(DamagePerTick=5, RemainingTicks=20))

        # The same with the component that is defined by data, and in the game's own process.
        self.service.terminate()
        self.service.wait()
        mana = f'schema.entities().RegisterJson(R"({text_of("components", "json mana.json")})")'
        changes = {
            "client/connect.h": "storage/open.h",
            f'Connect("{self.address}"': 'Open("worldkeep-data"',
            "  Schema schema;": f"Schema schema; const auto mana = {mana}.value();",
            "player.Ensure(poison)": "player.Ensure(mana); player.Ensure(poison)",
        }
        write(self.root / "game.cc", replaced((self.root / "game.cc").read_text(), changes))
        self.names |= {"REQUIRED": "REQUIRED COMPONENTS storage", "::client": "::storage"}
        self.assertEqual(self.run_game(), "OK")
        self.assertEqual(self.worldkeep("player", "get", PLAYER)["Components"]["Mana"]["Amount"], 5)

    def test_world(self):
        self.serve()
        self.follow("world")
        self.assertEqual(self.run_game(), "17 points")
        [player] = self.worldkeep("player", "--server", self.address)["players"]
        saved = self.worldkeep("player", "get", player["uuid"], "--server", self.address)
        self.assertEqual(saved["Components"]["Health"], dict(Points=17))
        shutil.copyfile(self.root / "market.cc", self.root / "game.cc")
        self.assertEqual(self.run_game(), "5 apples")


if __name__ == "__main__":
    unittest.main()
