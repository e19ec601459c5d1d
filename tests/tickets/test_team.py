"""One credential on the team's server, and none on members' machines."""

import pytest

from tests.team_rig import Running, Team
from waypost.base.errors import Refused
from waypost.base.team_server import Denied
from waypost.server.trackers import trackers


@pytest.fixture(autouse=True)
def secret(scratch_environment, monkeypatch):
    monkeypatch.setenv("WAYPOST_SERVER_SECRET", "0123456789abcdef" * 2)


def asking(jira, **more):
    return {"tracker": "jira-dc", "url": jira.url, "project": "ABC", "id": "ABC-12"} | more


def test_members_use_the_credential_that_an_admin_shared(team, repo, do, jira):
    jira.pages["POST /rest/api/2/issue/ABC-12/comment"] = {}
    team.log_in(repo, "member")
    with pytest.raises(Refused, match="takes the admin role"):
        do("ticket share")
    team.log_in(repo, "admin", "root")
    assert not do("ticket share").offer.writes
    do("ticket disconnect", settings=True)

    team.log_in(repo, "member", "bo")
    assert "`waypost ticket connect team` uses it" in do("ticket status").render()
    assert do("ticket connect", tracker="team").credential == "team"
    assert do("ticket show", id="12", as_agent=True).title == "Fix login"
    assert jira.requests[-1][1]["Authorization"] == f"Bearer {jira.token}"
    assert not [file for file in repo.home.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()]
    with team.running.database.reading() as db:
        assert "s3cret" not in str(db.execute(trackers.select()).all())
    with pytest.raises(Refused, match="only for reading"):
        do("ticket comment", id="12", text="Fixed")

    team.log_in(repo, "admin", "root")
    do("ticket share", token=jira.token, writes=True)
    team.log_in(repo, "member", "bo")
    do("ticket comment", id="12", text="Fixed")
    with pytest.raises(Denied, match="takes the member role"):
        team.client("reader").post("/tickets/comment", asking(jira, text="No"))
    assert [body for _, body in jira.changes] == [{"body": "Fixed"}]
    log = [(each["name"], each["action"], each["subject"]) for each in team.client("admin").get("/audit")["entries"]]
    assert ("bo", "ticket.comment", "ABC-12") in log

    team.log_in(repo, "admin", "root")
    do("ticket share", stop=True)
    assert "no longer offers" in do("ticket status").problem


def test_the_server_asks_only_the_host_and_project_that_the_admin_gave(sqlite_team, jira, new_tracker):
    other, member = new_tracker(), sqlite_team.client()
    sqlite_team.client("admin").post("/tracker", asking(jira, secret=jira.token))

    with pytest.raises(Denied, match="with other settings"):
        member.post("/tickets/read", asking(jira, url=other.url))
    assert "shared only for ABC" in member.post("/tickets/read", asking(jira, id="HR-1"))["missing"]
    with pytest.raises(Denied, match="holds no credential"):
        Team(sqlite_team.running).client().post("/tickets/read", asking(jira))
    with sqlite_team.running.database.writing() as db:
        db.execute(trackers.update().where(trackers.c.project_id == sqlite_team.project_id).values(url=other.url))
    with pytest.raises(Denied, match="cannot open the credential"):
        member.post("/tickets/read", asking(jira, url=other.url))
    assert other.requests == jira.requests == []


def test_replicas_share_a_secret_that_is_not_in_the_database(server_on_postgres, jira, monkeypatch):
    team = Team(server_on_postgres)
    admin = team.client("admin")
    admin.post("/tracker", asking(jira, secret=jira.token))
    with Running(server_on_postgres.database_url) as replica:
        team.url = replica.url
        member = team.client()
        assert member.post("/tickets/read", asking(jira))["ticket"]["title"] == "Fix login"
        monkeypatch.delenv("WAYPOST_SERVER_SECRET")
        with pytest.raises(Denied, match="cannot open the credential"):
            member.post("/tickets/read", asking(jira))
        member.close()
    with pytest.raises(Denied, match="Start each replica with the same WAYPOST_SERVER_SECRET"):
        admin.post("/tracker", asking(jira, secret=jira.token))


def test_a_server_on_sqlite_makes_its_own_secret(sqlite_team, repo, jira, monkeypatch):
    monkeypatch.delenv("WAYPOST_SERVER_SECRET")
    admin = sqlite_team.client("admin")
    admin.post("/tracker", asking(jira, secret=jira.token))
    assert admin.post("/tickets/read", asking(jira))["ticket"]["title"] == "Fix login"
    assert (repo.home / ".local/state/waypost/server-secret").stat().st_mode & 0o077 == 0
