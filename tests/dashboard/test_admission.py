"""Who may ask the dashboard for what, over plain HTTP."""

import httpx2
import pytest
from starlette.exceptions import HTTPException

from tests.dashboard.running import Dashboard
from tests.loops.shop import eventually
from tests.scratch import AGENT
from waypost.dashboard.admission import Admission
from waypost.dashboard.desk import OFFERED
from waypost.dashboard.views import VIEWS
from waypost.operations.spec import ANYONE
from waypost.operations.table import load


def client(dashboard, **headers):
    headers = {"Authorization": f"Bearer {dashboard.token}"} | headers
    return httpx2.Client(base_url=dashboard.origin, headers=headers, timeout=30)


def stored(repo):
    """Caches and the journal's intake go on under any reader."""
    files = (file for file in repo.root.rglob("*") if file.is_file())
    skipped = ("cache", "journal.db", "queue", "app.db", "-shm")
    return {file: file.read_bytes() for file in files if not any(part in str(file) for part in skipped)}


def test_data_needs_the_token_and_our_own_host_and_origin(dashboard):
    requests = [("GET", f"/view{path}") for path in VIEWS] + [("GET", "/counts"), ("GET", "/events")]
    requests += [("POST", f"/run/{name}") for name in OFFERED] + [("POST", "/session")]
    for headers, status in (
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer guessed"}, 401),
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
    ):
        with client(dashboard, **headers) as stranger:
            assert {stranger.request(*each).status_code for each in requests} == {status}, headers
    frame = httpx2.get(dashboard.address)
    assert "storefront" not in frame.text and "set-cookie" not in frame.headers
    assert "default-src 'none'" in frame.headers["content-security-policy"]
    assert "unsafe" not in frame.headers["content-security-policy"]
    with client(dashboard) as user:
        assert "Add VAT" in user.get("/view/").text
        assert "a script cannot pass" in user.post("/run/loop approve", json={}).json()["error"]
        assert "unknown action" in user.post("/run/uninstall", json={}).json()["error"]
        assert user.post("/run/remember", json={"text": "x" * 2_000_000}).status_code == 413
        assert "must be text" in user.post("/run/remember", json={"text": 3}).json()["error"]
        assert "outside the project" in user.get("/view/code/symbols?file=../home/.gitconfig").text
        for query in ("page=999", "page=-1", "page=²", "id=zz", "q=%00%22", "line=99999&file=shop/cart.py"):
            assert all("this is a bug" not in user.get(f"/view{path}?{query}").text.lower() for path in VIEWS), query


def test_the_address_that_a_browser_is_started_with_works_once():
    admission = Admission(4747)
    invitation = admission.address_for_one_visit().rpartition("=")[2]
    assert invitation not in admission.address
    assert admission.token_for(invitation) in admission.address
    for again in (invitation, ""):
        with pytest.raises(HTTPException):
            admission.token_for(again)


def test_read_only_changes_nothing(storefront):
    proposal = storefront.json("review", "list")["results"][-1]["id"]
    storefront.replace(f".git/waypost/proposals/{proposal}", '"at": 1', '"at": ')  # long enough ago to be trashed
    before = stored(storefront)
    with Dashboard(storefront, "--read-only") as dashboard, client(dashboard) as user:
        assert all("cannot be shown" not in user.get(f"/view{path}").text for path in VIEWS)
        assert all("--read-only" in user.post(f"/run/{name}", json={}).json()["error"] for name in OFFERED)
        assert user.get("/errors.js").status_code == 404
    assert stored(storefront) == before


@pytest.mark.parametrize("starter", [AGENT, {"CLAUDECODE": "1"}, {"WAYPOST_CALLER": ""}])
def test_started_by_no_person_it_only_proposes(storefront, starter):
    with Dashboard(storefront, env=starter) as dashboard, client(dashboard) as agent:
        for name in (name for name in OFFERED if load(name).callers != ANYONE):
            assert "only a person" in agent.post(f"/run/{name}", json={}).json()["error"]
        assert agent.post("/run/remember", json={"text": "Tax is 20%"}).json()["result"]["status"] == "proposed"
        assert "An agent's authority" in agent.get("/counts").text
    assert "only an agent's authority" in dashboard.complaints
    assert storefront.json("loop", "status")["state"] == "waiting"


def test_ctrl_c_stops_it_while_an_action_runs(repo):
    repo.remember("Totals are slow to test", "--test", "touch begun; sleep 600")
    with Dashboard(repo) as dashboard, client(dashboard) as user:
        with pytest.raises(httpx2.ReadTimeout):
            user.post("/run/verify", json={"deep": True}, timeout=0.2)
        eventually((repo.root / "begun").exists)
        assert "<progress" in user.get("/view/actions").text
        assert "still running" in user.post("/run/verify", json={}).json()["error"]
    assert dashboard.process.returncode == 0


def test_a_port_in_use_is_named(dashboard):
    assert "Choose another with --port" in dashboard.repo.refusal("ui", "--port", dashboard.origin.rpartition(":")[2])
