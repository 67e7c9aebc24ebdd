"""A client of the service that has only the generated stubs."""
import queue

import grpc
import zstandard
from worldkeep.proto import live_pb2 as live
from worldkeep.proto import live_pb2_grpc as live_rpc
from worldkeep.proto import plain_pb2
from worldkeep.proto import worldkeep_pb2 as api
from worldkeep.proto import worldkeep_pb2_grpc as rpc
from worldkeep.proto import worlds_pb2 as worlds
from worldkeep.proto import worlds_pb2_grpc as worlds_rpc


def column_at(x, z, world="default"):
    return api.Address(column=api.Address.Column(world=world, x=x, z=z))


def cell(cells, index):
    return cells.palette[cells.indices[index] if cells.indices else 0]


def unzipped(content):
    """The Column of a content in COMPACT."""
    return plain_pb2.Column.FromString(zstandard.decompress(content.compact))


def field(key, **value):
    return dict(key=key, value=value)


def document(key, *fields):
    return field(key, document_value=dict(fields=fields))


def plain(fields):
    """Fields of the PLAIN encoding as a dict."""

    def of(value):
        kind = value.WhichOneof("kind")
        if kind == "document_value":
            return plain(value.document_value.fields)
        if kind == "array_value":
            return [of(each) for each in value.array_value.values]
        return getattr(value, kind)

    return {each.key: of(each.value) for each in fields}


def whole(responses):
    """The responses of a stream, joined where they come in fragments."""
    pieces = b""
    for response in responses:
        pieces += response.fragment.data
        if response.fragment.last:
            yield type(response).FromString(pieces)
            pieces = b""
        elif not pieces:
            yield response


class Views:
    """One view stream."""

    def __init__(self, client, **first):
        self.requests = queue.SimpleQueue()
        self.number = 0
        self.call = client.streams.WatchViews(iter(self.requests.get, None))
        self.responses = whole(self.call)
        self.move(**first)

    def move(self, **request):
        self.number += 1
        self.requests.put(live.WatchViewsRequest(number=self.number, **request))

    def until(self, revision=0):
        """The columns and the unloads up to a mark that is complete, and at least that late."""
        columns, unloaded = [], []
        for response in self.responses:
            columns += response.columns
            unloaded += response.unloaded
            mark = response.mark
            if (
                mark.request == self.number
                and not mark.pending
                and mark.revision.number >= revision
            ):
                return columns, unloaded

    def close(self):
        self.call.cancel()
        self.requests.put(None)


class Bearer(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    def __init__(self, token):
        self.metadata = [("authorization", f"Bearer {token}")]

    def intercept_unary_unary(self, go_on, call, request):
        return go_on(call._replace(metadata=self.metadata), request)

    intercept_unary_stream = intercept_unary_unary


class Client:
    def __init__(self, address, token=None, options=()):
        self.channel = grpc.insecure_channel(
            address,
            [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1), *options],
        )
        if token:
            self.channel = grpc.intercept_channel(self.channel, Bearer(token))
        self.objects = rpc.ObjectsStub(self.channel)
        self.worlds = worlds_rpc.WorldsStub(self.channel)
        self.leases = live_rpc.LeasesStub(self.channel)
        self.streams = live_rpc.StreamsStub(self.channel)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.channel.close()

    def stream(self, encoding, addresses, as_of=None, only=None):
        request = api.LoadRequest(encoding=encoding, addresses=addresses, as_of=as_of, only=only)
        for response in whole(self.objects.Load(request)):
            yield from response.objects

    def list_worlds(self):
        return self.worlds.ListWorlds(worlds.ListWorldsRequest())

    def lease(self, holder="test", millis=600_000):
        request = live.OpenLeaseRequest(holder=holder, timeout_millis=millis)
        return self.leases.OpenLease(request).lease

    def claim(self, lease, *targets, mode="MODE_TRY", **more):
        [response] = whole(
            self.leases.Claim(live.ClaimRequest(lease=lease, targets=targets, mode=mode, **more))
        )
        return response

    def edit(self, address, **edit):
        write = api.Write(
            address=address, read=self.load(address, api.ENCODING_PACKED).revision, edit=edit
        )
        return self.objects.Commit(api.CommitRequest(writes=[write])).revision

    def load(self, address, encoding=api.ENCODING_PLAIN, **only):
        [found] = self.stream(encoding, [address], only=only)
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
