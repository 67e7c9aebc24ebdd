"""Columns in the layouts of Hytale's versions, written and read without the program."""
import math
import struct
import uuid

import numpy
from harness import Case, bson, columns, save_slot

LAYOUTS = ("0.6", "0.7", "mixed")
NO_HEIGHT = -32768
CHEST = (20, 73, 19)  # of the demo, in column 0,0
NUMBERS = {1: "<d", 8: "?", 16: "<i", 18: "<q"}


def parse(data, is_list=False):
    """The inverse of harness.bson."""
    fields, at = {}, 4
    while kind := data[at]:
        start = data.index(0, at + 1) + 1
        key = data[at + 1 : start - 1].decode()
        if kind in NUMBERS:
            [value] = struct.unpack_from(NUMBERS[kind], data, start)
            at = start + struct.calcsize(NUMBERS[kind])
        elif kind == 10:
            value, at = None, start
        else:
            [size] = struct.unpack_from("<i", data, start)
            at = start + size + {2: 4, 5: 5}.get(kind, 0)
            if kind == 2:
                value = data[start + 4 : at - 1].decode()
            elif kind == 5:
                value = data[start + 5 : at]
                value = uuid.UUID(bytes=value) if data[start + 4] == 4 else value
            else:
                value = parse(data[start:at], kind == 4)
        fields[key] = value
    return list(fields.values()) if is_list else fields


def parts(column):
    """The components of a parsed column, and those of each section."""
    top = column["Components"]
    return top, [each and each["Components"] for each in top["ChunkColumn"]["Sections"]]


def position(entity):
    return entity["Components"]["Transform"]["Position"]


def key_of(x, y, z):
    return y << 10 | (z & 31) << 5 | x & 31


def read_map(data):
    """The 1,024 heights at the start, and what follows them."""
    [count] = struct.unpack_from("<H", data)
    table = struct.unpack_from(f"<{count}h", data, 2)
    start = 6 + 2 * count
    bits = int.from_bytes(data[start : start + 1280], "little")
    return [table[bits >> 10 * i & 1023] for i in range(1024)], data[start + 1280 :]


def write_map(heights, table=None):
    table = table or sorted(set(heights))
    bits = sum(table.index(each) << 10 * i for i, each in enumerate(heights))
    return struct.pack(f"<H{len(table)}hI", len(table), *table, 1280) + bits.to_bytes(
        1280, "little"
    )


def environment_cells(data):
    """From a column's runs: the names, and for each y and map cell the place of one."""
    [count], at, names = struct.unpack_from(">i", data), 4, {}
    for _ in range(count):
        number, size = struct.unpack_from(">iH", data, at)
        names[number], at = data[at + 6 : at + 6 + size].decode(), at + 6 + size
    words, cells = iter(numpy.frombuffer(data, ">i4", offset=at).tolist()), []
    for _ in range(1024):
        tops = [next(words) for _ in range(next(words))]
        ids = numpy.array([next(words) for _ in range(len(tops) + 1)])
        cells.append(ids[numpy.searchsorted(tops, numpy.arange(320))])
    return names, numpy.array(cells).T


def write_environment(names, cells, mode, arrange=list):
    """One section's payload. `arrange` orders its names and its records."""
    ids = arrange(dict.fromkeys(cells.T.ravel().tolist()))
    texts = [names.get(each, "Unknown").encode() for each in ids]
    out = bytes([len(texts)]) + b"".join(struct.pack(">H", len(each)) + each for each in texts)
    if len(ids) == 1 and mode == 0:
        return out + bytes(2)
    records = []
    for stack in cells.T.tolist():
        tops = [y for y in range(31) if stack[y] != stack[y + 1]]
        records.append(bytes([len(tops), *tops, *(ids.index(stack[y]) for y in [*tops, 31])]))
    if mode == 1:
        return out + b"\1" + b"".join(records)
    distinct = arrange(dict.fromkeys(records))
    width = (len(distinct) - 1).bit_length()
    bits = sum(distinct.index(each) << width * (1023 - i) for i, each in enumerate(records))
    assert len(distinct) < 128
    return out + bytes([2, len(distinct)]) + b"".join(distinct) + bits.to_bytes(128 * width, "big")


def move_holders(column):
    top, sections = parts(column)
    for entity in top.pop("EntityChunk")["Entities"]:
        section = sections[min(max(math.floor(position(entity)["Y"] / 32), 0), 9)]
        section.setdefault("Entity", dict(Entities=[]))["Entities"].append(entity)
    for key, holder in top.pop("BlockComponentChunk")["BlockComponents"].items():
        blocks = sections[int(key) >> 15].setdefault("BlockComponent", dict(Blocks={}))
        blocks["Blocks"][str(int(key) & 32767)] = holder


def move_maps(column, seed, arrange):
    top, sections = parts(column)
    surface = top["BlockChunk"]["Data"]
    heights, tints = read_map(surface[1:])
    heights = [each or NO_HEIGHT for each in heights]
    top["BlockChunk"] = dict(Version=4, Data=surface[:1] + tints)
    table = arrange(dict.fromkeys(heights))
    top["HeightmapColumn"] = dict(Heightmap=dict(Id="Legacy", Height=write_map(heights, table)))
    del top["BlockHealthChunk"]
    names, cells = environment_cells(top.pop("EnvironmentChunk")["Data"])
    for y, section in enumerate(sections):
        mode = (seed + y) % 3 if y < 4 else 0
        payload = write_environment(names, cells[32 * y : 32 * y + 32], mode, arrange)
        section["Environment"] = dict(Data=payload)
        stamp = struct.pack(">q", (seed + 5) * 7919 if y < 4 else 0)
        section["Block"] = dict(Version=7, Data=section["Block"]["Data"] + stamp)


def convert(column, layout, seed=0, arrange=list):
    """Gives a parsed column of 0.5 that layout, as the game does when it next saves it."""
    if layout == "mixed":
        layout = ("0.7", "0.6", "0.5")[seed % 3]
    if layout != "0.5":
        move_holders(column)
    if layout == "0.7":
        move_maps(column, seed, arrange)


def layout_of(column):
    """Fails on a mixture. A column of 0.6 is told from one of 0.5 by the lists that it lacks."""
    top, sections = parts(column)
    versions = {each["Block"]["Version"] for each in sections if each}
    if "EntityChunk" in top or "BlockComponentChunk" in top:
        assert not any(each and {"Entity", "BlockComponent"} & each.keys() for each in sections)
        assert versions == {6} and top["BlockChunk"]["Version"] == 3
        return "0.5"
    newest = top["BlockChunk"]["Version"] == 4
    assert versions == {7 if newest else 6} and ("EnvironmentChunk" in top) != newest
    return "0.7" if newest else "0.6"


def content(column):
    """What a parsed column holds, in the same form for each layout."""
    top, sections = parts(column)
    entities = list(top.get("EntityChunk", {}).get("Entities", []))
    blocks = dict(top.get("BlockComponentChunk", {}).get("BlockComponents", {}))
    for y, section in enumerate(sections):
        for entity in section.get("Entity", {}).get("Entities", []):
            assert min(max(position(entity)["Y"] // 32, 0), 9) == y
            entities.append(entity)
        for key, holder in section.get("BlockComponent", {}).get("Blocks", {}).items():
            blocks[str(int(key) + (y << 15))] = holder
    apart = top.get("HeightmapColumn", {}).get("Heightmap", {}).get("Height")
    return dict(
        entities=sorted(map(repr, entities)),
        block_entities=blocks,
        heights=[max(each, 0) for each in read_map(apart or top["BlockChunk"]["Data"][1:])[0]],
        blocks=[each["Block"]["Data"][: -8 if apart else None] for each in sections],
        fluids=[each["Fluid"]["Data"] for each in sections],
    )


def light_counters(column):
    """For each section, how far its local and its global counter have been raised."""
    ends = [
        (each["Block"]["Data"], -12 if each["Block"]["Version"] == 7 else -4)
        for each in parts(column)[1]
    ]
    return [struct.unpack_from(">HH", data, end) for data, end in ends]


def parsed_columns(world):
    return {
        at: parse(each) for region in world.glob("chunks/*") for at, each in columns(region).items()
    }


def rewrite(world, change, only=None):
    """Calls `change` with each parsed column and its position, and saves it as the game does."""
    for (x, z), column in parsed_columns(world).items():
        if only in (None, (x, z)):
            change(column, (x, z))
            region = world / f"chunks/{x >> 5}.{z >> 5}.region.bin"
            save_slot(region, (z & 31) << 5 | x & 31, bson(column))


class LayoutCase(Case):
    """Has saves of the demo's nine middle columns."""

    def new_save(self, layout, before=None):
        """Returns its world. `before` changes each column while it is of 0.5."""
        universe = self.root / f"save {len(list(self.root.glob('save *')))}/universe"
        original = self.root / "original"
        if not original.exists():
            self.worldkeep("demo", "--data", original)
            for area in ("-99,-99,-33,199", "64,-99,199,199", "-99,-99,199,-33", "-99,64,199,199"):
                self.worldkeep("prune", "--area", area, "--yes", "--data", original)
        self.worldkeep("export", universe, "--as", "default", "--data", original)
        world = universe / "worlds/default"
        config = '{"UUID": {"$binary": "AAAAAAAAAAAAAAAAAAAAAQ==", "$type": "04"}}'
        (world / "config.json").write_text(config)
        if before:
            rewrite(world, before)
        self.update(world, layout)
        return world

    def update(self, world, layout):
        rewrite(world, lambda column, at: convert(column, layout, at[0] + 3 * at[1]))

    def load(self, world, status=0):
        """Imports it into a new data directory, which becomes self.data."""
        self.data = self.root / f"data {len(list(self.root.glob('data *')))}"
        return self.worldkeep("import", world.parent.parent, status=status)

    def exported_columns(self, *flags, status=0):
        return {
            key[1:]: parse(each)
            for key, each in self.exported(*flags, status=status).items()
            if isinstance(key, tuple)
        }
