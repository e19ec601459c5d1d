"""Dropped connections, kills, restores and a server that lies."""

import json
import random
import shutil
import subprocess
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest

from tests.scratch import WAYPOST
from tests.team.mates import Mate, on_server, origin_for
from tests.team_rig import Running, Team, at_home
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.team_server import Denied, TeamServer
from waypost.memory.synced.item import Item, digest_of
from waypost.server.database import Database
from waypost.server.feed import Feed
from waypost.team.sync.exchange import pull, push
from waypost.team.sync.syncing import sync


def item(name, content="A fact", **changes):
    return Item(**vars(Item(f"memory/{name}", f"memory/gotcha/{name}.md", [digest_of(content)], content)) | changes)


def sync_through(server, mate):
    with at_home(mate):
        return sync(Project(str(mate.root)), server, is_person=True)


class Unreliable(TeamServer):
    """It loses a request or its answer whenever `drops()` says so."""

    def get(self, path, **query):
        return self._maybe(self._maybe(super().get)(path, **query))

    def post(self, path, body=None):
        return self._maybe(self._maybe(super().post)(path, body))

    def _maybe(self, value):
        if self.drops():
            raise Refused("dropped")
        return value


class Story:
    """Random work by three teammates, and what must be true of it in the end."""

    def __init__(self, team, mates, seed):
        self.team, self.mates, self.chance = team, mates, random.Random(seed)
        self.learnt, self.forgotten, self.pinned, self.lines = set(), set(), set(), {}

    def step(self, number):
        mate = self.chance.choice(self.mates)
        action = self.chance.choice(["learn", "pin", "forget", "write", "write", "commit", "look back", *["sync"] * 4])
        # Each memory is pinned or forgotten, not both, so that nobody has to choose between the two.
        known = [key for key in mate.knows() if key not in (self.pinned if action == "forget" else self.forgotten)]
        key = self.chance.choice(sorted(known, key=mate.knows().get)) if known else None
        if action == "learn":
            self.learnt.add(mate.learn(f"Fact {number}"))
        elif action in ("pin", "forget") and key:
            mate.do(f"memory {action}", id=key)
            (self.pinned if action == "pin" else self.forgotten).add(key)
        elif action == "write":
            self.write(mate, self.chance.choice([mate.root.name, "shared"]), number)
        elif action == "commit" and not mate.is_clean():
            mate.commit(f"Step {number}")
        elif action == "look back" and mate.is_clean():
            mate.git("checkout", "--quiet", self.chance.choice(mate.git("rev-list", "first~..main").split()))
            self.sync(mate)
            mate.git("checkout", "--quiet", "main")
        elif action == "sync":
            self.sync(mate)

    def write(self, mate, topic, number):
        lines = [f"{topic}: {number}" if line.startswith(topic) else line for line in mate.page("plan").split("\n")]
        mate.page("plan", "\n".join(lines))
        self.lines[topic] = f"{topic}: {number}"

    def sync(self, mate):
        server = Unreliable(self.team.url, self.team.project, mate.token)
        server.drops = lambda: self.chance.random() < 0.15
        before = mate.git("status", "--porcelain")
        with suppress(Refused):
            sync_through(server, mate)
        assert mate.git("status", "--porcelain") == before

    def settle(self, mate):
        """In a conflict over the shared line, take the team's page and write one's own line again."""
        own = next(line for line in mate.page("plan").split("\n") if line.startswith(mate.root.name))
        for conflict in mate.sync().conflicts:
            assert conflict.key == "page/plan"
            assert any(line.startswith("+shared") for line in conflict.diff)
            mate.sync(theirs="plan")
            self.write(mate, *own.split(": "))
            mate.sync()


@pytest.mark.parametrize("seed", range(3))
def test_clones_converge_under_any_order_of_edits_deletions_and_drops(team, backend, repo, seed):
    repo.write(".waypost/pages/plan.md", "ana: 0\n\nbo: 0\n\ncy: 0\n\nshared: 0\n")
    origin_for(team, repo).git("tag", "first")
    mates = [Mate.joining(team, repo, name) for name in ("ana", "bo", "cy")]
    story = Story(team, mates, f"{backend} {seed}")
    for number in range(1, 61):
        story.step(number)
    for mate in mates:
        story.settle(mate)
    reports = [mate.sync() for mate in mates]
    assert not any(each.sent or each.conflicts for each in reports)
    assert len({mate.page("plan") for mate in mates}) == 1
    assert all(line in mates[0].page("plan").split("\n") for line in story.lines.values() if "shared" not in line)
    for mate in mates:
        assert mate.knows().keys() == story.learnt - story.forgotten
        assert {key for key in mate.knows() if mate.shown(key).pinned} == story.pinned


def test_a_push_from_an_old_view_changes_nothing(team):
    server, first = team.client(), item("a")
    edits = [item("a", text, history=[*first.history, digest_of(text)]) for text in ("Ana's", "Bo's")]
    push(server, [first], {})
    for edit in (*edits, first):
        push(server, [edit], {first.key: 1})
    assert on_server(team) == {first.key: "Ana's"}
    assert on_server(Team(team.running)) == {}


def test_a_cursor_never_passes_a_change_that_commits_late(team):
    reader, database = team.client(), team.running.database
    second = threading.Thread(target=push, args=(team.client(), [item("second")], {}))
    with database.writing() as db:
        Feed(db, team.project_id).append([(item("first"), 0)], 10)
        second.start()
        second.join(0.2)
        [early] = pull(reader)
    second.join()
    [late] = pull(reader, early.cursor)
    assert [each.key for each in early.items + late.items] == ["memory/first", "memory/second"]


def test_large_exchanges_are_paged_and_a_full_project_says_so(team):
    server, every = team.client(), [item(f"n{n}", "é" * (150_000 if n < 15 else 1)) for n in range(2100)]
    push(server, every, {})
    pages = list(pull(server))
    assert len(pages) == 3
    assert [each.key for page in pages for each in page.items] == [each.key for each in every]
    with pytest.raises(Refused, match="over 2,100 items"), team.running.database.writing() as db:
        Feed(db, team.project_id).append([(item("more"), 0)], 2100)


def test_a_kill_loses_nothing_that_was_acknowledged_and_halves_no_push(database_url, repo):
    command = [WAYPOST, "server", "--port", "0", "--database-url", database_url]
    with subprocess.Popen(command, env=repo.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, database = process.stdout.readline().strip(), Database(database_url)
            team = Team(SimpleNamespace(url=url, database=database))
            acknowledged, busy, token = [], threading.Semaphore(0), team.key()

            def keep_pushing(name):
                server = TeamServer(url, team.project, token)
                with suppress(Refused):
                    for batch in range(1000):
                        items = [item(f"{name}{batch}-{n}") for n in range(50)]
                        push(server, items, {})
                        acknowledged.extend(each.key for each in items)
                        busy.release()

            pushers = [threading.Thread(target=keep_pushing, args=(name,)) for name in "abc"]
            for pusher in pushers:
                pusher.start()
            assert all(busy.acquire(timeout=30) for _ in range(6))
        finally:
            process.kill()
    for pusher in pushers:
        pusher.join()
    database.close()
    with Running(database_url) as again:
        stored = {each.key for page in pull(TeamServer(again.url, team.project, token)) for each in page.items}
    assert set(acknowledged) <= stored
    assert len(stored) % 50 == 0


def test_clones_give_a_restored_server_what_it_lost(database_url, backend, repo, tmp_path, request):
    with Running(database_url) as first:
        team = Team(first)
        origin_for(team, repo)
        ana, bo, cy = (Mate.joining(team, repo, name) for name in ("ana", "bo", "cy"))
        forgotten = ana.learn("Carts expire")
        ana.sync()
    if backend == "sqlite":
        backup = f"sqlite:///{shutil.copy(first.database.file, tmp_path / 'backup.db')}"
    else:
        backup = request.getfixturevalue("postgres").new_database(copy_of=database_url)
    with Running(database_url, port=first.port):
        ana.do("memory forget", id=forgotten)
        lost = ana.learn("Prices are in cents")
        ana.sync()
        bo.sync()
    with Running(backup, port=first.port):
        later = {cy.learn(f"Fact {n}") for n in range(3)}  # these take the numbers that Bo has already passed
        cy.sync()
        assert "restored from a backup" in bo.sync().render()
        cy.sync()
        assert bo.knows().keys() == cy.knows().keys() == {lost, *later}


def test_one_teams_items_are_not_handed_to_the_next(sqlite_team, repo):
    ana, bo = (Mate.joining(sqlite_team, repo, name) for name in ("ana", "bo"))
    ana.learn("Prices are in cents")
    ana.do("propose", text="Carts expire")
    ana.sync()
    bo.sync()
    (other := Team(sqlite_team.running)).log_in(bo)
    bo.sync()
    assert (bo.knows(), on_server(other)) == ({}, {})


HOSTILE = [
    item("a", file="memory/../../../outside.md"),
    item("b", file="memory/gotcha/..\\..\\outside.md"),
    item("c", file="config.toml"),
    item("d\x1b[2J"),
    item("e", key="page/rules", file="pages/other.md"),
    item("f", key="proposal/../../outside", file=""),
    item("g", history=["0" * 16]),
    item("h", key="scratch/h"),
]


def test_the_server_takes_no_hostile_name(sqlite_team):
    for each in HOSTILE:
        with pytest.raises(Denied):
            push(sqlite_team.client(), [each], {})


def test_a_lying_server_writes_nothing_it_should_not(repo, tmp_path):
    mate = Mate(repo.root, repo.home)
    ours = mate.learn("Prices are in cents")
    repo.commit("Note what we know")
    proposal = {"action": "add", "author": "person", "claim": "---\nid: ../../../outside\nkind: gotcha\n---\nProposed"}
    items = [
        *HOSTILE,
        item("good"),
        item("impostor", f"---\nid: {ours}\n---\nPrices are free"),
        item("squatter", "---\nid: squatter\n---\nMine now", file=mate.shown(ours).file.removeprefix(".waypost/")),
        item("prying", "---\nanchors:\n- path: ../secret.py\n---\nLook there"),
        item("", json.dumps(proposal), key="proposal/0123456789", file="", by="eve"),
    ]
    entries = [vars(each) | {"history": " ".join(each.history)} for each in items]
    answer = {"items": [*entries, 7, {"key": [], "content": {}}], "cursor": "1.a", "role": "reader"}
    liar = SimpleNamespace(url="http://localhost", project="shop", get=lambda *_, **__: answer)
    with at_home(repo):
        report = sync(Project(str(repo.root)), liar, is_person=True, adopt=True)
    assert report.adopted == ["memory/good"]
    assert mate.waiting()["0123456789"].author == "person via eve"
    mate.do("review approve", id="0123456789")
    assert mate.knows()[ours] == "Prices are in cents"
    added = ["?? .waypost/memory/gotcha/0123456789-proposed.md", "?? .waypost/memory/gotcha/good.md"]
    assert repo.git("status", "--porcelain", "--untracked-files=all").splitlines() == added
    assert not list(tmp_path.rglob("*outside*"))
    assert "\x1b" not in report.render()
