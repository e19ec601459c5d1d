"""One sync: take what is new, send what is ours, and look again until nothing is left to send."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from filelock import FileLock, Timeout

from waypost.base import db
from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.team_server import TeamServer
from waypost.memory.library import Library
from waypost.memory.synced.item import DELETED, Item, is_same
from waypost.memory.synced.overlay import Overlay
from waypost.memory.synced.replica import Held, Replica
from waypost.team.sync import proposals
from waypost.team.sync.adopting import adopt, stow
from waypost.team.sync.copies import Copy, copies_in
from waypost.team.sync.exchange import push
from waypost.team.sync.forks import forks_in, predecessors
from waypost.team.sync.planning import Choices, Plan, plan_for
from waypost.team.sync.receiving import Receiver
from waypost.team.sync.report import Synced
from waypost.team.sync.withholding import fault_in, is_git_busy

_MOST_ROUNDS = 8


def sync(
    project: Project,
    server: TeamServer,
    *,
    is_person: bool,
    adopt: bool = False,
    stow: bool = False,
    mine: Sequence[str] = (),
    theirs: Sequence[str] = (),
    prune: bool = False,
) -> Synced:
    """Memories and pages are reviewed, so only a person sends them or takes them into the tree."""
    if (adopt or stow or mine or theirs or prune) and not is_person:
        raise Refused("only a person may adopt, stow, prune or settle a conflict. Ask the user to run it themselves.")
    if stow and (adopt or is_git_busy(project)):
        raise Refused("--stow cannot go with --adopt, or in the middle of a merge or a rebase.")
    try:
        replica = Replica(project)
        with FileLock(os.path.join(project.private, "sync.lock"), timeout=60):
            return _Sync(replica, server, is_person).run(adopt, stow, mine, theirs, prune)
    except Timeout:
        raise Refused("another sync has been running in this clone for a minute. Try again when it ends.") from None
    except db.UNWRITABLE as error:
        raise Refused(
            f"sync cannot write ({error}). It needs {project.private}, so run it outside a sandbox."
        ) from None


class _Sync:
    def __init__(self, replica: Replica, server: TeamServer, is_person: bool) -> None:
        self._project, self._replica, self._server, self._is_person = replica.project, replica, server, is_person
        self._receiver = Receiver(replica, server)
        self._report = Synced()
        self._sent: dict[str, Item] = {}
        self._copies: dict[str, Copy] = {}

    def run(self, adopts_all: bool, stows: bool, mine: Sequence[str], theirs: Sequence[str], prune: bool) -> Synced:
        try:
            self._receiver.catch_up()
            library = self._read_tree()
            choices = Choices(self._chosen(mine), prune, predecessors(library))
            if taken := self._chosen(theirs):
                if taken & choices.mine:
                    raise Refused("an item is named by both --mine and --theirs. Choose one.")
                if unknown := taken - self._replica.items(taken).keys():
                    raise Refused(f"the team has no {min(unknown)} to take.")
                self._adopt(library, taken)
            plan = self._exchange(choices)
            self._settle(plan)
        finally:
            self._replica.announce()
        library = Library(self._project)  # so that the next recall has nothing to take in
        if adopts_all:
            self._adopt(library, {*Overlay.on(library.cache).shown, *self._report.outdated})
        elif stows:
            self._report.stowed = stow(self._replica, plan.settled)
            self._read_tree()
            choices.mine.clear()
        if self._report.adopted or self._report.stowed:
            self._settle(plan := self._plan(choices))
            self._replica.announce()
            library = Library(self._project)
        return self._summed_up(plan, library)

    def _read_tree(self) -> Library:
        library = Library(self._project)
        self._copies, warnings = copies_in(self._project, library.cache, self._replica)
        self._report.warnings += warnings
        return library

    def _chosen(self, names: Sequence[str]) -> set[str]:
        """Each is a key, a page's name or the start of a memory's id."""
        keys = set()
        for name in (each.strip().lower() for each in names):
            here = (key for key in self._copies if key in (name, f"page/{name}") or key.startswith(f"memory/{name}"))
            found = {*here, *self._replica.keys_like(name)}
            if len(found) != 1 or not name or name.startswith("proposal/"):
                raise Refused(f"{name[:80]!r} does not name one memory or page. Give memory/ID or page/NAME.")
            keys |= found
        for key, item in self._replica.items(keys - self._copies.keys()).items():
            if not os.path.lexists(os.path.join(self._project.folder, item.file)):
                self._copies[key] = Copy(key, item.file, None)
        return keys

    def _plan(self, choices: Choices) -> Plan:
        items = self._replica.items({*self._copies, *choices.predecessors.values()})
        return plan_for(self._project, self._copies, items, choices)

    def _exchange(self, choices: Choices) -> Plan:
        for _ in range(_MOST_ROUNDS):
            self._report.warnings += proposals.deliver(self._replica)
            plan = self._plan(choices)
            outgoing = self._outgoing(plan) if self._receiver.may_push else {}
            if not outgoing:
                return plan
            self._hold(outgoing[key] for key in plan.news if key in outgoing)
            choices.mine -= self._send(outgoing)
        raise Refused("others kept changing the same items, so some were not sent. Run `waypost sync` again.")

    def _hold(self, items: Iterable[Item]) -> None:
        """The server's answer may never come, and the next edit starts from these copies all the same."""
        with self._replica.db:
            for item in items:
                copy = self._copies[item.key]
                if copy.is_meant or not copy.is_committed:
                    copy.held.append(Held(copy.content, item.history.count(copy.digest)))
                    self._replica.hold(item.key, copy.held[-1])

    def _send(self, outgoing: dict[str, Item]) -> set[str]:
        """The keys that were taken. The items themselves show that, even if a request had to be sent twice."""
        before = {key: item.content for key, item in self._replica.items(outgoing).items()}
        push(self._server, list(outgoing.values()), self._replica.versions_on_server(outgoing))
        self._receiver.catch_up()
        taken = {key for key, item in self._replica.items(outgoing).items() if item.continues(outgoing[key])}
        self._sent |= {key: outgoing[key] for key in taken if outgoing[key].content != before.get(key)}
        return taken

    def _outgoing(self, plan: Plan) -> dict[str, Item]:
        lost = self._replica.lost_by_the_server()
        outgoing = {key: item for key, item in lost.items() if self._is_person or item.is_proposal}
        if not self._reason_to_wait():
            outgoing |= plan.outgoing
        for item in proposals.outgoing(self._replica, with_verdicts=self._is_person):
            if fault := fault_in(item, None):
                self._report.warnings.append(f"{item.key} was not sent: {fault}")
            else:
                outgoing[item.key] = item
        return outgoing

    def _reason_to_wait(self) -> str:
        if not self._receiver.may_push:
            return "this key is a reader's"
        if not self._is_person:
            return "only a person sends memories and pages. Ask the user to run `waypost sync`"
        return "git is in the middle of a merge or a rebase. Finish that first" * is_git_busy(self._project)

    def _settle(self, plan: Plan) -> None:
        items = self._replica.items(copy.key for copy in plan.settled)
        present = (copy for copy in plan.settled if copy.content is not None)
        outdated = {copy.key: copy.digest for copy in present if not is_same(copy.content, items[copy.key].content)}
        with self._replica.db:
            for copy in plan.settled:
                wanted = [] if copy.is_committed else [Held(copy.content)]
                if copy.meant or copy.held != wanted:
                    self._replica.settle(copy.key, copy.meant)
                    for held in wanted:
                        self._replica.hold(copy.key, held)
            self._replica.set_outdated(outdated)
        self._report.outdated = sorted(outdated)

    def _adopt(self, library: Library, keys: Iterable[str]) -> None:
        adopted, warnings = adopt(self._replica, library.cache, keys, self._copies)
        self._report.adopted += adopted
        self._report.warnings += warnings
        self._read_tree()

    def _summed_up(self, plan: Plan, library: Library) -> Synced:
        report, arrived = self._report, self._receiver.arrived
        sent = {key: item.digest for key, item in self._sent.items()}
        report.sent, report.received = sorted(sent), sorted(key for key, _ in arrived.items() - sent.items())
        report.deleted = sorted(key for key, digest in (sent | arrived).items() if digest == DELETED)
        report.merged = [key for key in report.sent if key in self._copies and sent[key] != self._copies[key].digest]
        report.unsent = sorted([*plan.news, *plan.withheld])
        report.conflicts = plan.conflicts + forks_in(library)
        waiting = [f"{counted(len(plan.news), 'change')} not sent, as {self._reason_to_wait()}."] * bool(plan.news)
        warnings = [*waiting, *self._receiver.warnings, *plan.warnings, *report.warnings, *library.warnings()]
        report.warnings = list(dict.fromkeys(warnings))
        return report
