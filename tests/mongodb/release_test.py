"""What a release promises of a cluster: its guide holds, and each release's database opens."""
import gzip
import os
import unittest
import uuid

import bson
import pymongo
from harness import differences, write
from manual import Reader, blocks
from samples import SampleCase, releases

ROUTER = os.environ["WORLDKEEP_TEST_MONGODB"]


class Release(Reader, SampleCase):
    def test_the_database_of_each_release_opens_whole(self):
        self.assertTrue(releases())
        for folder, expected in releases():
            name = uuid.uuid4().hex
            collections = bson.decode(gzip.decompress((folder / "mongodb.bson.gz").read_bytes()))
            with pymongo.MongoClient(ROUTER) as mongodb:
                for collection, documents in collections.items():
                    mongodb[name].create_collection(collection)
                    if documents:
                        mongodb[name][collection].insert_many(documents)
            self.serve("--engine", f"{ROUTER}/{name}")
            self.assert_whole(self.address, expected)
            with pymongo.MongoClient(ROUTER) as mongodb:
                self.assertEqual(mongodb[name].lead.find_one("format")["number"], 2)
            self.service.terminate()
            self.service.wait()

    def test_the_guide(self):
        database = f"{ROUTER}/{uuid.uuid4().hex}"
        self.names["mongodb://keeper@router1,router2/survival?authSource=admin&tls=true"] = database
        self.names["mongodb://router1/survival"] = database
        write(self.root / "worldkeep.conf", "cache = 16\n")
        self.worldkeep("demo")
        original = self.exported()
        serve, move = [each.text for each in blocks("cluster") if each.kind == "sh mongodb"]
        self.type(move + serve)
        for place in (("--server", self.address), ("--data", "worldkeep-data-new")):
            self.assertEqual(differences(self.exported(*place), original), set())


if __name__ == "__main__":
    unittest.main()
