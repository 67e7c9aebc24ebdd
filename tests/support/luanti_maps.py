"""Writes and reads Luanti's map blocks and worlds without the program."""
import collections
import contextlib
import sqlite3
import struct
import zlib

import zstandard

from harness import Case, write

NODES = 4096
NOT_GENERATED = 8


def text(value, width="H"):
    value = value.encode() if isinstance(value, str) else value
    return struct.pack(">" + width, len(value)) + value


def index(x, y, z):
    return (z & 15) << 8 | (y & 15) << 4 | x & 15


def metadata(nodes, form=2):
    """`nodes` has the fields and the items of each position. The field "secret" is private."""
    out = struct.pack(">BH", form, len(nodes))
    for at, (fields, items) in nodes.items():
        out += struct.pack(">HI", index(*at), len(fields))
        for key, value in fields.items():
            out += text(key) + text(value, "I") + bytes([key == "secret"] * (form == 2))
        if items:
            slots = b"".join(b"Item " + each + b"\n" if each else b"Empty\n" for each in items)
            out += b"List main %d\nWidth 0\n%bEndInventoryList\n" % (len(items), slots)
        out += b"EndInventory\n"
    return out


def mob(at, name="mobs:sheep", state="", uuid=None):
    data = b"\1" + text(name) + text(state, "I") + struct.pack(">H", 10) + bytes(16)
    data += b"\2" + bytes(8) + uuid.bytes if uuid else b"\1" + bytes(8)
    return struct.pack(">B3i", 7, *(round(each * 10000) for each in at)) + text(data)


def block(fill="air", nodes=None, version=29, flags=0, meta=b"\0", objects=(), timers=(), ids=None):
    """`nodes` has a name, or a name, param1 and param2, by position. `ids` is the name table."""
    cells = [(fill, 0, 0)] * NODES
    for at, node in (nodes or {}).items():
        cells[index(*at)] = node if isinstance(node, tuple) else (node, 0, 0)
    names, param1, param2 = zip(*cells)
    ids = ids or list(enumerate(dict.fromkeys(names)))
    table = struct.pack(">BH", 0, len(ids))
    table += b"".join(struct.pack(">H", number) + text(name) for number, name in ids)
    numbers = {name: number for number, name in ids}
    content = struct.pack(f">{NODES}H", *map(numbers.get, names)) + bytes(param1 + param2)
    head = bytes([flags]) + (b"\xff\xff" if version >= 27 else b"")
    stamp = struct.pack(">I", 1234)
    things = struct.pack(">BH", 0, len(objects)) + b"".join(objects)
    clocks = struct.pack(">BH", 10, len(timers))
    clocks += b"".join(struct.pack(">Hii", index(*at), *times) for at, *times in timers)
    if version >= 29:
        body = head + stamp + table + b"\2\2" + content + meta + things + clocks
        return bytes([version]) + zstandard.compress(body)
    streams = zlib.compress(content) + zlib.compress(meta)
    return bytes([version]) + head + b"\2\2" + streams + things + stamp + table + clocks


def plain(data):
    """A block without its compression, or as it is if that cannot be taken off."""
    with contextlib.suppress(zlib.error, zstandard.ZstdError):
        if data[:1] == b"\x1d":
            return data[:1] + zstandard.ZstdDecompressor().decompressobj().decompress(data[1:])
        if data and 25 <= data[0] < 29:
            start = 6 if data[0] >= 27 else 4
            nodes, meta = zlib.decompressobj(), zlib.decompressobj()
            content = nodes.decompress(data[start:]) + meta.decompress(nodes.unused_data)
            return data[:start] + content + meta.unused_data
    return data


def count_nodes(data):
    """How often each name is in a block."""
    body = plain(data)
    at = 8
    if data[0] < 29:
        start = 6 if data[0] >= 27 else 4
        nodes, meta = zlib.decompressobj(), zlib.decompressobj()
        content = nodes.decompress(data[start:])
        meta.decompress(nodes.unused_data)
        body, at = meta.unused_data, 3
        for _ in range(struct.unpack_from(">H", body, 1)[0]):
            at += 15 + struct.unpack_from(">H", body, at + 13)[0]
        at += 4
    names, count, at = {}, struct.unpack_from(">H", body, at + 1)[0], at + 3
    for _ in range(count):
        number, size = struct.unpack_from(">HH", body, at)
        names[number], at = body[at + 4 : at + 4 + size].decode(), at + 4 + size
    if len(names) == 1:
        return {name: NODES for name in names.values()}
    numbers = struct.unpack_from(f">{NODES}H", content if data[0] < 29 else body[at + 2 :])
    return {names[number]: total for number, total in collections.Counter(numbers).items()}


def key_of(x, y, z):
    return (z << 24) + (y << 12) + x


def position_of(key):
    return tuple(((key + 0x800800800) >> shift & 0xFFF) - 2048 for shift in (0, 12, 24))


@contextlib.contextmanager
def database(path):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        yield connection


def save_blocks(world, blocks, xyz=False):
    """Writes into map.sqlite, and deletes where there is None."""
    keys = "x INTEGER, y INTEGER, z INTEGER" if xyz else "pos INT"
    columns, marks = ("x, y, z", "?, ?, ?") if xyz else ("pos", "?")
    primary = "x, z, y" if xyz else "pos"
    with database(world / "map.sqlite") as db:
        db.execute(f"CREATE TABLE IF NOT EXISTS blocks ({keys}, data BLOB, PRIMARY KEY({primary}))")
        for at, data in blocks.items():
            key = at if xyz else (key_of(*at),)
            db.execute(f"DELETE FROM blocks WHERE ({columns}) = ({marks})", key)
            if data is not None:
                insert = f"INSERT INTO blocks ({columns}, data) VALUES ({marks}, ?)"
                db.execute(insert, (*key, data))


def rows(world):
    uri = (world / "map.sqlite").absolute().as_uri() + "?mode=ro"
    with contextlib.closing(sqlite3.connect(uri, uri=True)) as db:
        db.row_factory = sqlite3.Row
        return {
            position_of(row["pos"])
            if "pos" in row.keys()
            else tuple(row[k] for k in "xyz"): (row["data"])
            for row in db.execute("SELECT * FROM blocks")
        }


def plain_blocks(blocks):
    return {at: plain(data) for at, data in blocks.items()}


def files_of(world):
    paths = (each for each in world.rglob("*") if each.is_file() and each.name != "map.sqlite")
    return {str(each.relative_to(world)): each.read_bytes() for each in paths}


def add_account(world, name):
    with database(world / "auth.sqlite") as db:
        db.execute("CREATE TABLE IF NOT EXISTS auth (name TEXT, password TEXT)")
        db.execute("INSERT INTO auth VALUES (?, 'hunter2')", (name,))


def land():
    """Nine columns of stone, with air from y = 0 to 15. At 1 0 2 is a chest, and a sheep by it."""
    stone, air = block("default:stone"), block()
    blocks = {(x, y, z): (air, stone)[y] for x in range(6) for y in (-1, 0) for z in range(6)}
    blocks[0, 0, 0] = block(
        nodes={(1, 0, 2): ("default:chest", 0, 200)},
        meta=metadata({(1, 0, 2): (dict(owner="alice"), [b"default:apple 5", b""])}),
        objects=[mob((3, 1, 3))],
    )
    blocks[0, 1, 0] = block("ignore", flags=NOT_GENERATED)
    return blocks


class WorldCase(Case):
    def setUp(self):
        super().setUp()
        self.world, self.exports = self.root / "world", 0

    def make_world(self, blocks, **schema):
        write(self.world / "world.mt", "gameid = minetest\nbackend = sqlite3\n")
        write(self.world / "map_meta.txt", "seed = 7\n[end_of_params]\n")
        save_blocks(self.world, blocks, **schema)

    def export(self, *flags, status=0):
        self.exports += 1
        out = self.root / f"export {self.exports}"
        self.worldkeep("export", out, *flags, status=status)
        return out

    def assert_blocks(self, found, wanted):
        found, wanted = plain_blocks(found), plain_blocks(wanted)
        differing = [at for at in found.keys() | wanted.keys() if found.get(at) != wanted.get(at)]
        self.assertEqual(sorted(differing), [])

    def node(self, *arguments):
        return self.worldkeep("block", *arguments)["block"]
