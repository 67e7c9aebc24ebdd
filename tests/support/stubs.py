"""A client of the service that has only the generated stubs."""
import grpc
from worldkeep.proto import worldkeep_pb2 as api
from worldkeep.proto import worldkeep_pb2_grpc as rpc


def column_at(x, z, world="default"):
    return api.Address(column=api.Address.Column(world=world, x=x, z=z))


def cell(cells, index):
    return cells.palette[cells.indices[index] if cells.indices else 0]


class Client:
    def __init__(self, address):
        self.channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        self.objects = rpc.ObjectsStub(self.channel)
        self.worlds = rpc.WorldsStub(self.channel)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.channel.close()

    def stream(self, encoding, addresses):
        pieces = b""
        for response in self.objects.Load(api.LoadRequest(encoding=encoding, addresses=addresses)):
            yield from response.objects
            pieces += response.fragment.data
            if response.fragment.last:
                yield api.Object.FromString(pieces)
                pieces = b""

    def load(self, address, encoding=api.ENCODING_PLAIN):
        [found] = self.stream(encoding, [address])
        return found

    def put(self, address, read=None, **content):
        write = api.Write(address=address, read=read, put=api.Content(**content))
        return self.objects.Commit(api.CommitRequest(writes=[write])).revision

    def remove(self, address):
        write = api.Write(address=address, read=self.load(address).revision, remove={})
        self.objects.Commit(api.CommitRequest(writes=[write]))

    def addresses(self, **kind):
        page = b""
        while True:
            response = self.objects.List(api.ListRequest(page=page, **kind))
            yield from (entry.address for entry in response.entries)
            if not (page := response.next_page):
                return
