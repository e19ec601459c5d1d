import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.busy_day import busy_day
from tests.dashboard.running import Dashboard, launch
from tests.scratch import Repo, require

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def morning(tmp_path_factory):
    folder = tmp_path_factory.mktemp("busy")
    busy_day(folder / "storefront", folder / "home")
    return folder


@pytest.fixture
def storefront(morning, tmp_path):
    shutil.copytree(morning, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("cache"))
    repo = Repo(tmp_path / "storefront", tmp_path / "home")
    yield repo
    assert not repo.faults()


@pytest.fixture
def dashboard(storefront):
    with Dashboard(storefront) as running:
        yield running
    assert running.complaints == "Ctrl-C stops the dashboard.\n"


# Not for the session, since Playwright holds this thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def chromium():
    require(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(chromium):
    """It fails the test on anything in the console, and on a request to any other host."""
    page, trouble = chromium.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: trouble.append("a script ran"))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or trouble.append(request.url))
    yield page
    seen = list(trouble)
    page.close()
    assert not seen
