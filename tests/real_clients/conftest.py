import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scratch import CACHES, WAYPOST

CHECKOUT = Path(__file__).parents[2]
CLIENT_PATH = os.pathsep.join(
    [os.path.dirname(WAYPOST), str(CHECKOUT / ".clients/node_modules/.bin"), os.environ["PATH"]]
)


@pytest.fixture
def rig(tmp_path):
    """Run a real client against the scripted model."""
    missing = [tool for tool in ("unshare", "ip", "node") if not shutil.which(tool)]
    missing += ["the coding clients (scripts/install-clients)"] * (not (CHECKOUT / ".clients").is_dir())
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)}")

    def run(repo, client, prompt, steps, *options):
        script, log = tmp_path / "script.json", tmp_path / "requests.jsonl"
        script.write_text(json.dumps(steps))
        rig = [sys.executable, CHECKOUT / "tests/rig/drive.py", client, repo.root, prompt]
        files = ["--script", script, "--home", repo.home, "--log", log, "--caches", CACHES]
        return subprocess.run([*rig, *files, *options], env={"PATH": CLIENT_PATH}, capture_output=True, text=True)

    return run


@pytest.fixture
def drive(rig, tmp_path):
    """It returns what the client sent in each request, as text."""

    def run(repo, *arguments):
        done = rig(repo, *arguments)
        requests = [json.loads(line) for line in (tmp_path / "requests.jsonl").read_text().splitlines()]
        sent = [json.dumps(request["body"]) for request in requests if request["step"] is not None]
        assert sent, done.stdout + done.stderr
        assert not repo.faults()
        return sent

    return run
