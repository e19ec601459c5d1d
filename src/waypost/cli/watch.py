"""`waypost watch`: keeping the index and `status.md` up to date, and taking requests, until it is stopped."""

from __future__ import annotations

import json
import os
import time

from waypost.base.budget import counted
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.files import names_in
from waypost.base.project import REQUESTS, Project
from waypost.base.redact import printable
from waypost.base.result import Result
from waypost.cli.progress import ProgressBar
from waypost.code.index.keeper import Keeper
from waypost.gateway.admission import admit
from waypost.handoff.brief import brief_of, publish
from waypost.handoff.opening import open_board
from waypost.operations.spec import ANYONE, Call, operation

_TO_SETTLE = 0.3
"""A file is empty between its making and its writing, and an empty one is a request."""
_BETWEEN_BRIEFS = 2.0
_LONGEST_WITHOUT_A_BRIEF = 30.0


@operation(callers=ANYONE)
def watch(call: Call) -> Result:
    """Keep the code index and status.md up to date, and answer .waypost/in/, until stopped.

    Example: waypost watch
    """
    project, as_json = call.project, call.wants_json
    project.open_for_requests()
    bar = ProgressBar()
    keeper = Keeper(project, bar.show)
    with bar:
        keeper.tend()
    files = keeper.ask(lambda index: index.catalog.size()[0])
    started = f"Watching {counted(files, 'file')}. Ctrl-C stops it."
    print(json.dumps({"watching": files}) if as_json else started, flush=True)
    written, is_behind = -_LONGEST_WITHOUT_A_BRIEF, False
    while os.path.isdir(project.root):
        for name in _take_requests(project):
            news = f"{time.strftime('%H:%M:%S')} took the request {printable(name)}"
            print(json.dumps({"request": name}) if as_json else news, flush=True)
        if updated := keeper.tend():
            news = f"{time.strftime('%H:%M:%S')} {counted(updated, 'file')} updated"
            print(json.dumps({"updated": updated}) if as_json else news, flush=True)
        is_behind |= bool(updated)
        if time.monotonic() - written > (_BETWEEN_BRIEFS if is_behind else _LONGEST_WITHOUT_A_BRIEF):
            publish(project, brief_of(open_board(project, transcripts=True)))
            written, is_behind = time.monotonic(), False
    raise Refused("the project's folder is gone.")


def _take_requests(project: Project) -> list[str]:
    """With an agent's authority, whoever started the watch."""
    try:
        is_waiting = names_in(os.path.join(project.root, REQUESTS))
        return admit(project, Caller(False, "agent"), settled_for=_TO_SETTLE) if is_waiting else []
    except (Refused, OSError):  # the index is still worth keeping
        return []
