"""A map that has followed a world's changes is the one that a new console draws."""
import os
import random
import unittest

from harness import wait_until, write
from luanti_maps import WorldCase, block, land
from web import ConsoleCase, pixel

TILES = [dict(level=level, x=x, y=y) for level in (0, 2, 7) for x in (-1, 0) for y in (-1, 0)]


class Tiles(ConsoleCase):
    def pictures(self, **values):
        return [self.tile(world="demo", **tile, **values).body for tile in TILES]

    def test_after_any_changes_it_is_as_if_drawn_anew_and_the_past_stays(self):
        self.worldkeep("demo")
        self.worldkeep("fork", "spare")
        self.serve()
        following = self.url
        seed = int(os.environ.get("WORLDKEEP_TEST_SEED", 1))
        print("seed", seed)
        dice = random.Random(seed)
        first, pictures = self.ask("land", world="demo")["revision"], self.pictures()

        def somewhere():
            return dice.randrange(-90, 120), dice.randrange(-90, 120)

        def area():
            return "--area={0},{1},{0},{1}".format(*somewhere())

        steps = [
            *["set-block {} 200 {} Rock_Gold --world demo".format(*somewhere()) for _ in range(3)],
            f"prune {area()} --world demo --yes",
            f"copy {area()} --from spare --world demo --offset 160,0,160 --yes",
            f"rollback --to {first} --world demo --yes",
            "worlds rename demo away; worlds rename away demo",
        ]
        dice.shuffle(steps)
        for step in steps:
            for command in step.split(";"):
                self.worldkeep(*command.split())
            self.assertEqual(self.pictures(at=first), pictures, step)
            followed = self.pictures()
            self.start_console()
            self.assertEqual(self.pictures(), followed, step)
            self.stop(self.console)
            self.url = following

    def test_a_change_that_history_no_longer_has_is_drawn_too(self):
        self.worldkeep("demo")
        service = self.start_service()
        self.start_console("--server", service.address)
        before = self.tile(world="demo").body
        self.stop(service)
        changed = self.worldkeep("set-block", 5, 250, 5, "Rock_Ice")["revision"]
        later = "FAKETIME_DONT_FAKE_MONOTONIC=1 faketime -f +1h"
        self.shell(f"{later} worldkeep history --max-age 1s --yes --data data")
        self.start_service(listen=service.address)
        wait_until(lambda: self.call("moment", world="demo", when=changed - 1).status == 410)
        self.assertNotEqual(pixel(self.tile(world="demo").body, 5, 5), pixel(before, 5, 5))

    def test_a_change_is_sent_and_marked_only_where_it_is(self):
        revision = self.worldkeep("demo")["revision"]
        self.start_console()
        known = [self.tile(world="demo", x=x).headers["Worldkeep-Edition"] for x in (-1, 0)]
        top = self.ask("cell", world="demo", x=0, z=0)["cell"]
        self.assertEqual(top["block"], "Rock_Stone_Brick")
        self.worldkeep("set-block", *top["place"], "Empty")
        self.worldkeep("set-block", 9, 200, 4, "Rock_Ice")
        self.worldkeep("set-block", 20, 1, 4, "Rock_Ice")
        again = [self.tile(world="demo", x=x, known=e).status for x, e in zip((-1, 0), known)]
        self.assertEqual(again, [204, 200])
        png = self.tile(world="demo", layer="changes", other=revision).body
        marks = [pixel(png, *at)[:3] for at in ((0, 0), (9, 4), (20, 4), (21, 4))]
        self.assertEqual(marks, [(255, 59, 78), (43, 224, 138), (255, 194, 51), (0, 0, 0)])
        far = self.tile(world="demo", layer="changes", other=revision, level=5).body
        self.assertEqual([pixel(far, x, 0)[3] > 0 for x in (0, 1)], [True, False])
        self.assertEqual(
            self.ask("cell", world="demo", x=20, z=4, other=revision)["cell"]["place"], [20, 1, 4]
        )


class OfLuanti(WorldCase, ConsoleCase):
    def test_north_is_up_and_new_colours_show(self):
        self.make_world(land() | {(2, 0, 5): block(nodes={(3, 4, 1): ("mod:flag", 0, 0)})})
        write(self.world / "colors.txt", "mod:flag 255 0 0\n")
        self.worldkeep("import", self.world)
        self.start_console()
        self.assertEqual(self.ask("land", world="world")["bounds"], [0, 0, 95, 95])
        for channel, colours in ((0, "255 0 0"), (2, "0 0 255")):
            write(self.world / "colors.txt", f"mod:flag {colours}\n")
            self.worldkeep("import", self.world)
            png = self.tile(world="world", y=-1).body
            self.assertEqual(pixel(png, 35, 255 - 81)[:3].index(255), channel)
            self.assertEqual([pixel(png, 35, 255 - z)[3] for z in (95, 96)], [255, 0])


if __name__ == "__main__":
    unittest.main()
