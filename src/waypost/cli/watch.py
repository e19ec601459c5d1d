"""`waypost watch`: keeping the index and `status.md` up to date until it is stopped."""

from __future__ import annotations

import json
import os
import time

from waypost.base import config
from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.cli.progress import ProgressBar
from waypost.code.index.keeper import Keeper
from waypost.handoff.brief import brief_of, publish
from waypost.handoff.opening import open_board
from waypost.operations.spec import Call

_BETWEEN_BRIEFS = 2.0
_LONGEST_WITHOUT_A_BRIEF = 30.0


def watch(call: Call, *, as_json: bool) -> int:
    project = call.project
    config.load(project)
    bar = ProgressBar()
    keeper = Keeper(project, bar.show)
    with bar:
        keeper.tend()
    files = keeper.ask(lambda index: index.catalog.size()[0])
    started = f"Watching {counted(files, 'file')}. Ctrl-C stops it."
    print(json.dumps({"watching": files}) if as_json else started, flush=True)
    written, is_behind = -_LONGEST_WITHOUT_A_BRIEF, False
    while os.path.isdir(project.root):
        if updated := keeper.tend():
            news = f"{time.strftime('%H:%M:%S')} {counted(updated, 'file')} updated"
            print(json.dumps({"updated": updated}) if as_json else news, flush=True)
        is_behind |= bool(updated)
        if time.monotonic() - written > (_BETWEEN_BRIEFS if is_behind else _LONGEST_WITHOUT_A_BRIEF):
            publish(project, brief_of(open_board(project, transcripts=True)))
            written, is_behind = time.monotonic(), False
    raise Refused("the project's folder is gone.")
