"""After an edit, the game has the light that it would have computed itself."""
import json
import unittest

from harness import write
from luanti_game import GameCase

# Returns the nodes whose light the game's own repair changes.
WRONG_LIGHT = """
local from, to = at(-32, -16, -32), at(47, 31, 47)
assert(emerge(at(-32, -32, -32), at(47, 47, 47)) == 0)
local loaded = VoxelManip(from, to):get_light_data()
assert(minetest.fix_light(from, to))
local fixed, wrong = VoxelManip(from, to):get_light_data(), {}
local area = VoxelArea:new({MinEdge = from, MaxEdge = to})
for i = 1, #fixed do
  if loaded[i] ~= fixed[i] and #wrong < 12 then
    local where = area:position(i)
    wrong[#wrong + 1] = ("%s %s: %02x, not %02x"):format(
      minetest.pos_to_string(where), minetest.get_node(where).name, loaded[i], fixed[i])
  end
end
return unpack(wrong)
"""

# A roof and a cave, each across the corner of four columns.
BUILD = """
emerge(at(0, 9, 0))
for x = -6, 6 do for z = -6, 6 do
  put(x, 13, z, "default:cobble")
  put(x, 3, z, "air")
end end
"""


class Light(GameCase):
    def setUp(self):
        super().setUp()
        self.use_bridge()
        self.visit(BUILD)

    def edit(self, *cells):
        for cell in cells:
            self.worldkeep("set-block", *cell)
        self.check()

    def check(self):
        self.assertIsNone(self.visit(WRONG_LIGHT))

    def light(self, *at):
        return self.worldkeep("block", *at)["param1"]

    def test_a_roof_is_built_and_removed(self):
        roof = [(x, 18, z) for x in (14, 15, 16) for z in (14, 15, 16)]
        roof += [(x, 18, z) for x in (30, 31, 32) for z in (14, 15, 16)]
        self.edit(*((*at, "default:stone") for at in roof))
        self.assertEqual(self.light(15, 9, 15), 13)
        self.edit(*((*at, "air") for at in roof), (0, 13, 0, "air"))

    def test_a_shaft_is_dug_and_closed(self):
        self.edit(*((x, y, 5, "air") for x in (0, 20) for y in range(8, 3, -1)))
        self.assertEqual(self.light(20, 4, 5), 15)
        self.edit((0, 8, 5, "default:stone"), (20, 8, 5, "default:stone"))

    def test_torches_glass_and_water_are_placed_and_removed(self):
        cells = [(0, 3, 0, "default:torch"), (16, 9, 16, "default:torch")]
        cells += [(31, 9, -10, "default:torch"), (-1, 13, 2, "default:glass")]
        cells += [(-20, 12, 10, "default:water_source"), (32, 12, 20, "default:water_source")]
        self.edit(*cells)
        self.assertEqual(self.light(-1, 3, 0) >> 4, 11)
        self.edit(*((*cell[:3], "air") for cell in cells))

    def test_a_rollback(self):
        self.worldkeep("snapshot", "create", "before")
        raid = """emerge(at(-32, -32, -32), at(47, 47, 47))
            put(2, 3, 2, "default:torch") put(-3, 3, 1, "default:torch")
            for x = -2, 3 do put(x, 13, 0, "air") put(x, 20, 10, "default:stone") end"""
        self.visit(raid)
        self.worldkeep("rollback", "--to", "before", "--box", "-1,0,-1,2,25,12", "--yes")
        self.check()
        self.visit(raid)
        self.worldkeep("rollback", "--to", "before", "--area", "0,0,31,31", "--yes")
        self.check()

    def test_a_migration(self):
        for old, new in (("default:cobble", "default:glass"), ("default:glass", "default:brick")):
            step = {"op": "rename_block", "from": old, "to": new}
            write(self.root / "plan.json", json.dumps(dict(steps=[step])))
            self.worldkeep("migrate", "plan.json", "--yes")
            self.assertEqual(self.node(0, 13, 0), new)
            self.check()


if __name__ == "__main__":
    unittest.main()
