"""The way in: loads, commits, leases and streams."""
from typing import Any, Iterable, Iterator

import grpc
from worldkeep.proto import live_pb2 as live
from worldkeep.proto import worldkeep_pb2 as api
from worldkeep.proto import worldkeep_pb2_grpc as rpc
from worldkeep.proto import worlds_pb2 as worlds
from worldkeep.proto import worlds_pb2_grpc as worlds_rpc

from .column import Column, column_address
from .commits import commit_request
from .connection import Connection
from .errors import Error
from .lease import Lease, Listener
from .portion import Portion
from .streams import Block, Position, View, Views, ticking_blocks


def area_between(low: Position, high: Position) -> Any:
    return api.Area(min=dict(x=low[0], z=low[1]), max=dict(x=high[0], z=high[1]))


class Client:
    """Threads may share it."""

    def __init__(self, connection: Connection, author: str) -> None:
        self._connection = connection
        self._author = author

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def call(self, service: Any, method: str, request: Any) -> Any:
        """Any call of the API that has one response. `service` is the class of its stub."""
        return self._connection.call(service, method, request)

    def ensure_world(self, name: str) -> None:
        """Creates the world, unless it is there."""
        try:
            request = worlds.CreateWorldRequest(world=dict(name=name))
            self.call(worlds_rpc.WorldsStub, "CreateWorld", request)
        except Error as error:
            if error.code != grpc.StatusCode.ALREADY_EXISTS:
                raise

    def load(
        self,
        world: str,
        x: int,
        z: int,
        sections: range | None = None,
        parts: list[str] | None = None,
    ) -> Column:
        """`parts` are those of Portion in worldkeep.proto, such as "blocks" and "surface"."""
        portion = Portion(sections, parts)
        [loaded] = self.load_objects([column_address(world, x, z)], only=portion.message)
        return Column(loaded, portion)

    def load_area(
        self,
        world: str,
        low: Position,
        high: Position,
        sections: range | None = None,
        parts: list[str] | None = None,
    ) -> list[Column]:
        """All columns between two corners, absent ones too, as of one revision."""
        area = dict(world=world, area=area_between(low, high))
        portion = Portion(sections, parts)
        objects = self.load_objects([], area=area, only=portion.message)
        return [Column(each, portion) for each in objects]

    def load_objects(self, addresses: Iterable[Any], **more: Any) -> list[Any]:
        """A LoadedObject for each Address. `more` has further fields of LoadRequest."""
        request = api.LoadRequest(addresses=addresses, **dict(encoding="ENCODING_COMPACT") | more)
        responses = self._connection.collect(rpc.ObjectsStub, "Load", request)
        return [each for response in responses for each in response.objects]

    def commit(self, *writes: Any) -> Any:
        """Applies all the writes or none, and at most once. Returns the new revision."""
        request = commit_request(writes, author=self._author)
        return self.call(rpc.ObjectsStub, "Commit", request).revision

    def lease(
        self,
        holder: str,
        seconds: float = 10,
        on_asked: Listener | None = None,
        on_lost: Listener | None = None,
    ) -> Lease:
        return Lease(self._connection, holder, seconds, on_asked, on_lost)

    def watch(self, world: str, views: Iterable[View]) -> Views:
        """Each view is the x and z of a column, and a radius."""
        return Views(self._connection, world, views)

    def watch_ticking(self, world: str, low: Position, high: Position) -> Iterator[set[Block]]:
        """The x, y and z of all blocks that tick between two columns, again after each change."""
        request = live.WatchTickingRequest(world=world, area=area_between(low, high))
        return ticking_blocks(self._connection, request)


def connect(
    address: str,
    token: str = "",
    tls_roots: bytes | None = None,
    author: str = "",
    patience: float = 30,
) -> Client:
    """`address` is HOST:PORT, or those of a cluster's nodes with commas between them.

    For TLS, `tls_roots` has the certificates to trust as PEM, or is empty for the system's. A call
    is sent again for `patience` seconds while the service is not there.
    """
    return Client(Connection(address, token, tls_roots, patience), author)
