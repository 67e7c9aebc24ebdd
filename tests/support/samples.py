"""The stored data that each release has made, in tests/compat/samples/, and what it must hold."""
import collections
import hashlib
import json
import tarfile
from pathlib import Path

from harness import Case, write
from stubs import Client, worlds
from worldkeep.proto import worldkeep_pb2 as api

FOLDER = Path(__file__).parents[1] / "compat/samples"
LISTS = ("worlds", "log --limit 1000", "snapshot", "jobs", "token")


def releases():
    """The folder of each, and what it held then."""
    return [(each, json.loads((each / "expected.json").read_text())) for each in FOLDER.iterdir()]


def unpack(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder)


def everything(client, as_of=None):
    """The name of each world and group, and the address of each of its objects."""
    listed = client.worlds.ListWorlds(worlds.ListWorldsRequest(as_of=as_of))
    kinds = [
        (f"world {world.name}", {kind: world.name})
        for world in listed.worlds
        for kind in ("columns_of_world", "resources_of_world")
    ] + [
        (f"group {group}", {kind: group})
        for group in listed.groups
        for kind in ("players_of_group", "resources_of_group")
    ]
    return [(owner, at) for owner, kind in kinds for at in client.addresses(as_of=as_of, **kind)]


def digests(client, number=None):
    """For each world and group, how many objects it had at that revision, and a hash of them."""
    as_of = client.list_worlds().revision
    as_of.number = number or as_of.number
    hashes = collections.defaultdict(list)
    for owner, address in everything(client, as_of):
        # Hytale's encoding cannot hold another game's column.
        foreign = address.column.world == "luanti"
        encoding = api.ENCODING_PLAIN if foreign else api.ENCODING_HYTALE
        [found] = client.stream(encoding, [address], as_of=as_of)
        assert found.HasField("content"), found
        content = address.SerializeToString() + found.content.bson + found.content.file
        content += b"".join(
            each.blocks.SerializeToString() for each in found.content.column.sections
        )
        hashes[owner].append(hashlib.sha256(content).digest())
    return {
        owner: f"{len(each)} {hashlib.sha256(b''.join(sorted(each))).hexdigest()[:16]}"
        for owner, each in hashes.items()
    }


def within(expected, actual):
    """`actual`, less the keys that a later release has added."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: within(expected[key], actual[key]) for key in expected if key in actual}
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return list(map(within, expected, actual))
    return actual


class SampleCase(Case):
    maxDiff = None

    def as_admin(self, address, secret):
        """The flags that reach that service."""
        write(self.root / "token", secret)
        return "--server", address, "--token-file", self.root / "token"

    def describe(self, address, secret):
        """All that the service has, at each revision."""
        flags = self.as_admin(address, secret)
        found = {line: self.worldkeep(*line.split(), *flags) for line in LISTS}
        found["definitions"] = self.worldkeep("components", "--all", *flags)["definitions"]
        with Client(address, secret) as client:
            last = client.list_worlds().revision.number
            found["revisions"] = [digests(client, number) for number in range(1, last + 1)]
        return found

    def assert_whole(self, address, expected):
        found = self.describe(address, expected["token"])
        self.assertEqual(within(expected["content"], found), expected["content"])
        flags = self.as_admin(address, expected["token"])
        self.assertEqual(self.worldkeep("verify", *flags)["damaged"], [])
