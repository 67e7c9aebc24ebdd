"""What the client raises."""
from typing import Any

import grpc
from worldkeep.proto import worldkeep_pb2 as api


class Error(Exception):
    """A call has failed, or an object cannot be had. `code` is a `grpc.StatusCode`."""

    def __init__(self, code: Any, message: str) -> None:
        super().__init__(message)
        self.code = code


class Refused(Error):
    """A commit or a claim was refused, and has changed nothing.

    `address` is the object at fault, or None if the lease is. `reason` is the name of a
    `Refusal.Reason`, such as "REASON_CHANGED".
    """

    def __init__(self, code: Any, message: str, address: Any, reason: str) -> None:
        super().__init__(code, message)
        self.address = address
        self.reason = reason


def error_of_call(failure: Any) -> Error:
    status = dict(failure.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    refusal = api.Refusal()
    if not any(each.Unpack(refusal) for each in api.ErrorStatus.FromString(status).details):
        return Error(failure.code(), failure.details())
    reasons = {number: name for name, number in api.Refusal.Reason.items()}
    return Refused(
        failure.code(),
        failure.details(),
        refusal.address if refusal.HasField("address") else None,
        reasons.get(refusal.reason, "REASON_UNSPECIFIED"),
    )


def error_of_object(failure: Any) -> Error:
    codes = {each.value[0]: each for each in grpc.StatusCode}
    return Error(codes.get(failure.code, grpc.StatusCode.UNKNOWN), failure.message)
