"""Starting the user's own browser, headless and with an empty profile. None is ever downloaded."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from waypost.app.fence import Fence
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.files import write_atomically
from waypost.base.programs import on_path

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

_CHOSEN = "WAYPOST_BROWSER"
_ON_THE_PATH = (
    *("google-chrome", "google-chrome-stable", "chrome", "chromium", "chromium-browser"),
    *("microsoft-edge", "microsoft-edge-stable", "msedge", "brave-browser", "brave"),
)
_ON_MACOS = ("Google Chrome", "Microsoft Edge", "Brave Browser", "Chromium")
_ON_WINDOWS = (
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"BraveSoftware\Brave-Browser\Application\brave.exe",
    r"Chromium\Application\chrome.exe",
)
_TO_START = 30_000
_NO_PRELOADING = b'{"net": {"network_prediction_options": 2}}'
"""What a page's speculation rules load passes no interception."""


def installed_browser() -> str:
    if chosen := os.environ.get(_CHOSEN):
        if found := on_path(chosen):
            return found
        raise Refused(f"{_CHOSEN} names {chosen}, which is not a program. Correct it, or unset it.")
    folders = ("/Applications", os.path.expanduser("~/Applications"))
    macos = [f"{folder}/{name}.app/Contents/MacOS/{name}" for folder in folders for name in _ON_MACOS]
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    windows = [os.path.join(root, path) for root in roots for path in _ON_WINDOWS]
    if found := next(filter(None, map(on_path, (*_ON_THE_PATH, *macos, *windows))), None):
        return found
    raise Refused(f"no Chrome, Edge, Brave or Chromium was found. Install one, or name its program in {_CHOSEN}.")


@asynccontextmanager
async def browsing(program: str, fence: Fence) -> AsyncIterator[BrowserContext]:
    try:
        from playwright.async_api import Error, async_playwright
    except ImportError:
        raise Refused("an audit needs an extra. Run `pip install 'waypost[browser]'`.") from None
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium's sandbox does not start
    async with AsyncExitStack() as stack:
        profile = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        write_atomically(os.path.join(profile, "Default", "Preferences"), _NO_PRELOADING)
        playwright = await stack.enter_async_context(async_playwright())
        try:
            first = await playwright.chromium.launch_persistent_context(
                profile,
                executable_path=program,
                args=fence.switches(),
                chromium_sandbox=not is_root,
                timeout=_TO_START,
                handle_sigint=False,  # Ctrl-C reaches the driver too, which must live to close the browser
            )
        except Error as error:
            cause = one_line(error.message.partition("\n")[0], 200)
            raise Refused(f"{program} did not start ({cause}). Name another browser in {_CHOSEN}.") from None
        browser = first.browser
        assert browser
        try:
            await fence.put_up(await browser.new_browser_cdp_session())
            yield await browser.new_context(
                accept_downloads=False, service_workers="block", ignore_https_errors=bool(fence.target.address)
            )
        except Error as error:
            cause = one_line(error.message.partition("\n")[0], 200)
            raise Refused(f"the browser stopped ({cause}). Try again with fewer pages.") from None
        finally:
            await browser.close()
