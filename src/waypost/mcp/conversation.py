"""One client's use of the server: who it is, what it has been told, and its journal entries."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import Any

from waypost.base.budget import one_line
from waypost.base.caller import Caller, marked_agent
from waypost.base.errors import Refused
from waypost.base.faults import report_bug
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.clients.events import TITLES, Event
from waypost.handoff.choosing import likeliest
from waypost.handoff.opening import open_board
from waypost.handoff.requests import UNNAMED
from waypost.journal.queue import record, record_shown
from waypost.mcp.tools import answer
from waypost.operations.spec import Call
from waypost.operations.warmth import keep_warm

_HOOK_WINDOW = 120
_LOOKUPS = ("search", "refs", "symbols", "recall")
_MOST_UNWRITTEN = 100


class Conversation:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._made_up_session = UNNAMED + os.urandom(4).hex()
        self._marked = marked_agent()
        self._hooked: dict[str, bool] = {}
        self._project: Project | None = None
        self._unwritten: list[tuple[Project, Caller, str, str, bool]] = []

    def call(
        self, client_name: str, session: str, tool: str, arguments: dict[str, Any], *, is_the_users_answer: bool = False
    ) -> tuple[str, bool]:
        """The reply, and whether it is an error."""
        project = self._project = self._project or Project.find(self._cwd)
        caller, is_lookup = self._caller(client_name, session), tool in _LOOKUPS
        try:
            if not is_lookup or len(self._unwritten) > _MOST_UNWRITTEN:
                self.write_journal()
            if project and (tool in ("search", "refs") or project.is_set_up()):
                keep_warm(project)
            notice = self._greet(project, caller, tool) if project else ""
            acting = Caller(True, "person", presence=f"a form in {caller.client}") if is_the_users_answer else caller
            text, failed = notice + answer(Call(acting, self._cwd, found=project), tool, arguments), False
        except Refused as error:
            text, failed = str(error), True
        except Exception as error:
            text, failed = report_bug(project, tool, error), True
        if project and project.is_set_up():
            request = f"{tool} {json.dumps(arguments, ensure_ascii=False)}"
            self._unwritten.append((project, caller, request, text, failed))
        if not is_lookup:
            self.write_journal()
        return text, failed

    def note_proxied(self, client_name: str, session: str, request: str, reply: str, failed: bool) -> None:
        """Written at once and for every client, since such a call may have changed anything."""
        project = self._project = self._project or Project.find(self._cwd)
        if project and project.is_set_up():
            self.write_journal()
            with suppress(OSError):
                self._journal(project, self._caller(client_name, session), request, reply, failed, is_proxied=True)

    def question_at_gate(self) -> tuple[str, str] | None:
        from waypost.loops.gates import question_at_gate

        with suppress(Refused, OSError):  # the reply has said so
            return question_at_gate(self._project) if self._project else None
        return None

    def write_journal(self) -> None:
        """Writing an entry takes as long as a look-up, so those entries wait for a quiet moment."""
        while self._unwritten:
            with suppress(OSError):  # a full disk must not turn an answer into a failure
                self._journal(*self._unwritten.pop(0))

    def _caller(self, client_name: str, session: str) -> Caller:
        """Always an agent. The name only labels journal entries."""
        client = next((name for name in TITLES if name in client_name.lower()), sanitize(client_name, 40) or "agent")
        marked = self._marked
        # A server outlives /clear, so the session in its environment is a guess, and a hook's word overrides it.
        inherited = marked.session if marked and marked.client == client else ""
        return Caller(False, client, session or (UNNAMED + inherited if inherited else self._made_up_session))

    def _greet(self, project: Project, caller: Caller, tool: str) -> str:
        """A client without hooks got no brief, so its first reply says that work is waiting."""
        if caller.session in self._hooked:
            return ""
        board = open_board(project, transcripts=True)
        hooked = self._hooked[caller.session] = bool(board.latest_session(caller.client, time.time() - _HOOK_WINDOW))
        task = None if hooked or tool == "resume" else likeliest(board.here())
        if not task or task.is_only_a_question() or caller.session.removeprefix(UNNAMED) in task.sessions:
            return ""
        return f'Unfinished work is waiting: "{one_line(task.title, 100)}". If the user wants it, call `resume`.\n\n'

    def _journal(
        self, project: Project, caller: Caller, request: str, reply: str, failed: bool, *, is_proxied: bool = False
    ) -> None:
        if is_proxied or not self._hooked.get(caller.session):
            author: dict[str, Any] = {"client": caller.client, "session": caller.session, "source": "call"}
            record(project, Event("tool", f"waypost {request}", exit=1 if failed else None, output=reply, **author))
        record_shown(project, f"tool {request.partition(' ')[0]}", reply, caller.client, caller.session)
