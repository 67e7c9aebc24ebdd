"""History, forks, rollbacks, migrations and pruning, as an admin uses them."""
import json
import signal
import time
import unittest

from harness import PLAYER, PROGRAM, Case, differences, wait_until, write
from stubs import Client, Views, api, column_at, live
from worldkeep.proto import history_pb2_grpc as history_rpc
from worldkeep.proto import history_pb2 as history

HOME, FAR = (5, 200, 7), (70, 200, 70)


class History(Case):
    def setUp(self):
        super().setUp()
        self.start_revision = self.worldkeep("demo")["revision"]
        self.worldkeep("snapshot", "create", "start")

    def block(self, at, *flags):
        return self.worldkeep("block", *at, *flags)["block"]

    def migrate(self, *steps, flags=("--yes",), status=0):
        write(self.root / "plan.json", json.dumps({"steps": steps}, indent=1))
        return self.worldkeep("migrate", "plan.json", *flags, status=status)

    def test_every_reading_command_takes_a_revision_a_snapshot_a_time_and_an_age(self):
        first = self.worldkeep("set-block", *HOME, "Rock_Ice", "--ticking")["revision"]
        self.worldkeep("set-block", *HOME, "Rock_Gold")
        self.worldkeep("prune", "--area", "64,64,64,64", "--yes")
        [entry] = self.worldkeep("log", "--as-of", first, "--limit", 1)["entries"]
        for when in (first, entry["time"]):
            self.assertEqual(self.block(HOME, "--as-of", when), "Rock_Ice")
        self.assertEqual(
            [self.block(HOME, "--as-of", w) for w in ("start", "0s")], ["Empty", "Rock_Gold"]
        )
        ticking = self.worldkeep("ticking")["ticking_blocks"]
        self.assertIn([*HOME], self.worldkeep("ticking", "--cells", "--as-of", first)["cells"])
        for command in ("fetch", "stats"):
            self.assertEqual(self.worldkeep(command)["columns"], 48)
            then = self.worldkeep(command, "--as-of", first)
            self.assertEqual(then["columns"], 49)
            self.assertGreater(then["ticking_blocks"], ticking)
        self.assertEqual(self.worldkeep("worlds", "--as-of", "start")["worlds"][0]["columns"], 49)
        self.refused("the oldest that is left is revision 1", "stats", "--as-of", "2h")
        self.refused("no snapshot", "stats", "--as-of", "strat")
        self.refused("no revision 999 yet", "stats", "--as-of", 999)
        self.assertEqual(self.raw("stats", "--as-of", "24.12.2026").returncode, 2)

    def test_the_calls_read_the_past_too(self):
        self.worldkeep("set-block", *HOME, "Rock_Ice")
        with self.serving() as address, Client(address) as client:
            point = (
                history_rpc.HistoryStub(client.channel)
                .Resolve(history.ResolveRequest(snapshot="start"))
                .point
            )
            request = api.LoadRequest(
                encoding="ENCODING_PLAIN", addresses=[column_at(0, 0, "demo")], as_of=point.revision
            )
            [then] = next(client.objects.Load(request)).objects
            self.assertEqual(then.content.column.sections[6].blocks.palette, ["Empty"])
            views = Views(
                client, encoding="ENCODING_PLAIN", world="demo", views=[{}], as_of=point.revision
            )
            [update], _ = views.until()
            views.close()
            self.assertEqual(update.object, then)

    def test_log_and_diff_say_who_changed_what(self):
        self.worldkeep("set-block", *HOME, "Rock_Ice")
        self.worldkeep("set-block", *FAR, "Rock_Gold")

        def authors(*flags):
            return [
                each["author"].split(" (")[0] for each in self.worldkeep("log", *flags)["entries"]
            ]

        self.assertEqual(authors("--since", "start"), ["worldkeep set-block"] * 2)
        self.assertEqual(authors("--player", PLAYER), ["demo server A"])
        self.assertEqual(len(authors("--author", "server A", "--since", "1d")), 3)
        [entry] = self.worldkeep("log", "--area", "64,64,95,95", "--since", "start")["entries"]
        self.assertEqual(
            entry["changes"], [{"world": "demo", "column": [2, 2], "effect": "changed"}]
        )
        diff = self.worldkeep("diff", "start", "--area", "0,0,1,1")
        self.assertEqual((diff["changed"], diff["counts"]), (1, {"blocks": 1}))
        self.assertEqual(diff["objects"][0]["details"], ["5 200 7: Empty -> Rock_Ice"])
        self.assertEqual(self.worldkeep("diff", 1, "start")["added"], 50)
        self.refused("no world", "log", "--world", "dmeo")

    def test_a_rollback_is_previewed_seen_by_streams_and_can_be_undone(self):
        for at in (HOME, FAR):
            self.worldkeep("set-block", *at, "Rock_Ice")
        with self.serving() as address, Client(address) as client:
            server = ("--server", address)
            command = ("rollback", "--to", "start", "--area", "0,0,31,31", *server)
            preview = self.worldkeep(*command, "--dry-run")
            self.assertEqual((preview["changed"], preview["counts"]), (1, {"blocks": 1}))
            self.assertEqual((preview["items"], preview["notes"]), ({}, []))
            self.refused("add --yes", *command)
            client.claim(client.lease("game"), column_at(0, 0, "demo"))
            self.refused('claimed by "game"', *command, "--yes")
            views = Views(client, encoding="ENCODING_PACKED", world="demo", views=[{}])
            views.until()
            done = self.worldkeep(*command, "--yes", "--force")
            self.assertEqual(len(views.until(done["revision"])[0]), 1)
            views.close()
            self.assertEqual([self.block(at, *server) for at in (HOME, FAR)], ["Empty", "Rock_Ice"])
            self.worldkeep("rollback", "--to", done["snapshot"], "--yes", *server)
            self.assertEqual(self.block(HOME, *server), "Rock_Ice")

    def test_one_player_is_rolled_back_by_name_and_nothing_else_changes(self):
        self.migrate(
            dict(op="default_field", component="Backpack", field="Coins", value=5),
            dict(op="rename_component", **{"from": "UUID", "to": "Nameplate"}),
            dict(op="default_field", component="Nameplate", field="Text", value="Zoë"),
            flags=("--player", PLAYER, "--yes"),
        )
        self.worldkeep("set-block", *HOME, "Rock_Ice")
        self.assertEqual(
            self.worldkeep("rollback", "--to", "start", "--player", "zOë", "--yes")["changed"], 1
        )
        self.assertEqual(
            differences(self.exported(), self.exported("--as-of", "start")), {("demo", 0, 0)}
        )
        self.refused("has no player", "rollback", "--to", 1, "--player", PLAYER, "--yes")

    def test_worlds_are_forked_renamed_deleted_and_brought_back(self):
        original = self.exported("--world", "demo")
        self.worldkeep("fork", "copy")
        self.worldkeep("set-block", *HOME, "Rock_Ice", "--world", "copy")
        self.worldkeep("worlds", "rename", "copy", "arena")
        self.refused("exists", "worlds", "create", "arena")
        self.refused("add --yes", "worlds", "delete", "demo")
        self.worldkeep("worlds", "delete", "demo", "--yes")
        self.assertEqual(differences(self.exported("--as", "demo"), original), {("demo", 0, 0)})
        self.worldkeep("rollback", "--to", "start", "--world", "demo", "--yes")
        self.assertEqual(self.exported("--world", "demo"), original)
        self.worldkeep("rollback", "--to", self.start_revision + 1, "--world", "arena", "--yes")
        self.assertEqual(self.exported("--world", "arena", "--as", "demo"), original)

    def test_a_temporary_fork_needs_only_the_write_role_and_stays_out_of_backups(self):
        write(
            self.root / "token", self.worldkeep("token", "create", "g", "--role", "write")["token"]
        )
        with self.serving() as address:
            game = ("--server", address, "--token-file", "token")
            self.refused("needs the role admin", "fork", "lasting", *game)
            self.worldkeep("fork", "dungeon", "--temporary", *game)
            self.assertEqual(self.worldkeep("backup", "create", "repo", *game)["columns"], 49)
            self.refused("has no history", "stats", "--world", "dungeon", "--as-of", "0s", *game)
            self.worldkeep("worlds", "delete", "dungeon", "--yes", *game)
            self.refused("needs the role admin", "worlds", "delete", "demo", "--yes", *game)
            self.worldkeep("fork", "brief", "--temporary", "--max-age", "1s", *game)
            wait_until(lambda: len(self.worldkeep("worlds", *game)["worlds"]) == 1)

    def test_a_migration_counts_changes_and_is_undone_by_its_snapshot(self):
        original, before = self.exported(), self.worldkeep("stats", "--blocks")
        self.worldkeep("set-block", *HOME, "*Soil_Sand_State_Definitions_Wet")
        steps = [
            {"op": "rename_block", "from": "Soil_Sand", "to": "Soil_Grass"},
            {"op": "replace_block", "matching": "Furniture_*", "to": "Empty"},
            {"op": "replace_fluid", "matching": "Water*", "to": "Lava_Source"},
            {"op": "replace_value", "from": "Sheep", "to": "Goat"},
            {"op": "drop_component", "component": "NoSuch"},
        ]
        preview = self.migrate(*steps, flags=["--dry-run"])
        blocks, chest = before["block_totals"], "Furniture_Crude_Chest_Small"
        self.assertEqual(preview["counts"]["step 1, rename_block: Soil_Sand"], blocks["Soil_Sand"])
        self.assertEqual(preview["counts"][f"step 2, replace_block: {chest}"], blocks[chest])
        self.assertEqual(preview["counts"]["step 4, replace_value"], before["entities"])
        self.assertEqual(preview["notes"], ["step 5, drop_component: changes nothing"])
        done = self.migrate(*steps)
        self.assertEqual(done["counts"], preview["counts"])
        after = self.worldkeep("stats", "--blocks")
        blocks["Soil_Grass"] += blocks.pop("Soil_Sand")
        del blocks[chest]
        blocks["*Soil_Grass_State_Definitions_Wet"] = 1
        self.assertEqual((after["block_totals"], after["block_entities"]), (blocks, 0))
        self.assertEqual(
            list(self.worldkeep("ticking", "--blocks")["block_totals"]), ["Lava_Source"]
        )
        self.worldkeep("rollback", "--to", done["snapshot"], "--all", "--yes")
        self.assertEqual(differences(self.exported(), original), {("demo", 0, 0)})

    def test_a_bad_plan_or_no_input_fails_before_anything_changes(self):
        good = {"op": "replace_block", "from": "Soil_Sand", "to": "Empty"}
        message = self.migrate(good, {"op": "drop_feild"}, status=1)["error"]["message"]
        self.assertIn("plan.json: line 9: step 2: op: expected one of", message)
        self.migrate(good, flags=("--area", "9000,9000,9001,9001", "--yes"), status=1)
        self.assertEqual(self.worldkeep("stats")["revision"], self.start_revision)

    def test_pruned_columns_stay_gone_and_forgetting_frees_their_space(self):
        def size():
            return sum(each.stat().st_size for each in self.data.glob("db/*.sst"))

        self.worldkeep("set-block", 100, 200, 100, "Rock_Ice")
        self.worldkeep("snapshot", "delete", "start", "--yes")
        self.assertEqual(self.raw("prune", "--yes").returncode, 2)
        near = self.worldkeep("prune", "--beyond", 32, "--around", "16,16", "--dry-run")
        self.assertEqual(near["removed"], 40)
        full = size()
        self.assertEqual(self.worldkeep("prune", "--untouched", "--forget", "--yes")["removed"], 47)
        self.assertLess(size(), full / 5)
        self.assertEqual(self.worldkeep("fetch")["columns"], 2)
        self.refused("has been forgotten", "fetch", "--as-of", self.start_revision)

    def test_the_limits_of_history_stay_with_the_data(self):
        self.assertEqual(self.worldkeep("history")["max_age_seconds"], 7 * 86400)
        self.worldkeep("history", "--max-age", "30d")
        self.refused("add --yes", "history", "--max-size", 1)
        with self.serving() as address:
            limits = self.worldkeep("history", "--server", address)
        self.assertEqual((limits["max_age_seconds"], limits["max_bytes"]), (30 * 86400, 2 << 30))

    def test_a_large_rollback_goes_on_by_itself_after_the_service_is_killed(self):
        def paint(client, block):
            for x in range(40):
                column = dict(
                    sections=[
                        dict(y=y, blocks=dict(palette=[block, "Empty"], indices=[0] + [1] * 32767))
                        for y in range(10)
                    ]
                )
                one = client.load(column_at(9, x, "demo"), api.ENCODING_PACKED)
                client.put(one.address, one.revision, column=column)
                records = client.load(one.address, api.ENCODING_PACKED).content
                writes = [
                    api.Write(address=column_at(10 + z, x, "demo"), put=records) for z in range(40)
                ]
                client.objects.Commit(api.CommitRequest(writes=writes))

        service = self.start_service()
        server = ("--server", service.address)
        with Client(service.address) as client:
            paint(client, "Rock_Ice")
            self.worldkeep("snapshot", "create", "painted", *server)
            self.worldkeep("prune", "--beyond", 200, "--yes", *server)
            command = self.start(
                PROGRAM, "rollback", "--to", "painted", "--yes", "--json", *server, stdout=-1
            )
            while not client.list_worlds().jobs:
                self.assertIsNone(command.poll())
                time.sleep(0.002)
            # Or its patience would have to last while the directory is looked at.
            command.send_signal(signal.SIGSTOP)
            service.kill()
            service.wait()
        [job, _] = self.worldkeep("jobs")["jobs"]
        self.assertEqual(job["state"], "unfinished")
        self.assertTrue(0 < job["seen"] < job["objects"])
        self.assertEqual(self.worldkeep("export", "out")["columns"], 49)
        self.start_service(listen=service.address)
        command.send_signal(signal.SIGCONT)
        self.assertEqual(json.load(command.stdout)["added"], 40 * 41)
        self.assertEqual(self.worldkeep("diff", "painted", *server)["objects"], [])
        with Client(service.address) as client:
            self.assertFalse(client.leases.ListClaims(live.ListClaimsRequest()).leases)


if __name__ == "__main__":
    unittest.main()
