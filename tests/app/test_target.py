import json
import socket
import time

import pytest

from tests.scratch import AGENT
from waypost.app.ports import configured_port
from waypost.app.target import aim, looks_destructive
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.redact import redact

PERSON, AN_AGENT = Caller(True, "person"), Caller(False, "claude")
COMPOSE = "services:\n  db:\n    image: postgres\n    ports: ['5432:5432']\n  web:\n    build: .\n    ports:\n      - "


@pytest.fixture
def project(tmp_path):
    (tmp_path / ".waypost/pages").mkdir(parents=True)
    return Project(str(tmp_path))


@pytest.mark.parametrize(
    ("file", "text", "port"),
    [
        (".waypost/pages/run.md", "Postgres is on localhost:5432.\nOpen http://localhost:8123/.", 8123),
        (".waypost/pages/run.md", "**Port:** 8124", 8124),
        (".env", '\ufeffDB_PORT=5432\r\n# PORT=1000\r\nPORT="8125"\r\n', 8125),
        (".env", "DB_PORT=5432\nPORT=99999\n", 0),
        ("compose.yaml", COMPOSE + "127.0.0.1:8126:80\n", 8126),
        ("docker-compose.yml", COMPOSE + "${WEB:-8127}:80\n", 8127),
        ("compose.yml", COMPOSE + "{target: 80, published: 8128}\n", 8128),
        ("compose.yml", "services: [", 0),
        ("package.json", '{"scripts": {"dev": "next dev -p 8129"}}', 8129),
        ("package.json", '{"scripts": {"dev": "vite"}}', 0),
        ("Makefile", "db:\n\tpg --port 5432\ndev: db\n\techo\n\tuvicorn shop:app --port 8130\n", 8130),
        ("Procfile", "web: gunicorn -b :8131 shop:app", 8131),
    ],
)
def test_the_port_is_one_that_the_project_states(project, tmp_path, file, text, port):
    (tmp_path / file).write_bytes(text.encode())
    assert configured_port(project) == (port, file * bool(port))


@pytest.mark.parametrize(
    ("caller", "url", "remote", "cause"),
    [
        (PERSON, "http://shop.invalid/", False, "add --remote"),
        (PERSON, "localhost.invalid:8123/x", False, "add --remote"),
        (PERSON, "http://localhost:8123@shop.invalid/", False, "name or a password"),
        (PERSON, "file:///etc/hostname", False, "not an HTTP URL"),
        (PERSON, "http://localhost:99999/", False, "not an HTTP URL"),
        (AN_AGENT, "http://shop.invalid:8123/", False, "only the project's own app"),
        (AN_AGENT, "http://shop.invalid/", True, "only a person"),
        (AN_AGENT, "http://localhost:8124/", False, "the project's app is http://localhost:8123"),
    ],
)
def test_a_refusal_comes_before_any_look_up_or_connection(project, tmp_path, monkeypatch, caller, url, remote, cause):
    (tmp_path / ".waypost/config.toml").write_text("app.port = 8123")
    (tmp_path / ".env").write_text("PORT=8124")
    for name in ("socket", "getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("it reached for the network"))
    with pytest.raises(Refused, match=cause):
        aim(project, caller, [url], remote=remote)


def test_a_person_with_the_flag_may_aim_at_another_host(project):
    assert aim(project, PERSON, ["https://shop.invalid/a"], remote=True)[0].origin == "https://shop.invalid"


def test_without_a_stated_port_none_is_guessed(project):
    with pytest.raises(Refused, match=r"config app\.port"):
        aim(project, PERSON, ["/health"])


def test_a_dead_server_is_named_with_the_source_of_its_port(repo):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        assert f"nothing is listening at http://127.0.0.1:{port}" in repo.refusal("app", "test", f"127.0.0.1:{port}")


def test_the_app_is_found_on_ipv6(repo, api_on_ipv6):
    # Its number is ours on IPv4 too, where nothing listens.
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", api_on_ipv6.port))
        assert repo.json("app", "test", "/health", env=AGENT)["status"] == 200


def test_neither_a_redirect_nor_a_proxy_variable_leads_elsewhere(repo, api, bystander):
    proxies = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), bystander.url)
    reply = repo.json("app", "test", f"/moved?to={bystander.url}/", env=AGENT | proxies)
    assert (reply["status"], reply["location"]) == (307, f"{bystander.url}/")
    assert not bystander.was_reached()


def test_over_mcp_an_agent_may_send_any_method_but_only_to_its_app(repo, api, server, bystander, stored):
    def run(operation, **arguments):
        return server.call("run", operation=operation, arguments=arguments)

    assert "  200 in" in run("app test", url="/orders/7", method="delete", cookie="sid=gingersnap")
    assert "only the project's own app" in run("app test", url=bystander.url)
    assert "only a person" in run("app sweep", unsafe=True)
    assert "only a person" in run("app errors", listen=True)
    assert api.requests() == ["DELETE /orders/7"]
    assert not bystander.was_reached()
    assert b"gingersnap" not in stored()


def test_the_gateway_sends_only_safe_methods(repo, api):
    repo.session("a").edit(".waypost/in/look", "app test /health\napp test /orders/7 DELETE")
    answer = repo.root / ".waypost/out/look.json"
    while json.loads(answer.read_text())["state"] == "running":
        time.sleep(0.05)
    assert [each["ok"] for each in json.loads(answer.read_text())["results"]] == [True, False]
    assert api.requests() == ["GET /health"]


def test_the_journal_keeps_no_cookie_from_a_command_line():
    assert (
        redact("waypost app sweep --cookie 'sid=abc; b=c' --diff") == "waypost app sweep --cookie '[redacted]' --diff"
    )
    assert redact("waypost app test / --cookie=sid=abc") == "waypost app test / --cookie=[redacted]"


def test_links_that_log_out_or_delete_are_known_in_any_spelling():
    assert all(map(looks_destructive, ["/auth/sign_out", "Log out", "/deleteUser/3", "/a?action=REMOVE", "/doLogout"]))
    assert not any(map(looks_destructive, ["/blog/outline", "/deleted-items", "/catalog-offers", "/login"]))
