"""Answering the gateway's requests as context."""

from __future__ import annotations

import time

from waypost.base.budget import clip
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import ANSWERS, REQUESTS, Project
from waypost.gateway import answers
from waypost.gateway.admission import admit

_PATIENCE, _TURN = 6, 0.002
_LIMIT = 6_000
"""With the notes on a file, this keeps below the 10,000 characters at which Claude Code cuts a hook's context."""


def answers_for(project: Project, caller: Caller, paths: list[str], *, waits: bool) -> str:
    """`paths` were just written. Another process may have taken those already, and their answers are told too."""
    written = [path.removeprefix(f"{REQUESTS}/") for path in paths if path.startswith(f"{REQUESTS}/")]
    try:
        names = list(dict.fromkeys([*admit(project, caller, written=written), *map(answers.name_of, written)]))
    except Refused as error:
        return f"Waypost: {error}" * bool(written)
    deadline, told = time.monotonic() + _PATIENCE, []
    for name in names * waits:
        while (answer := answers.stored(project, name)) and answer.state == answers.RUNNING:
            if answer.is_background or time.monotonic() > deadline:
                break
            time.sleep(_TURN)
        if answer:
            text = clip(answer.text, max(_LIMIT // len(names) - 2 * len(name) - 80, 100))
            whole = f"\n(All of it is in {ANSWERS}/{name}.txt.)" * (text != answer.text)
            told.append(f"Waypost answers {name}:\n{text}{whole}")
    return "\n\n".join(told)
