"""Installs the .deb on a bare Debian 12, and follows the guides there as an ordinary user."""
import json
import os
import shutil
import unittest
from pathlib import Path

from container import SOURCE, Container, make_repository, require_containers
from harness import Case, write
from manual import blocks, replaced, text_of

HOST = "worlds.example.org"
SERVER = "--server 127.0.0.1:7450"
UNIT = """
unit() { systemctl show --value -p "$1" worldkeep; }
await() { for _ in {1..600}; do eval "$1" && return; sleep 0.2; done; return 1; }
"""


class Deb(Case):
    def setUp(self):
        super().setUp()
        self.debian = Container(self, "sudo", "systemd-sysv", "openssl", "man-db")
        root = self.debian.root
        write(root / "etc/sudoers.d/user", "user ALL=(ALL) NOPASSWD: ALL\n")
        write(
            root / "etc/apt/apt.conf.d/test",
            'APT::Get::Assume-Yes "1";APT::Install-Recommends "0";',
        )
        write(root / "etc/hosts", f"127.0.0.1 localhost {HOST}\n")
        self.home = root / "etc/skel"  # until the user is made
        shutil.copytree(SOURCE / "build/packages", self.home / "build/packages")
        make_repository(self.home / "origin")
        self.choose_save()
        game = replaced(text_of("game-server", "cpp game.cc"), self.place)
        game = game.replace(", schema)", ', schema, {.token = std::getenv("WORLDKEEP_TOKEN")})')
        project = text_of("game-server", "cmake CMakeLists.txt")
        fetch = text_of("game-server", "cmake fetch.cmake")
        fetching = project.replace("find_package(worldkeep 1.0 REQUIRED)", fetch)
        for name, text in (("installed", project), ("fetched", fetching)):
            write(self.home / name / "game.cc", game)
            write(self.home / name / "CMakeLists.txt", text)
        write(self.home / "settings.conf", text_of("service", "ini settings.conf"))
        self.debian.run("useradd -m -s /bin/bash user && apt-get update")

    def choose_save(self):
        """A real one if there is any, and a block of it that is not air."""
        save = self.debian.root / "srv/hytale/universe"
        if saves := os.environ.get("WORLDKEEP_TEST_SAVES"):
            shutil.copytree(Path(saves) / "small/universe", save)
            x, y, z = -1024, 116, 1025
        else:
            shutil.copytree(self.make_save(), save)
            x, y, z = 0, 99, 0
        self.worldkeep("import", save)
        self.columns = self.worldkeep("stats")["columns"]
        self.block = self.worldkeep("block", x, y, z)["block"]
        self.assertNotEqual(self.block, "Empty")
        self.place = {'"demo", {0, 0}': f'"default", {{{x >> 5}, {z >> 5}}}'}
        self.place["0, 99, 0"] = f"{x}, {y}, {z}"

    def type(self, script, boot=False):
        return self.debian.run(script, "user", boot)

    def install(self):
        self.assertRegex(self.type(text_of("install", "sh apt")), r"worldkeep \d+\.\d+\.\d+\n$")
        self.assertIn("rollback", self.type("man worldkeep"))
        self.assertEqual(list((self.debian.root / "etc/systemd").rglob("worldkeep*")), [])

    def build_games(self):
        self.type(text_of("game-server", "sh apt"))
        self.type("cd installed && cmake -B build && cmake --build build")
        self.type(
            f"""sudo apt-get install git capnproto nlohmann-json3-dev
            cd fetched && cmake -B build -DWORLDKEEP_URL=file://$HOME/origin
            cmake --build build -j {len(os.sched_getaffinity(0))}"""
        )
        self.assertFalse((self.debian.root / "usr/include/rocksdb").exists())
        self.assertNotIn("rocksdb", self.type("ldd installed/build/game fetched/build/game"))

    def serve(self):
        start, tokens, restart = [b.text for b in blocks("service") if b.kind == "sh systemd"]
        printed = self.type(
            f"""{start}
            if worldkeep stats {SERVER}; then exit 1; fi
            export WORLDKEEP_TOKEN=$(cat admin.token)
            sudo worldkeep import /srv/hytale --mirror --yes --data /var/lib/worldkeep
            worldkeep fetch {SERVER} --json > fetched.json
            installed/build/game > blocks && fetched/build/game >> blocks
            openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -keyout key.pem -out cert.pem
            {tokens}
            sudo tee -a /etc/worldkeep/worldkeep.conf < settings.conf
            {restart}""",
            boot=True,
        )
        home = self.debian.root / "home/user"
        self.assertEqual(json.loads((home / "fetched.json").read_text())["columns"], self.columns)
        self.assertEqual((home / "blocks").read_text().split(), [self.block] * 2, printed)
        print(f"{self.columns} columns served; both games load {self.block}")

    def stay_up(self):
        self.debian.run(
            f"""{UNIT}
            systemctl start worldkeep
            before=$(unit MainPID)
            systemctl reload worldkeep
            worldkeep stats --data /var/lib/worldkeep
            [[ $(unit MainPID) == "$before" ]]

            kill -TERM "$before"
            await '[[ $(unit NRestarts) == 1 && $(unit ActiveState) == active ]]'

            # More failed starts than systemd allows by default.
            systemctl stop worldkeep
            mkfifo /run/listening
            worldkeep serve --data /var/lib/worldkeep --listen 127.0.0.1:7451 > /run/listening &
            exec 3< /run/listening && read -r -u 3
            if systemctl start worldkeep; then exit 1; fi
            await '(($(unit NRestarts) > 7))'
            kill $!
            await '[[ $(unit ActiveState) == active ]]'

            mv /etc/worldkeep/cert.pem /run
            if systemctl restart worldkeep; then exit 1; fi
            await '[[ $(unit ActiveState) == failed ]]'
            [[ $(unit ExecMainStatus) == 2 ]]
            mv /run/cert.pem /etc/worldkeep""",
            boot=True,
        )

    def obey_the_admin(self):
        self.debian.run(
            f"""{UNIT}
            systemctl start worldkeep
            before=$(unit MainPID)
            printf '#!/bin/sh\\nexit 101\\n' > /usr/sbin/policy-rc.d
            chmod +x /usr/sbin/policy-rc.d
            dpkg -i ~user/build/packages/*.deb
            [[ $(unit MainPID) == "$before" ]]
            rm /usr/sbin/policy-rc.d

            for state in disable enable; do
              systemctl $state worldkeep
              dpkg --remove worldkeep
              [[ $(unit MainPID) == 0 ]]
              dpkg -i ~user/build/packages/*.deb
              [[ $(unit UnitFileState) == ${{state}}d && $(unit ActiveState) == inactive ]]
            done""",
            boot=True,
        )

    def upgrade_and_purge(self):
        admin = f"--server {HOST}:7450 --tls-ca cert.pem --token-file admin.token"
        printed = self.type(
            f"""sudo systemctl start worldkeep
            before=$(sudo systemctl show -p MainPID worldkeep)
            sudo dpkg -i build/packages/*.deb >&2
            [[ $(sudo systemctl show -p MainPID worldkeep) != "$before" ]]
            worldkeep verify {admin} >&2
            sudo cp /usr/bin/worldkeep /opt
            sudo dpkg --purge worldkeep >&2
            [[ -z $(find /etc/systemd -name 'worldkeep*') ]]
            sudo -u worldkeep /opt/worldkeep stats --data /var/lib/worldkeep --json""",
            boot=True,
        )
        self.assertEqual(json.loads(printed)["columns"], self.columns)

    def test_it_imports_and_serves_a_save_to_a_game_that_is_built_both_ways(self):
        self.install()
        self.build_games()
        self.serve()
        self.stay_up()
        self.obey_the_admin()
        self.upgrade_and_purge()


if __name__ == "__main__":
    require_containers()
    unittest.main()
