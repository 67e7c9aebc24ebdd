"""The API from another language, with generated stubs alone."""
import os
import time
import unittest

import grpc
from google.protobuf.json_format import ParseDict
from harness import PLAYER, Case
from stubs import Client, api, cell, column_at, live, whole, worlds
from worldkeep.proto import admin_pb2 as admin
from worldkeep.proto import admin_pb2_grpc as admin_rpc
from worldkeep.proto import history_pb2 as history
from worldkeep.proto import history_pb2_grpc as history_rpc
from worldkeep.proto import jobs_pb2 as jobs
from worldkeep.proto import jobs_pb2_grpc as jobs_rpc
from worldkeep.proto import plain_pb2 as plain

HOME = column_at(0, 0, "demo")
NEW = column_at(-70, 70, "demo")
HERO = api.Address(player=dict(group="demo", uuid=PLAYER))


def fields(items):
    return {field.key: field.value for field in items}


def component(name, **value):
    return plain.Field(key=name, value=plain.Value(**value))


def pages(call, request):
    found = [call(request())]
    while found[-1].next_page:
        found.append(call(request(page=found[-1].next_page)))
    return found


class Api(Case):
    def setUp(self):
        super().setUp()
        self.demo = self.worldkeep("demo")
        self.address = self.enterContext(self.serving())
        self.client = self.enterContext(Client(self.address))

    def block(self, x, y, z):
        return self.worldkeep("block", x, y, z, "--server", self.address)

    def assert_fails(self, code, text, call, *arguments, **content):
        with self.assertRaises(grpc.RpcError) as caught:
            call(*arguments, **content)
        self.assertEqual(caught.exception.code().name, code)
        self.assertIn(text, caught.exception.details())

    def test_plain_streams_an_area_nearest_first_with_entities_in_their_columns(self):
        area = dict(min=dict(x=-3, z=-3), max=dict(x=4, z=3))
        selection = dict(world="demo", area=area, centre=dict(x=4, z=3))
        request = api.LoadRequest(encoding=api.ENCODING_PLAIN, area=selection)
        found = [each for reply in self.client.objects.Load(request) for each in reply.objects]
        at = [each.address.column for each in found]
        distances = [(column.x - 4) ** 2 + (column.z - 3) ** 2 for column in at]
        self.assertEqual(distances, sorted(distances))
        self.assertEqual(sum(each.HasField("absent") for each in found), 7)
        entities = 0
        for each in found:
            for holder in each.content.column.entities.holders:
                transform = fields(fields(holder.components)["Transform"].document_value.fields)
                x = fields(transform["Position"].document_value.fields)["X"].double_value
                self.assertEqual(x // 32, each.address.column.x)
                entities += 1
        self.assertEqual(entities, self.demo["entities"])

    def test_plain_creates_a_column_from_what_it_names(self):
        names = [f"Block_{i}" for i in range(300)]
        section = dict(
            y=-2,
            blocks=dict(palette=names, indices=[i % 300 for i in range(32768)]),
            rotation=dict(palette=[3]),
            ticking=dict(cells=[299]),
            fluids=dict(palette=["Water"]),
            fluid_levels=bytes([4]) * 32768,
            local_light=dict(palette=[0xF000]),
        )
        chest = dict(x=11, y=-64, z=9, holder=dict(components=[component("Chest", int64_value=5)]))
        column = dict(
            sections=[section], heights=[-33] * 1024, block_entities=dict(entries=[chest])
        )
        self.client.put(NEW, column=column)
        found = self.block(-70 * 32 + 11, -64, 70 * 32 + 9)
        expected = dict(block="Block_299", rotation=3, ticking=True, fluid="Water", fluid_level=4)
        expected.update(local_light=0xF000, height=-33)
        expected.update(block_entity={"Components": {"Chest": {"$numberLong": "5"}}})
        self.assertEqual({key: found[key] for key in expected}, expected)
        self.assertIn("has section -2", self.client.load(NEW, api.ENCODING_HYTALE).failed.message)

    def test_plain_changes_only_what_it_names_and_new_blocks_drop_the_light(self):
        before = self.client.load(HOME)
        lit = dict(sections=[dict(y=1, global_light=dict(palette=[7]))])
        revision = self.client.put(HOME, before.revision, column=lit)
        self.assertEqual(self.block(0, 40, 0)["global_light"], 7)
        ice = dict(sections=[dict(y=1, blocks=dict(palette=["Rock_Ice"]))])
        self.client.put(HOME, revision, column=ice)
        after = self.client.load(HOME).content.column
        self.assertEqual(cell(after.sections[1].blocks, 77), "Rock_Ice")
        after.sections[1].blocks.CopyFrom(before.content.column.sections[1].blocks)
        self.assertTrue(after == before.content.column)
        self.assert_fails("ABORTED", "changed at", self.client.put, HOME, revision, column=ice)

    def test_a_client_that_knows_some_components_leaves_the_others(self):
        edit = dict(components=[component("Mana", int32_value=3)], remove_components=["Transform"])
        self.client.put(HERO, self.client.load(HERO).revision, player=edit)
        components = fields(self.client.load(HERO).content.player.components)
        self.assertEqual(list(components), ["UUID", "Backpack", "Mana"])
        self.assertEqual(components["UUID"].document_value.fields[0].value.uuid_value, PLAYER)

    def test_each_encoding_copies_a_column_exactly(self):
        bson = self.client.load(HOME, api.ENCODING_HYTALE).content.bson
        packed = self.client.load(HOME, api.ENCODING_PACKED).content.packed
        for content in (dict(bson=bson), dict(packed=packed)):
            self.client.put(NEW, **content)
            self.assertTrue(self.client.load(NEW, api.ENCODING_HYTALE).content.bson == bson)
            self.client.remove(NEW)
        revision = self.client.put(NEW, column=self.client.load(HOME).content.column)
        self.assertTrue(self.client.load(NEW).content == self.client.load(HOME).content)
        self.assertEqual(self.client.put(HOME, revision, bson=bson), revision)

    def test_a_document_deeper_than_protobuf_nests_still_round_trips(self):
        bson = b"\x05\0\0\0\0"
        for _ in range(99):
            bson = (len(bson) + 8).to_bytes(4, "little") + b"\x03a\0" + bson + b"\0"
        deep = api.Address(world_resource=dict(world="demo", name="deep.json"))
        revision = self.client.put(deep, bson=bson)
        document = self.client.load(deep).content.document
        self.assertEqual(self.client.put(deep, revision, document=document), revision)
        self.assertEqual(self.client.load(deep, api.ENCODING_HYTALE).content.bson, bson)

    def test_a_large_object_comes_in_messages_that_a_default_client_accepts(self):
        file = os.urandom(9 << 20)
        address = api.Address(group_resource=dict(name="maps/tiles.bin"))
        self.client.put(address, file=file)
        found = list(self.client.stream(api.ENCODING_PLAIN, [HERO, address, HERO]))
        self.assertEqual([each.content.file == file for each in found], [False, True, False])

    def test_stalled_cancelled_and_expired_streams_hold_up_nobody(self):
        request = api.LoadRequest(encoding=api.ENCODING_HYTALE, addresses=[HOME] * 60000)
        with Client(self.address) as slow:
            streams = [slow.objects.Load(request) for _ in range(8)]  # more than it has threads
            for stream in streams:
                next(stream)
            self.client.put(NEW, column={})
            self.assertTrue(self.client.load(NEW).HasField("content"))
            streams[0].cancel()
            self.assert_fails(
                "DEADLINE_EXCEEDED", "", list, slow.objects.Load(request, timeout=0.2)
            )

    def test_bad_requests_name_the_place_and_the_cause(self):
        bad = {
            "section 1: blocks: expected 32768 indices": {
                "sections": [{"y": 1, "blocks": {"palette": ["A"], "indices": [0]}}]
            },
            "cell 0 has index 1": {
                "sections": [{"blocks": {"palette": ["A"], "indices": [1] * 32768}}]
            },
            "repeats an entry": {"sections": [{"fluids": {"palette": ["A", "A"]}}]},
            "rotation: 256 is too large": {"sections": [{"rotation": {"palette": [256]}}]},
            "there is no cell 32768": {"sections": [{"ticking": {"cells": [32768]}}]},
            "heights: expected 1024": {"heights": [1]},
            "x and z are 0 to 31": {"block_entities": {"entries": [{"x": 32}]}},
            'Components.Owner: "me" is not a UUID': {
                "components": [{"key": "Owner", "value": {"uuid_value": "me"}}]
            },
        }
        put, invalid = self.client.put, "INVALID_ARGUMENT"
        for text, column in bad.items():
            self.assert_fails(invalid, text, put, NEW, column=ParseDict(column, plain.Column()))
        self.assert_fails(invalid, "column -70,70: not BSON", put, NEW, bson=b"nonsense")
        self.assert_fails(invalid, "fits its address", put, NEW, player={})
        self.assert_fails(invalid, "no records", put, NEW, packed={})
        self.assert_fails(invalid, "Cap'n Proto", put, NEW, packed=dict(records=[dict(kind=1)]))
        self.assert_fails(invalid, "choose an encoding", self.client.load, HOME, 0)
        self.assert_fails("FAILED_PRECONDITION", "no world", self.client.load, column_at(0, 0, "x"))
        self.assertTrue(self.client.load(NEW).HasField("absent"))

    def test_what_is_left_unset_is_refused_where_zero_would_mislead(self):
        invalid, objects = "INVALID_ARGUMENT", self.client.objects
        load = api.LoadRequest(encoding=api.ENCODING_PLAIN, area=dict(world="demo"))
        self.assert_fails(invalid, "give its corners", list, objects.Load(load))
        self.assert_fails(
            invalid, "all zeros", objects.Commit, api.CommitRequest(request_id=bytes(16))
        )
        for text, content in (
            ("BSON", dict(column=dict(components=[component("A", bson_value={})]))),
            ("BSON", dict(column=dict(components=[component("A", bson_value=dict(type=17))]))),
            ("do not cover", dict(column=dict(environments={}))),
            ("a palette has 1 to", dict(column=dict(sections=[dict(blocks={})]))),
        ):
            self.assert_fails(invalid, text, self.client.put, NEW, **content)
        packed = self.client.load(HOME, api.ENCODING_PACKED).content.packed
        packed.records.add(payload=packed.records[-1].payload)
        self.assert_fails(invalid, "record unknown", self.client.put, NEW, packed=packed)
        fork = worlds.ForkTemporaryRequest(parent="demo", world="run")
        self.assert_fails(invalid, "needs a lease or", self.client.worlds.ForkTemporary, fork)

    def test_one_limit_of_history_does_not_set_the_other_to_zero(self):
        stub = history_rpc.HistoryStub(self.client.channel)

        def limit(**limits):
            stub.LimitHistory(history.LimitHistoryRequest(limits=limits))
            return stub.DescribeHistory(history.DescribeHistoryRequest()).limits

        for limits in ({}, dict(max_bytes=1 << 40), dict(max_age_seconds=3600)):
            self.assert_fails("INVALID_ARGUMENT", "both limits", limit, **limits)
        none = dict(max_age_seconds=0, max_bytes=0)
        self.assertEqual(limit(**none), history.HistoryLimits(**none))

    def test_a_job_needs_its_id_a_rollback_its_revision_and_an_end_its_state(self):
        stub, invalid = jobs_rpc.JobsStub(self.client.channel), "INVALID_ARGUMENT"
        for text, job in (("needs an id", ""), ("needs `to`", PLAYER)):
            request = jobs.RunJobRequest(job=job, order=dict(kind="KIND_ROLLBACK"))
            self.assert_fails(invalid, text, list, stub.RunJob(request))
        wanted = dict(step=dict(job=PLAYER), order=dict(kind="KIND_UPGRADE"), worlds=["demo"])
        step = stub.BeginJob(jobs.BeginJobRequest(job=wanted)).job.step
        end = jobs.EndJobRequest(job=dict(step=step))
        self.assert_fails(invalid, "choose a state", stub.EndJob, end)
        end.job.state = jobs.Job.STATE_DONE
        self.assertEqual(stub.EndJob(end).job.state, jobs.Job.STATE_DONE)

    def test_examine_sets_only_what_there_is(self):
        stub = admin_rpc.UpkeepStub(self.client.channel)

        def examine():
            [response] = whole(stub.Examine(admin.ExamineRequest(address=NEW)))
            return [field.name for field, _ in response.ListFields()]

        self.assertEqual(examine(), [])
        revision = self.client.put(NEW, column={})
        self.assertEqual(examine(), ["revision", "whole"])
        self.client.put(NEW, revision, column=dict(heights=[1] * 1024))
        self.assertEqual(examine(), ["revision", "whole", "earlier", "earlier_until_unix_micros"])

    def test_a_token_has_its_time_in_microseconds(self):
        stub = admin_rpc.TokensStub(self.client.channel)
        before = int(time.time())
        secret = stub.CreateToken(admin.CreateTokenRequest(name="a", role="ROLE_ADMIN")).secret
        metadata = [("authorization", f"Bearer {secret}")]
        [token] = stub.ListTokens(admin.ListTokensRequest(), metadata=metadata).tokens
        self.assertTrue(before <= token.created_unix_micros / 1e6 <= time.time())

    def test_leases_and_claims_come_in_pages(self):
        request = live.OpenLeaseRequest(timeout_millis=600_000)
        leases = []
        for _ in range(42):
            calls = [self.client.leases.OpenLease.future(request) for _ in range(100)]
            leases += [call.result().lease for call in calls]
        targets = [column_at(x, 99, "demo") for x in range(5000)]
        self.client.claim(leases[0], *targets)
        call = self.client.leases.ListClaims
        found = pages(call, live.ListClaimsRequest)
        self.assertEqual([bool(page.claims) for page in found], [False, True, True])
        self.assertEqual([each.lease for page in found for each in page.leases], sorted(leases))
        self.assertEqual([each.target for page in found for each in page.claims], targets)
        listed = self.worldkeep("claims", "--server", self.address)
        self.assertEqual((len(listed["leases"]), len(listed["claims"])), (4200, 5000))
        for page in (b"nonsense", b"\x0a\x00", found[0].next_page[:-1], found[1].next_page[:-1]):
            self.assert_fails("INVALID_ARGUMENT", "page:", call, live.ListClaimsRequest(page=page))

    def test_published_definitions_come_in_pages(self):
        call = admin_rpc.UpkeepStub(self.client.channel).ListPublished
        definition = dict(fields=[component("Version", int32_value=1)])
        names = [f"{n:A>250}" for n in range(5000)]
        components = [dict(game="paged", name=name, definition=definition) for name in names]
        self.client.objects.Publish(api.PublishRequest(components=components))
        found = pages(call, admin.ListPublishedRequest)
        self.assertGreater(len(found), 1)
        self.assertEqual(
            [each.name for page in found for each in page.components if each.game == "paged"],
            sorted(names),
        )
        for page in (b"nonsense", b"-1", b"\xff"):
            request = admin.ListPublishedRequest(page=page)
            self.assert_fails("INVALID_ARGUMENT", "page:", call, request)


if __name__ == "__main__":
    unittest.main()
