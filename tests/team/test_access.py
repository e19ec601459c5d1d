import re

import httpx2
import pytest
from starlette.routing import Route

from tests.team_rig import Running, Team
from waypost.base.team_server import Denied, TeamServer
from waypost.server.limits import Limits

PROJECT = "/v1/projects/{project}"
OPEN = {"/health", "/device", f"{PROJECT}/login/start", f"{PROJECT}/login/poll"}


@pytest.fixture(scope="module")
def http():
    with httpx2.Client(trust_env=False) as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_every_route_refuses_a_missing_revoked_or_other_projects_key(team, http):
    revoked = team.key("admin")
    TeamServer(team.url, team.project, revoked).post("/logout")
    wrong = [({}, 401), (bearer("wpk_0"), 401), (bearer(revoked), 401), (bearer(Team(team.running).key("admin")), 403)]
    guarded = [route for route in team.running.app.routes if route.path not in OPEN]
    assert len(guarded) > 5
    for route in guarded:
        assert isinstance(route, Route), "a mount would hide its routes from this test"
        assert route.path.startswith(PROJECT) or route.path == "/metrics"
        url = team.url + re.sub(r"\{.*?\}", "1", route.path.replace("{project}", team.project))
        for method in route.methods or ("GET", "POST", "DELETE"):
            for headers, status in wrong:
                reply = http.request(method, url, headers=headers, json={})
                assert reply.status_code == (401 if route.path == "/metrics" else status), (method, route.path)


def test_a_revoked_key_stops_at_once_and_the_log_tells_the_story(team):
    admin = team.client("admin", "root")
    made = admin.post("/keys", {"name": "bo", "role": "Reader"})
    bo = TeamServer(team.url, team.project, made["token"])
    assert bo.get("/me") == {"id": made["id"], "name": "bo", "role": "reader"}
    with pytest.raises(Denied, match="takes the admin role"):
        bo.post("/keys", {"name": "bo", "role": "admin"})
    with pytest.raises(Denied, match="no key in use"):
        Team(team.running).client("admin").post("/keys/revoke", {"key": made["id"]})
    admin.post("/keys/revoke", {"key": "bo"})
    with pytest.raises(Denied, match="revoked"):
        bo.get("/me")
    story = [(each["name"], each["action"]) for each in reversed(admin.get("/audit")["entries"])]
    assert story == [("root", "key.add"), ("bo", "refused"), ("root", "key.revoke"), ("bo", "refused")]
    assert admin.get("/audit", limit=1)["omitted"] == 3


def test_no_table_holds_a_token(team):
    from waypost.server.tables import metadata

    token = team.client("admin").post("/keys", {"name": "bo"})["token"]
    with team.running.database.reading() as db:
        stored = str([db.execute(table.select()).all() for table in metadata.sorted_tables])
    assert "'bo'" in stored
    assert token[4:] not in stored


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"name": "a\\u0000"}', b'{"name": "\\ud800"}', b'{"name": "a", "role": "x"}', b"[" * 99_999]
)
def test_bad_input_is_refused_with_its_cause(sqlite_team, http, body):
    reply = http.post(f"{sqlite_team.base}/keys", headers=bearer(sqlite_team.key("admin")), content=body)
    assert reply.status_code == 400
    assert re.match(r"name: |the body: |unknown role", reply.json()["error"])


def test_rate_and_size_are_limited(tmp_path, http):
    with Running(f"sqlite:///{tmp_path}/team.db", Limits(requests=3, keyless_requests=2, body=100)) as running:
        team = Team(running)
        ana, bo = bearer(team.key("admin")), bearer(team.key())
        assert http.post(f"{team.base}/keys", headers=ana, content=b" " * 101).status_code == 413
        assert http.post(f"{team.base}/keys", headers=ana, content=iter([b" " * 60] * 2)).status_code == 413
        replies = [http.get(f"{team.base}/me", headers=each) for each in (ana, ana, {}, {}, {}, bo)]
    assert [reply.status_code for reply in replies] == [200, 429, 401, 401, 429, 200]
    assert 0 < int(replies[1].headers["retry-after"]) <= 20


def test_health_tells_nothing_and_metrics_name_no_project(team, http, monkeypatch):
    assert http.get(f"{team.url}/health").json() == {"ok": True}
    team.client().get("/me")
    monkeypatch.setenv("WAYPOST_METRICS_TOKEN", "for-prometheus")
    text = http.get(f"{team.url}/metrics", headers=bearer("for-prometheus")).text
    assert 'waypost_requests_total{route="me",status="200"}' in text
    assert team.project not in text
