import datetime
import re
import subprocess

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.scratch import WAYPOST
from tests.team.mates import AN_AGENT, Mate, origin_for
from tests.team_rig import Running, Team, at_home
from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.team_server import Denied, TeamServer, fingerprint_of
from waypost.server import device_codes
from waypost.team.login import log_in


def asking(team, name="bo"):
    server = TeamServer(team.url, team.project)
    started = server.post("/login/start", {"name": name})
    return started["user_code"], lambda: server.post("/login/poll", {"device_code": started["device_code"]})["approved"]


def test_a_team_starts_from_one_admin_key_and_a_code(sqlite_team, repo):
    database = sqlite_team.running.database_url
    key = repo.run("server", "admin", "Bakery", "--name", "ana", "--database-url", database)
    assert "as ana (admin)" in repo.run("login", sqlite_team.url, "--project", "bakery", "--key", "-", stdin=key)
    repo.commit("Name the team server")
    repo.git("clone", ".", repo.root.parent / "bo")
    ana, bo = Mate(repo.root, repo.home), Mate(repo.root.parent / "bo", repo.home.parent / "bo's home")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([WAYPOST, "login"], cwd=bo.root, env=bo.env, **pipes) as waiting:
        try:
            ana.do("team approve", code=waiting.stderr.readline().split()[-1].lower(), name="bo", role="reader")
            assert "as bo (reader)" in waiting.communicate(timeout=30)[0]
        finally:
            waiting.kill()
    [kept] = bo.home.glob(".local/state/waypost/logins-1/*")
    assert kept.stat().st_mode & 0o777 == 0o600
    assert not any(b"wpk_" in file.read_bytes() for file in bo.root.rglob("*") if file.is_file())
    assert bo.is_clean()

    assert bo.do("logout").revoked
    assert not kept.exists()
    assert [(each.name, bool(each.revoked)) for each in ana.do("team keys").results] == [("ana", False), ("bo", True)]
    assert [each.action for each in ana.do("team log").results] == ["logout", "login.approve", "key.add"]
    with pytest.raises(Refused, match="only a person"):
        ana.do("team add-key", AN_AGENT, name="me")


def test_a_code_works_once_for_its_own_project_and_expires(team, monkeypatch):
    (code, is_approved), admin = asking(team), team.client("admin")
    for stranger in (team.client("member"), Team(team.running).client("admin")):
        with pytest.raises(Denied):
            stranger.post("/login/approve", {"code": code})
    with pytest.raises(Denied, match="unknown role"):
        admin.post("/login/approve", {"code": code, "role": "owner"})
    assert not is_approved()
    assert admin.post("/login/approve", {"code": code})["role"] == "member"
    assert is_approved()
    monkeypatch.setattr(device_codes, "LIFETIME", -1)
    late, is_approved = asking(team)
    for each in (code, late):
        with pytest.raises(Denied, match="no login"):
            admin.post("/login/approve", {"code": each})
    with pytest.raises(Denied, match="expired"):
        is_approved()


def test_the_page_approves_only_with_an_admin_key_and_shows_names_as_text(sqlite_team):
    (code, is_approved), member = asking(sqlite_team, "<script>bo"), sqlite_team.key()
    with httpx2.Client(base_url=sqlite_team.url, trust_env=False) as browser:
        assert "<form" in browser.get("/device").text
        for key, status in (("", 401), (member, 403), (Team(sqlite_team.running).key("admin"), 404)):
            reply = browser.post("/device", data={"code": code, "key": key})
            assert (reply.status_code, is_approved(), "wpk_" in reply.text) == (status, False, False)
        reply = browser.post("/device", data={"code": code, "key": sqlite_team.key("admin"), "role": "reader"})
    assert re.search(r"Let in &lt;script&gt;bo, .* as reader", reply.text)
    assert is_approved()


def test_a_changed_setting_sends_no_key_elsewhere(sqlite_team, repo, monkeypatch):
    ana = Mate.joining(sqlite_team, origin_for(sqlite_team, repo), "ana")
    config.save(Project(str(ana.root)), {"team.url": f"{sqlite_team.url}/elsewhere"})
    with pytest.raises(Refused, match="not logged in"):
        ana.sync()
    monkeypatch.setenv("WAYPOST_TEAM_KEY", sqlite_team.key("reader", "ci"))
    monkeypatch.setenv("WAYPOST_TEAM_URL", f"{sqlite_team.url.upper()}/")
    with pytest.raises(Refused, match="goes only to WAYPOST_TEAM_URL"):
        ana.sync()
    ana.git("checkout", ".")
    assert ana.do("team status").name == "ci"


def test_another_repository_cannot_borrow_the_login_until_a_person_says_so(sqlite_team, repo):
    origin_for(sqlite_team, repo).git("clone", ".", repo.root.parent / "other")
    other = Mate(repo.root.parent / "other", repo.home)
    with pytest.raises(Refused, match="this clone is not logged in"):
        other.sync()
    with at_home(other):
        log_in(Project(str(other.root)), "", "", "", lambda *_: pytest.fail("it asked for a second key"))
    assert other.do("team status").name == "ana"


def test_plain_http_is_for_loopback_only(repo):
    with pytest.raises(Refused, match="plain HTTP"):
        TeamServer("http://localhost.invalid", "shop")
    assert "in the clear" in repo.refusal("server", "--host", "server.invalid")


def test_a_certificate_must_be_trusted_or_pinned(tmp_path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=a"),
        datetime.date.today(),
    )
    years = (datetime.datetime(now.year + step, 1, 1) for step in (-1, 2))
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *years).sign(key, hashes.SHA256())
    pem = certificate.public_bytes(serialization.Encoding.PEM)
    secret = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "both.pem").write_bytes(pem + secret)
    with Running(f"sqlite:///{tmp_path}/team.db", ssl_certfile=tmp_path / "both.pem") as running:
        team = Team(running)
        access = (team.url, team.project, team.key())
        assert TeamServer(*access, fingerprint=fingerprint_of(pem.decode())).get("/me")["name"] == "ana"
        with pytest.raises(Refused, match="another certificate"):
            TeamServer(*access, fingerprint="0" * 64)
        with pytest.raises(Refused, match="certificate"):
            TeamServer(*access).get("/me")
