"""What an operator sees and does after each kind of failure."""
import os
import unittest
from unittest import mock

import grpc
from harness import Case, differences, on_disk, wait_until, write
from stubs import Client, column_at
from worldkeep.proto import worldkeep_pb2 as api

GOLD = (0, 200, 0, "Rock_Gold")


class Failures(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def test_on_a_full_disk_writes_fail_clearly_reads_go_on_and_writes_resume_unaided(self):
        full = self.root / "full"
        self.enterContext(mock.patch.dict(os.environ, on_disk(self.data, FULL=full)))
        original = self.exported()
        service = self.start_service()
        live = ("--server", service.address)
        for restart in (False, True):
            full.touch()
            if restart:
                service.kill()
                service.wait()
                self.worldkeep("verify")
                service = self.start_service(listen=service.address)
            with Client(service.address) as client, self.assertRaises(grpc.RpcError) as raised:
                client.edit(column_at(0, 0, "demo"), cells=[dict(y=200, block=f"Rock_{restart}")])
            self.assertEqual(raised.exception.code(), grpc.StatusCode.RESOURCE_EXHAUSTED)
            self.assertIn("is full", raised.exception.details())
            self.assertEqual(differences(self.exported(*live), original), set())
            self.worldkeep("backup", "create", "repo", *live)
            full.unlink()
            wait_until(
                lambda: self.worldkeep("block", 0, 200, 0, *live)["block"] == f"Rock_{restart}"
            )
            self.worldkeep("set-block", *GOLD, *live)
            original = self.exported(*live)
        service.kill()
        service.wait()
        self.assertEqual(differences(self.exported(), original), set())

    def test_a_log_that_is_cut_short_is_refused_until_a_salvage_which_says_what_is_lost(self):
        service = self.start_service()
        kept = self.worldkeep("set-block", *GOLD, "--server", service.address)["revision"]
        original = self.exported("--server", service.address)
        [log] = [each for each in self.data.glob("db/*.log") if each.stat().st_size]
        whole = log.read_bytes()
        self.worldkeep("set-block", 1, *GOLD[1:], "--server", service.address)
        service.kill()
        service.wait()
        write(log, whole)
        self.refused("worldkeep salvage", "stats")
        self.refused("--yes", "salvage")
        preview = self.worldkeep("salvage", "--dry-run", status=3)
        self.refused("cut short", "serve")
        done = self.worldkeep("salvage", "--yes", status=3)
        self.assertEqual(done["left_out"], preview["left_out"])
        self.assertIn(f"all after revision {kept}", done["left_out"][0])
        self.assertEqual((self.data / done["kept_in"] / log.name).read_bytes(), whole)
        self.assertEqual(differences(self.exported(), original), set())
        self.worldkeep("verify")
        self.refused("opens as it is", "salvage", "--yes")

    def test_a_fork_and_a_restored_universe_have_no_claims_and_take_no_old_revision(self):
        home = column_at(0, 0, "demo")
        with self.serving() as address, Client(address) as client:
            lease = client.lease()
            client.claim(lease, home)
            old = client.load(home).revision
            self.worldkeep("backup", "create", "repo", "--server", address)
            self.worldkeep("fork", "copy", "--server", address)
            self.worldkeep("set-block", *GOLD, "--world", "copy", "--server", address)
        self.data = self.root / "restored"
        self.worldkeep("backup", "restore", "repo", "--yes")
        self.assertEqual(self.worldkeep("claims")["leases"], [])
        with self.serving() as address, Client(address) as client:
            request = api.CommitRequest(writes=[dict(address=home, read=old, remove={})])
            with self.assertRaisesRegex(grpc.RpcError, "not one of this universe"):
                client.objects.Commit(request)

    def test_reading_leaves_no_files_behind(self):
        self.worldkeep("stats")
        before = len(os.listdir(self.data / "db"))
        for _ in range(3):
            self.worldkeep("stats")
        self.assertEqual(len(os.listdir(self.data / "db")), before)


if __name__ == "__main__":
    unittest.main()
