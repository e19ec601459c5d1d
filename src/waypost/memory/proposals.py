"""Changes to memory that no person has accepted yet. They stay private to this clone."""

from __future__ import annotations

import json
import os
from functools import cached_property

from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import remove
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.record import Record, plain
from waypost.memory.claim import Claim
from waypost.memory.likeness import terms_in
from waypost.memory.proposal_index import cards_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from waypost.memory.proposal_index import Card

FORMAT = 1
BASE_SCORE = 0.4
ASK_FOR_LESSONS = (
    "If the user corrected you, or something failed for a reason that will last, hand it in: "
    "`waypost propose TEXT`, or `waypost mine chats --excerpt TEXT`."
)
MOST_WAITING = 20_000
_REJECTIONS_REMEMBERED = 500


class Draft(Record):
    id: str
    action: str
    """`add`, which also serves for an edit; or `confirm`, `refute`, `pin`, `unpin` or `forget`."""
    claim: Claim
    """The new claim, or the memory that the action is about."""
    note: str = ""
    author: str = ""
    at: float = 0
    worktree: str = ""
    merits: list[list[Any]] = []
    """For one that was mined, what raised and lowered its score: each a worth and a reason."""
    risk: str = ""
    """For a remedy to a mistake that recurs, what it changes: `wording`, `scope` or `blocking`."""
    branch: str = ""
    """Where an agent proposed it, which may name its ticket."""

    @property
    def gist(self) -> str:
        if self.action == "add":
            return f"{self.claim.supersedes} {self.claim.gist}"
        return f"{self.action} {self.claim.id} {self.claim.confirmed}"


class Proposals:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._drawer = Drawer(project, "proposals")
        self._spooled = self._drawer.take_in_spool()

    @cached_property
    def _paths(self) -> dict[str, str]:
        return self._drawer.items()

    @cached_property
    def drafts(self) -> list[Draft]:
        return self.read(self._paths)

    @cached_property
    def cards(self) -> dict[str, Card]:
        """By id: each one's `gist`, `author` and, for a new claim, its `terms`, `paths` and `places`."""
        return cards_of(self._project, self._drawer, _card, has_spooled=bool(self._spooled))

    def read(self, keys: Iterable[str]) -> list[Draft]:
        return [draft for key in keys for draft in _read(self._path_of(key))]

    @cached_property
    def rejected(self) -> list[Draft]:
        """The latest ones."""
        paths = list(Drawer(self._project, "rejected").items().values())
        return [draft for path in paths[-_REJECTIONS_REMEMBERED:] for draft in _read(path)]

    def add(self, drafts: list[Draft]) -> list[tuple[str, str]]:
        """Each one's id and status. For an exact duplicate, the answer is the one that waits or was rejected."""
        if not drafts:
            return []
        known = {draft.gist: (draft.id, "rejected") for draft in self.rejected}
        known |= {card["gist"]: (key, "proposed") for key, card in self.cards.items()}
        if len(self.cards) + len({draft.gist for draft in drafts} - known.keys()) > MOST_WAITING:
            raise Refused(f"over {MOST_WAITING:,} proposals would be waiting. Ask the user to run `waypost review`.")
        for draft in drafts:
            if draft.gist not in known:
                known[draft.gist] = (draft.id, "proposed")
                self.put(draft)
        return [known[draft.gist] for draft in drafts]

    def put(self, draft: Draft) -> None:
        self._drawer.put(draft.id, _encoded(draft))

    def get(self, key: str) -> Draft:
        start = key.strip().lower()
        found = self.read(
            [start] if start in self._paths else (k for k in self._paths if start and k.startswith(start))
        )
        if len(found) != 1:
            raise Refused(f"{key[:40]!r} does not name one waiting proposal. `waypost review list` shows the ids.")
        return found[0]

    def withdraw(self, draft: Draft) -> None:
        remove(self._path_of(draft.id))

    def file_under(self, drawer: str, draft: Draft, moment: float) -> None:
        """Move it to `rejected` or to `trash`."""
        Drawer(self._project, drawer).put(f"{int(moment * 1e9)}-{draft.id}", _encoded(draft))
        self.withdraw(draft)

    def _path_of(self, key: str) -> str:
        return self._spooled.get(key) or os.path.join(self._drawer.folder, key)


def _card(path: str) -> Card:
    for draft in _read(path):
        claim, card = draft.claim, {"gist": draft.gist, "author": draft.author}
        about = {"terms": f" {' '.join(terms_in(claim.text))} ", "paths": claim.paths, "places": claim.places}
        return card | about if draft.action == "add" else card
    return {}


def _read(path: str) -> list[Draft]:
    entry = object_at(path, newest=FORMAT, draft=dict)
    return [Draft(**entry["draft"] | {"claim": Claim(**entry["draft"]["claim"])})] if entry else []


def _encoded(draft: Draft) -> bytes:
    return json.dumps({"format": FORMAT, "draft": plain(draft)}).encode()
