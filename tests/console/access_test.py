"""Each role in the page, names that are markup, and a page of another site."""
import functools
import http.server
import json
import threading
import unittest
from urllib.parse import quote

from browser import BrowserCase
from harness import PLAYER, write
from selenium.webdriver import ActionChains
from stubs import Client, column_at


class Roles(BrowserCase):
    def setUp(self):
        super().setUp()
        self.make_village()
        self.worldkeep("fork", "other")
        self.tokens = {role: self.token(role) for role in ("read", "write", "admin")}
        self.serve()

    def test_all_may_look_and_only_an_admin_changes_anything(self):
        for role, token in self.tokens.items():
            self.open("world=village&x=26&z=-10&zoom=3")
            self.sign_in("wk_guess")
            self.see("The token is not known", "#sign-in")
            self.sign_in(f" {token} ")
            self.drawn()
            self.assertNotIn(token, self.browser.execute_script("return document.cookie"))
            self.assertIn(f"role {role}", self.find("#sign-out").get_attribute("title"))
            self.press("History")
            self.see("before-the-raid")
            refusal = f'needs the role admin, and token "{role}" has {role}'
            self.type("[name=snapshot]", "mine\n")
            self.see("It stays until it is deleted" if role == "admin" else refusal)
            self.press("Roll back", "nav")
            self.press("Preview")
            self.see("Nothing: it is as it was then" if role == "admin" else refusal)
            self.press("Sign out")
            self.until(lambda: self.find("#sign-in").is_displayed(), "the sign-in")
        [mine] = [e for e in self.worldkeep("snapshot", "list")["snapshots"] if e["name"] == "mine"]
        self.assertEqual(mine["author"], "worldkeep console (admin)")

    def test_a_limited_token_sees_its_world_alone_until_it_is_revoked(self):
        self.open("world=village")
        self.sign_in(self.token("read", "--world", "other", name="guest"))
        self.see('no world "village" that this token reaches', "#notice")
        self.open()
        self.drawn()
        self.assertEqual(self.text("#world"), "other")
        self.press("Players")
        self.see("No player")
        self.press("Health")
        self.see("Only a token that reaches all worlds")
        self.worldkeep("token", "revoke", "guest")
        self.until(lambda: self.find("#sign-in").is_displayed(), "the sign-in")


class Hostile(BrowserCase):
    def test_names_are_text_wherever_they_show(self):
        def name(of):
            return f"""{of}"'><img src=x class=planted onerror=alert(1)>&amp;"""

        world = name("w")
        save = self.make_save().parent.rename(self.root / name("s"))
        path = save / f"universe/players/{PLAYER}.json"
        player = json.loads(path.read_text())
        player["Components"]["Nameplate"] = {"Text": name("p")}
        player["Components"]["Bag"] = {"Id": name("i"), "Quantity": 3}
        write(path, json.dumps(player))
        point = self.worldkeep("import", save, "--as", world, "--group", name("g"))["revision"]
        self.worldkeep("set-block", 0, 200, 5, name("b"))
        self.serve()
        self.open(f"world={quote(world)}&x=0&z=5&zoom=3&overlay=claims&vs={point}")

        def check(text, selector="#panel"):
            self.see(text, selector)
            self.assertFalse(
                self.browser.execute_script("return document.querySelector('.planted')")
            )

        with Client(self.service.address) as game:
            game.claim(game.lease(name("h")), column_at(0, 0, world))
            check(world, "#world")
            check(name("p"), ".player")
            self.press("Layers")
            check(name("h"))
            hover = ActionChains(self.browser).move_to_element_with_offset(
                self.find("#map"), 40, 40
            )
            hover.move_by_offset(2, 2).perform()
            check(name("h"), ".leaflet-tooltip")
            self.type("#search input", "planted\n")
            for of in "pib":
                check(name(of))
            self.press(name("b"))
            check(name("b"))
            self.find(".player").click()
            check(name("g"))
            check(name("i"))
            self.press("Health")
            check(name("s"))
            check(name("h"))
            self.type("#search input", name("q") + "\n")
            check(name("q"))
        self.press("Roll back", "nav")
        self.press("Preview")
        check("--into SAVE")
        words = self.shell("printf '%s\\n' " + self.text("#panel pre")).splitlines()
        self.assertIn(f"--world={world}", words)
        self.open(f"world={quote(name('x'))}")
        check(name("x"), "#notice")

    def test_a_page_of_another_site_reads_frames_and_changes_nothing(self):
        self.worldkeep("demo")
        self.serve()
        write(self.root / "site/index.html", f'<iframe src="{self.url}"></iframe>')
        files = functools.partial(
            http.server.SimpleHTTPRequestHandler, directory=self.root / "site"
        )
        site = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), files))
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.shutdown)
        self.browser.get(f"http://127.0.0.1:{site.server_port}/")
        attack = """
            const [url, done] = arguments;
            const headers = {'Worldkeep-Console': '1'};
            const picture = new Image();
            picture.src = `${url}api/tile?world=demo&layer=terrain&level=0&x=0&y=0`;
            Promise.allSettled([
              picture.decode(),
              fetch(`${url}api/worlds`),
              fetch(`${url}api/worlds`, {headers}),
              fetch(`${url}api/snapshot?name=a`, {method: 'POST', headers}),
              fetch(`${url}api/snapshot?name=b`, {method: 'POST', headers, mode: 'no-cors'}),
            ]).then((all) => done(all.map((each) => each.status)));"""
        self.assertEqual(self.browser.execute_async_script(attack, self.url), ["rejected"] * 5)
        self.assertEqual(self.worldkeep("snapshot", "list")["snapshots"], [])
        self.browser.switch_to.frame(0)
        self.assertNotIn("Roll back", self.browser.page_source)
        self.browser.switch_to.default_content()
        self.assertIn("CORS", json.dumps(self.browser.get_log("browser")))


if __name__ == "__main__":
    unittest.main()
