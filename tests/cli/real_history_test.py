"""History, backups and forks on real saves."""
import json
import os
import shutil
import unittest

from harness import Case, compare_with_real_save, contents, differences, real_saves, write
from stubs import Client, api, worlds

SAVES = real_saves()
NAMES = {key.split("/")[0] for key in json.loads((SAVES / "expected.json").read_text())}


def size(folder):
    return sum(each.stat().st_size for each in folder.rglob("*") if each.is_file())


class RealHistory(Case):
    def expect_original(self, save, *flags):
        out = self.root / "out"
        shutil.rmtree(out, ignore_errors=True)
        self.worldkeep("export", out, *flags)
        compare_with_real_save(self, SAVES, save, out)

    def test_dense_data_and_dense_backups_give_the_original(self):
        revision = self.worldkeep("import", SAVES / "small")["revision"]
        repo, dense_repo = self.root / "repo", self.root / "dense repo"
        self.worldkeep("backup", "create", repo)
        self.worldkeep("backup", "create", dense_repo, "--dense")
        self.assertLess(size(dense_repo), 0.85 * size(repo))
        before, packs = size(self.data), size(repo / "packs")
        self.worldkeep("compact", "--dense")
        self.assertLess(size(self.data), 0.8 * before)
        self.assertEqual(self.worldkeep("stats")["revision"], revision)
        self.worldkeep("backup", "create", repo, "--thorough")
        self.assertEqual(size(repo / "packs"), packs)
        self.expect_original("small")
        shutil.rmtree(self.data)
        self.worldkeep("backup", "restore", dense_repo)
        self.expect_original("small")

    def check_save(self, save):
        self.worldkeep("import", SAVES / save)
        self.worldkeep("snapshot", "create", "original")
        original = self.exported()
        places = sorted(key for key in original if isinstance(key, tuple))
        inside, outside = places[0], places[-1]
        world, x, z = inside
        area = ("--world", world, "--area", f"{x * 32},{z * 32},{x * 32},{z * 32}")

        def edit(world, x, z):
            self.worldkeep("set-block", x * 32 + 3, 100, z * 32 + 3, "Test_Block", "--world", world)

        repo = self.root / "repo"
        whole = self.worldkeep("backup", "create", repo)
        edit(*inside)
        edit(*outside)
        self.expect_original(save, "--as-of", "original")
        self.worldkeep("export", "played")
        self.worldkeep("export", "--into", "played", *area, "--as-of", "original", "--yes")
        self.assertEqual(differences(contents(self.root / "played"), original), {outside})
        self.worldkeep("rollback", "--to", "original", *area, "--yes")
        self.assertEqual(differences(self.exported(), original), {outside})

        steps = [
            dict(op="drop_component", component="Transform"),
            dict(op="replace_block", matching="Plant_*", to="Empty"),
        ]
        write(self.root / "plan.json", json.dumps(dict(steps=steps)))
        self.worldkeep("migrate", "plan.json", "--yes")
        self.worldkeep("prune", *area, "--yes")
        self.worldkeep("rollback", "--to", "original", "--all", "--yes")
        self.expect_original(save)

        shutil.rmtree(self.data)
        self.worldkeep("backup", "restore", repo, "--id", whole["id"])
        self.expect_original(save)

    def check_growth(self, save):
        world = self.worldkeep("import", SAVES / save)["worlds"][0]
        repo = self.root / "repo"
        self.worldkeep("backup", "create", repo)
        first = size(repo)
        [x, z] = self.worldkeep("diff", 0, "--world", world)["objects"][0]["column"]
        self.worldkeep("set-block", x * 32, 100, z * 32, "Test_Block", "--world", world)
        self.worldkeep("compact")
        self.worldkeep("backup", "create", repo)
        self.worldkeep("backup", "verify", repo)
        print(f"{save}: a backup after one edit adds {size(repo) - first} bytes to {first}")
        # Any change adds a manifest and a pack, so a tiny repository may grow by two disk blocks.
        self.assertLess(size(repo) - first, max(0.02 * first, 2 * 4096))

    def test_a_hundred_forks_cost_next_to_nothing_and_a_thousand_instances_leave_nothing(self):
        self.worldkeep("import", SAVES / "wide")
        self.worldkeep("compact")
        sizes = [size(self.data)]
        with self.serving() as address, Client(address) as client:
            for i in range(100):
                client.worlds.ForkWorld(
                    worlds.ForkWorldRequest(parent="default", world=f"fork {i}")
                )
            columns = [each.column for each in client.addresses(columns_of_world="fork 99")]
        sizes.append(size(self.data))
        self.assertLess(sizes[1] - sizes[0], 1e6)
        for half in range(2):
            with self.serving() as address, Client(address) as client:
                for i in range(500):
                    at = columns[i % len(columns)]
                    client.worlds.ForkTemporary(
                        worlds.ForkTemporaryRequest(
                            parent="default", world="run", lifetime_seconds=60
                        )
                    )
                    cell = dict(x=at.x * 32, y=100, z=at.z * 32, block=os.urandom(8).hex())
                    client.edit(api.Address(column=dict(world="run", x=at.x, z=at.z)), cells=[cell])
                    client.worlds.DiscardWorld(worlds.DiscardWorldRequest(world="run"))
            self.worldkeep("compact")
            sizes.append(size(self.data))
        print("bytes at first, with 100 forks, and after 500 and 1,000 cycles:", sizes)
        # What is left of each is its lines in the journal, until those are trimmed.
        self.assertLess(sizes[3], sizes[1] * 1.02)


for name in NAMES:
    setattr(RealHistory, f"test_{name}", lambda self, save=name: self.check_save(save))
    setattr(RealHistory, f"test_growth_{name}", lambda self, save=name: self.check_growth(save))

if __name__ == "__main__":
    unittest.main()
