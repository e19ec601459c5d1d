"""Bringing the replica up to date with the server."""

from __future__ import annotations

import time

from waypost.base.drawer import Drawer
from waypost.base.team_server import Denied, TeamServer
from waypost.memory.synced.item import Item
from waypost.memory.synced.replica import Replica
from waypost.team.sync.exchange import pull

_CURSOR_IS_UNKNOWN = 410


class Receiver:
    def __init__(self, replica: Replica, server: TeamServer) -> None:
        self._replica, self._server, self._name = replica, server, f"{server.url} {server.project}"
        self.arrived: dict[str, str] = {}
        """The digest of each item whose content is news."""
        self.warnings: list[str] = []
        self.may_push = False

    def catch_up(self) -> None:
        known_as, cursor = self._replica.place()
        if known_as != self._name and not cursor:
            self._replica.clear()
        try:
            self._read_from(cursor)
        except Denied as refusal:
            if refusal.status != _CURSOR_IS_UNKNOWN:
                raise
            if known_as == self._name:
                self._replica.doubt_the_server()
                self.warnings.append("the server was restored from a backup, so everything was compared again.")
            else:  # one team's items must not be handed to another
                self._replica.clear()
            self._read_from("")

    def _read_from(self, cursor: str) -> None:
        for arrival in pull(self._server, cursor):
            self.may_push = arrival.may_push
            self.warnings += arrival.problems
            with self._replica.db:
                keys = [item.key for item in arrival.items]
                known, lost = self._replica.items(keys), self._replica.lost_by_the_server(keys)
                taken = [each for each in arrival.items if each.key not in lost or self._wins(each, lost[each.key])]
                self._replica.store(taken, self._name, arrival.cursor)
            for item in taken:
                if item.content != (known[item.key].content if item.key in known else None):
                    self.arrived[item.key] = item.digest

    def _wins(self, theirs: Item, ours: Item) -> bool:
        """After a restore, this clone may know more than the server does, and then keeps that to send back."""
        if ours.continues(theirs):
            self._replica.note_on_server(ours.key, len(theirs.history))
            return False
        if ours.digest not in theirs.history and not ours.is_proposal:
            was = "it had been deleted"
            if ours.content is not None:
                name = f"{time.time_ns()}-{ours.digest}.md"
                was = f"what it was is in {Drawer(self._replica.project, 'trash').put(name, ours.content.encode())}"
            self.warnings.append(f"{ours.key} was changed after the restore by someone who had an older copy; {was}.")
        return True
