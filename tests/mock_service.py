"""A stand-in for a model provider, a forge or a tracker."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


class Mock:
    """A service on loopback. `answer` takes a request's path and body, and gives a reply's body, status and headers."""

    def __init__(self):
        self.requests, self.answer, self.method = [], None, ""
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                mock.requests.append((self.path, self.headers, body))
                mock.method = self.command
                if (answer := mock.answer(self.path, body)) is None:
                    return  # the connection drops
                reply, status, headers = answer if isinstance(answer, tuple) else (answer, 200, {})
                self.send_response(status)
                for each in headers.items():
                    self.send_header(*each)
                self.end_headers()
                self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

            do_POST = do_PUT = do_PATCH = do_GET

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()
