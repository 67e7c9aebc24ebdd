"""A lease, which a thread of its own keeps alive."""
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable, Iterable

import grpc
from worldkeep.proto import live_pb2 as live
from worldkeep.proto import live_pb2_grpc as live_rpc
from worldkeep.proto import worldkeep_pb2 as api
from worldkeep.proto import worldkeep_pb2_grpc as rpc

from .column import Column, column_address
from .commits import commit_request
from .connection import TRANSIENT, Connection
from .errors import Error, Refused
from .portion import Portion

Listener = Callable[[Any], None]


class Lease:
    """Threads may share it. The listeners get an Address, one call at a time, on another thread."""

    def __init__(
        self,
        connection: Connection,
        holder: str,
        seconds: float,
        on_asked: Listener | None,
        on_lost: Listener | None,
    ) -> None:
        self._connection = connection
        self._holder = holder
        self._seconds = seconds
        self._on_asked = on_asked
        self._on_lost = on_lost
        request = live.OpenLeaseRequest(holder=holder, timeout_millis=round(seconds * 1000))
        self.id: int = connection.call(live_rpc.LeasesStub, "OpenLease", request).lease
        self.ended = False
        self._sequence = 0
        self._committing = threading.Lock()
        self._held: set[bytes] = set()
        self._listeners = ThreadPoolExecutor(1)
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Releases all of its claims."""
        self.ended = True
        request = live.CloseLeaseRequest(lease=self.id)
        self._connection.call(live_rpc.LeasesStub, "CloseLease", request)

    def claim(
        self,
        world: str,
        x: int,
        z: int,
        wait: float = 60,
        sections: range | None = None,
        parts: list[str] | None = None,
    ) -> Column:
        """Claims and loads a column, as claim_objects does."""
        portion = Portion(sections, parts)
        revision, [loaded] = self.claim_objects(
            [column_address(world, x, z)], wait, only=portion.message
        )
        return Column(loaded, portion, revision)

    def claim_objects(
        self, addresses: Iterable[Any], wait: float = 60, **more: Any
    ) -> tuple[Any, list[Any]]:
        """Returns the revision for their writes, and a LoadedObject for each.

        It asks other holders to hand them over. If one has not within `wait` seconds, it gives up
        those that it did not have before, and raises Refused.
        """
        request = live.ClaimRequest(
            lease=self.id,
            targets=addresses,
            mode="MODE_ASK" if wait else "MODE_TRY",
            wait_millis=round(wait * 1000),
            **dict(encoding="ENCODING_COMPACT") | more,
        )
        responses = self._connection.collect(live_rpc.LeasesStub, "Claim", request)
        objects = [each for response in responses for each in response.objects]
        for refused in (each for each in objects if each.HasField("claimed")):
            targets = [each.address for each in objects]
            self.commit(release=[t for t in targets if t.SerializeToString() not in self._held])
            raise Refused(
                grpc.StatusCode.ABORTED, refused.claimed.message, refused.address, "REASON_CLAIMED"
            )
        self._held.update(each.address.SerializeToString() for each in objects)
        return responses[0].revision, objects

    def commit(self, *writes: Any, release: Iterable[Any] = ()) -> Any:
        """As Client.commit. The claims of `release`, each an Address, end with it."""
        with self._committing:
            self._sequence += 1
            request = commit_request(
                writes, author=self._holder, lease=self.id, sequence=self._sequence, release=release
            )
            revision = self._connection.call(rpc.ObjectsStub, "Commit", request).revision
            self._held.difference_update(each.SerializeToString() for each in request.release)
            return revision

    def _tell(self, listener: Listener | None, addresses: Iterable[bytes]) -> None:
        def run(call: Listener, address: bytes) -> None:
            try:
                call(api.Address.FromString(address))
            except Exception:
                logging.getLogger("worldkeep").exception("a listener of the lease has failed")

        for address in addresses:
            if listener:
                self._listeners.submit(run, listener, address)

    def _keep_alive(self) -> None:
        request = live.RenewLeaseRequest(lease=self.id)
        asked: set[bytes] = set()
        lost: set[bytes] = set()
        while not self.ended and not self._connection.closed:
            try:
                timeout = max(2 * self._seconds / 3, 1)
                news = self._connection.call(live_rpc.LeasesStub, "RenewLease", request, timeout)
            except Error as error:
                if error.code in TRANSIENT or self.ended:
                    continue
                self.ended = True
                self._tell(self._on_lost, self._held - lost)
                break
            request.version = news.version
            was_asked, asked = asked, {each.target.SerializeToString() for each in news.asked}
            was_lost, lost = lost, {each.SerializeToString() for each in news.lost}
            self._tell(self._on_lost, lost - was_lost)
            self._tell(self._on_asked, asked - was_asked)
        self._listeners.shutdown(wait=False)
