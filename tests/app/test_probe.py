import gzip
import ssl
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import httpx2
import pytest

from waypost.app.client import Reply
from waypost.app.recording import Run, keep
from waypost.app.secrecy import Secrets
from waypost.base.project import Project


def findings(repo, *arguments, status=1):
    results = repo.json("app", "test", *arguments, status=status)["results"]
    return [(each["severity"], each["rule"], each["message"]) for each in results]


def test_a_sound_page_has_no_findings(repo, api):
    assert findings(repo, "/about", "--xss", status=0) == []


def test_findings_come_by_severity_and_name_the_reflected_parameter(repo, api):
    found = findings(repo, "/search?q=boots&sort=new", "--xss")
    assert [each for each in found if each[0] == "high"] == found[:1]
    assert found[0] == ("high", "reflected-xss", "`q` comes back as unescaped HTML")
    assert ("medium", "missing-header", "Content-Security-Policy") in found
    assert ("low", "version-leak", "x-powered-by: 'Shop/2.4.1'") in found
    assert "Strict-Transport" not in str(found)


def test_an_sql_error_is_found_in_a_200_and_json_is_no_page(repo, api):
    found = findings(repo, "/stock?item=o'", "--xss")
    assert [each[:2] for each in found] == [("high", "sql-error"), ("low", "missing-header")]


def test_a_server_error_is_proposed_once_for_its_route(repo, api):
    assert [each[1] for each in findings(repo, "/orders/1")[:2]] == ["server-error", "stack-trace"]
    (proposal,) = repo.json("review", "list")["results"]
    assert proposal["text"] == "`GET /orders/{order_id}` answers 500 with `ZeroDivisionError` on the running app."

    repo.run("review", "reject", proposal["id"])
    assert repo.json("app", "test", "/orders/01", status=1)["proposed"] == []


def test_the_stack_trace_of_express_is_found(repo, site):
    assert any(rule == "stack-trace" and "JavaScript" in message for _, rule, message in findings(repo, "/api/total"))
    assert "gave no reply" in repo.refusal("app", "test", "/hangup")


@pytest.mark.parametrize(
    ("path", "timeout", "warning"),
    [("/export?size=20000&pause=0.001", 20, "first 1 MB"), ("/export?size=1&pause=0.05", 0.5, "had not ended")],
)
def test_a_reply_without_an_end_is_cut_short(repo, api, path, timeout, warning):
    assert warning in repo.json("app", "test", path, "--timeout", timeout, status=1)["warnings"][0]


def test_history_is_searched_without_a_request_and_holds_no_secret(repo, api, stored):
    said = repo.run("app", "test", "/me?session=plumjam", "--cookie", "sid=gingersnap; a=1", "--token", "marmalade")
    repo.run("app", "test", "/health")
    api.requests()

    (found,) = repo.json("app", "history", "next", "200")["results"]
    assert found["url"].endswith("/me?session=[redacted]")
    assert api.requests() == []
    for secret in ("plumjam", "gingersnap", "marmalade", "freshlybaked"):
        assert secret not in said
        assert secret.encode() not in stored()


class Packed(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(gzip.compress(b'[{"item":"boots"}' + b',{"item":"hat"}' * 200_000 + b"]"))


def test_over_https_hsts_is_expected_and_a_packed_reply_is_bounded(repo, tmp_path):
    pem = tmp_path / "own.pem"
    making = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost"
    subprocess.run([*making.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), Packed) as app:
        app.socket = context.wrap_socket(app.socket, server_side=True)
        Thread(target=app.serve_forever, args=[0.02]).start()
        try:
            result = repo.json("app", "test", f"https://127.0.0.1:{app.server_port}/", status=1)
        finally:
            app.shutdown()
    assert result["results"][0]["message"] == "Strict-Transport-Security"
    assert result["body"].startswith('[{"item":"boots"}')
    assert result["warnings"] == ["only the first 1 MB of the reply was read"]


def test_routes_that_look_alike_are_each_proposed(repo):
    failed = [Reply("GET", httpx2.URL(f"http://localhost{path}"), 500) for path in ("/a/lines", "/a", "/b", "/b")]
    run = Run([])
    keep(Project(str(repo.root)), "person", "sweep", failed, Secrets(), run)
    assert len(run.proposed) == 3
