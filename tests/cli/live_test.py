"""The commands for a universe that games are playing on."""
import json
import subprocess
import unittest

from harness import PLAYER, PROGRAM, Case
from stubs import Client, api, column_at, live


class Live(Case):
    def setUp(self):
        super().setUp()
        self.demo = self.worldkeep("demo")

    def test_set_block_changes_one_cell(self):
        revision = self.worldkeep("set-block", -5, 200, 7, "Rock_Ice", "--ticking")["revision"]
        cell = self.worldkeep("block", -5, 200, 7)
        self.assertEqual(
            [cell[key] for key in ("block", "ticking", "height", "revision")],
            ["Rock_Ice", True, 200, revision],
        )
        found = self.worldkeep("ticking", "--blocks", "--cells")
        self.assertEqual(found["ticking_blocks"], self.demo["ticking_blocks"] + 1)
        self.assertEqual(found["block_totals"]["Rock_Ice"], 1)
        self.assertIn([-5, 200, 7], found["cells"])
        self.refused("is absent", "set-block", 5000, 0, 0, "Rock")
        self.refused("not a name", "set-block", 0, 0, 0, "\x1b[2J")

    def test_following_goes_on_across_a_restart_of_the_service(self):
        service = self.start_service()
        server = ("--server", service.address)
        follower = self.start(
            PROGRAM,
            "ticking",
            "--area",
            "0,0,31,31",
            "--follow",
            "--json",
            *server,
            stdout=subprocess.PIPE,
        )
        start = json.loads(follower.stdout.readline())["ticking_blocks"]
        self.worldkeep("set-block", 40, 200, 0, "Fire", "--ticking", *server)
        revision = self.worldkeep("set-block", 1, 200, 2, "Fire", "--ticking", *server)["revision"]
        expected = dict(
            revision=revision, ticking_blocks=start + 1, started=[[1, 200, 2]], stopped=[]
        )
        self.assertEqual(json.loads(follower.stdout.readline()), expected)
        service.terminate()
        service.wait()
        revision = self.worldkeep("set-block", 1, 200, 2, "Empty")["revision"]
        self.start_service(listen=service.address)
        expected = dict(revision=revision, ticking_blocks=start, started=[], stopped=[[1, 200, 2]])
        self.assertEqual(json.loads(follower.stdout.readline()), expected)

    def test_tools_obey_claims_which_can_be_listed_and_revoked(self):
        with self.serving() as address, Client(address) as client:
            server = ("--server", address)
            lease = client.lease("survival")
            client.claim(
                lease,
                api.Address(player=dict(group="demo", uuid=PLAYER)),
                *(column_at(x, 0, "demo") for x in range(5000)),
            )
            self.refused('is claimed by "survival"', "set-block", 0, 9, 0, "Gold", *server)
            self.assertEqual(len(self.worldkeep("claims", *server)["claims"]), 5001)
            [claim] = self.worldkeep("claims", "list", "--area", "0,0,1,1", *server)["claims"]
            self.assertEqual(
                (claim["column"], claim["claimant"], claim["lease"]),
                ([0, 0], "survival", f"{lease:016x}"),
            )

            self.assertEqual(self.raw("claims", "revoke", *server).returncode, 2)
            revoke = ("claims", "revoke", "--area", "0,0,1,1", *server)
            self.refused("--yes", *revoke)
            self.assertEqual(self.worldkeep(*revoke, "--dry-run")["revoked"], 0)
            self.assertEqual(self.worldkeep(*revoke, "--yes")["revoked"], 1)
            self.worldkeep("set-block", 0, 9, 0, "Gold", *server)
            self.assertEqual(
                list(client.leases.RenewLease(live.RenewLeaseRequest(lease=lease)).lost),
                [column_at(0, 0, "demo")],
            )
            self.assertEqual(
                self.worldkeep("claims", "revoke", "--player", PLAYER, "--yes", *server)["revoked"],
                1,
            )
        self.assertEqual(
            self.worldkeep("claims", "revoke", "--lease", claim["lease"], "--yes")["revoked"], 4999
        )
        self.assertEqual(self.worldkeep("claims")["claims"], [])

    def test_an_import_leaves_out_what_a_game_has_claimed(self):
        self.worldkeep("export", self.root / "save")
        self.data = self.root / "other"
        with self.serving() as address, Client(address) as client:
            command = ("import", self.root / "save", "--server", address)
            self.worldkeep(*command)
            client.edit(column_at(0, 0, "demo"), cells=[dict(y=9, block="Gold")])
            client.claim(client.lease("survival"), column_at(0, 0, "demo"))
            [left_out] = self.worldkeep(*command, "--overwrite", "--yes", status=3)["left_out"]
            self.assertIn('column 0,0: is claimed by "survival"', left_out)
            self.assertEqual(self.worldkeep("block", 0, 9, 0, "--server", address)["block"], "Gold")


if __name__ == "__main__":
    unittest.main()
