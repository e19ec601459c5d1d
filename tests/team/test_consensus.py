import pytest

from tests.team.machines import Machine, remote_of
from tests.team_rig import Team
from waypost.base.team_server import Denied

REPORT = {"checkout": "a" * 16, "branch": "main", "commit": "b" * 40, "sheet": {"verdicts": {"stale": "c" * 12 + " "}}}


@pytest.fixture
def machines(repo, sqlite_team):
    repo.write("upload.py", "RETRIES = 3\n")
    repo.commit("Retry")
    remote = remote_of(repo)
    ana, bo = Machine.clone(remote, "ana"), Machine.clone(remote, "bo")
    sqlite_team.log_in(ana, name="ana")
    sqlite_team.log_in(bo, name="bo")
    return ana, bo


def heard(machine, key):
    machine.do("sync")
    found = machine.do("memory show", id=key).consensus
    return {(branch.branch, each.holder): each.status for branch in found for each in branch.results}


def test_each_machine_tells_what_it_found_at_its_commit_and_keeps_its_own_verdict(machines):
    ana, bo = machines
    key = ana.do("remember", text="RETRIES is 3", path="upload.py").id
    ana.do("sync")
    bo.write("upload.py", "RETRIES = 5\n")
    bo.commit("Retry more")
    assert heard(bo, key) == heard(ana, key) == {("main", "ana"): "verified", ("main", "bo"): "recheck"}
    shown = ana.do("memory show", id=key)
    assert "1 of 2 verifies it on main" in shown.render()
    assert f"recheck at {bo.git('rev-parse', 'HEAD')[:10]}: bo" in shown.render()
    assert (shown.status, bo.do("memory show", id=key).status) == ("verified", "recheck")

    bo.do("memory confirm", id=key)
    assert ("main", "ana") not in heard(bo, key)


def test_uncommitted_work_never_speaks_for_a_commit(machines):
    ana, _ = machines
    key = ana.do("remember", text="RETRIES is 3", path="upload.py").id
    ana.write("upload.py", "RETRIES = 5\n")
    assert heard(ana, key) == {}
    ana.git("checkout", "upload.py")
    ana.write("cart.py", "unrelated = 1\n")
    assert heard(ana, key) == {("main", "ana"): "verified"}
    ana.write("upload.py", "RETRIES = 5\n")
    assert heard(ana, key) == {("main", "ana"): "verified"}
    ana.git("switch", "-c", "more")
    ana.commit("Retry more")
    assert heard(ana, key) == {("main", "ana"): "verified", ("more", "ana"): "recheck"}


def test_a_command_counts_only_if_it_ran_on_the_commits_files(machines):
    ana, _ = machines
    flag = ana.write("flag", "")
    key = ana.do("remember", text="The flag is there", path="upload.py", check="test -e flag").id
    flag.unlink()
    assert heard(ana, key) == {}
    ana.do("verify")
    assert heard(ana, key) == {("main", "ana"): "stale"}


def test_the_server_keeps_the_latest_report_of_each_checkout(team):
    ana, reader = team.client(), team.client("reader")
    for number in (*range(27), 26):
        ana.post("/verdicts", REPORT | {"checkout": f"{number:016}"})
    [branch] = reader.get("/verdicts", branches="main other")["branches"]
    assert (len(branch["reports"]), branch["omitted"], branch["reports"][0]["checkout"]) == (25, 2, f"{26:016}")
    sheet = f"/verdicts/{branch['reports'][0]['sheet']}"
    assert reader.get(sheet) == REPORT["sheet"]
    assert Team(team.running).client().get(sheet) == {"verdicts": {}}
    with pytest.raises(Denied, match="member role"):
        reader.post("/verdicts", REPORT)
