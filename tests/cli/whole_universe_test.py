"""A command on the whole universe does all that it can, and names the rest with its cause."""
import os
import shutil
import unittest

import grpc
from harness import Case, damage_table
from stubs import Client, column_at
from worldkeep.proto import admin_pb2 as admin
from worldkeep.proto import admin_pb2_grpc as admin_rpc
from worldkeep.proto import worldkeep_pb2 as api
from worldkeep.proto import worlds_pb2 as worlds


def note(world):
    return api.Address(world_resource=dict(world=world, name="note"))


SCORE = api.Address(group_resource=dict(group="default", name="score"))


class WholeUniverse(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("worlds", "create", "a")
        self.worldkeep("worlds", "create", "b")
        self.service = self.start_service()
        self.live = ("--server", self.service.address)
        self.client = self.enterContext(Client(self.service.address))
        for world in "ab":
            self.client.put(column_at(0, 0, world), column={})
            self.client.put(note(world), file=world.encode())
        self.then = self.client.put(SCORE, file=b"1").number

    def change(self, address):
        self.client.put(address, self.client.load(address).revision, file=b"changed")

    def content(self, address):
        return self.client.load(address).content.file

    def partly(self, cause, *arguments):
        result = self.worldkeep(*arguments, *self.live, status=3)
        self.assertIn(cause, "\n".join(result["left_out"]))
        return result

    def test_a_deleted_world_whose_name_another_took_is_named_and_can_be_brought_back(self):
        self.worldkeep("worlds", "delete", "a", "--yes", *self.live)
        self.worldkeep("worlds", "rename", "b", "a", *self.live)
        self.change(note("a"))
        cause = f'world "a" of revision {self.then} has been deleted'
        self.assertEqual(self.partly(cause, "diff", self.then)["changed"], 1)
        self.partly(cause, "rollback", "--world", "a", "--to", self.then, "--dry-run")
        self.partly(cause, "rollback", "--all", "--to", self.then, "--yes")
        self.assertEqual(self.content(note("a")), b"b")
        self.worldkeep("fork", "old", "--world", "a", "--as-of", self.then, *self.live)
        self.assertEqual(self.content(note("old")), b"a")

    def test_a_world_whose_history_is_forgotten_stops_no_other(self):
        self.worldkeep(
            "prune", "--world", "a", "--area", "0,0,1,1", "--forget", "--yes", *self.live
        )
        self.change(note("b"))
        cause = 'history of world "a" has been forgotten'
        past = ("--as-of", self.then)
        self.assertEqual(self.partly(cause, "diff", self.then)["changed"], 1)
        self.assertEqual(self.partly(cause, "export", self.root / "out", *past)["worlds"], ["b"])
        self.assertEqual(
            self.partly(cause, "backup", "create", self.root / "r", *past)["columns"], 1
        )
        self.assertEqual(self.partly(cause, "verify", *past)["objects"], 3)
        self.partly(cause, "find", "Rock", "--all", *past)
        self.partly(cause, "rollback", "--all", "--to", self.then, "--yes")
        self.assertEqual(self.content(note("b")), b"b")

    def test_incomplete_worlds_do_not_stop_the_groups(self):
        for world in "ab":
            mark = worlds.MarkWorldRequest(world=world, incomplete=True)
            then = self.client.worlds.MarkWorld(mark).revision.number
        self.assertEqual(
            self.partly("incomplete", "backup", "create", self.root / "r")["resources"], 1
        )
        self.partly("incomplete", "export", self.root / "out")
        self.assertEqual((self.root / "out/score").read_bytes(), b"1")
        self.change(SCORE)
        self.partly('only a part of world "a"', "rollback", "--all", "--to", then, "--yes")
        self.assertEqual(self.content(SCORE), b"1")

    def test_a_column_beyond_32_bits_of_blocks_is_refused_and_left_out_of_an_import(self):
        self.client.put(column_at(2**26 - 1, -(2**26), "a"), column={})
        for x, z in (2**26, 0), (0, -(2**26) - 1):
            for change in dict(put=dict(column={})), dict(edit={}), dict(deliver={}):
                with self.assertRaises(grpc.RpcError) as caught:
                    write = api.Write(address=column_at(x, z, "a"), **change)
                    self.client.objects.Commit(api.CommitRequest(writes=[write]))
                self.assertIn("beyond the limit of the world", caught.exception.details())
        chunks = self.make_save() / "worlds/default/chunks"
        shutil.copy(chunks / "0.0.region.bin", chunks / f"{2**21}.0.region.bin")
        result = self.partly("beyond the limit of the world", "import", chunks.parents[2])
        self.assertEqual(len(result["left_out"]), 1)

    def test_a_salvage_keeps_a_revocation_and_names_the_settings_that_it_loses(self):
        tokens = admin_rpc.TokensStub(self.client.channel)
        secret = tokens.CreateToken(admin.CreateTokenRequest(name="root", role="ROLE_ADMIN")).secret
        root = self.enterContext(Client(self.service.address, secret))
        tokens = admin_rpc.TokensStub(root.channel)
        tokens.CreateToken(admin.CreateTokenRequest(name="old", role="ROLE_WRITE"))
        log = max(self.data.glob("db/*.log"))
        offset = log.stat().st_size + 200
        root.put(note("a"), root.load(note("a")).revision, file=os.urandom(80_000))
        tokens.RevokeToken(admin.RevokeTokenRequest(name="old"))
        tokens.CreateToken(admin.CreateTokenRequest(name="new", role="ROLE_READ"))
        (self.root / "token").write_text(secret)
        self.worldkeep("snapshot", "create", "s", *self.live, "--token-file", self.root / "token")
        self.service.kill()
        self.service.wait()
        with log.open("r+b") as file:
            file.seek(offset)
            file.write(bytes(range(50)))
        report = self.worldkeep("salvage", "--yes", status=3)
        self.assertIn('snapshot "s"', report["left_out"])
        self.assertIn('those that work now: "new", "root"', str(report).replace("\\", ""))
        self.assertEqual(
            [each["name"] for each in self.worldkeep("token")["tokens"]], ["new", "root"]
        )

    def test_a_transfer_of_a_damaged_file_names_the_repair_after_which_it_works(self):
        for x in range(1, 30):
            self.client.put(note("a"), self.client.load(note("a")).revision, file=b"%d" % x)
            address = api.Address(world_resource=dict(world="b", name=str(x)))
            self.client.put(address, file=os.urandom(20_000))
        self.worldkeep("compact", *self.live)
        self.service.terminate()
        self.service.wait()
        damage_table(self.data)
        self.refused("worldkeep repair", "transfer", self.root / "copy")
        self.worldkeep("repair", "--yes", status=3)
        self.assertIn(
            self.raw("transfer", self.root / "copy", "--data", self.data).returncode, (0, 3)
        )
        damaged = [
            self.worldkeep("verify", "--data", each, status=1)["damaged"]
            for each in (self.data, self.root / "copy")
        ]
        self.assertEqual(*damaged)


if __name__ == "__main__":
    unittest.main()
