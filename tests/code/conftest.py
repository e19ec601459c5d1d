import json
import subprocess

import pytest

from tests.scratch import WAYPOST


class Server:
    """`waypost mcp`, called one request at a time so that a test can change files in between."""

    def __init__(self, repo):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([WAYPOST, "mcp"], cwd=repo.root, env=repo.env, **pipes)

    def call(self, tool, **arguments):
        keys = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
        meta = {f"io.modelcontextprotocol/{key}": value for key, value in keys.items()}
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())["result"]["content"][0]["text"]


@pytest.fixture
def server(repo):
    server = Server(repo)
    yield server
    server.process.communicate(timeout=20)
    assert not repo.faults()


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
