"""A day's commands in a checkout as Windows makes it: CRLF, and a space and an accent in its path."""

import json
import os

from tests.scratch import Repo, Server


def test_a_day(tmp_path):
    repo = Repo.create(tmp_path / "José's shop", tmp_path / "home dir")
    repo.git("config", "core.autocrlf", "true")
    repo.write("src/upload.py", "RETRIES = 3\r\n\r\n\r\ndef send(größe):\r\n    return größe * RETRIES\r\n")
    typed = os.path.join("src", "upload.py")
    repo.run("init", "--bare")
    key = repo.remember("Uploads retry 3 times", "--path", typed)
    repo.run("remember", "Never evaluate input", "--level", "never", "--absent", "eval($$$)")
    repo.commit("Add uploads")
    assert "retry 3 times" in repo.run("recall", "uploads", "retry")
    assert "src/upload.py" in repo.run("search", "retries")
    assert "größe * RETRIES" in repo.run("refs", "RETRIES", cwd="src")

    session = repo.session("one")
    session.prompt("Retry more often, für alle")
    assert "retry 3 times" in session.read(typed)
    session.edit(typed, repo.read(typed).replace("= 3", "= 5"))
    session.shell("pytest", "FAIL: expected 3", 1)
    brief = repo.run("resume")
    assert "für alle" in brief and "src/upload.py (modified)" in brief and "FAIL: expected 3" in brief
    assert repo.status_of(key) != "verified"

    write = {"file_path": str(repo.root / typed), "content": "eval(x)\n"}
    payload = json.dumps(session.common | {"tool_name": "Write", "tool_input": write})
    assert "Never evaluate input" in repo.run("hook", "claude", "PreToolUse", stdin=payload)

    server, before = Server(repo), repo.tree()
    assert "src/upload.py" in server.call("search", query="retries")
    repo.run("rename", "RETRIES", "ATTEMPTS")
    assert repo.read(typed).startswith("ATTEMPTS = 5\r\n")
    assert "ATTEMPTS = 5" in server.call("search", query="attempts")
    repo.run("undo")
    assert repo.tree() == before
    server.process.communicate(timeout=20)

    repo.write("cart.py", "eval(total)\r\n")
    repo.git("add", "-A")
    assert "Never evaluate input" in repo.run("check", status=1)
    assert not repo.faults()
