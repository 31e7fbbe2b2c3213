"""HTML reports in a real browser."""

import os
import shutil
import unittest

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from support import ROOT, CommandTest

PROBLEMS = """
const problems = [];
if (document.documentElement.scrollWidth > innerWidth) problems.push('the page scrolls sideways');
if (document.querySelector('script, link, img, iframe, [src], [href]')) problems.push('it loads');
for (const svg of document.querySelectorAll('figure > svg')) {
  const frame = svg.getBoundingClientRect(), name = svg.getAttribute('aria-label');
  if (/nan|inf/i.test(svg.innerHTML.replace(/>[^<]*</g, '><'))) problems.push(name + ': NaN');
  if (!svg.querySelector('title')) problems.push(name + ': nothing to hover over');
  for (const text of svg.querySelectorAll('text')) {
    const box = text.getBoundingClientRect();
    if (box.left < frame.left - 2 || box.right > frame.right + 2 || box.top < frame.top - 2 ||
        box.bottom > frame.bottom + 2) problems.push(name + ': cut off: ' + text.textContent);
    if (Math.min(box.height, frame.width * 12 / 460) < 8) problems.push(name + ': too small');
  }
}
return problems;
"""


class Pages(CommandTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update",
                     "disable-dev-shm-usage"] + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument("--" + flag)
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        cls.addClassCleanup(cls.browser.quit)

    def show(self, *words, code=0):
        self.retrysim(*words, "-o", "page.html", code=code)
        self.assertLess((self.folder / "page.html").stat().st_size, 1_000_000)
        self.browser.get((self.folder / "page.html").as_uri())
        self.assertTrue(self.browser.find_elements("css selector", "figure > svg"))
        for width in (375, 1200):
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
                "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
            self.assertEqual(self.browser.execute_script(PROBLEMS), [], (words, width))

    def test_every_built_in_scenario_on_a_phone_and_a_desktop(self):
        for path in sorted((ROOT / "scenarios").glob("*.json")):
            self.show("compare", path.stem)

    def test_the_other_commands(self):
        self.show("run", ROOT / "tests/acceptance/replay/dropped-charge.json")
        self.show("test", "slow-write", "-p", "blind-retry", code=1)
        self.show("sweep", "shared-rate-limit", "-p", "recommended",
                  "--vary", "policy.max_attempts=1..4", "--vary", "policy.backoff.base=50ms..2s")

    def test_dark_on_a_dark_screen_but_light_in_print(self):
        self.show("compare", "dropped-charge")
        for media, scheme, is_dark in [("screen", "light", False), ("screen", "dark", True),
                                       ("print", "dark", False), ("screen", "light", False)]:
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            paper = self.browser.execute_script(
                "return getComputedStyle(document.body).backgroundColor")
            self.assertEqual(paper != "rgb(255, 255, 255)", is_dark)

    def test_a_name_stays_text(self):
        name = '"><img src=x></svg><script>'
        self.write("p.json", {"name": name, "description": name, "extends": "recommended"})
        self.show("compare", "call-chain", "-p", "p.json")
        self.assertIn(name, self.browser.find_element("tag name", "body").text)


if __name__ == "__main__":
    unittest.main()
