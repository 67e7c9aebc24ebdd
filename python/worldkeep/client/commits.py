"""The request of a commit."""
import os
from typing import Any, Iterable

from worldkeep.proto import worldkeep_pb2 as api


def sets_only_cells(write: Any) -> bool:
    return [field.name for field, _ in write.edit.ListFields()] == ["cells"]


def commit_request(writes: Iterable[Any], **more: Any) -> Any:
    """A commit has one write for an object, so those that set cells of one column are joined."""
    request = api.CommitRequest(request_id=os.urandom(16), **more)
    edits: dict[bytes, Any] = {}
    for write in writes:
        if not isinstance(write, api.Write):
            raise TypeError(f"each argument of a commit is one write, not a {type(write).__name__}")
        if not sets_only_cells(write):
            request.writes.append(write)
            continue
        rest = api.Write()
        rest.CopyFrom(write)
        rest.ClearField("edit")
        key = rest.SerializeToString()
        if key not in edits:
            edits[key] = request.writes.add()
            edits[key].CopyFrom(rest)
        edits[key].edit.cells.extend(write.edit.cells)
    return request
