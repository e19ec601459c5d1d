"""Time what a tracker adds to the brief and to review, and the ticket commands, against a mock that answers at once.

Usage: scripts/benchmark tickets
"""

import json
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from handoff import WAYPOST, Bench

RUNS = 21
TICKET = {"title": "Totals leave out the tax", "type": "bug", "status": "open", "description": "It is wrong. " * 200}


class Tracker(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(TICKET).encode())

    def log_message(self, *_):
        pass


def time_readers(bench, when):
    bench.report(f"resume, {when}", None, lambda _: ([WAYPOST, "resume"],))
    bench.report(f"hook, a session's start, {when}", None, lambda run: bench.hook("SessionStart", f"{when}{run}"))
    bench.report(f"review list, 20 proposals, {when}", None, lambda _: ([WAYPOST, "review", "list"],))


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Tracker)
    Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, RUNS)
        bench.call(["git", "branch", "--move", "fix/ABC-12-tax"])
        for _ in range(20):
            bench.call([WAYPOST, "propose", bench.sentence()])
        time_readers(bench, "no tracker")
        bench.call([WAYPOST, "ticket", "connect", "http", "--url", f"http://127.0.0.1:{server.server_port}"])
        time_readers(bench, "a tracker")
        bench.report("ticket show", None, lambda _: ([WAYPOST, "ticket", "show"],))
        bench.call([WAYPOST, "config", "branch.rule", "block"])
        bench.report("branch check", None, lambda _: ([WAYPOST, "branch", "check"],))


if __name__ == "__main__":
    main()
