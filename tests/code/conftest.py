import subprocess

import pytest

from tests.scratch import WAYPOST


@pytest.fixture
def watcher(repo):
    with subprocess.Popen(
        [WAYPOST, "watch"], cwd=repo.root, env=repo.env, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline().startswith("Watching")
        yield process
        is_alive = process.poll() is None
        process.kill()
    assert is_alive, repo.faults()
