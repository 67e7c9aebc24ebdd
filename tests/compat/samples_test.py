"""Opens the data directory and the backups that each release has made."""
import json
import subprocess
import unittest

from harness import DOCS
from luanti_maps import land, plain_blocks, rows
from samples import SampleCase, digests, everything, releases, unpack
from stubs import Client
from worldkeep.proto import worldkeep_pb2 as api


def packings(client):
    """Those that the current records use."""
    addresses = [address for _, address in everything(client)]
    objects = client.stream(api.ENCODING_PACKED, addresses)
    payloads = b"".join(r.payload for each in objects for r in each.content.packed.records)
    schema = DOCS.parent / "proto/document.capnp"
    command = ["capnp", "convert", "--short", "packed:json", schema, "Payload"]
    decoded = map(json.loads, subprocess.check_output(command, input=payloads).splitlines())
    return {blob["packing"] for each in decoded for blob in [each["text"], *each.get("blobs", [])]}


class Samples(SampleCase):
    def each_release(self):
        found = releases()
        self.assertIn("1.0.0", [folder.name for folder, _ in found])
        for folder, expected in found:
            here = self.root / folder.name
            for archive in ("data.tar.gz", "backups.tar.gz"):
                unpack(folder / archive, here)
            self.data, self.backups = here / "data", here / "backups"
            yield expected

    def restored(self, *flags, token=None):
        self.data = self.data.with_name(self.data.name + " again")
        self.worldkeep("backup", "restore", self.backups, "--yes", *flags)
        with self.serving() as address, Client(address, token) as client:
            return digests(client)

    def test_a_data_directory_opens_whole_with_every_packing_and_its_claim(self):
        for expected in self.each_release():
            with self.serving() as address, Client(address, expected["token"]) as client:
                self.assert_whole(address, expected)
                self.assertGreaterEqual(packings(client), set(range(9)))
                claims = self.worldkeep("claims", *self.as_admin(address, expected["token"]))
                self.assertEqual([each["claimant"] for each in claims["claims"]], ["a game"])

    def test_a_world_of_luanti_is_exported_as_it_came(self):
        for _ in self.each_release():
            if self.data.parent.name == "1.0.0":
                continue
            out = self.data.with_name("out")
            self.worldkeep("export", out, "--world", "luanti")
            self.assertEqual(plain_blocks(rows(out)), plain_blocks(land()))
            self.assertEqual((out / "auth.txt").read_text(), "alice:hash:interact\n")

    def test_it_can_be_changed_compacted_backed_up_and_rolled_back(self):
        for expected in self.each_release():
            then = expected["content"]["revisions"]
            for world in ("default", "trial"):
                self.worldkeep("set-block", 1, 200, 1, "Rock_Ice", "--world", world)
            self.worldkeep("compact", "--dense")
            self.worldkeep("backup", "create", self.backups)
            self.worldkeep("backup", "verify", self.backups)
            with self.serving() as address, Client(address, expected["token"]) as client:
                changed = digests(client)
                self.assertNotEqual(changed, then[-1])
                flags = self.as_admin(address, expected["token"])
                self.worldkeep("rollback", "--all", "--to", len(then), "--force", "--yes", *flags)
                self.assertEqual(digests(client), then[-1])
            self.assertEqual(self.restored(token=expected["token"]), changed)

    def test_each_backup_restores_whole(self):
        for expected in self.each_release():
            self.assertEqual(self.worldkeep("backup", "verify", self.backups)["faults"], [])
            self.assertEqual(len(expected["backups"]), 2)
            for backup, revision in expected["backups"].items():
                then = expected["content"]["revisions"][revision - 1]
                self.assertEqual(self.restored("--id", backup), then)


if __name__ == "__main__":
    unittest.main()
