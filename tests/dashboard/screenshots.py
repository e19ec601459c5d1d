"""Every view in both themes and on a phone: `python -m tests.dashboard.screenshots FOLDER`."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.dashboard.busy_day import busy_day
from tests.dashboard.running import Dashboard, launch
from waypost.dashboard.views import VIEWS

LOOKS = {"light": ("light", 1440, 900), "dark": ("dark", 1440, 900), "phone": ("light", 390, 800)}


def shoot(dashboard, folder, paths=VIEWS, looks=LOOKS):
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for look in looks:
            scheme, width, height = LOOKS[look]
            page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": height})
            page.on("console", lambda message: print(message.text))
            page.on("pageerror", print)
            for path in paths:
                page.goto(dashboard.at(path))
                page.wait_for_selector(".place strong", state="attached")
                name = "-".join(filter(None, path.replace("?", "/").split("/")[:4])) or "now"
                page.screenshot(path=f"{folder}/{name}-{look}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        storefront = busy_day(Path(scratch, "storefront"), Path(scratch, "home"))
        with Dashboard(storefront) as running:
            shoot(running, sys.argv[1])
