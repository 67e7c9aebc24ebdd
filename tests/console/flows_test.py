"""What an operator does in the page, on the demo's village."""
import json
import unittest
from urllib.parse import parse_qs, urlsplit

from browser import BrowserCase
from harness import contents, differences, write
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from stubs import Client, column_at

CRATER = "world=village&x=26&z=-10&zoom=3"  # where a house stood
CHEST = (26, 71, -10)


def is_red(colour):
    return colour is not None and colour[0] > 2 * colour[1] and colour[3] > 0


class Village(BrowserCase):
    def setUp(self):
        super().setUp()
        self.make_village()
        self.serve()
        self.before = self.ask("moment", world="village", when="before-the-raid")["revision"]

    def view(self):
        return {k: v for k, [v] in parse_qs(urlsplit(self.browser.current_url).fragment).items()}

    def block(self, *at):
        return self.worldkeep("block", *at, "--world", "village")["block"]

    def test_a_raid_is_found_rolled_back_and_undone(self):
        self.open(CRATER)
        self.drawn()
        ash = self.colour()
        self.assertFalse(is_red(ash))
        self.until(lambda: self.find("#earlier").is_enabled())
        self.find("#earlier").click()
        self.until(lambda: is_red(self.colour()), "the roof")
        self.press("Compare with now")
        self.see("Changes since before-the-raid", "#comparing")
        self.until(lambda: is_red(self.colour("changes")) and self.colour() == ash, "the mark")
        self.assertEqual(self.colour("changes", down=200)[3], 0)

        self.press("Roll back", "nav")
        drag = ActionChains(self.browser).move_to_element_with_offset(self.find("#map"), -24, -24)
        drag.click_and_hold().move_by_offset(48, 48).release().perform()
        box = [self.find(f"[name={n}]").get_attribute("value") for n in "x0 z0 x1 z1".split()]
        self.assertEqual(box, ["23", "-13", "29", "-7"])
        self.press("Preview")
        self.see("Ingredient_Bar_Gold +8")
        self.assertEqual(self.block(*CHEST), "Empty")
        self.worldkeep("set-block", 24, 120, -8, "Rock_Gold")
        self.press("Roll back", "#panel")
        self.see("It has changed since the preview")
        self.assertEqual(self.block(24, 120, -8), "Rock_Gold")
        self.press("Roll back", "#panel")
        self.see("Rolled back")
        self.assertEqual(self.block(*CHEST), "Furniture_Crude_Chest_Small")
        self.assertEqual(self.block(14, 71, -12), "Empty")  # beyond the box
        self.until(lambda: is_red(self.colour()) and self.colour("changes")[3] == 0, "the roof")

        self.press("Show before")
        self.see("before-the-raid", "#moment")
        self.press("Undo")
        self.see("Ingredient_Bar_Gold −8")
        self.press("Undo it")
        self.see("Undone")
        self.assertEqual(self.block(*CHEST), "Empty")

    def test_a_link_has_the_view_and_the_slider_goes_to_any_moment(self):
        self.open(f"{CRATER}&at={self.before}")
        self.until(lambda: is_red(self.colour()), "the roof")
        self.see("before-the-raid", "#moment")
        self.find(".leaflet-control-zoom-out").click()
        wanted = dict(world="village", x="26", z="-10", zoom="2", at=str(self.before))
        self.until(lambda: self.view() == wanted, "the address")
        self.find("#slider").send_keys(Keys.HOME, Keys.RIGHT)
        self.until(lambda: self.view()["at"] == "2", "the first land")
        self.until(lambda: self.colour()[3] > 0 and not is_red(self.colour()), "grass")
        self.press("Back to now")
        self.until(lambda: "at" not in self.view())
        self.open("world=village&at=99999")
        self.see("This cannot be shown", "#notice")
        self.press("Back to now", "#notice")
        self.drawn()

    def test_it_follows_changes_and_outlasts_a_restart_of_the_service(self):
        self.start_console("--server", self.service.address)
        self.open(CRATER)
        self.drawn()
        self.worldkeep("set-block", 26, 90, -10, "Cloth_Roof_Red")
        self.until(lambda: is_red(self.colour()), "the new block")
        self.service.kill()
        self.service.wait()
        self.see("The service does not answer", "#offline")
        self.assertTrue(is_red(self.colour()))
        self.worldkeep("set-block", 26, 91, -10, "Soil_Snow")
        self.start_service(listen=self.service.address)
        self.until(lambda: min(self.colour()) > 200, "the snow")
        self.assertFalse(self.find("#offline").is_displayed())

        address = urlsplit(self.url).netloc
        self.stop(self.console)
        self.see("The console does not answer", "#offline")
        self.worldkeep("set-block", 26, 92, -10, "Cloth_Roof_Red")
        self.start_console(listen=address)
        self.until(lambda: is_red(self.colour()), "the last block")

    def test_a_chest_under_a_roof_is_found_with_its_items_and_who_took_some(self):
        self.open("world=village&x=12&z=12&zoom=4")
        self.drawn()
        self.find("#map").send_keys(Keys.ENTER)
        self.see("Cell at x 12, z 12")
        self.press("Furniture_Crude_Chest_Small")
        self.see("Item Quantity Food_Bread 7")
        self.see("Mallory · −8 Ingredient_Bar_Gold")
        self.press("Down")
        self.see("Rock_Stone_Cobble")
        self.worldkeep("set-block", 13, 70, 13, "Rock_Gold")
        self.see("worldkeep set-block")
        ActionChains(self.browser).send_keys(Keys.ESCAPE).perform()
        self.assertFalse(self.find("#panel").is_displayed())

    def test_a_search_finds_players_items_and_blocks(self):
        self.open(CRATER)
        self.drawn()
        self.type("#search input", "bomb\n")
        self.see("Weapon_Bomb 5 Mallory 5 Player")
        self.see("No block has that name")
        self.find("#earlier").click()
        self.see("No item has that name")
        self.press("Back to now")
        self.type("#search input", "magma\n")
        total = self.worldkeep("find", "*magma*")["count"]
        self.see(f"Rock_Magma_Cooled {total} ")
        self.press("Rock_Magma_Cooled")
        self.see("Mallory")
        self.type("#search input", "a*e\n")
        self.see("Alice -4, 71, -3")
        self.type("#search input", "-100, 50\n")
        self.until(lambda: (self.view()["x"], self.view()["z"]) == ("-100", "50"), "the place")

    def test_an_inventory_is_compared_and_rolled_back_but_not_unasked_under_a_server(self):
        self.open(f"{CRATER}&vs={self.before}")
        self.until(lambda: self.find(".player[title=Alice]")).click()
        self.see("Ingredient_Bar_Gold 12 0")
        self.see("Now village: -4, 71, -3")
        [alice] = self.ask("players", world="village", name="Alice")["players"]
        with Client(self.service.address) as game:
            game.claim(game.lease("survival"), dict(player=dict(uuid=alice["player"])))
            self.press("Preview")
            self.see("Ingredient_Bar_Gold +12")
            self.press("Roll back", "#panel")
            self.see("survival")
            self.assertNotIn("Gold", json.dumps(self.worldkeep("player", "inventory", "Alice")))
            self.find("#panel [type=checkbox]").click()
            self.press("Roll back all the same")
            self.see("Rolled back")
        self.see("Ingredient_Bar_Gold 12 12")
        self.see("Now village: -4, 71, -3")

    def test_snapshots_and_forks_are_of_the_moment_that_is_shown(self):
        self.open(f"{CRATER}&at={self.before - 1}")
        self.drawn()
        self.press("History")
        self.type("[name=snapshot]", "kept\n")
        self.until(lambda: self.find("[aria-label='Delete kept']"))
        self.assertEqual(
            self.ask("moment", world="village", when="kept")["revision"], self.before - 1
        )
        self.type("[name=snapshot]", "kept\n")
        self.see('Snapshot "kept" exists')
        self.find("[aria-label='Delete kept']").click()
        self.browser.switch_to.alert.accept()
        self.until(lambda: "kept" not in json.dumps(self.worldkeep("snapshot", "list")))
        self.type("[name=fork]", "rehearsal\n")
        self.until(lambda: Select(self.find("#world")).select_by_value("rehearsal") or True)
        self.until(lambda: self.view().get("zoom") and "at" not in self.view())
        found = self.worldkeep("block", *CHEST, "--world", "rehearsal")
        self.assertEqual(found["block"], "Furniture_Crude_Chest_Small")

    def test_layers_and_health(self):
        self.open("world=village&x=-13&z=-13&zoom=3")
        self.until(lambda: is_red(self.colour()), "a roof")
        self.press("Layers")
        self.type("[name=slice]", "71\n")
        self.until(lambda: self.colour()[0] > 200 and not is_red(self.colour()), "its chest")
        with Client(self.service.address) as game:
            game.claim(game.lease("survival"), column_at(-1, -1, "village"))
            self.find("#panel label:nth-child(2) [name=overlay]").click()
            self.see("survival")
            self.find("#panel label:nth-child(5) [name=overlay]").click()
            self.until(lambda: (self.colour("overlay") or [0] * 4)[3] > 0, "the sizes")
            self.worldkeep("backup", "create", "backups")
            self.press("Health")
            self.see("LAST BACKUP Done just now")
            self.see("survival 1 claim")
        (self.root / "backups").rename(self.root / "unmounted")
        self.worldkeep("backup", "create", "backups", status=1)
        self.see("is gone; mount its disk")
        self.see("It last worked")

    def test_it_fits_a_phone_and_follows_the_dark_setting(self):
        self.resize(360, 740, mobile=True)
        dark = dict(features=[dict(name="prefers-color-scheme", value="dark")])
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
        self.open(f"{CRATER}&at={self.before}")
        self.drawn()
        for tool in ("Layers", "Players", "History", "Roll back", "Health"):
            self.press(tool, "nav")
            size = "const e = document.documentElement; return [e.scrollWidth, e.scrollHeight]"
            self.assertEqual(self.browser.execute_script(size), [360, 740], tool)
            self.assertGreater(self.find("#map").rect["height"], 150)
        grounds = [self.find("body").value_of_css_property("background-color")]
        self.find("#theme").click()
        grounds.append(self.find("body").value_of_css_property("background-color"))
        self.assertEqual(grounds, ["rgba(23, 30, 34, 1)", "rgba(255, 255, 255, 1)"])


class StockServer(BrowserCase):
    def test_cron_imports_beside_the_console_and_both_ways_reach_the_save(self):
        self.worldkeep("worlds", "create", "nothing")
        self.worldkeep("worlds", "delete", "nothing", "--yes")
        self.start_console()
        self.open()
        self.see("No worlds yet", "#notice")
        save = self.make_save()
        whole = contents(save)
        cron = ("import", save, "--mirror", "--yes")
        self.worldkeep(*cron)
        self.drawn()
        for confirms in (False, True):
            self.shell("rm -rf game; worldkeep import server --data game")
            self.worldkeep("set-block", 1, 200, 1, "Rock_Ice", "--data", "game")
            self.worldkeep("export", "--into", save, "--yes", "--data", "game")
            self.worldkeep(*cron)
            self.open("world=default")
            self.drawn()
            self.press("History")
            self.press("worldkeep import", "#panel")
            self.see("Changes since", "#comparing")
            self.press("Roll back", "nav")
            self.press("Preview")
            self.see("If the server runs on its own save")
            if confirms:
                self.press("Roll back", "#panel")
                self.see("It does not have this yet")
            self.shell(self.text("#panel pre").replace("SAVE", "server --yes"))
            self.assertLessEqual(differences(contents(save), whole), {("default", 0, 0)})
            self.shell("rm -rf game; worldkeep import server --data game")
            self.assertEqual(self.worldkeep("block", 1, 200, 1, "--data", "game")["block"], "Empty")

        self.press("Health")
        self.see("LAST IMPORT Done")
        write(save / "worlds/default/chunks/0.0.region.bin", b"cut")
        self.worldkeep(*cron, status=3)
        self.see("LAST IMPORT Done in part")
        save.rename(self.root / "unmounted")
        self.worldkeep(*cron, status=1)
        self.see("LAST IMPORT Failed")


if __name__ == "__main__":
    unittest.main()
