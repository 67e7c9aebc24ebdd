"""Whom the console answers, and what it refuses."""
import json
import random
import signal
import ssl
import subprocess
import unittest

import grpc
from harness import PLAYER, wait_until
from luanti_maps import WorldCase, database, land
from manual import text_of
from stubs import Client
from web import ConsoleCase
from worldkeep.proto import admin_pb2 as admin
from worldkeep.proto.admin_pb2_grpc import UpkeepStub

TILE = dict(world="demo", layer="terrain", level=0, x=0, y=0)
BOX = dict(world="demo", x0=0, y0=0, z0=0, x1=9, y1=319, z1=9, to=2)


class Guards(ConsoleCase):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def test_only_its_own_names_and_its_own_page_are_answered(self):
        self.start_console()
        own = self.url.removeprefix("http://").strip("/")
        for host in (own, "localhost:1234", "LOCALHOST", "[::1]:7451"):
            self.assertEqual(self.call("worlds", dict(Host=host)).status, 200, host)
        for host in ("evil.example", "127.0.0.1.evil.example:80", "", "localhost@evil.example"):
            self.assertEqual(self.fetch("/", headers=dict(Host=host)).status, 403, host)
            self.assertEqual(self.call("worlds", dict(Host=host)).status, 403, host)
        self.assertEqual(self.call("worlds", dict(Origin=f"http://{own}")).status, 200)
        for headers in (
            dict(Origin="http://127.0.0.1:1"),
            dict(Origin="null"),
            {"Sec-Fetch-Site": "same-site"},
        ):
            self.assertEqual(self.call("POST snapshot", headers, name="a").status, 403, headers)
        self.assertEqual(self.fetch("/api/worlds").status, 403)
        self.assertEqual(self.call("snapshot", name="a").status, 404)
        self.assertEqual(self.worldkeep("snapshot", "list")["snapshots"], [])
        for response in (self.fetch("/"), self.fetch("/../../etc/passwd"), self.call("worlds")):
            policy = response.headers["Content-Security-Policy"]
            self.assertRegex(policy, "^default-src 'none'; script-src 'self';")
            self.assertNotIn("unsafe", policy)
            self.assertNotIn(b"root:", response.body)

    def test_it_lends_nobody_its_own_rights_or_what_it_has_cached(self):
        self.worldkeep("fork", "other")
        secret, guest = self.token("admin"), self.token("read", "--world", "other")
        (self.root / "token").write_text(secret)
        self.serve()
        for flags in (
            None,
            (),
            ("--server", self.service.address, "--token-file", self.root / "token"),
        ):
            if flags is not None:
                self.start_console(*flags)
            self.assertRegex(self.sign_in(secret), "; HttpOnly; SameSite=Strict$")
            self.tile(world="demo")
            run = self.ask("POST rollback", **BOX)["id"]
            self.sign_in(guest)
            self.assertEqual(self.tile(world="other").status, 200)
            self.ask("tile", 404, **TILE)
            self.ask("tile", 404, **TILE, at=3)
            self.ask("rollback", 404, id=run)
            self.ask("player", 403, group="demo", player=PLAYER)
            self.assertEqual(self.roll_back(**BOX | dict(world="other", confirmed=1)).status, 403)
            self.cookie = ""
            self.ask("tile", 401, **TILE)

    def test_beyond_loopback_it_needs_tls_and_a_token(self):
        wide = ("--listen", "0.0.0.0:0")
        self.assertIn("needs TLS", self.worldkeep("console", *wide, status=2)["error"]["message"])
        self.worldkeep(
            "serve", "--listen", "127.0.0.1:0", "--console", wide[1], "--insecure", status=2
        )
        self.worldkeep("demo", "--console", *wide, "--data", "new", status=1)
        tls = self.certificate("map.example")
        self.refused("needs a token", "console", *wide, *tls)
        self.refused(
            "needs a token", "console", "--listen", "127.0.0.1:0", "--host", "proxy.example"
        )

        secret = self.token("admin")
        self.trusted = ssl.create_default_context(cafile=tls[1])
        self.start_console(*tls, "--host", "proxy.example")
        self.assertIn("; Secure", self.sign_in(secret))
        for host, status in (("map.example", 200), ("proxy.example:443", 200), ("x.example", 403)):
            self.assertEqual(self.call("worlds", dict(Host=host)).status, status)
        # With its last token gone the service is open to loopback, and the console must not be.
        self.worldkeep("token", "revoke", "admin")
        self.ask("worlds", 401)

    def test_in_the_service_it_takes_a_renewed_certificate(self):
        self.serve(*self.certificate("old.example"))
        self.trusted = ssl.create_default_context(cafile=self.certificate("new.example")[1])
        self.service.send_signal(signal.SIGHUP)

        def renewed():
            try:
                return self.call("worlds", dict(Host="new.example")).status == 200
            except OSError:
                return False

        wait_until(renewed)

    def test_any_arguments_get_an_answer_or_a_refusal(self):
        self.start_console()
        self.assertEqual(self.fetch("/api/fork", "POST", body=b"x").status, 413)
        self.assertEqual(self.fetch("/" + "x" * 40_000).status, 414)
        good = TILE | BOX | dict(at=3, other=2, z=0, name="a", when="1s", group="demo", hours=1)
        good |= dict(player=PLAYER, slice=60, page="", id="", known=0)
        bad = [
            "",
            "-1",
            "0",
            "21",
            "2147483647",
            "-2147483648",
            "9" * 20,
            b"\xff\0",
            "*" * 999,
            "changes",
        ]
        routes = "land tile claims moment timeline commits cell blame players player blocks items"
        dice = random.Random(1)
        for route in [*routes.split(), "POST rollback"] * 40:
            values = {key: value for key, value in good.items() if dice.random() < 0.9}
            values |= {key: dice.choice(bad) for key in dice.sample(sorted(good), 3)}
            response = self.call(route, **values)
            self.assertLess(response.status, 500, (route, values, response.body))
            if response.headers["Content-Type"] == "application/json":
                json.loads(response.body.decode())
        self.stop(self.console)

    def test_it_waits_for_a_command_that_has_the_directory_and_a_service_names_it(self):
        (self.data / "LOCK").write_text("")
        holder = self.start(
            "flock",
            self.data / "LOCK",
            "sh",
            "-c",
            "echo; read -r _",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        holder.stdout.readline()
        self.start(
            "sh",
            "-c",
            'until grep -q "waiting for" "$0"; do sleep 0.05; done; echo',
            self.log,
            stdout=holder.stdin,
        )
        self.start_console()
        self.refused(f"the console at {self.url}", "serve", "--listen", "127.0.0.1:0")


class Manual(ConsoleCase):
    def test_its_commands_show_the_village(self):
        for kind in text_of("console", "sh demo"), text_of("console", "sh own"):
            command = kind.removeprefix("worldkeep ").replace("--data /var/lib/worldkeep", "")
            self.start_console(command=command)
            self.assertEqual([each["name"] for each in self.ask("worlds")["worlds"]], ["village"])
            self.assertIn(b"<title>worldkeep", self.fetch("/").body)
            self.stop(self.console)
        self.refused("holds a universe already", "demo", "--console", "--listen", "127.0.0.1:0")


class Outcomes(ConsoleCase):
    def test_the_last_of_each_place_is_kept_and_a_typing_error_is_forgotten(self):
        self.worldkeep("demo")
        secrets = [self.token(role) for role in ("read", "admin")]
        with self.serving() as address, Client(address, secrets[0]) as client:
            upkeep = UpkeepStub(client.channel)
            for place, failure in [(n, "") for n in range(20)] + [
                ("typo", "no"),
                (19, "full"),
                (18, ""),
            ]:
                outcome = dict(task="TASK_BACKUP", place=str(place), failure=failure * 2000)
                upkeep.NoteOutcome(admin.NoteOutcomeRequest(outcome=outcome))
            with self.assertRaises(grpc.RpcError) as refusal:
                outcome = dict(task="TASK_IMPORT", place="save")
                upkeep.NoteOutcome(admin.NoteOutcomeRequest(outcome=outcome))
            self.assertEqual(refusal.exception.code(), grpc.StatusCode.PERMISSION_DENIED)
        self.start_console()
        self.sign_in(secrets[1])
        health = self.ask("health")
        self.assertEqual(
            [e["place"] for e in health["outcomes"]], ["18", "19", *map(str, range(17, 4, -1))]
        )
        failed = health["outcomes"][1]
        self.assertEqual(failed["failure"], "full" * 250)
        self.assertLessEqual(failed["succeeded"], failed["time"])
        self.assertGreater(health["bytes"], 50_000)


class Timelines(ConsoleCase):
    def test_a_world_has_only_its_own_points_and_an_import_is_one_commit(self):
        saves = self.make_save("main"), self.make_save("lobby", "AAAAAAAAAAAAAAAAAAAAAg==")
        first = self.worldkeep("import", saves[0])
        self.worldkeep("snapshot", "create", "early")
        self.worldkeep("fork", "copy")
        self.worldkeep("import", saves[1], "--as", "lobby", "--group", "lobby")
        self.worldkeep("prune", "--world", "lobby", "--beyond", 30, "--yes")
        self.worldkeep("snapshot", "create", "late")
        secret = self.token("read", "--world", "default", "--world", "copy", "--group", "default")
        self.start_console()
        self.sign_in(secret)
        for world, names in (("default", {first["snapshot"], "early", "late"}), ("copy", {"late"})):
            self.assertEqual(
                {e["name"] for e in self.ask("timeline", world=world)["points"]}, names
            )
        [commit] = self.ask("commits", world="default")["commits"]
        self.assertEqual(
            (commit["event"], commit["before"], commit["revision"]),
            ("import", 0, first["revision"]),
        )


class LuantiPlayers(WorldCase, ConsoleCase):
    def test_an_admin_sees_them_then_and_now_and_nobody_else_does(self):
        self.make_world(land())
        with database(self.world / "players.sqlite") as db:
            db.execute("CREATE TABLE player (name, posX, posY, posZ, modification_date)")
            db.execute("CREATE TABLE player_inventory_items (player, item)")
            db.execute("INSERT INTO player VALUES ('alice', 126.5, 5, -34.9, '2026-01-01')")
            items = [("default:apple 5",), ("",), ("default:apple",), ("default:axe 1 300",)]
            db.executemany("INSERT INTO player_inventory_items VALUES ('alice', ?)", items)
        then = self.worldkeep("import", self.world)["revision"]
        with database(self.world / "players.sqlite") as db:
            db.execute("DELETE FROM player_inventory_items")
        self.worldkeep("import", self.world)
        secrets = [self.token(role) for role in ("admin", "write")]
        self.start_console()
        self.sign_in(secrets[0])
        [alice] = self.ask("players", world="world", name="LIC")["players"]
        self.assertEqual(alice["place"], [13, 1, -3])
        who = dict(world="world", group="", player="alice")
        self.assertEqual(self.ask("player", **who)["player"]["items"], [])
        items = self.ask("player", **who, at=then)["player"]["items"]
        self.assertEqual(
            {e["id"]: e["quantity"] for e in items}, {"default:apple": 6, "default:axe": 1}
        )
        [holder] = self.ask("filed-items", world="world", at=then, name="apple")["holders"]
        self.assertEqual((holder["name"], holder["quantity"]), ("alice", 6))
        self.sign_in(secrets[1])
        self.ask("players", 403, world="world")
        self.ask("player", 403, **who, at=then)


if __name__ == "__main__":
    unittest.main()
