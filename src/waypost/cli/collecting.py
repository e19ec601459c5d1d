"""`waypost app errors --listen`: taking errors from the user's own browser, until it is stopped."""

from __future__ import annotations

import json

from starlette.applications import Starlette

from waypost.app.browser_errors import BrowserError
from waypost.app.collector import SCRIPT, app_to_collect_from, collector_routes
from waypost.base.listening import LOOPBACK, listen, web_server
from waypost.base.record import plain
from waypost.operations.app import COLLECTOR_PORT
from waypost.operations.spec import Call


def collect(call: Call, port: int | None) -> int:
    project, as_json = call.project, call.wants_json

    def show(error: BrowserError) -> None:
        print(json.dumps(plain(error)) if as_json else error.render(), flush=True)

    app_to_collect_from(project)
    app = Starlette(routes=collector_routes(project, show))
    listener = listen(COLLECTOR_PORT if port is None else port)
    url = f"http://{LOOPBACK}:{listener.getsockname()[1]}{SCRIPT}"
    advice = f'<script src="{url}"></script>\nPut that line first in your page, in development only. Ctrl-C stops this.'
    print(json.dumps({"script": url}) if as_json else advice, flush=True)
    web_server(app).run([listener])
    return 0
