"""The Python package does a client's duties, against a real service."""
import os
import queue
import signal
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy
from harness import Case, damage_table
from stubs import Client, api, field, live
from worldkeep.client import Cells, Error, Refused, column_address, connect

HOME = column_address("demo", 0, 0)


class PythonClient(Case):
    def setUp(self):
        super().setUp()
        self.worldkeep("demo")

    def serve(self):
        self.service = self.start_service()
        self.client = self.enterContext(connect(self.service.address))

    def block(self, *at):
        return self.worldkeep("block", *at, "--server", self.service.address)["block"]

    def restart(self):
        self.service.kill()
        self.service.wait()
        self.service = self.start_service(listen=self.service.address)

    def test_arrays_are_indexed_y_z_x_both_ways(self):
        self.serve()
        column = self.client.load("demo", -1, 0)
        self.assertEqual(column.block(-30, 40, 7), self.block(-30, 40, 7))
        blocks = Cells.filled("Empty")
        blocks[0] = "Rock_Stone"
        blocks[3, 2, 1] = "Rock_Gold"
        for i in range(300):
            blocks[9, i >> 5, i & 31] = f"Block_{i}"
        self.client.commit(column.put_blocks({8: blocks}))
        self.assertEqual(
            [self.block(-31, 259, 2), self.block(-21, 265, 9)], ["Rock_Gold", "Block_299"]
        )
        again = self.client.load("demo", -1, 0, sections=range(8, 9), parts=["blocks", "surface"])
        self.assertEqual(list(again.sections), [8])
        self.assertEqual(
            numpy.argwhere(again.sections[8].blocks.mask("Rock_Gold")).tolist(), [[3, 2, 1]]
        )
        self.assertEqual(again.heights[31, 31], 256)

    def test_changed_arrays_are_written_and_what_was_not_loaded_is_never_air(self):
        self.serve()
        column = self.client.load("demo", 0, 0, sections=range(1, 3), parts=["fluids", "ticking"])
        for use in (
            lambda: column.sections[1].blocks,
            lambda: column.block(0, 40, 0),
            lambda: column.heights,
            lambda: self.client.load("demo", 0, 0, sections=range(1, 3)).block(0, 0, 0),
        ):
            self.assertRaisesRegex(ValueError, "loaded without", use)
        for wrong in (dict(parts="blocks"), dict(parts=["heights"]), dict(sections=range(0, 9, 3))):
            self.assertRaisesRegex(ValueError, ": give a", self.client.load, "demo", 0, 0, **wrong)
        before = self.client.load("demo", 0, 0)
        column.sections[2].fluids[31, 2, 1] = "Water"
        column.sections[2].ticking[31, 2, 1] = True
        self.client.commit(column.changes())
        column = self.client.load("demo", 0, 0)
        self.assertEqual(column.sections[2].blocks.encode(), before.sections[2].blocks.encode())
        self.assertEqual(column.sections[2].fluids[31, 2, 1], "Water")
        self.assertTrue(column.sections[2].ticking[31, 2, 1])
        column.sections[8].blocks[0, 0, 0] = "Rock_Gold"
        self.client.commit(column.changes())
        self.assertEqual(self.block(0, 256, 0), "Rock_Gold")

    def test_cells_of_one_column_are_joined_and_a_stale_write_is_refused(self):
        self.serve()
        home = self.client.load("demo", 0, 0)
        self.client.commit(*(home.set_block(x, 200, 0, "Rock_Ice") for x in (1, 2)))
        self.assertEqual([self.block(x, 200, 0) for x in (1, 2)], ["Rock_Ice"] * 2)
        with self.assertRaises(Refused) as caught:
            self.client.commit(home.set_block(3, 200, 0, "Rock_Ice"))
        self.assertEqual(
            (caught.exception.address, caught.exception.reason), (HOME, "REASON_CHANGED")
        )

    def test_a_damaged_column_is_never_absent_and_does_not_fail_the_rest(self):
        self.worldkeep("compact")
        damage_table(self.data)
        self.serve()
        columns = self.client.load_area("demo", (-4, -3), (3, 3))
        damaged = [each for each in columns if each.error]
        self.assertEqual({each.error.code for each in damaged}, {grpc.StatusCode.DATA_LOSS})
        for use in (lambda c: c.absent, lambda c: c.sections, lambda c: c.put_blocks({})):
            self.assertRaises(Error, use, damaged[0])
        self.assertEqual({each.x for each in columns if not each.error and each.absent}, {-4})

    def test_a_column_beyond_one_message_comes_whole(self):
        self.serve()
        noise = os.urandom(5 << 20)
        self.client.commit(
            self.client.load("demo", 0, 0).write(
                put=dict(column=dict(components=[field("Noise", bytes_value=noise)]))
            )
        )
        with self.client.watch("demo", [(0, 0, 0)]) as views:
            next(views)
            for column in (views.columns[0, 0], self.client.load("demo", 0, 0)):
                self.assertEqual(column.message.components[-1].value.bytes_value, noise)

    def test_a_commit_and_a_view_outlast_a_kill(self):
        self.serve()
        with self.client.lease("game") as lease, self.client.watch("demo", [(3, 0, 1)]) as views:
            while not views.complete:
                next(views)
            column = lease.claim("demo", 3, 0)
            self.service.send_signal(signal.SIGSTOP)
            with ThreadPoolExecutor() as pool:
                sent = pool.submit(lease.commit, column.set_block(96, 200, 0, "Rock_Ice"))
                self.restart()
                revision = sent.result()
            changed = set()
            while views.revision.number < revision.number:
                changed |= next(views)
            self.assertEqual(changed, {(3, 0)})
            self.assertEqual(views.columns[3, 0].block(96, 200, 0), "Rock_Ice")
            views.move([(0, 0, 0)])
            while not views.complete:
                next(views)
            self.assertEqual(list(views.columns), [(0, 0)])
        self.assertEqual(list(views), [])

    def test_a_claim_is_handed_over_when_asked_and_its_loss_is_told(self):
        self.serve()
        lost = queue.SimpleQueue()

        def hand_over(address):
            first.commit(home.set_block(1, 200, 1, "Rock_Ice"), release=[address])

        first = self.client.lease("first", on_asked=hand_over)
        second = self.client.lease("second", on_lost=lost.put)
        home = first.claim("demo", 0, 0)
        with self.assertRaisesRegex(Refused, 'claimed by "first"'):
            second.claim("demo", 0, 0, wait=0)
        taken = second.claim("demo", 0, 0)
        self.assertEqual(taken.block(1, 200, 1), "Rock_Ice")
        with Client(self.service.address) as admin:
            admin.leases.RevokeClaims(live.RevokeClaimsRequest(leases=[second.id]))
        self.assertEqual(lost.get(), HOME)
        with self.assertRaises(Refused) as caught:
            second.commit(taken.set_block(1, 201, 1, "Rock_Ice"))
        self.assertEqual(caught.exception.reason, "REASON_LEASE_ENDED")

    def test_it_tries_each_node_uses_tls_and_a_token_and_gives_up_in_the_end(self):
        cert, key = self.root / "cert", self.root / "key"
        command = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test".split()
        command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
        subprocess.run(command, check=True, capture_output=True)
        token = self.worldkeep("token", "create", "game", "--role", "read")["token"]
        gone = self.start_service()
        gone.terminate()
        gone.wait()
        address = self.start_service("--tls-cert", cert, "--tls-key", key).address
        with connect(f"{gone.address}, {address}", token + "\r\n", cert.read_bytes()) as client:
            self.assertFalse(client.load("demo", 0, 0).absent)
            with self.assertRaises(Error) as caught:
                client.commit(api.Write(address=HOME, remove={}))
            self.assertEqual(caught.exception.code, grpc.StatusCode.PERMISSION_DENIED)
        with connect(gone.address, patience=0.1) as client, self.assertRaises(Error) as caught:
            client.load("demo", 0, 0)
        self.assertEqual(caught.exception.code, grpc.StatusCode.UNAVAILABLE)


if __name__ == "__main__":
    unittest.main()
