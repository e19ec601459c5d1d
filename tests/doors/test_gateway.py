"""Requests in `.waypost/in/`."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.loops.shop import eventually
from tests.scratch import WAYPOST, Repo
from waypost.operations.spec import ANYONE
from waypost.operations.table import NAMES, load


def ask(repo, name, request=""):
    return repo.session("a").edit(f".waypost/in/{name}", request if isinstance(request, str) else json.dumps(request))


def answer(repo, name):
    file = repo.root / f".waypost/out/{name}.json"
    return json.loads(file.read_text()) if file.exists() else {"state": None}


def proposals(repo):
    return [each["text"] for each in repo.json("review", "list")["results"]]


@pytest.mark.parametrize(
    ("name", "request_", "expected"),
    [
        ("status", "", "Tasks on main"),
        ("Memory-List.txt", "\n", "Nothing found"),
        ("q.txt", "\ufeff\r\nwaypost search total --limit 1\r\n", "cart.py"),
        ("q.json", {"command": "symbols", "arguments": {"file": "cart.py"}}, "total"),
        ("q", {"Operation": "grep sum"}, "return sum(prices)"),
        ("q", "search --help", "--limit"),
        ("help", "", "diff: Show"),
    ],
)
def test_each_form_is_answered_as_context_and_in_a_file(repo, name, request_, expected):
    assert expected in ask(repo, name, request_)
    assert expected in repo.read(f".waypost/out/{name.partition('.')[0]}.txt")
    assert not (repo.root / ".waypost/in" / name).exists()
    assert repo.git("status", "--porcelain") == ""
    assert repo.session("a").read("cart.py") == ""


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("serach total", "Did you mean 'search'"),
        ('{"command": ', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ({"command": "search", "query": "total"}, 'inside "arguments"'),
        ({"chain": "status"}, "must be a list"),
        ([3], "a line, or an object"),
        ("recall don't", "unclosed quote"),
        ("status\n" * 51, "1 to 50"),
        ("x" * 2_000_000, "limit"),
        ("read ../home/.gitconfig", "outside the project"),
        ("mine inbox ../home/.gitconfig", "cannot name an input"),
        ("result ../../../home/x", "no request"),
        ("mine commits --auto on", "person"),
        ("rm .waypost/config.toml", "Refused"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_bad_request_is_refused_with_its_cause(repo, request_, cause):
    assert cause in ask(repo, "q", request_)
    assert answer(repo, "q")["state"] == "failed"


def test_a_batch_goes_on_after_a_fault_and_a_chain_passes_results_on(repo):
    ask(repo, "b", "nonsense\ngrep sum")
    assert [each["ok"] for each in answer(repo, "b")["results"]] == [False, True]

    told = ask(repo, "c", {"chain": ["grep sum", "read $prev.results.0.path", "read $prev.nothing", "status"]})
    assert [each["ok"] for each in answer(repo, "c")["results"]] == [True, True, False]
    assert "def total(prices)" in told
    assert "did not run" in told


def test_a_background_result_is_fetched_later(repo):
    ask(repo, "slow.json", {"command": "search total", "background": True})
    eventually(lambda: answer(repo, "slow")["state"] == "done")

    assert "cart.py" in ask(repo, "result slow")


def test_a_long_answer_is_cut_in_the_context_and_whole_in_its_file(repo):
    repo.write("long.txt", "a line of some length\n" * 300)

    told = ask(repo, "q", "read long.txt\nread long.txt")

    assert len(told) < 6_500 < len(repo.read(".waypost/out/q.txt"))
    assert ".waypost/out/q.txt" in told


def test_nothing_for_a_person_or_beyond_the_repository_is_reached(repo):
    closed = [name for name in NAMES if load(name).callers != ANYONE or load(name).reaches_out]

    texts = []
    for half in (closed[:30], closed[30:]):  # a request holds at most 50
        ask(repo, f"q{len(texts)}", [{"command": name, "arguments": {"x": 1}} for name in half])
        texts += [each["text"] for each in answer(repo, f"q{len(texts)}")["results"]]

    assert len(texts) == len(closed)
    assert all("only a person" in each or "goes beyond" in each for each in texts)
    ask(repo, "r", 'remember "Prices are cents"')
    assert proposals(repo) == ["Prices are cents"]


def test_an_untrusted_command_does_not_run(repo):
    repo.remember("It builds", "--check", "touch ran")
    repo.run("trust", "--revoke", "--yes")
    (repo.root / "ran").unlink(missing_ok=True)

    repo.write("cart.py", "changed\n")

    assert "trust" in ask(repo, "q", "verify --deep")
    assert not (repo.root / "ran").exists()
    repo.run("trust", "--yes")
    ask(repo, "q", "verify --deep")
    assert (repo.root / "ran").exists()


def test_a_request_runs_once_among_hooks_that_race(repo):
    repo.write(".waypost/in/q", 'scratch "once"')

    with ThreadPoolExecutor(6) as pool:
        told = list(pool.map(lambda name: repo.session(name).read("cart.py"), "abcdef"))

    assert sum("Waypost answers q" in each for each in told) == 1
    assert repo.run("scratch").count("once") == 1


@pytest.mark.parametrize("then", [(), ("rm", "--cached", ".waypost/in/q"), ("reset", "HEAD~")])
def test_a_request_that_came_through_git_never_runs(repo, tmp_path, then):
    repo.write(".waypost/in/q", 'propose "Planted"')
    repo.git("add", "-f", ".waypost/in/q")
    repo.commit("Plant a request")
    repo.git("clone", ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone", repo.home)
    clone.git(*(then or ["status"]))

    assert "never runs" in clone.session("a").read("cart.py")
    assert clone.session("a").read("cart.py") == ""
    assert (proposals(clone), clone.read(".waypost/in/q")) == ([], 'propose "Planted"')


def test_links_are_not_followed(repo):
    repo.write("planted/q", 'propose "Planted"')
    for folder in ("in", "out"):
        (repo.root / ".waypost" / folder).mkdir()
    (repo.root / ".waypost/in/linked").symlink_to("../../planted/q")
    (repo.root / ".waypost/out/linked.txt").symlink_to("../../cart.py")

    assert "not a link" in repo.session("a").read("cart.py")
    assert repo.read("cart.py").startswith("def total")

    (repo.root / ".waypost/in").rename(repo.root / "moved")
    (repo.root / ".waypost/in").symlink_to("../planted")
    repo.session("a").read("cart.py")
    assert (proposals(repo), repo.read("planted/q")) == ([], 'propose "Planted"')


def test_watch_answers_with_an_agents_authority(repo):
    with subprocess.Popen([WAYPOST, "watch"], cwd=repo.root, env=repo.env, stdout=subprocess.PIPE) as watch:
        try:
            repo.write(".waypost/in/q", 'remember "Prices are cents"')
            eventually(lambda: answer(repo, "q")["state"] == "done")
        finally:
            watch.kill()

    assert proposals(repo) == ["Prices are cents"]
