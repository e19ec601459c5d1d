"""The tickets that have been read, kept privately so that a brief never waits for the network."""

from __future__ import annotations

import json
import os
import time
from hashlib import blake2s

from waypost.base.clock import DAY
from waypost.base.files import names_in, remove, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.record import Record, plain
from waypost.tickets.site import Site
from waypost.tickets.ticket import Ticket

_KEPT_FOR = 30 * DAY


class Entry(Record):
    asked_at: float = 0
    """Also when the tracker gave no answer."""
    ticket: Ticket | None = None
    is_missing: bool = False


class Cache:
    def __init__(self, project: Project, site: Site) -> None:
        self._folder, self._site = os.path.join(project.private, "tickets-1"), site

    def get(self, key: str) -> Entry:
        found = object_at(self._path(key), asked_at=(int, float), is_missing=bool)
        if not found or abs(time.time() - found["asked_at"]) > _KEPT_FOR:
            return Entry()
        return Entry(found["asked_at"], found["ticket"] and Ticket(**found["ticket"]), found["is_missing"])

    def put(self, key: str, ticket: Ticket | None, *, is_missing: bool = False) -> None:
        try:  # noqa: SIM105 - contextlib is too slow to import in a hook
            write_atomically(self._path(key), json.dumps(plain(Entry(time.time(), ticket, is_missing))).encode())
        except OSError:
            pass  # a sandbox keeps `.git` read-only

    def prune(self, older_than: float = _KEPT_FOR) -> None:
        for name in names_in(self._folder):
            path = os.path.join(self._folder, name)
            try:
                if time.time() - os.path.getmtime(path) >= older_than:
                    remove(path)
            except OSError:
                continue

    def _path(self, key: str) -> str:
        identity = ascii((self._site.settings(), key)).encode()
        return os.path.join(self._folder, blake2s(identity, digest_size=12).hexdigest())
