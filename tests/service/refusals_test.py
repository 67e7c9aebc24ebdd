"""A refused commit says in its error's details which object is at fault, and why."""
import unittest

import grpc
from harness import Case
from stubs import Client, api, column_at, live

A, B = column_at(0, 0, "demo"), column_at(1, 0, "demo")


class Refusals(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")
        self.client = self.enterContext(Client(self.enterContext(self.serving())))
        self.read = self.client.list_worlds().revision

    def dig(self, address, y=5, **more):
        cell = dict(x=address.column.x * 32, y=y, z=0, block="Gold")
        return dict(address=address, read=self.read, edit=dict(cells=[cell]), **more)

    def refusal(self, *writes, **more):
        with self.assertRaises(grpc.RpcError) as caught:
            self.client.objects.Commit(api.CommitRequest(writes=writes, **more))
        error = caught.exception
        status = api.ErrorStatus.FromString(
            dict(error.trailing_metadata())["grpc-status-details-bin"]
        )
        self.assertEqual((status.code, status.message), (error.code().value[0], error.details()))
        [detail], refusal = status.details, api.Refusal()
        self.assertTrue(detail.Unpack(refusal))
        address = refusal.address if refusal.HasField("address") else None
        return error.code().name, address, api.Refusal.Reason.Name(refusal.reason)

    def test_an_object_that_is_not_as_it_was_read(self):
        self.client.edit(B, cells=[dict(x=32, y=9, z=0, block="Ice")])
        far = column_at(90, 0, "demo")
        for write in (self.dig(B), dict(address=B, put=dict(column={})), self.dig(far)):
            self.assertEqual(
                self.refusal(self.dig(A), write), ("ABORTED", write["address"], "REASON_CHANGED")
            )

    def test_an_object_that_is_invalid(self):
        for change in (
            dict(put=dict(bson=b"junk")),
            dict(put=dict(column=dict(heights=[1]))),
            dict(put=dict(packed=dict(records=[dict(kind="KIND_LAYOUT", payload=b"junk")]))),
            dict(edit=dict(cells=[dict(x=999, block="Gold")])),
        ):
            self.assertEqual(
                self.refusal(self.dig(A), dict(address=B, read=self.read, **change)),
                ("INVALID_ARGUMENT", B, "REASON_UNSPECIFIED"),
            )
        self.assertEqual(self.refusal(self.dig(A), self.dig(B), self.dig(B))[1], B)

    def test_a_claimed_resource_of_a_group(self):
        ours, theirs = self.client.lease(), self.client.lease()
        warps = api.Address(group_resource=dict(group="default", name="warps.json"))
        self.client.claim(ours, warps)
        write = dict(address=warps, put=dict(file=b"[]"))
        self.assertEqual(
            self.refusal(write, lease=theirs, sequence=1), ("ABORTED", warps, "REASON_CLAIMED")
        )
        mine = api.CommitRequest(writes=[write], lease=ours, sequence=1, release=[warps])
        read = self.client.objects.Commit(mine).revision
        self.client.objects.Commit(api.CommitRequest(writes=[dict(write, read=read)]))

    def test_claims_and_leases(self):
        ours, theirs = self.client.lease(), self.client.lease()
        self.client.claim(ours, A)
        both = self.dig(A), self.dig(B)
        self.assertEqual(
            self.refusal(*both, lease=ours, sequence=1), ("ABORTED", B, "REASON_NOT_CLAIMED")
        )
        self.client.claim(theirs, B)
        self.assertEqual(
            self.refusal(*both, lease=ours, sequence=1), ("ABORTED", B, "REASON_CLAIMED")
        )
        self.client.objects.Commit(api.CommitRequest(writes=both[:1], lease=ours, sequence=5))
        self.assertEqual(
            self.refusal(lease=ours, sequence=4), ("ABORTED", None, "REASON_OVERTAKEN")
        )
        self.client.leases.CloseLease(live.CloseLeaseRequest(lease=ours))
        self.assertEqual(
            self.refusal(lease=ours, sequence=6), ("ABORTED", None, "REASON_LEASE_ENDED")
        )

    def test_a_name_too_long_for_details_still_gets_its_message(self):
        address = api.Address(world_resource=dict(world="demo", name="é" * 5000))
        with self.assertRaises(grpc.RpcError) as caught:
            self.client.put(address, file=b"")
        self.assertEqual(caught.exception.code(), grpc.StatusCode.INVALID_ARGUMENT)


if __name__ == "__main__":
    unittest.main()
