"""Several nodes on the cluster that `./dev test mongodb` starts, as an operator uses them."""
import json
import os
import signal
import subprocess
import sys
import unittest
import uuid
from pathlib import Path

import grpc
import pymongo
from harness import DOCS, PROGRAM, Case, contents, differences, wait_until, write

ROUTER = os.environ["WORLDKEEP_TEST_MONGODB"]


class Cluster(Case):
    def setUp(self):
        super().setUp()
        self.mongodb = self.enterContext(pymongo.MongoClient(ROUTER))
        self.database = self.mongodb[uuid.uuid4().hex]
        self.engine = f"{ROUTER}/{self.database.name}"

    def node(self, event, engine=None):
        command = [PROGRAM, "serve", "--json", "--engine", engine or self.engine]
        command += ["--listen", "127.0.0.1:0", "--failover-after", "3s"]
        with self.log.open("a") as log:
            node = self.start(*command, stdout=subprocess.PIPE, stderr=log)
        node.address = self.expect(node, event)["address"]
        return node

    def expect(self, node, event):
        said = json.loads(node.stdout.readline())
        self.assertEqual(said.get("event"), event, said)
        return said

    def stop(self, node):
        node.terminate()
        self.assertEqual(node.wait(), 0)

    def export_through_another(self, save, out):
        first, second = self.node("serving"), self.node("standing_by")
        self.worldkeep("import", save, "--server", first.address)
        first.kill()
        self.worldkeep("export", out, "--server", f"{first.address},{second.address}")
        self.expect(second, "serving")
        return second

    def test_a_killed_node_leaves_no_shared_memory_behind(self):
        node = self.node("serving")
        node.kill()
        node.wait()
        self.assertFalse(Path(f"/dev/shm/mongoc-{node.pid}").exists())

    def test_a_save_goes_in_through_one_node_and_out_through_another(self):
        save = self.make_save()
        self.export_through_another(save, self.root / "out")
        self.assertEqual(differences(contents(save), contents(self.root / "out")), set())

    @unittest.skipUnless(os.environ.get("WORLDKEEP_TEST_SAVES"), "there are no real saves")
    def test_so_does_a_real_one_which_both_shards_share_and_a_transfer_keeps(self):
        saves = Path(os.environ["WORLDKEEP_TEST_SAVES"])
        original = saves / "wide/universe"
        self.stop(self.export_through_another(original, self.root / "out"))
        self.worldkeep("transfer", self.data, "--engine", self.engine)
        self.worldkeep("export", self.root / "again")
        for out in ("out", "again"):
            compare = [sys.executable, saves.parent / "tools/compare-saves", original]
            result = subprocess.run([*compare, self.root / out], capture_output=True, text=True)
            self.assertIn(" 0 differences", result.stdout, result.stderr)
        stats = self.database.objects.aggregate([{"$collStats": {"storageStats": {}}}])
        sizes = [each["storageStats"]["size"] for each in stats]
        print("bytes of objects on each shard:", sizes)
        self.assertEqual(len(sizes), 2)
        self.assertGreater(min(sizes) / sum(sizes), 0.4)

    def test_a_columns_load_is_one_query_of_one_shard(self):
        self.worldkeep("import", self.make_save(), "--engine", self.engine)
        places = {}
        for each in self.database.objects.find({}, {"v": 0}):
            # The space, and then a column's kind, world and position.
            if each["_id"][2:4] == "01":
                places.setdefault(each["_id"][2:32], set()).add(each["p"])
        self.assertEqual({len(each) for each in places.values()}, {1})
        plans = [self.database.objects.find({"p": p}).explain() for (p,) in places.values()]
        shards = [each["queryPlanner"]["winningPlan"]["shards"] for each in plans]
        asked = {tuple(shard["shardName"] for shard in each) for each in shards}
        self.assertEqual(asked, {("first",), ("second",)})

    def test_a_standby_points_to_the_leader_and_takes_over_from_one_that_is_paused(self):
        self.worldkeep("import", self.make_save(), "--engine", self.engine)
        first, second = self.node("serving"), self.node("standing_by")
        self.refused(f"use --server {first.address}", "stats", "--engine", self.engine)
        channel = self.enterContext(grpc.insecure_channel(second.address))
        with self.assertRaises(grpc.RpcError) as refusal:
            channel.unary_unary("/worldkeep.v1.Worlds/ListWorlds")(b"")
        self.assertEqual(refusal.exception.code(), grpc.StatusCode.UNAVAILABLE)
        self.assertIn(("worldkeep-leader", first.address), refusal.exception.trailing_metadata())
        health = channel.unary_unary("/grpc.health.v1.Health/Check")
        self.assertEqual(health(b""), b"\x08\x02")  # NOT_SERVING
        self.worldkeep("set-block", 1, 200, 1, "Rock_Ice", "--server", second.address)

        first.send_signal(signal.SIGSTOP)
        both = f"{first.address},{second.address}"
        self.worldkeep("set-block", 1, 200, 1, "Rock_Gold", "--server", both)
        self.expect(second, "serving")
        first.send_signal(signal.SIGCONT)
        self.assertEqual(self.expect(first, "standing_by")["leader"], second.address)
        cell = self.worldkeep("block", 1, 200, 1, "--server", first.address)
        self.assertEqual(cell["block"], "Rock_Gold")
        self.stop(second)
        self.expect(first, "serving")
        self.assertIn('"lead_lost"', self.log.read_text())

    def test_a_transfer_either_way_keeps_history_forks_and_tokens(self):
        save = self.make_save()
        self.worldkeep("import", save)
        self.worldkeep("snapshot", "create", "before")
        self.worldkeep("fork", "dungeon")
        self.worldkeep("set-block", 1, 200, 1, "Rock_Ice")
        self.worldkeep("token", "create", "lobby", "--role", "write")
        there = self.worldkeep("transfer", self.engine)
        self.refused("holds a universe already", "transfer", self.engine)
        self.refused("holds a universe already", "transfer", self.data, "--engine", self.engine)
        back = self.worldkeep("transfer", self.root / "back", "--engine", self.engine)
        self.assertEqual(back["keys"], there["keys"])
        for target in (("--engine", self.engine), ("--data", self.root / "back")):
            self.assertEqual(self.exported(*target), self.exported())
            self.assertEqual(self.exported("--as-of", "before", *target), contents(save))
            for command in ("log", "token", "verify"):
                self.assertEqual(self.worldkeep(command, *target), self.worldkeep(command))

    def test_damage_in_the_database_is_reported_and_repaired_under_a_running_node(self):
        save = self.make_save()
        server = ("--server", self.node("serving").address)
        self.worldkeep("import", save, *server)
        self.worldkeep("backup", "create", self.root / "backups", *server)
        records = self.database.objects.find({"_id": {"$regex": "^5201"}}).sort("_id")
        self.database.objects.delete_one(records[0])
        self.database.objects.update_one(records[60], {"$set": {"v": b"not what was written"}})
        self.assertEqual(len(self.worldkeep("verify", *server, status=1)["damaged"]), 2)
        self.worldkeep("repair", "--backup", self.root / "backups", "--yes", *server)
        self.assertEqual(self.exported(*server), contents(save))

    def test_a_database_that_is_empty_foreign_or_later_is_left_alone(self):
        engine = ("--engine", self.engine)
        self.refused("holds no universe", "stats", *engine)
        self.assertTrue(self.worldkeep("import", self.make_save(), "--dry-run", *engine)["columns"])
        self.database.orders.insert_one({})
        self.refused('has a collection "orders"', "worlds", "create", "w", *engine)
        self.database.lead.insert_one({"_id": "format", "number": 3})
        self.refused("has format 3", "worlds", "create", "w", *engine)
        self.assertEqual(sorted(self.database.list_collection_names()), ["lead", "orders"])

    def test_a_collection_of_mongodbs_own_does_not_make_a_database_foreign(self):
        self.database.create_collection("system.js")
        self.worldkeep("worlds", "create", "w", "--engine", self.engine)
        self.assertIn("system.js", self.database.list_collection_names())

    def test_no_password_is_printed(self):
        self.database.command("createUser", "keeper", pwd="hunter/2", roles=["dbOwner"])
        address = self.engine.replace("//", "//keeper:hunter%2F2@")
        node = self.node("serving", address)
        printed = self.raw("stats", "--engine", address).stderr
        self.stop(node)
        self.shell(
            "WORLDKEEP_ENGINE_PASSWORD=hunter/2 worldkeep worlds --engine "
            + self.engine.replace("//", "//keeper@")
        )
        write(self.root / "config", f"engines = {address}\n")
        for status, *words in (
            (0, "transfer", self.data, "--engine", address),
            (1, "transfer", address, "--data", self.data),
            (1, "stats", "--engine", address.replace("%2F2", "3")),
            (1, "stats", "--engine", address.replace("%2F", "/")),
            (1, "stats", "--engine", address + "?w=hunter&hunter"),
            (2, "stats", "--data", address),
            (2, "stats", "--server", address),
            (2, "stats", address),
            (2, address),
            (2, "serve", "--config", "config"),
        ):
            result = self.raw(*words, "--json")
            self.assertEqual(result.returncode, status, (words, result.stderr))
            printed += result.stdout + result.stderr
        self.assertIn("Authentication failed", printed)
        self.assertNotIn("hunter", printed + self.log.read_text())

    def test_a_node_stands_by_while_mongodb_fails_it_and_then_leads_again(self):
        self.worldkeep("import", self.make_save(), "--engine", self.engine)
        node = self.node("serving")

        def fail(mode):
            data = dict(failCommands=["findAndModify"], errorCode=11600, appName="worldkeep")
            self.mongodb.admin.command("configureFailPoint", "failCommand", mode=mode, data=data)

        self.addCleanup(fail, "off")
        fail("alwaysOn")
        wait_until(lambda: '"engine_failed"' in self.log.read_text())
        fail("off")
        self.assertEqual(self.expect(node, "serving")["address"], node.address)
        self.worldkeep("set-block", 1, 200, 1, "Rock_Ice", "--server", node.address)

    def test_every_guarantee_holds_under_stress(self):
        step_down = f"'{sys.executable}' '{DOCS.parent}/tools/mongodb_cluster.py' step-down"
        command = [Path(PROGRAM).with_name("worldkeep-stress"), "--engine", self.engine]
        command += ["--step-down", step_down, "--rounds", "16"]
        command += ["--seed", os.environ.get("WORLDKEEP_TEST_SEED", "1")]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        counts = json.loads(result.stdout)["counts"]
        for checked in ("kills", "pauses", "step_downs", "commits", "loads", "claims", "marks"):
            self.assertGreater(counts[checked], 0)


if __name__ == "__main__":
    unittest.main()
