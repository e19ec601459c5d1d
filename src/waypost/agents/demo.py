"""A session that gets cut off, played through the real hook entry point in a scratch repository."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from waypost.base.result import Result

_CART = "def total(prices):\n    return sum(prices)\n"
_TEST = """\
from cart import total

if total([1, 2]) != 3.6:
    raise SystemExit(f"FAIL: expected 3.6, got {total([1, 2])}")
"""
_STORY = """\
1. In a scratch repository, the team remembers one fact about cart.py.
2. Claude Code is asked to add tax, and is corrected once. It edits cart.py, and a test fails.
3. It hits a rate limit. It never called Waypost: hooks recorded all of this.
4. Codex starts in the same folder. Before the user has typed "continue", it is told:"""


class Demo(Result):
    story: str
    brief: str

    def render(self) -> str:
        return f"{self.story}\n\n{self.brief}\n\nTo get this in your own repository, run `waypost init` there."


class _Stage:
    def __init__(self, scratch: str) -> None:
        self.shop = Path(scratch, "shop")
        self.shop.mkdir()
        inherited = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "PYTHONPATH") if name in os.environ}
        self._environment = inherited | {"HOME": scratch, "USERPROFILE": scratch, "WAYPOST_CALLER": "person"}

    def run(self, *command: str, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            input=stdin,
            cwd=self.shop,
            env=self._environment,
            capture_output=True,
            encoding="utf-8",
            check=check,
        )

    def waypost(self, *arguments: str, stdin: str = "") -> str:
        return self.run(sys.executable, "-m", "waypost", *arguments, stdin=stdin).stdout

    def hook(self, client: str, event: str, **payload: object) -> str:
        about = {"session_id": f"{client}-demo", "cwd": str(self.shop)}
        return self.waypost("hook", client, event, stdin=json.dumps(about | payload))


def play() -> Demo:
    with TemporaryDirectory(prefix="waypost-demo-") as scratch:
        stage = _Stage(scratch)
        _open_shop(stage)
        _work_until_cut_off(stage)
        reply = json.loads(stage.hook("codex", "SessionStart", source="startup"))
    return Demo(_STORY, reply["hookSpecificOutput"]["additionalContext"])


def _open_shop(stage: _Stage) -> None:
    (stage.shop / "cart.py").write_text(_CART)
    (stage.shop / "test_cart.py").write_text(_TEST)
    stage.run("git", "init", "--initial-branch=main")
    stage.waypost("init", "--bare")
    stage.waypost("remember", "Floats lose cents, so money is Decimal.", "--kind", "gotcha", "--path", "cart.py")
    stage.run("git", "add", ".")
    stage.run("git", "-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "-m", "Open the shop")


def _work_until_cut_off(stage: _Stage) -> None:
    stage.hook("claude", "SessionStart", source="startup")
    stage.hook("claude", "UserPromptSubmit", prompt="Add 20% tax to the cart total")
    stage.hook("claude", "UserPromptSubmit", prompt="Don't change the signature of total(); the checkout calls it")
    steps = {"Add tax to total()": "completed", "Make the test pass": "in_progress", "Update the receipt": "pending"}
    todos = [{"content": text, "status": status} for text, status in steps.items()]
    (stage.shop / "cart.py").write_text(_CART.replace("sum(prices)", "sum(prices) * 1.2"))
    stage.hook("claude", "PostToolUse", tool_name="Edit", tool_input={"file_path": "cart.py"})
    stage.hook("claude", "PostToolUse", tool_name="TodoWrite", tool_input={"todos": todos})
    test = stage.run(sys.executable, "-B", "test_cart.py", check=False)
    error = f"Exit code {test.returncode}\n{test.stderr}"
    stage.hook(
        "claude", "PostToolUseFailure", tool_name="Bash", tool_input={"command": "python test_cart.py"}, error=error
    )
    stage.hook("claude", "StopFailure", error="rate_limit")
