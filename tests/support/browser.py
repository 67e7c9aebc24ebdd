"""Drives the console's page in headless Chromium."""
import os
import shutil
import time

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from web import ConsoleCase

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage""".split()

# The colour that a layer shows at a point of the window.
COLOUR = """
    const [layer, x, y] = arguments;
    for (const tile of document.querySelectorAll(`.${layer} canvas`)) {
      const {left, top, width, height} = tile.getBoundingClientRect();
      if (x < left || y < top || x >= left + width || y >= top + height) continue;
      const at = [(x - left) / width * 256, (y - top) / height * 256];
      return [...tile.getContext('2d').getImageData(...at.map(Math.floor), 1, 1).data];
    }"""


class BrowserCase(ConsoleCase):
    def setUp(self):
        super().setUp()
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", dict(browser="SEVERE"))
        self.browser = webdriver.Chrome(
            service=Service(shutil.which("chromedriver")), options=options
        )
        self.addCleanup(self.browser.quit)
        self.resize(1280, 900)

    def tearDown(self):
        """No script has failed, and nothing has broken the policy. A refusal is no fault."""
        logged = self.browser.get_log("browser")
        self.assertEqual([each for each in logged if each["source"] != "network"], [])

    def resize(self, width, height, mobile=False):
        metrics = dict(width=width, height=height, deviceScaleFactor=1, mobile=mobile)
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def until(self, condition, what=""):
        """Returns what the condition gives. The limit is only so that a failure shows the page."""
        for _ in range(2400):
            try:
                if result := condition():
                    return result
            except WebDriverException:
                pass  # the page is changing
            time.sleep(0.05)
        self.fail(f"never came: {what}\n{self.text('body')}")

    def open(self, view=""):
        self.browser.get("about:blank")
        self.browser.get(f"{self.url}#{view}")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector="#panel"):
        return " ".join(self.find(selector).text.split())

    def see(self, text, selector="#panel"):
        self.until(lambda: text in self.text(selector), text)

    def press(self, text, within="body"):
        def click():
            for button in self.find(within).find_elements(By.TAG_NAME, "button"):
                if button.text.startswith(text) and button.is_enabled():
                    return button.click() or True

        self.until(click, f"the button {text}")

    def type(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def drawn(self):
        ready = "#map[aria-busy=false] .terrain canvas"
        self.until(lambda: self.find(ready), "the map")

    def colour(self, layer="terrain", right=0, down=0):
        """So many pixels from the middle of the map."""
        area = self.find("#map").rect
        x, y = area["x"] + area["width"] / 2 + right, area["y"] + area["height"] / 2 + down
        return self.browser.execute_script(COLOUR, layer, x, y)

    def sign_in(self, token):
        self.until(lambda: self.find("#sign-in").is_displayed(), "the sign-in")
        self.type("#sign-in label input", token + "\n")
