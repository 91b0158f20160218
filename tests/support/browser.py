"""For tests that open a page in headless Chromium."""

import contextlib
import os
import pathlib
import shutil
import sys

sys.dont_write_bytecode = True  # Selenium lies in the system's folders.

from selenium import webdriver  # noqa: E402
from selenium.webdriver.chrome.service import Service  # noqa: E402

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage"]


def find(program):
    return shutil.which(program) or sys.exit(f"{program} is not on PATH; run tools/install-packages test")


class Browser(webdriver.Chrome):
    def open(self, path, fragment=""):
        self.get("about:blank")
        self.get(pathlib.Path(path).absolute().as_uri() + fragment)

    def emulate(self, width, height, scheme="light", scale=1):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                             {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False})
        self.execute_cdp_cmd("Emulation.setEmulatedMedia",
                             {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def each(self, selector, expression="e.textContent"):
        """The value of a JavaScript expression for each element `e` that matches."""
        return self.execute_script(f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})",
                                   selector)


@contextlib.contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = find("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with Browser(service=Service(find("chromedriver")), options=options) as browser:
        yield browser
