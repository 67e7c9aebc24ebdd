"""What the bridge answers on the wire."""
import os
import random
import signal
import unittest

from harness import damage_table, wait_until, write
from luanti_bridge import BridgeCase, Refusal
from luanti_maps import NOT_GENERATED, block, land, metadata, mob, plain, rows, save_blocks

AIR, STONE = block(), block("default:stone")


def noisy(seed, size):
    """A block that does not compress."""
    fields = dict(noise=random.Random(seed).randbytes(size))
    return block(meta=metadata({(0, 0, 0): (fields, [])}))


class Protocol(BridgeCase):
    def setUp(self):
        super().setUp()
        self.serve()
        self.start_bridge()
        self.game = self.connect()

    def revision(self):
        return self.worldkeep("stats")["revision"]

    def stored(self):
        return rows(self.export())

    def test_a_transaction_sees_its_writes_and_is_one_revision(self):
        blocks = {(0, 0, 0): STONE, (-9, 1937, 40): AIR, (1937, -1937, -1937): STONE}
        before = self.revision()
        self.game.query("BEGIN;")
        for at, data in blocks.items():
            self.game.write(at, data)
            self.assertEqual(self.game.read(at), data)
        self.assertEqual((self.game.list(), self.stored()), (sorted(blocks), {}))
        self.game.query("COMMIT;")
        self.game.save({})
        self.assertEqual(self.revision(), before + 1)
        self.assert_blocks(self.stored(), blocks)

    def test_nothing_of_an_unfinished_transaction_is_stored(self):
        self.game.query("BEGIN;")
        self.game.write((0, 0, 0), STONE)
        self.game.close()
        self.assertEqual(self.connect().list(), [])

    def test_a_transaction_beyond_a_commits_limits_takes_several(self):
        many = {(2 * x, 0, 2 * z): STONE for x in range(60) for z in range(60)}
        large = {(2 * x, 0, -2): noisy(x, 6 << 20) for x in range(6)}
        for blocks in (many, large):
            before = self.revision()
            self.game.save(blocks)
            self.assertGreater(self.revision(), before + 1)
        self.assertEqual(self.game.list(), sorted(many | large))
        self.assert_blocks({at: self.game.read(at) for at in large}, large)

    def test_absent_not_generated_and_air_stay_apart(self):
        blocks = {(0, 0, 0): AIR, (1, 0, 0): block("ignore", flags=NOT_GENERATED)}
        blocks[0, 1, 0] = block("ignore", {(1, 1, 1): "default:leaves"}, flags=NOT_GENERATED)
        blocks[0, 0, 1] = b"\x1e of a later version"
        self.game.save(blocks)
        self.bridge.terminate()
        self.assertEqual(self.bridge.wait(), 0)
        self.start_bridge()
        game = self.connect()
        self.assert_blocks({at: game.read(at) for at in game.list()}, blocks)
        self.assertEqual([game.read(at) for at in ((1, 1, 1), (0, 2, 0), (5, 0, 5))], [None] * 3)

    def test_a_deleted_block_is_absent_and_can_be_written_again(self):
        self.game.save({(0, 0, 0): STONE, (1, 0, 0): AIR})
        self.game.execute("delete_block", (0, 0, 0))
        self.assertEqual((self.game.read((0, 0, 0)), self.game.list()), (None, [(1, 0, 0)]))
        for _ in range(2):
            self.game.execute("delete_block", (1, 0, 0))
        self.assertEqual(self.worldkeep("stats")["columns"], 0)
        self.game.save({(0, 0, 0): AIR})
        self.assert_blocks(self.stored(), {(0, 0, 0): AIR})

    def test_any_mix_of_writes_and_deletions_reads_back(self):
        chance, model = random.Random(1), {}
        places = [(x, y, z) for x in (-1, 0, 1) for y in (-1, 0, 1, 40) for z in (0, 1)]

        def any_block(at):
            node = tuple(16 * each + chance.randrange(16) for each in at)
            chest = metadata({node: (dict(n=str(chance.random())), [b"a:b"])})
            return block(
                chance.choice(["air", "ignore", "a:b"]),
                {node: ("a:c", chance.randrange(256), chance.randrange(256))},
                version=chance.choice([25, 28, 29]),
                flags=chance.choice([0, NOT_GENERATED]),
                meta=chance.choice([b"\0", chest]),
                objects=[mob(chance.choice([node, (3, 3, 3)]))] * chance.randrange(3),
                timers=[(node, 9, 1)] * chance.randrange(2),
            )

        for _ in range(60):
            blocks = {at: any_block(at) for at in chance.sample(places, 3)}
            blocks[chance.choice(places)] = chance.choice([AIR, b"\x1e of a later version"])
            self.game.save(blocks)
            model |= blocks
            for at in chance.sample(places, 4):
                self.game.execute("delete_block", at)
                model.pop(at, None)
            read = {at: self.game.read(at) for at in places}
            self.assert_blocks({at: data for at, data in read.items() if data}, model)
        self.assert_blocks(self.stored(), model)
        self.assertEqual(self.game.list(), sorted(model))

    def test_a_lease_that_ran_out_is_taken_again_unless_the_world_has_changed(self):
        self.game.save({(0, 0, 0): STONE})
        self.worldkeep("fork", "edited")
        first, self.bridge = self.bridge, None
        self.start_bridge(world="edited")
        stale = self.connect()
        for each in (first, self.bridge):
            each.send_signal(signal.SIGSTOP)
        wait_until(lambda: self.logged("lease_expired") == 2)
        self.worldkeep("set-block", 0, 0, 0, "air", "--world", "edited")
        for each in (first, self.bridge):
            each.send_signal(signal.SIGCONT)
        self.game.save({(1, 0, 0): AIR})
        self.assertEqual(self.node(16, 0, 0, "--world", "world"), "air")
        self.assertRaisesRegex(Refusal, "start it again", stale.save, {(0, 0, 0): block("a:b")})
        self.assertEqual(self.node(0, 0, 0, "--world", "edited"), "air")

    def test_other_statements_are_refused(self):
        with self.assertRaisesRegex(Refusal, "no SQL server.*pg_class.*'auth'"):
            self.game.query("SELECT relname FROM pg_class WHERE relname='auth';")
        with self.assertRaisesRegex(Refusal, "no SQL server"):
            self.game.prepare("read_block", "SELECT 1")
        self.assertIsNone(self.game.read((0, 0, 0)))

    def test_the_commit_of_a_failed_transaction_is_an_error(self):
        self.game.query("BEGIN;")
        self.game.write((0, 0, 0), STONE)
        with self.assertRaisesRegex(Refusal, "beyond Luanti's limits"):
            self.game.write((0, 5000, 0), STONE)
        with self.assertRaisesRegex(Refusal, "is not stored"):
            self.game.query("COMMIT;")
        self.assertEqual(self.game.list(), [])

    def test_a_second_game_is_refused_and_a_ping_is_not(self):
        self.connect(greet=False).close()
        with self.assertRaisesRegex(Refusal, "another server is playing"):
            self.connect()
        self.game.save({(0, 0, 0): STONE})
        self.assert_blocks(self.stored(), {(0, 0, 0): STONE})

    def test_a_game_that_connects_again_goes_on_unless_the_world_has_changed(self):
        self.game.save({(0, 0, 0): STONE})
        self.game.close()
        again = self.connect(greet=False)
        self.assertEqual(plain(again.read((0, 0, 0))), plain(STONE))
        with self.assertRaisesRegex(Refusal, "is not stored"):
            again.query("COMMIT;")
        again.close()
        wait_until(lambda: self.logged("game_left") == 2)
        self.worldkeep("set-block", 0, 0, 0, "air")
        with self.assertRaisesRegex(Refusal, "was changed by"):
            self.connect(greet=False).write((0, 0, 0), STONE)
        self.assertEqual(self.node(0, 0, 0), "air")


class Starting(BridgeCase):
    def test_damage_is_an_error_and_never_an_absent_block(self):
        blocks = {(2 * x, 0, 0): noisy(x, 50_000) for x in range(8)}
        self.make_world(blocks)
        self.worldkeep("import", self.world)
        self.worldkeep("compact")
        damage_table(self.data)
        self.serve()
        self.start_bridge()
        game, refused = self.connect(), 0
        for at, data in blocks.items():
            try:
                self.assertEqual(plain(game.read(at)), plain(data))
            except Refusal:
                refused += 1
                self.assertRaises(Refusal, game.write, at, AIR)
        self.assertGreater(refused, 0)
        self.assertRaises(Refusal, game.list)

    def test_a_block_without_bytes_is_an_error(self):
        self.make_world(land() | {(1, 1, 1): b""})
        self.worldkeep("import", self.world, status=3)
        self.serve()
        self.start_bridge()
        self.assertRaisesRegex(Refusal, "had no bytes", self.connect().read, (1, 1, 1))

    def test_no_import_of_the_folder_touches_a_map_that_is_played(self):
        self.make_world(land())
        self.worldkeep("import", self.world)
        self.serve()
        self.start_bridge()
        played = {(0, 0, 0): STONE, (40, 0, 0): AIR}
        game = self.connect()
        game.save(played)
        write(self.world / "world.mt", "\n".join(self.bridge.said["world_mt"]))
        for flags in ((), ("--mirror",), ("--mirror", "--overwrite")):
            write(self.world / "auth.txt", str(flags))
            point = self.worldkeep("import", self.world, "--yes", *flags)["snapshot"]
            for out in (self.export(), self.export("--as-of", point)):
                self.assert_blocks(rows(out), land() | played)
                self.assertEqual((out / "auth.txt").read_text(), str(flags))
                self.assertEqual((out / "world.mt").read_text(), "backend = sqlite3\n")
            played[1, 0, 0] = block(f"a:n{len(flags)}")
            game.save(played)
        self.refused("plays from worldkeep", "export", "--into", self.world, "--yes")

    def test_a_world_that_began_here_is_known_by_its_seed_once_its_files_have_come(self):
        self.serve()
        self.start_bridge()
        self.assertIn("is new and empty", self.log.read_text())
        self.connect().save(land())
        write(self.world / "world.mt", "\n".join(self.bridge.said["world_mt"]))
        write(self.world / "map_meta.txt", "seed = 7\n")
        write(self.world / "auth.txt", "ours")
        self.worldkeep("import", self.world)
        write(self.world / "map_meta.txt", "seed = 8\n")
        write(self.world / "auth.txt", "theirs")
        self.refused("another world", "import", self.world)
        self.bridge.terminate()
        self.bridge.wait()
        out = self.export()
        self.assertEqual((out / "auth.txt").read_text(), "ours")
        save_blocks(out, {(0, 0, 0): STONE})
        self.worldkeep("import", out, "--as", "world", "--mirror", "--yes", status=3)
        self.assert_blocks(rows(self.export()), rows(out))

    def test_play_between_the_import_and_the_bridge_is_not_passed_over(self):
        self.make_world(land())
        for each in self.world.iterdir():
            os.utime(each, (1e9, 1e9))
        self.worldkeep("import", self.world)
        save_blocks(self.world, {(0, 0, 0): STONE})
        self.serve()
        self.start_bridge()
        write(self.world / "world.mt", "\n".join(self.bridge.said["world_mt"]))
        self.refused("map.sqlite has changed since the last import", "import", self.world)
        (self.world / "map.sqlite").unlink()
        self.worldkeep("import", self.world)

    def test_beyond_loopback_it_needs_a_password(self):
        self.serve()
        flags = ("--world", "world", "--server", self.service.address, "--listen", "0.0.0.0:0")
        result = self.raw("bridge", "luanti", *flags)
        self.assertEqual(result.returncode, 2)
        self.assertIn("needs --password-file", result.stderr)

    def test_it_needs_a_token_that_may_write(self):
        for role in ("read", "write"):
            write(
                self.root / role, self.worldkeep("token", "create", role, "--role", role)["token"]
            )
        self.serve()
        bridge = ("bridge", "luanti", "--world", "world", "--listen", "127.0.0.1:0")
        self.refused("write", *bridge, "--token-file", "read")
        self.start_bridge("--token-file", self.root / "write")
        self.connect().save({(0, 0, 0): STONE})
        self.assertEqual(self.node(0, 0, 0, "--token-file", "read"), "default:stone")

    def test_a_world_of_another_game_is_refused(self):
        self.worldkeep("demo")
        self.serve()
        bridge = ("bridge", "luanti", "--world", "demo", "--listen", "127.0.0.1:0")
        self.refused("is not one of Luanti", *bridge)


if __name__ == "__main__":
    unittest.main()
