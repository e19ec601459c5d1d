"""Starting the dashboard, and stopping it."""

from __future__ import annotations

import gc
import os
import sys
import webbrowser
from contextlib import suppress
from threading import Thread

from waypost.base.caller import Caller
from waypost.base.listening import listen, web_server
from waypost.dashboard.admission import Admission
from waypost.dashboard.desk import Desk
from waypost.dashboard.routes import application
from waypost.operations.spec import Call
from waypost.operations.warmth import keep_warm

_BETWEEN_COLLECTIONS = 100_000
"""Allocations. With every memory in hand, the usual 700 would spend half of a view's time collecting."""


def serve(call: Call, port: int, *, opens_a_browser: bool, read_only: bool) -> None:
    project, listener = call.project, listen(port)
    # Whoever starts it reads its token, so it can have no more authority than they do.
    caller = Caller(True, "person", presence="dashboard") if call.caller.is_person else call.caller
    desk = Desk(Call(caller, project.root, found=project, only_looks=read_only))
    admission = Admission(listener.getsockname()[1])
    server = web_server(application(desk, admission), log_level="critical")
    print(admission.address, flush=True)
    limited = "This has only an agent's authority, since no person started it. " * (not caller.is_person)
    print(f"{limited}Ctrl-C stops the dashboard.", file=sys.stderr, flush=True)
    gc.set_threshold(_BETWEEN_COLLECTIONS)
    if project.is_set_up():
        keep_warm(project)
    if opens_a_browser:
        Thread(target=webbrowser.open, args=[admission.address_for_one_visit()], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run([listener])
    os._exit(0)  # an action may be under way, and every store is safe to leave at any moment
