"""Calls that carry the token, join fragments, and are sent again until a node answers."""
import contextlib
import threading
import time
from typing import Any, Callable, Iterable, Iterator, TypeVar

import grpc

from .errors import Error, error_of_call

T = TypeVar("T")

TRANSIENT = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
)
# The service remembers a commit's id for ten minutes, so a later attempt could apply it twice.
LONGEST_PATIENCE = 480
TIMEOUT = 60.0
OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
]


def joined(responses: Iterable[Any]) -> Iterator[Any]:
    pieces = []
    for response in responses:
        if not response.HasField("fragment"):
            yield response
            continue
        pieces.append(response.fragment.data)
        if response.fragment.last:
            yield type(response).FromString(b"".join(pieces))
            pieces.clear()


def wait_for_connection(channel: Any) -> None:
    """gRPC works on a connection only while a call waits in it, or else every five seconds."""
    with contextlib.suppress(grpc.RpcError):
        channel.unary_unary("/grpc.health.v1.Health/Check")(b"", 0.2, wait_for_ready=True)


class Connection:
    """Threads may share it."""

    def __init__(self, address: str, token: str, tls_roots: bytes | None, patience: float) -> None:
        if patience > LONGEST_PATIENCE:
            raise ValueError(f"patience is beyond the limit of {LONGEST_PATIENCE} seconds")
        self.metadata = [("authorization", f"Bearer {token.strip()}")] if token else []
        self.closed = False
        self._tls_roots = tls_roots
        self._patience = patience
        self._given = [each.strip() for each in address.split(",")]
        self._node = self._given[0]
        self._moves = 0
        self._follows_leader = False
        self._channels: dict[str, Any] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for channel in self._channels.values():
                channel.close()

    def call(self, service: Any, method: str, request: Any, timeout: float = TIMEOUT) -> Any:
        """`service` is the class of a stub."""

        def send(channel: Any) -> Any:
            return getattr(service(channel), method)(request, timeout, self.metadata)

        return self.attempt(send)

    def collect(self, service: Any, method: str, request: Any) -> list[Any]:
        """All the responses of a stream that ends."""
        return self.attempt(
            lambda channel: list(
                joined(getattr(service(channel), method)(request, None, self.metadata))
            )
        )

    def attempt(self, work: Callable[[Any], T]) -> T:
        """Runs `work` on a channel until it does not fail, or fails for good."""
        deadline, pause = None, 0.02
        while True:
            node, channel = self._current()
            try:
                if deadline:
                    wait_for_connection(channel)
                return work(channel)
            except grpc.RpcError as failure:
                deadline = deadline or time.monotonic() + self._patience
                if failure.code() not in TRANSIENT or time.monotonic() >= deadline:
                    raise error_of_call(failure) from None
                if failure.code() != grpc.StatusCode.RESOURCE_EXHAUSTED:
                    trailers = dict(failure.trailing_metadata() or ())
                    self._move_on(node, trailers.get("worldkeep-leader"))
            time.sleep(pause)
            pause = min(2 * pause, 0.5)

    def _current(self) -> tuple[str, Any]:
        with self._lock:
            if self.closed:
                raise Error(grpc.StatusCode.CANCELLED, "the client is closed")
            if self._node not in self._channels:
                self._channels[self._node] = self._dial(self._node)
            return self._node, self._channels[self._node]

    def _dial(self, node: str) -> Any:
        if self._tls_roots is None:
            return grpc.insecure_channel(node, OPTIONS)
        credentials = grpc.ssl_channel_credentials(self._tls_roots or None)
        return grpc.secure_channel(node, credentials, OPTIONS)

    def _move_on(self, failed: str, leader: str | None) -> None:
        """A named leader that fails too may be out of date, so a given node comes after it."""
        with self._lock:
            if failed != self._node:
                return
            self._follows_leader = bool(leader) and not self._follows_leader
            if leader and self._follows_leader:
                self._node = leader
            else:
                self._moves += 1
                self._node = self._given[self._moves % len(self._given)]
