"""The two live streams. Each reconnects and resumes by itself."""
import queue
import threading
from typing import Any, Iterable, Iterator

from worldkeep.proto import live_pb2 as live
from worldkeep.proto import live_pb2_grpc as live_rpc
from worldkeep.proto import plain_pb2 as plain

from .column import Column
from .connection import Connection, joined
from .updates import apply_changes, apply_partial

Position = tuple[int, int]
Block = tuple[int, int, int]
View = tuple[int, int, int]


class Views:
    """Keeps `columns` up to date, by (x, z), as it is iterated over.

    Each step gives the positions that have come, changed or gone. After it, all of `columns` are of
    `revision`, and `complete` says whether all columns of the views have come.
    """

    def __init__(self, connection: Connection, world: str, views: Iterable[View]) -> None:
        self.columns: dict[Position, Column] = {}
        self.revision: Any = None
        self.complete = False
        self._connection = connection
        self._world = world
        self._lock = threading.Lock()
        self._request = live.WatchViewsRequest()
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._call: Any = None
        self._responses: Iterator[Any] | None = None
        self._closed = False
        self.move(views)

    def __enter__(self) -> "Views":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> "Views":
        return self

    def __next__(self) -> set[Position]:
        return self._connection.attempt(self._until_mark)

    def move(self, views: Iterable[View]) -> None:
        """Replaces the views, each the x and z of a column and a radius. Any thread may call it."""
        listed = [dict(centre=dict(x=x, z=z), radius=radius) for x, z, radius in views]
        with self._lock:
            self._request = live.WatchViewsRequest(views=listed, number=self._request.number + 1)
            self._requests.put(self._request)
            self.complete = False

    def close(self) -> None:
        """Ends the iteration. Any thread may call it."""
        with self._lock:
            self._closed = True
            self._hang_up()

    def _hang_up(self) -> None:
        self._requests.put(None)
        if self._call:
            self._call.cancel()

    def _open(self, channel: Any) -> Iterator[Any]:
        first = live.WatchViewsRequest(world=self._world, encoding="ENCODING_COMPACT", cells=True)
        for (x, z), column in self.columns.items():
            held = first.have.add(position=dict(x=x, z=z))
            if column.error:
                held.revision.number = 1  # of no universe, so it is sent again
            elif not column.absent:
                held.revision.CopyFrom(self.revision)
        with self._lock:
            self._hang_up()
            if self._closed:
                raise StopIteration
            first.MergeFrom(self._request)
            self._requests = queue.SimpleQueue()
            self._requests.put(first)
            self._call = live_rpc.StreamsStub(channel).WatchViews(
                iter(self._requests.get, None), metadata=self._connection.metadata
            )
        return joined(self._call)

    def _until_mark(self, channel: Any) -> set[Position]:
        responses, self._responses = self._responses or self._open(channel), None
        changed: dict[Position, Column | None] = {}
        for response in responses:
            changed.update({(each.x, each.z): None for each in response.unloaded})
            for update in response.columns:
                at = update.object.address.column.x, update.object.address.column.z
                changed[at] = updated(changed.get(at) or self.columns.get(at), update)
            if response.HasField("mark"):
                self._responses = responses
                return self._settle(changed, response.mark)
        raise StopIteration

    def _settle(self, changed: dict[Position, Column | None], mark: Any) -> set[Position]:
        for at, column in changed.items():
            if column:
                self.columns[at] = column
            else:
                self.columns.pop(at, None)
        self.revision = mark.revision
        with self._lock:
            self.complete = mark.request == self._request.number and not mark.pending
        return set(changed)


def updated(old: Column | None, update: Any) -> Column:
    if not old or not update.partial:
        return Column(update.object)
    message = plain.Column()
    message.CopyFrom(old.message)
    if update.HasField("changes"):
        apply_changes(message, update.changes)
    else:
        apply_partial(message, Column(update.object).message)
    return Column(update.object, message=message)


def ticking_blocks(connection: Connection, request: Any) -> Iterator[set[Block]]:
    blocks: dict[Position, set[Block]] = {}
    responses = None
    call: Any = None

    def until_mark(channel: Any) -> None:
        nonlocal responses, call
        if not responses:
            call = live_rpc.StreamsStub(channel).WatchTicking(request, None, connection.metadata)
        reading, responses = responses or joined(call), None
        batch = []
        for response in reading:
            batch.append(response)
            if response.HasField("mark"):
                break
        for response in batch:
            apply_ticking(blocks, response)
        request.resume.CopyFrom(batch[-1].mark)
        responses = reading

    try:
        while True:
            connection.attempt(until_mark)
            yield set().union(*blocks.values())
    finally:
        if call:
            call.cancel()


def apply_ticking(blocks: dict[Position, set[Block]], response: Any) -> None:
    if response.afresh:
        blocks.clear()
    for column in response.columns:
        x, z = column.position.x, column.position.z
        started, stopped = (
            {(x * 32 + (cell & 31), cell >> 10, z * 32 + (cell >> 5 & 31)) for cell in cells}
            for cells in (column.started, column.stopped)
        )
        forgets = column.whole or column.HasField("failed")
        blocks[x, z] = started | (set() if forgets else blocks.get((x, z), set()) - stopped)
