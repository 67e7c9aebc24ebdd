"""Follows the README and the guide, with Luanti's own server."""
import contextlib
import os
import signal
import socket
import unittest

from harness import wait_until, write
from luanti_game import SERVER, GameCase
from luanti_maps import rows
from manual import Reader, replaced, text_of

HOME = 'emerge(at(0, 9, 0)) put(0, 9, 0, "default:brick")'
RAID = 'stored(0, 9, 0) put(0, 9, 0, "air")'
LOOK = "return stored(0, 9, 0)"


def end_group(leader):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)


class Manual(GameCase, Reader):
    def setUp(self):
        super().setUp()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.names = {"/srv/luanti/": ""} | self.names
        self.lasting = {
            "worldkeep serve": f"worldkeep serve --listen {self.address}",
            "bridge luanti": f"bridge luanti --listen 127.0.0.1:{port}",
            "7452": str(port),
            "minetestserver": f"{SERVER} --config game.conf --logfile ''",
        }
        self.visit(HOME)

    def leave_running(self, script):
        with self.log.open("a") as log:
            options = dict(cwd=self.root, env=self.environment, stdout=log, stderr=log)
            script = replaced(script, self.names | self.lasting)
            shell = self.start("bash", "-ec", script, start_new_session=True, **options)
        self.addCleanup(end_group, shell)
        return shell

    def test_readme(self):
        settings = self.world / "world.mt"
        write(settings, settings.read_text().replace("gameid", "#") + "gameid = minetest")
        self.game = self.leave_running(text_of("README", "sh luanti"))
        self.assertEqual(self.play(LOOK), ["default:brick"])
        self.play(RAID)
        wait_until(lambda: self.node(0, 9, 0, "--server", self.address) == "air")

    def test_playing_and_rolling_back(self):
        self.leave_running(text_of("luanti", "sh play"))
        lines = replaced(text_of("luanti", "text"), self.lasting)
        wait_until(lambda: "pgsql_connection" in self.log.read_text())
        self.assertIn(lines, self.log.read_text())
        settings = self.world / "world.mt"
        write(settings, settings.read_text().replace("\nbackend = sqlite3\n", "\n" + lines))
        (self.world / "map.sqlite").unlink()
        self.worldkeep("snapshot", "create", "before-the-raid", "--server", self.address)
        self.visit(RAID)
        self.assertEqual(self.node(0, 9, 0, "--server", self.address), "air")
        wait_until(lambda: self.logged("game_left"))
        self.type(text_of("luanti", "sh rollback"))
        self.assertEqual(self.visit(LOOK), ["default:brick"])

    def test_mirroring_and_exporting(self):
        self.worldkeep("import", self.world)
        self.worldkeep("snapshot", "create", "before-the-raid")
        self.visit(RAID)
        self.type(text_of("luanti", "sh mirror"))
        self.type(text_of("luanti", "sh export"))
        self.assert_blocks(rows(self.root / "new-world"), rows(self.world))
        self.assertEqual(self.visit(LOOK), ["default:brick"])


if __name__ == "__main__":
    unittest.main()
