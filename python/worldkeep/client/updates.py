"""Applies an update of the view stream to a Column of plain.proto."""
import itertools
from typing import Any

from worldkeep.proto import plain_pb2 as plain

from .cells import encode_bits
from .column import Section


def put_by(items: Any, key: str, item: Any) -> None:
    """Puts it in the place of the one that has its key, or at the end."""
    same = (each for each in items if getattr(each, key) == getattr(item, key))
    (next(same, None) or items.add()).CopyFrom(item)


def apply_partial(column: Any, partial: Any) -> None:
    for field, value in partial.ListFields():
        if field.name in ("sections", "components"):
            for item in value:
                put_by(
                    getattr(column, field.name), "y" if field.name == "sections" else "key", item
                )
        else:
            column.ClearField(field.name)
            getattr(column, field.name).MergeFrom(value)


def apply_cells(message: Any, cells: list[Any]) -> None:
    section = Section(message)

    def update(name: str, array: str) -> Any:
        """The array with the cells' values, or None if no cell has any."""
        given = [cell for cell in cells if cell.HasField(name)]
        for cell in given:
            getattr(section, array)[cell.y & 31, cell.z & 31, cell.x & 31] = getattr(cell, name)
        return getattr(section, array) if given else None

    palettes = dict(block="blocks", rotation="rotation", filler="filler", fluid="fluids")
    for name, array in palettes.items():
        if values := update(name, array):
            getattr(message, array).CopyFrom(type(getattr(message, array))(**values.encode()))
    for name, array in dict(support="support", fluid_level="fluid_levels").items():
        if (levels := update(name, array)) is not None:
            setattr(message, array, levels.tobytes())
    if (ticking := update("ticking", "ticking")) is not None:
        message.ticking.bits = encode_bits(ticking)


def apply_block_entities(entries: Any, cells: list[Any]) -> None:
    by_place = {(each.x, each.y, each.z): each.holder for each in entries}
    for cell in cells:
        by_place.pop((cell.x & 31, cell.y, cell.z & 31), None)
        if cell.block_entity.HasField("plain"):
            by_place[cell.x & 31, cell.y, cell.z & 31] = cell.block_entity.plain
    listed = [
        plain.BlockEntities.Entry(x=x, y=y, z=z, holder=holder)
        for (x, y, z), holder in by_place.items()
    ]
    del entries[:]
    entries.extend(listed)


def apply_changes(column: Any, changes: Any) -> None:
    sections = {each.y: each for each in column.sections}
    for y, cells in itertools.groupby(changes.cells, lambda cell: int(cell.y >> 5)):
        if y not in sections:
            sections[y] = column.sections.add(y=y)
        apply_cells(sections[y], list(cells))
    for y in changes.stale_local_light:
        sections[y].ClearField("local_light_tree")
    for y in changes.stale_global_light:
        sections[y].ClearField("global_light_tree")
    column.sections.sort(key=lambda each: each.y)
    for height in changes.heights:
        column.heights[height.map_cell] = height.y
    if with_holders := [cell for cell in changes.cells if cell.HasField("block_entity")]:
        apply_block_entities(column.block_entities.entries, with_holders)
    if changes.HasField("entities"):
        holders = [each.plain for each in changes.entities.holders]
        column.entities.CopyFrom(plain.Entities(holders=holders))
    for component in changes.components.plain.components:
        put_by(column.components, "key", component)
