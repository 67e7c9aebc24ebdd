"""Patches, deliveries and Share, as a client in any language calls them."""
import unittest

import grpc
from harness import Case
from stubs import Client, api, column_at, document, field, live, plain, whole, worlds

HOME = column_at(0, 0)


def mob(name):
    return dict(components=[document("Name", field("Text", string_value=name))])


class Deliveries(Case):
    def setUp(self):
        super().setUp()
        self.client = self.enterContext(Client(self.start_service().address))
        self.client.worlds.CreateWorld(worlds.CreateWorldRequest(world=dict(name="default")))
        self.read = self.client.put(HOME, column=dict(entities=dict(holders=[mob("native")])))

    def commit(self, address=HOME, lease=0, **write):
        writes = [dict(address=address, read=self.read, **write)]
        return self.client.objects.Commit(api.CommitRequest(writes=writes, lease=lease, sequence=1))

    def deliver(self, address):
        self.commit(address, deliver=dict(entities=[dict(plain=mob("guest"))]))

    def names(self):
        holders = self.client.load(HOME).content.column.entities.holders
        return [plain(each.components)["Name"]["Text"] for each in holders]

    def lease(self):
        request = live.OpenLeaseRequest(timeout_millis=600_000, takes_deliveries=True)
        return self.client.leases.OpenLease(request).lease

    def share(self, lease, last=None, **request):
        version = last.version if last else 0
        request = live.ShareRequest(lease=lease, world="default", version=version, **request)
        [response] = whole(self.client.leases.Share(request))
        return response

    def fails(self, code, text, call, *arguments, **more):
        with self.assertRaises(grpc.RpcError) as failure:
            call(*arguments, **more)
        self.assertEqual(failure.exception.code().name, code)
        self.assertIn(text, failure.exception.details())

    def test_the_holder_hears_of_a_delivery_and_its_patch_keeps_it(self):
        owner = self.lease()
        self.client.claim(owner, HOME)
        last = self.share(owner)
        self.deliver(HOME)
        self.deliver(column_at(5, -5))
        news = self.share(owner, last)
        self.assertEqual([(each.x, each.z) for each in news.delivered], [(0, 0)])
        [letter] = self.client.addresses(resources_of_world="default")
        self.assertEqual(news.new_letters, [letter.world_resource.name])
        self.assertRegex(news.new_letters[0], r"^worldkeep-letters/5,-5/\w+\.entity\.json$")
        self.commit(lease=owner, patch=dict(replaces_entities=1))
        self.assertEqual(self.names(), ["guest"])

    def test_a_patch_that_would_not_leave_a_whole_column_is_refused(self):
        records = self.client.load(HOME, api.ENCODING_PACKED).content.packed.records
        entities = [each for each in records if each.kind == api.Records.KIND_ENTITIES]
        junk = dict(records=[dict(kind="KIND_ENTITIES", payload=b"junk")])
        for code, text, patch in (
            ("ABORTED", "has 1 entities, not 2", dict(replaces_entities=2)),
            ("INVALID_ARGUMENT", "only by replaces_entities", dict(put=dict(records=entities))),
            ("INVALID_ARGUMENT", "record entities", dict(put=junk, replaces_entities=1)),
            ("INVALID_ARGUMENT", "layout", dict(remove=dict(records=[dict(kind="KIND_LAYOUT")]))),
            ("INVALID_ARGUMENT", "surface", dict(remove=dict(records=[dict(kind="KIND_SURFACE")]))),
        ):
            self.fails(code, text, self.commit, patch=patch)
        self.fails("ABORTED", "is absent", self.commit, column_at(1, 1), patch={})
        self.fails("FAILED_PRECONDITION", "no world", self.deliver, column_at(0, 0, "nowhere"))
        self.assertEqual(self.names(), ["native"])

    def test_a_post_reaches_those_who_watch_once_and_ends_with_its_lease(self):
        owner, watcher = self.lease(), self.lease()
        self.client.claim(owner, HOME)
        theirs = self.share(owner)
        ours = self.share(watcher, watch=[HOME, column_at(1, 0)])
        self.assertEqual(list(ours.unattended), [column_at(1, 0)])

        def post(key, payload):
            topic = dict(address=HOME, posts=[dict(key=key, payload=payload)])
            return self.share(owner, theirs, topics=[topic])

        def seen():
            nonlocal ours
            ours = self.share(watcher, ours, watch=[HOME])
            return [[(each.key, each.payload) for each in topic.posts] for topic in ours.topics]

        theirs = post(1, b"one")
        self.assertEqual(list(theirs.watched), [HOME])
        self.assertEqual(seen(), [[(1, b"one")]])
        self.assertEqual(seen(), [])
        theirs = post(2, b"two")
        self.assertEqual(seen(), [[(1, b""), (2, b"two")]])
        theirs = post(3, bytes(64 << 20))
        self.assertTrue(theirs.full)
        self.assertTrue(self.share(watcher, theirs).afresh)
        self.assertEqual(seen(), [[(1, b"one"), (2, b"two")]])
        self.client.leases.CloseLease(live.CloseLeaseRequest(lease=owner))
        self.assertEqual(seen(), [[]])
        self.fails("ABORTED", "has ended", self.share, owner)
        self.fails(
            "INVALID_ARGUMENT", "of world", self.share, watcher, watch=[column_at(0, 0, "x")]
        )


if __name__ == "__main__":
    unittest.main()
