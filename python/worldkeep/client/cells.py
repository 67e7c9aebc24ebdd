"""The byte strings of the COMPACT encoding, to and from arrays that are indexed [y, z, x]."""
from dataclasses import dataclass
from typing import Any, Iterator

import numpy
from numpy.typing import NDArray

SHAPE = (32, 32, 32)
CELLS = 32 * 32 * 32


@dataclass
class Cells:
    """A value for each cell of a section: `palette[indices[y, z, x]]`."""

    palette: list[Any]
    indices: NDArray[numpy.uint16]

    @staticmethod
    def filled(value: Any) -> "Cells":
        return Cells([value], numpy.zeros(SHAPE, numpy.uint16))

    @staticmethod
    def decode(message: Any, default: Any) -> "Cells":
        """`default` is for a message that is not set."""
        planes = numpy.frombuffer(message.cells or bytes(CELLS), numpy.uint8).reshape(-1, *SHAPE)
        indices = planes[0].astype(numpy.uint16)
        if len(planes) == 2:
            indices |= planes[1].astype(numpy.uint16) << 8
        return Cells(list(message.palette) or [default], indices)

    def encode(self) -> dict[str, Any]:
        """The fields of its message, without the values that no cell has."""
        if self.indices.shape != SHAPE:
            raise ValueError(f"indices have the shape {self.indices.shape}, not {SHAPE}")
        used, places = numpy.unique(self.indices, return_inverse=True)
        if used[0] < 0 or used[-1] >= len(self.palette):
            raise ValueError("an index lies outside the palette")
        cells = places.astype(numpy.uint8).tobytes()
        if len(used) > 256:
            cells += (places >> 8).astype(numpy.uint8).tobytes()
        return dict(palette=[self.palette[each] for each in used], cells=cells)

    def __getitem__(self, at: tuple[int, int, int]) -> Any:
        return self.palette[self.indices[at]]

    def __setitem__(self, at: Any, value: Any) -> None:
        """Takes any index of NumPy's, such as slices or a mask."""
        if value not in self.palette:
            self.palette.append(value)
        self.indices[at] = self.palette.index(value)

    def mask(self, value: Any) -> NDArray[numpy.bool_]:
        """Which cells have the value."""
        return numpy.isin(self.indices, [i for i, v in enumerate(self.palette) if v == value])


def decode_levels(levels: bytes) -> NDArray[numpy.uint8]:
    return numpy.frombuffer(levels or bytes(CELLS), numpy.uint8).reshape(SHAPE).copy()


def decode_bits(bits: bytes) -> NDArray[numpy.bool_]:
    packed = numpy.frombuffer(bits or bytes(CELLS // 8), numpy.uint8)
    return numpy.unpackbits(packed, bitorder="little").astype(bool).reshape(SHAPE)


def encode_bits(mask: NDArray[numpy.bool_]) -> bytes:
    return numpy.packbits(mask, bitorder="little").tobytes()


def decode_light(tree: bytes) -> NDArray[numpy.uint16] | None:
    def runs(source: Iterator[int], size: int) -> Iterator[tuple[int, int]]:
        flags = next(source)
        for eighth in range(8):
            if flags >> eighth & 1:
                yield from runs(source, size // 8)
            else:
                yield next(source) << 8 | next(source), size // 8

    if not tree:
        return None
    values, lengths = zip(*runs(iter(tree), CELLS))
    light = numpy.repeat(numpy.array(values, numpy.uint16), lengths).reshape(SHAPE)
    light.flags.writeable = False
    return light
