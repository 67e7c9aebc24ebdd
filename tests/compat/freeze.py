"""Makes this version's samples from generated data. Run it with `./dev freeze`."""
import gzip
import json
import os
import random
import shutil
import tarfile
import unittest

import programs
import pymongo
from bson import encode
from harness import PLAYER, columns, write
from luanti_maps import land, save_blocks
from samples import FOLDER, SampleCase
from stubs import Client, column_at
from worldkeep.proto import worldkeep_pb2 as api

ROUTER = os.environ["WORLDKEEP_TEST_MONGODB"]


def pack(folder, archive):
    def anonymous(entry):
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    with tarfile.open(archive, "w:gz") as files:
        files.add(folder, folder.name, filter=anonymous)


class Freeze(SampleCase):
    def do(self, line):
        return self.worldkeep(*line.split())

    def make_small_save(self):
        self.do("demo --data scratch")
        self.do("prune --beyond 30 --yes --data scratch")
        self.do("export server/universe --as default --data scratch")
        universe = self.root / "server/universe"
        config = {"UUID": {"$binary": "AAAAAAAAAAAAAAAAAAAAAQ==", "$type": "04"}, "Seed": 11}
        write(universe / "worlds/default/config.json", json.dumps(config))
        write(universe / "worlds/default/notes é.txt", "A file that is no document.\n" * 40)
        write(universe / "warps.json", '{"Warps": [{"Id": "home", "Y": 100.5}]}')
        return universe

    def live(self, universe):
        """Something of each kind that is stored. Returns the backups, and their revisions."""
        self.do("import server")
        self.do("history --max-age 36500d")
        self.do("compact --dense")
        self.do("snapshot create imported")
        first = self.do("backup create backups --dense")
        with self.serving() as address, Client(address) as client:
            for region in universe.glob("worlds/default/chunks/*"):
                for at, column in columns(region).items():
                    found = client.load(column_at(*at), api.ENCODING_HYTALE)
                    self.assertEqual(found.content.bson, column)
        self.do("import server/universe/worlds/default --as lobby --group lobby")
        write(self.root / "luanti/world.mt", "backend = sqlite3\n")
        write(self.root / "luanti/auth.txt", "alice:hash:interact\n")
        save_blocks(self.root / "luanti", land())
        self.do("import luanti")
        self.do("fork trial")
        self.do("set-block 0 100 0 Rock_Ice --ticking --world trial")
        self.do("set-block -5 300 -5 Rock_Gold")
        self.do(f"player set {PLAYER} Backpack.Bricks 7 --yes")
        self.do("prune --area -1,0,-1,0 --world trial --yes")
        plan = {"steps": [{"op": "rename_block", "from": "Rock_Stone_Brick", "to": "Rock_Brick"}]}
        write(self.root / "plan.json", json.dumps(plan))
        self.do("migrate plan.json --world default --yes")
        self.do("fork gone --world trial")
        self.do("worlds rename gone soon-gone")
        self.do("worlds delete soon-gone --yes")
        second = self.do("backup create backups")
        return {each["id"]: each["revision"] for each in (first, second)}

    def scatter_tints(self, client):
        """Both forms of the packing with a table, which the demo's smooth tints never take."""
        dice = random.Random(1)
        for x, count in ((20, 5), (21, 40)):
            tints = [dice.getrandbits(32) for _ in range(count)]
            client.put(column_at(x, 0, "lobby"), column=dict(tints=dice.choices(tints, k=1024)))

    def play_until_killed(self, secret):
        """What it writes is only in the log."""
        service = self.start_service()
        with Client(service.address, secret) as client:
            definition = dict(fields=[dict(key="Fields", value=dict(array_value={}))])
            component = dict(game="sample", name="Marker", definition=definition)
            client.objects.Publish(api.PublishRequest(components=[component]))
            client.edit(column_at(0, -1), cells=[dict(x=3, y=150, z=-3, block="Rock_Ice")])
            self.scatter_tints(client)
            client.claim(client.lease("a game"), column_at(9, 9, "lobby"))
        content = self.describe(service.address, secret)
        service.kill()
        service.wait()
        return content

    def dump(self, file):
        shutil.copytree(self.data, self.root / "copy")
        self.do(f"transfer {ROUTER}/sample --data copy")
        with pymongo.MongoClient(ROUTER) as mongodb:
            names = sorted(mongodb.sample.list_collection_names())
            collections = {name: list(mongodb.sample[name].find()) for name in names}
        write(file, gzip.compress(encode(collections)))

    def runTest(self):
        os.environ.pop("USER", None)  # the journal would have it
        out = FOLDER / self.raw("--version").stdout.split()[1]
        self.assertFalse(out.exists(), "this version has its samples")
        backups = self.live(self.make_small_save())
        secret = self.do("token create sample --role admin")["token"]
        expected = dict(token=secret, backups=backups, content=self.play_until_killed(secret))
        write(out / "expected.json", json.dumps(expected, indent=1) + "\n")
        pack(self.data, out / "data.tar.gz")
        pack(self.root / "backups", out / "backups.tar.gz")
        pack(programs.gather(self.root / "programs"), out / "programs.tar.gz")
        self.dump(out / "mongodb.bson.gz")


if __name__ == "__main__":
    unittest.main()
