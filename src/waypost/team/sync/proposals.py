"""Sharing the queue of proposals. One that arrives is as unreviewed as one that was made here."""

from __future__ import annotations

import json
import time

from waypost.base import db
from waypost.base.budget import one_line
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.jsonlines import as_object, text_at
from waypost.base.redact import sanitize
from waypost.guard import lessons
from waypost.memory import recovery
from waypost.memory.claim import Claim, parse_claim
from waypost.memory.proposals import MOST_WAITING, Draft, Proposals
from waypost.memory.synced.item import DELETED, Item, digest_of
from waypost.memory.synced.replica import Replica
from waypost.team.sync.withholding import secret_in_file

_ABOUT_A_MEMORY = ("confirm", "refute", "pin", "unpin", "forget")
_VIA = " via "
"""In the author of one that arrived, which is not for this clone to hand to another team."""


def deliver(replica: Replica) -> list[str]:
    """Queue each new proposal once, and withdraw those that a teammate has reviewed. It returns warnings."""
    queue, items, seen = Proposals(replica.project), replica.proposals(), _seen(replica)
    for draft in queue.drafts:
        if (item := items.get(_key(draft))) and item.content is None:
            queue.file_under("trash", draft, time.time())
    new = [item for key, item in items.items() if key not in seen and item.content is not None]
    new = new[: max(MOST_WAITING - len(queue.drafts), 0)]
    drafts, warnings = [], []
    for item in new:
        try:
            drafts.append(draft_in(item))
        except Refused as error:
            warnings.append(f"the server sent a proposal that was dropped: {error}")
    waiting = {draft.id for draft in queue.drafts}
    outcomes = queue.add([draft for draft in drafts if draft.id not in waiting])
    queued = {f"proposal/{key}" for key in (*waiting, *(key for key, status in outcomes if status == "proposed"))}
    _note(replica, {item.key: item.key in queued for item in new})
    return warnings


def outgoing(replica: Replica, *, with_verdicts: bool) -> list[Item]:
    """The new proposals and, for a person, the deletion of those that were reviewed here."""
    items, drafts = replica.proposals(), {_key(draft): draft for draft in Proposals(replica.project).drafts}
    new = [item_of(draft) for key, draft in drafts.items() if key not in items and _may_leave(draft)]
    _note(replica, dict.fromkeys((item.key for item in new), True))
    queued = [items[key] for key, was_queued in _seen(replica).items() if was_queued and key in items]
    reviewed = [item for item in queued if with_verdicts and item.content is not None and item.key not in drafts]
    if reviewed:
        expired = {f"proposal/{name.partition('-')[2]}" for name in Drawer(replica.project, "trash").items()}
        reviewed = [item for item in reviewed if item.key not in expired]
    return new + [Item(item.key, "", [*item.history, DELETED], None) for item in reviewed]


def _may_leave(draft: Draft) -> bool:
    """What was mined or imported may quote chats, the journal or private documents, and verdicts are this branch's."""
    is_mined = draft.merits or (draft.action == "add" and draft.claim.source and not draft.claim.supersedes)
    if is_mined or draft.author in (recovery.AUTHOR, lessons.AUTHOR) or _VIA in draft.author:
        return False
    return draft.action != "add" or not secret_in_file(draft.claim.to_markdown())


def item_of(draft: Draft) -> Item:
    subject = {"claim": draft.claim.to_markdown()} if draft.action == "add" else {"about": draft.claim.id}
    origin = {"author": draft.author, "branch": draft.branch}
    content = json.dumps({"action": draft.action, "note": draft.note} | origin | subject)
    return Item(_key(draft), "", [digest_of(content)], content)


def draft_in(item: Item) -> Draft:
    """Its score is worked out here, and its sender is the one that the server names."""
    fields, key = as_object(item.content), item.key.partition("/")[2]
    names = ("action", "note", "author", "about", "branch")
    action, note, author, about, branch = (one_line(sanitize(text_at(fields, name), 500), 500) for name in names)
    if action == "add":
        claim = parse_claim(text_at(fields, "claim").encode(errors="replace").decode(), f"proposal/{key}.md")
        claim.id, claim.author = key, author[:40]
    elif action in _ABOUT_A_MEMORY and about:
        claim = Claim(about, "convention", "")
    else:
        raise Refused(f"{item.key} asks for something unknown.")
    return Draft(key, action, claim, note, f"{author[:40]}{_VIA}{item.by}", time.time(), branch=branch)


def _key(draft: Draft) -> str:
    return f"proposal/{draft.id}"


def _seen(replica: Replica) -> dict[str, bool]:
    return dict(db.rows(replica.db, "SELECT key, was_queued FROM proposals"))


def _note(replica: Replica, were_queued: dict[str, bool]) -> None:
    with replica.db:
        replica.db.executemany("REPLACE INTO proposals VALUES (?, ?)", list(were_queued.items()))
