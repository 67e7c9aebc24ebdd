"""Long lists: each fits a default client, and a command that only counts one does not keep it."""
import json
import os
import subprocess
import unittest

from harness import PROGRAM, Case
from stubs import Client, column_at
from worldkeep.proto import history_pb2 as history
from worldkeep.proto import history_pb2_grpc as history_rpc
from worldkeep.proto import jobs_pb2 as jobs
from worldkeep.proto import jobs_pb2_grpc as jobs_rpc
from worldkeep.proto import worldkeep_pb2 as api
from worldkeep.proto import worlds_pb2 as worlds

NAMES = [f"{number:05}".ljust(255, "x") for number in range(10_000)]


def pages(call, request):
    while True:
        response = call(request)
        yield response
        if not response.next_page:
            return
        request.page = response.next_page


class Lists(Case):
    def test_ten_thousand_forks_and_their_imports_are_listed(self):
        self.worldkeep("worlds", "create", NAMES[0])
        address = self.start_service().address
        client = self.enterContext(Client(address))
        for first in range(1, len(NAMES), 32):
            requests = [
                worlds.ForkWorldRequest(parent=NAMES[0], world=name)
                for name in NAMES[first : first + 32]
            ]
            for call in [client.worlds.ForkWorld.future(each) for each in requests]:
                call.result()
        for group in NAMES[:3]:
            client.put(api.Address(group_resource=dict(group=group, name="a")), file=b"")

        whole = client.list_worlds()
        self.assertEqual([world.name for world in whole.worlds], NAMES)
        self.assertEqual(whole.worlds[1].forked_from, "...")
        paged = list(pages(client.worlds.ListWorlds, worlds.ListWorldsRequest(paged=True)))
        listed = [world for page in paged for world in page.worlds]
        self.assertEqual([world.name for world in listed], NAMES)
        self.assertEqual({world.forked_from for world in listed[1:]}, {NAMES[0]})
        self.assertEqual([group for page in paged for group in page.groups], NAMES[:3])
        one = client.worlds.ListWorlds(worlds.ListWorldsRequest(world=NAMES[5]))
        self.assertEqual((list(one.worlds), list(one.groups)), ([listed[5]], []))

        stub = jobs_rpc.JobsStub(client.channel)
        for number in range(1, 4):
            step = dict(job=f"{number:08}-0000-4000-8000-{number * 2:012}")
            job = jobs.Job(step=step, order=dict(kind="KIND_IMPORT"), worlds=NAMES)
            job = stub.BeginJob(jobs.BeginJobRequest(job=job)).job
            client.put(api.Address(group_resource=dict(group=NAMES[0], name=str(number))), file=b"")
            job.state = jobs.Job.STATE_DONE
            stub.EndJob(jobs.EndJobRequest(job=job))
        found = [job for page in pages(stub.ListJobs, jobs.ListJobsRequest()) for job in page.jobs]
        self.assertEqual([list(job.worlds) for job in found], [NAMES] * 3)
        call = history_rpc.HistoryStub(client.channel).ListSnapshots
        self.assertEqual(
            sum(len(page.snapshots) for page in pages(call, history.ListSnapshotsRequest())), 3
        )
        self.assertEqual(len(self.worldkeep("worlds", "--server", address)["worlds"]), len(NAMES))

    @unittest.skipIf(os.environ.get("WORLDKEEP_SANITIZER"), "a sanitizer keeps freed memory")
    def test_counting_ticking_cells_keeps_none(self):
        self.worldkeep("worlds", "create", "default")
        address = self.start_service().address
        client = self.enterContext(Client(address))
        sections = [dict(y=y, ticking=dict(cells=range(32768))) for y in range(8)]
        client.put(column_at(0, 0), column=dict(sections=sections))
        packed = client.load(column_at(0, 0), api.ENCODING_PACKED).content.packed

        def peak_kib(columns):
            command = self.start(
                PROGRAM, "ticking", "--json", "--server", address, stdout=subprocess.PIPE
            )
            counted = json.loads(command.stdout.read())
            self.assertEqual(counted["ticking_blocks"], columns * 8 * 32768)
            return os.wait4(command.pid, 0)[2].ru_maxrss

        few = peak_kib(1)
        for x in range(1, 300):  # their cells come to 300 MiB
            client.put(column_at(x, 0), packed=packed)
        self.assertLess(peak_kib(300), few + 100 * 1024)


if __name__ == "__main__":
    unittest.main()
