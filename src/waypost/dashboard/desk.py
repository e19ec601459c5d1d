"""The dashboard's one way to the operations."""

from __future__ import annotations

import time
from threading import Lock
from typing import Any

from waypost.base.caller import Caller
from waypost.base.errors import Refused, unknown
from waypost.base.faults import report_bug
from waypost.base.record import Record
from waypost.base.result import Result
from waypost.operations.command_line import spelt
from waypost.operations.spec import ONLY_LOOKING, Call
from waypost.operations.table import load

OFFERED = (
    "loop approve", "loop reject", "review approve", "review edit", "review reject",
    "remember", "memory confirm", "memory edit", "memory refute", "memory pin", "memory restore",
    "app test", "app sweep", "app audit", "app errors",
    "verify", "check", "mine repo", "mine commits", "mine prs", "mine chats", "mine inbox", "dream", "context",
    "sync", "ticket connect", "ticket disconnect",
)  # fmt: skip
"""What its forms may run. The token opens no more than these, though its holder may be allowed more."""
_SECRET = ("token", "cookie")


class Run(Record):
    """The latest call of an operation from a form. It is kept, so that every tab can show it."""

    command: str
    started: float
    done: int = 0
    total: int = 0
    seconds: float | None = None
    result: Result | None = None
    error: str = ""

    @property
    def is_running(self) -> bool:
        return self.seconds is None

    def note_progress(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Desk:
    def __init__(self, call: Call) -> None:
        self.call, self.project = call, call.project
        self.runs: dict[str, Run] = {}
        self._starting = Lock()

    def in_worktree(self, name: str) -> Desk:
        """The main one is called `.`, and with no name it is this one."""
        if not name:
            return self
        if not (project := self.project.sibling("" if name == "." else name)):
            raise Refused(f"this clone has no worktree {name[:80]!r}.")
        return Desk(Call(self.call.caller, project.root, found=project, only_looks=self.call.only_looks))

    def ask(self, name: str, /, **arguments: Any) -> Any:
        """A view only looks, whoever is asking."""
        return load(name).run(Call(self.call.caller, self.call.cwd, None, self.project, only_looks=True), arguments)

    def why_closed(self, name: str) -> str:
        """Even `check` can leave proposals behind, so --read-only closes every form."""
        return ONLY_LOOKING if self.call.only_looks else load(name).why_closed_to(self.call)

    def run(self, name: str, arguments: dict[str, Any], *, is_from_a_page: bool) -> Run:
        """As a terminal does, a page shows that someone is there, and a script with the token does not."""
        if name not in OFFERED:
            raise unknown("action", name, OFFERED)
        if why := self.why_closed(name):
            raise Refused(why)
        shown = {key: "-" if key in _SECRET and value else value for key, value in arguments.items()}
        with self._starting:
            if name in self.runs and self.runs[name].is_running:
                raise Refused(f"`{name}` is still running. Wait for it to end.")
            run = self.runs[name] = Run(spelt(name, load(name), shown), time.time())
        caller = Caller(**vars(self.call.caller))
        caller.presence *= is_from_a_page
        try:
            run.result = load(name).run(Call(caller, self.call.cwd, run.note_progress, self.project), arguments)
        except Exception as error:
            run.error = self.explained(name, error)
        run.seconds = time.time() - run.started
        return run

    def explained(self, doing: str, error: Exception) -> str:
        return str(error) if isinstance(error, Refused) else report_bug(self.project, f"dashboard {doing}", error)
