"""What a token may do with leases, and with worlds and groups that are not its own."""
import unittest

import grpc
from harness import Case, write
from stubs import Client, api, column_at, document, field, live, worlds
from worldkeep.proto import admin_pb2 as admin
from worldkeep.proto import history_pb2 as history
from worldkeep.proto import jobs_pb2 as jobs

METHODS = {
    method.name: (method, getattr(module, method.input_type.name))
    for module in (api, worlds, live, admin, history, jobs)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
PLAYER = "00000000-0000-4000-8000-000000000001"


def player(group):
    return api.Address(player=dict(group=group, uuid=PLAYER))


class Authority(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")
        self.worldkeep("fork", "arena-1")
        self.tokens = {}
        self.token("admin", "admin")
        self.serve()

    def serve(self):
        self.service = self.start_service()
        self.address = self.service.address
        self.channel = self.enterContext(Client(self.address)).channel

    def token(self, name, role, *flags):
        self.tokens[name] = self.worldkeep("token", "create", name, "--role", role, *flags)["token"]
        write(self.root / name, self.tokens[name])

    def client(self, name):
        return self.enterContext(Client(self.address, self.tokens[name]))

    def flags(self, name):
        return "--server", self.address, "--token-file", self.root / name

    def denied(self, token, name, **fields):
        method, request = METHODS[name]
        call = self.channel.stream_stream(f"/{method.containing_service.full_name}/{name}")(
            iter([request(**fields).SerializeToString()]),
            metadata=[("authorization", f"Bearer {self.tokens[token]}")],
        )
        try:
            next(call)
        except grpc.RpcError as error:
            return error.code() == grpc.StatusCode.PERMISSION_DENIED
        call.cancel()
        return False

    def test_a_lease_is_its_tokens_also_after_a_restart(self):
        self.token("a", "write")
        self.token("b", "write")
        owner = self.client("a")
        lease = owner.lease()
        owner.claim(lease, column_at(0, 0, "demo"))
        fork = dict(parent="demo", world="match", lease=lease)
        owner.worlds.ForkTemporary(worlds.ForkTemporaryRequest(**fork))
        self.service.kill()
        self.service.wait()
        self.serve()
        calls = dict(
            Commit=dict(lease=lease, sequence=1),
            Claim=dict(lease=lease, mode="MODE_TRY"),
            RenewLease=dict(lease=lease),
            Share=dict(lease=lease, world="demo"),
            ForkTemporary=fork | dict(world="other"),
            DiscardWorld=dict(world="match"),
        )
        for name, fields in calls.items():
            self.assertTrue(self.denied("b", name, **fields), name)
            self.assertFalse(self.denied("a", name, **fields), name)
        self.assertTrue(self.denied("b", "CloseLease", lease=lease))
        self.assertEqual(len(self.worldkeep("claims")["claims"]), 1)
        self.assertFalse(self.denied("admin", "CloseLease", lease=lease))
        self.assertEqual(self.worldkeep("claims")["claims"], [])

    def test_a_game_cannot_set_what_only_imports_and_restores_set(self):
        self.token("game", "write")
        put = dict(address=dict(group_resource=dict(name="a")), put=dict(file=b"a"))
        for name, fields in (
            ("CreateWorld", dict(world=dict(name="a", incomplete=True))),
            ("CreateWorld", dict(world=dict(name="b", origin=dict(save=1, world=2)))),
            ("Commit", dict(writes=[put | dict(restores=True)])),
            ("Commit", dict(writes=[put | dict(imported=dict(save=1))])),
        ):
            self.assertTrue(self.denied("game", name, **fields), fields)
            self.assertFalse(self.denied("admin", name, **fields), fields)

    def test_a_limited_token_reaches_nothing_else_by_any_call(self):
        self.token("mini", "admin", "--world", "arena-*", "--world", "lobby", "--group", "mini")

        def calls(world, group):
            column, scope = column_at(0, 0, world), dict(world=world)
            order = dict(kind="KIND_PRUNE", scope=scope, untouched=True)
            for address in (
                column,
                player(group),
                dict(world_resource=dict(world=world, name="a")),
                dict(group_resource=dict(group=group, name="a")),
            ):
                yield "Load", dict(addresses=[column_at(0, 0, "arena-1"), address])
                yield "Commit", dict(writes=[dict(address=address, remove={})])
                yield "CommitStep", dict(commit=dict(writes=[dict(address=address, remove={})]))
                yield "Examine", dict(address=address)
                yield "Claim", dict(targets=[address])
                yield "RevokeClaims", dict(targets=[address])
            yield "Claim", dict(targets=[dict(world=world)])
            yield "Load", dict(area=dict(world=world))
            for kind in ("columns_of_world", "resources_of_world"):
                yield "List", {kind: world}
            for kind in ("players_of_group", "resources_of_group"):
                yield "List", {kind: group}
            for name in ("WatchViews", "WatchTicking", "Share", "Blame", "Compact", "MarkWorld"):
                yield name, scope
            for name in ("ReadLog", "RankHolders"):
                yield name, dict(scope=scope)
                yield name, dict(scope=dict(group=group, player=PLAYER))
            yield "IdentifyWorld", scope
            yield "FindPlayers", dict(group=group or "default")
            yield "Resolve", dict(subject=scope)
            yield "RunJob", dict(order=order, dry_run=True)
            yield "RunJob", dict(order={"scope": dict(world="lobby"), "from": world})
            yield "BeginJob", dict(job=dict(order=dict(kind="KIND_IMPORT"), worlds=[world + "x"]))
            yield "CreateWorld", dict(world=dict(name=world))
            for name in ("ForkWorld", "ForkTemporary"):
                yield name, dict(parent=world, world="arena-2")
                yield name, dict(parent="arena-1", world=world)
            yield "RenameWorld", dict(world="lobby", to=world)
            yield "RenameWorld", dict(world=world, to="arena-2")
            yield "DiscardWorld", scope
            yield "DeleteWorld", scope

        tried = set()
        for (name, foreign), (_, own) in zip(calls("demo", ""), calls("arena-1", "mini")):
            self.assertTrue(self.denied("mini", name, **foreign), (name, foreign))
            self.assertFalse(self.denied("mini", name, **own), (name, own))
            tried.add(name)
        harmless = {"OpenLease", "RenewLease", "CloseLease", "Publish", "ReleaseHold", "EndJob"}
        harmless |= {"ListWorlds", "ListClaims", "ListJobs", "ListSnapshots", "ListPublished"}
        harmless |= {"DescribeHistory", "CheckFiles", "DescribeCaller"}
        for name in (METHODS.keys() - tried - harmless) | {"ReadLog", "RankHolders", "Compact"}:
            self.assertTrue(self.denied("mini", name), name)
        self.assertTrue(self.denied("mini", "RunJob", order=dict(kind="KIND_UPGRADE")))

    def test_a_limited_token_sees_its_own_and_stays_limited_in_a_backup(self):
        self.token("mini", "write", "--world", "arena-*", "--group", "mini")
        boss = self.client("admin")
        boss.put(player("default"), player={})
        boss.claim(boss.lease(), column_at(0, 0, "demo"), column_at(5, 0, "arena-1"))
        self.client("mini").put(player("mini"), player={})
        seen = self.client("mini").list_worlds()
        self.assertEqual(
            ([each.name for each in seen.worlds], seen.groups), (["arena-1"], ["mini"])
        )
        self.assertEqual(len(self.worldkeep("claims", *self.flags("mini"))["claims"]), 1)
        boss.claim(boss.lease("survival"), column_at(1, 0, "demo"))
        self.assertNotIn("survival", str(self.worldkeep("claims", *self.flags("mini"))))
        self.worldkeep("set-block", 0, 0, 0, "Gold", *self.flags("mini"))
        self.worldkeep("column", 0, 0, *self.flags("mini"))
        self.worldkeep("player", "show", PLAYER, *self.flags("mini"))
        self.refused("whole universe", "backup", "create", self.root / "no", *self.flags("mini"))
        self.refused("only at the end", "token", "create", "x", "--role", "read", "--world", "*a")

        self.worldkeep("backup", "create", self.root / "backups")
        self.worldkeep("backup", "restore", self.root / "backups", "--data", self.root / "new")
        restored = self.worldkeep("token", "list", "--data", self.root / "new")["tokens"][1]
        self.assertEqual((restored["worlds"], restored["groups"]), (["arena-*"], ["mini"]))

    def test_a_limited_admin_imports_and_repairs_its_own_world(self):
        self.token("mini", "admin", "--world", "arena-*", "--group", "mini")
        save, flags = self.make_save(), self.flags("mini")
        self.worldkeep("import", save, "--as", "arena-2", "--group", "mini", *flags)
        self.worldkeep("repair", "--world", "arena-2", "--yes", *flags)
        self.refused("does not reach", "import", save, "--as", "other", "--group", "mini", *flags)
        names = [each.name for each in self.client("admin").list_worlds().worlds]
        self.assertEqual(names, ["arena-1", "arena-2", "demo"])

    def test_definitions_of_a_limited_token_judge_only_what_it_reaches(self):
        self.token("mini", "write", "--group", "mini")
        boss, mini = self.client("admin"), self.client("mini")

        def publish(client, kind):
            count = dict(
                fields=[field("Key", string_value="Count"), field("Type", string_value=kind)]
            )
            listed = field("Fields", array_value=dict(values=[dict(document_value=count)]))
            definition = dict(fields=[listed]) if kind else None
            component = dict(game="game", name="Coins", definition=definition)
            client.objects.Publish(api.PublishRequest(components=[component]))

        def takes(group, **value):
            holder = dict(components=[document("Coins", field("Count", **value))])
            try:
                boss.put(player(group), boss.load(player(group)).revision, player=holder)
            except grpc.RpcError as error:
                self.assertIn("published definition", error.details())
                return False
            return True

        publish(mini, "String")
        self.assertEqual([takes(each, int32_value=1) for each in ("mini", "b")], [False, True])
        publish(boss, "Integer")
        publish(mini, "Bool")
        self.assertEqual([takes(each, bool_value=True) for each in ("mini", "b")], [True, False])
        publish(mini, None)
        self.assertFalse(takes("b", string_value="a"))


if __name__ == "__main__":
    unittest.main()
