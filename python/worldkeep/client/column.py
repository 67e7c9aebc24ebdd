"""A column as it was loaded, and the writes that change it."""
from functools import cached_property
from typing import Any, Mapping

import grpc
import numpy
import zstandard
from numpy.typing import NDArray
from worldkeep.proto import plain_pb2 as plain
from worldkeep.proto import worldkeep_pb2 as api

from .cells import Cells, decode_bits, decode_levels, decode_light, encode_bits
from .errors import Error, error_of_object
from .portion import Portion

EMPTY = "Empty"


def column_address(world: str, x: int, z: int) -> Any:
    return api.Address(column=dict(world=world, x=x, z=z))


class Section:
    """32 x 32 x 32 cells. Each array is decoded when it is first used, and may be changed."""

    def __init__(self, message: Any, portion: Portion = Portion()) -> None:
        self.message = message
        self._portion = portion

    def _part(self, name: str, component: str) -> Any:
        self._portion.require(name)
        if any(each.key == component for each in self.message.components):
            raise Error(
                grpc.StatusCode.UNIMPLEMENTED,
                f"section {self.message.y}: {component} is in a form that worldkeep cannot read",
            )
        return self.message

    @cached_property
    def blocks(self) -> Cells:
        return Cells.decode(self._part("blocks", "Block").blocks, EMPTY)

    @cached_property
    def rotation(self) -> Cells:
        return Cells.decode(self._part("blocks", "Block").rotation, 0)

    @cached_property
    def filler(self) -> Cells:
        return Cells.decode(self._part("blocks", "Block").filler, 0)

    @cached_property
    def support(self) -> NDArray[numpy.uint8]:
        return decode_levels(self._part("blocks", "BlockPhysics").support)

    @cached_property
    def fluids(self) -> Cells:
        return Cells.decode(self._part("fluids", "Fluid").fluids, EMPTY)

    @cached_property
    def fluid_levels(self) -> NDArray[numpy.uint8]:
        return decode_levels(self._part("fluids", "Fluid").fluid_levels)

    @cached_property
    def ticking(self) -> NDArray[numpy.bool_]:
        return decode_bits(self._part("ticking", "Block").ticking.bits)

    @cached_property
    def local_light(self) -> NDArray[numpy.uint16] | None:
        return decode_light(self._part("light", "Block").local_light_tree)

    @cached_property
    def global_light(self) -> NDArray[numpy.uint16] | None:
        return decode_light(self._part("light", "Block").global_light_tree)

    def changes(self) -> Any:
        """A Section of plain.proto with the arrays that have been changed, or None."""
        loaded = Section(self.message)
        out = plain.Section(y=self.message.y)
        for name in ("blocks", "rotation", "filler", "fluids"):
            if (
                name in vars(self)
                and getattr(self, name).encode() != getattr(loaded, name).encode()
            ):
                getattr(out, name).MergeFrom(
                    type(getattr(out, name))(**getattr(self, name).encode())
                )
        for name in ("support", "fluid_levels", "ticking"):
            if name not in vars(self) or (getattr(self, name) == getattr(loaded, name)).all():
                continue
            if name == "ticking":
                out.ticking.bits = encode_bits(self.ticking)
            else:
                setattr(out, name, getattr(self, name).astype(numpy.uint8).tobytes())
        return None if out == plain.Section(y=out.y) else out


class Column:
    """A copy of a column. Making a write, or committing one, does not change the copy.

    If it is damaged, or failed to load, then asking for anything of its content raises Error.
    """

    def __init__(
        self, loaded: Any, portion: Portion = Portion(), revision: Any = None, message: Any = None
    ) -> None:
        """`revision` is what its writes name as read, if not its own."""
        self.address = loaded.address
        self.revision = loaded.revision if revision is None else revision
        self.x: int = self.address.column.x
        self.z: int = self.address.column.z
        self._loaded = loaded
        self._portion = portion
        self._message = message

    @property
    def error(self) -> Error | None:
        outcome = self._loaded.WhichOneof("outcome")
        if outcome in ("content", "absent") or self._message is not None:
            return None
        if outcome is None:
            return Error(grpc.StatusCode.UNKNOWN, f"column {self.x},{self.z}: has no known outcome")
        return error_of_object(getattr(self._loaded, outcome))

    @property
    def absent(self) -> bool:
        """Only if this is true may a game generate it."""
        if error := self.error:
            raise error
        return bool(self._loaded.HasField("absent"))

    @property
    def message(self) -> Any:
        """Its Column of plain.proto, which has the entities and all else."""
        if self._message is None:
            serialised = b"" if self.absent else zstandard.decompress(self._loaded.content.compact)
            self._message = plain.Column.FromString(serialised)
        return self._message

    @cached_property
    def sections(self) -> dict[int, Section]:
        """By y, of those that were asked for. One of those that is missing is air."""
        self._portion.require("sections")
        return {each.y: Section(each, self._portion) for each in self.message.sections}

    @cached_property
    def heights(self) -> NDArray[numpy.int16] | None:
        """The y of the top opaque block, indexed [z, x]."""
        self._portion.require("surface")
        if not self.message.heights:
            return None
        heights = numpy.array(self.message.heights, numpy.int16).reshape(32, 32)
        heights.flags.writeable = False
        return heights

    def block(self, x: int, y: int, z: int) -> str:
        """At a position in the world."""
        self._check_inside(x, y, z)
        self._portion.require("blocks", y >> 5)
        section = self.sections.get(y >> 5)
        return str(section.blocks[y & 31, z & 31, x & 31]) if section else EMPTY

    def set_block(self, x: int, y: int, z: int, block: str, **more: Any) -> Any:
        """A write. `more` has further fields of ColumnEdit.Cell, such as `ticking=True`."""
        self._check_inside(x, y, z)
        return self.write(edit=dict(cells=[dict(x=x, y=y, z=z, block=block, **more)]))

    def put_blocks(self, sections: Mapping[int, Cells]) -> Any:
        """A write that replaces the blocks of some sections, and creates an absent column."""
        return self._put([dict(y=y, blocks=sections[y].encode()) for y in sorted(sections)])

    def changes(self) -> Any:
        """A write of each array of `sections` that is no longer as it was loaded."""
        return self._put(
            [each for section in self.sections.values() if (each := section.changes())]
        )

    def write(self, **change: Any) -> Any:
        """A Write of worldkeep.proto with these further fields."""
        if error := self.error:
            raise error
        return api.Write(address=self.address, read=self.revision, **change)

    def _put(self, sections: list[Any]) -> Any:
        serialised = plain.Column(sections=sections).SerializeToString()
        return self.write(put=dict(compact=zstandard.compress(serialised, 1)))

    def _check_inside(self, x: int, y: int, z: int) -> None:
        if (x >> 5, z >> 5) != (self.x, self.z):
            raise ValueError(f"block {x},{y},{z} is not in column {self.x},{self.z}")
