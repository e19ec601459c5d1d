import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.scratch import require

APPS = Path(__file__).with_name("apps")
MODULES = Path(__file__).parents[2] / ".clients/node_modules"


class Running:
    """An app that these tests started on loopback."""

    def __init__(self, command, log, **env):
        self._log, self._seen = log, 0
        with log.open("w") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL, env=env)
        while not log.read_text().endswith("\n"):
            assert self.process.poll() is None
            time.sleep(0.02)
        self.port = int(self.requests()[0])
        self.url = f"http://127.0.0.1:{self.port}"

    def requests(self):
        """Those since the last look."""
        lines = self._log.read_text().splitlines()
        new, self._seen = lines[self._seen :], len(lines)
        return new

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def serving(repo, app, source):
    repo.write(source, (APPS / source).read_text())
    repo.write(".waypost/config.toml", f"[app]\nport = {app.port}\n")
    app.requests()
    return app


@pytest.fixture(scope="session")
def running_api(tmp_path_factory):
    with Running([sys.executable, APPS / "api.py", "127.0.0.1"], tmp_path_factory.mktemp("api") / "log") as app:
        yield app


@pytest.fixture(scope="session")
def running_site(tmp_path_factory):
    require(shutil.which("node") and (MODULES / "express").exists(), "Express (scripts/install-clients)")
    log = tmp_path_factory.mktemp("site") / "log"
    with Running([shutil.which("node"), APPS / "site.js"], log, NODE_PATH=str(MODULES)) as app:
        yield app


@pytest.fixture
def api(repo, running_api):
    return serving(repo, running_api, "api.py")


@pytest.fixture
def site(repo, running_site):
    return serving(repo, running_site, "site.js")


@pytest.fixture
def api_on_ipv6(repo, tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with Running([sys.executable, APPS / "api.py", "::1"], tmp_path / "log") as app:
        yield serving(repo, app, "api.py")


@pytest.fixture
def browser(repo):
    found = shutil.which("chromium") or shutil.which("google-chrome")
    require(found, "Chromium")
    repo.env["PATH"] += os.pathsep + os.path.dirname(found)


@pytest.fixture
def bystander():
    """Another local server, which is not the project's app."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield Bystander(listener)


class Bystander:
    def __init__(self, listener):
        self._listener, self.url = listener, f"http://127.0.0.1:{listener.getsockname()[1]}"

    def was_reached(self):
        try:
            self._listener.accept()[0].close()
        except BlockingIOError:
            return False
        return True


@pytest.fixture
def stored(repo):
    """Every byte in the private folder."""
    return lambda: b"".join(file.read_bytes() for file in (repo.root / ".git/waypost").rglob("*") if file.is_file())
