"""Time the team server: two replicas on one PostgreSQL with fsync on, 200 clients and 100,000 memories.

Usage: .venv/bin/python benchmarks/team.py [--seconds N]

It starts Debian's PostgreSQL, and everything runs on this machine, the clients too.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

import httpx2

from waypost.base.team_server import TeamServer
from waypost.memory.claim import KINDS, new_claim
from waypost.memory.synced.item import Item, digest_of
from waypost.team.sync.exchange import pull, push

sys.path.append(str(Path(__file__).parents[1]))
from tests.postgres import Postgres
from tests.scratch import WAYPOST, Repo

CLIENTS, FIRST_SYNCS = 200, 2
SIZES = (100, 10_000, 100_000)
WORDS = re.findall(r"[a-z]{3,}", "".join(path.read_text() for path in Path(__file__).parents[1].glob("docs/*.md")))


def memory(chance):
    claim = new_claim(" ".join(chance.choices(WORDS, k=25)), chance.choice(KINDS), [], "", "person")
    claim.paths = [f"src/{chance.choice(WORDS)}.py"]
    return Item(f"memory/{claim.id}", claim.file, [digest_of(claim.to_markdown())], claim.to_markdown())


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


class Cluster:
    def __init__(self, stack):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = Postgres(fsync=True)
        stack.callback(postgres.stop)
        self.operator = Repo.create(self.folder / "operator", self.folder / "home")
        self.operator.env |= {"WAYPOST_DATABASE_URL": postgres.new_database(), "WAYPOST_METRICS_TOKEN": "metrics"}
        options = {"env": self.operator.env, "stdout": subprocess.PIPE, "text": True}
        replicas = [stack.enter_context(subprocess.Popen([WAYPOST, "server", "--port=0"], **options)) for _ in "ab"]
        for replica in replicas:
            stack.callback(replica.terminate)
        self.urls = [replica.stdout.readline().strip() for replica in replicas]

    def project(self, name, size):
        token = self.operator.json("server", "admin", name)["token"]
        admin, chance = TeamServer(self.urls[0], name, token), random.Random(size)
        push(admin, [memory(chance) for _ in range(size)], {})
        return admin

    def clone(self, name, admin):
        repo = Repo.create(self.folder / name, self.folder / "home")
        key = admin.post("/keys", {"name": name})["token"]
        repo.run("login", self.urls[1], "--project", admin.project, "--key", key)
        return repo

    def failures(self):
        """As the replicas count them, since a client sends a failed request again."""
        pages = (httpx2.get(f"{url}/metrics", headers={"Authorization": "Bearer metrics"}).text for url in self.urls)
        counts = re.findall(r'waypost_requests_total\{.*status="[^2].*\} (.*)', "".join(pages))
        return int(sum(map(float, counts)))


class Client:
    """It syncs about every 2 s, through either replica. One sync in ten sends a memory."""

    def __init__(self, cluster, admin, number, cursor):
        token = admin.post("/keys", {"name": f"client {number}"})["token"]
        self.replicas = [TeamServer(url, admin.project, token) for url in cluster.urls]
        self.chance, self.cursor = random.Random(-1 - number), cursor
        self.seen, self.sent, self.times = set(), set(), []

    def run(self, until):
        while time.monotonic() < until:
            time.sleep(self.chance.uniform(1, 3))
            if self.chance.random() < 0.1:
                push(self.chance.choice(self.replicas), [item := memory(self.chance)], {})
                self.sent.add(item.key)
            self.times.append(timed(self.catch_up))

    def catch_up(self):
        for arrival in pull(self.chance.choice(self.replicas), self.cursor):
            self.cursor = arrival.cursor
            self.seen.update(item.key for item in arrival.items)


def time_nothing_new(admin, size):
    *_, last = (arrival.cursor for arrival in pull(admin))
    times = [timed(list, pull(admin, last)) * 1000 for _ in range(200)]
    print(f"nothing new, {size:,} memories: {median(times):.1f} ms with the round trip (target 20)")
    return last


def time_clone(cluster, admin):
    repos = [cluster.clone(f"clone-{number}", admin) for number in range(3)]
    print(f"first sync of 10,000: {median(timed(repo.run, 'sync') for repo in repos):.2f} s (target 5)")
    repo = repos[0]
    assert repo.json("memory", "list", "--limit=1")["omitted"] == 9_999
    time_daily_use(repo, "the overlay")
    repo.run("sync", "--adopt")
    repo.commit("Adopt the team's memory")
    time_daily_use(repo, "the tree")


def time_daily_use(repo, where):
    again = median(timed(repo.run, "sync") for _ in range(5))
    recall = median(timed(repo.run, "recall", word) for word in random.Random(1).sample(WORDS, 21))
    print(f"with those in {where}: sync {again:.2f} s, recall {recall * 1000:.0f} ms")


def time_load(cluster, admin, cursor, seconds):
    clients = [Client(cluster, admin, number, cursor if number >= FIRST_SYNCS else "") for number in range(CLIENTS)]
    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(Client.run, clients, [time.monotonic() + seconds] * CLIENTS))
        list(threads.map(Client.catch_up, clients))
    sent = set().union(*(client.sent for client in clients))
    times = [each * 1000 for client in clients[FIRST_SYNCS:] for each in client.times]
    print(
        f"{CLIENTS} clients for {seconds} s, {FIRST_SYNCS} of them new: {len(times):,} pulls, {len(sent):,} pushes, "
        f"median {median(times):.0f} ms, p99 {quantiles(times, n=100)[-1]:.0f} ms"
    )
    print(f"errors: {cluster.failures()}; changes missed: {sum(len(sent - client.seen) for client in clients)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=30)
    seconds = parser.parse_args().seconds
    with ExitStack() as stack:
        cluster = Cluster(stack)
        admins = {size: cluster.project(f"with-{size}", size) for size in SIZES}
        cursors = {size: time_nothing_new(admin, size) for size, admin in admins.items()}
        time_clone(cluster, admins[10_000])
        time_load(cluster, admins[100_000], cursors[100_000], seconds)


if __name__ == "__main__":
    main()
