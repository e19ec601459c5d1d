"""The three tools. They are declared as operations are, and work on the server's database in place of a checkout."""

from __future__ import annotations

import posixpath
from functools import cache, lru_cache, partial
from hashlib import sha256

from waypost.base import scopes
from waypost.base.budget import fit, one_line
from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.handoff import sections
from waypost.handoff.brief import LIMIT, Brief
from waypost.handoff.changes import Change, Changes
from waypost.handoff.task import SHARED, Task
from waypost.memory.claim import Claim, new_claim
from waypost.memory.consensus import Consensus, tallied
from waypost.memory.intake import Kept
from waypost.memory.proposals import Draft
from waypost.memory.recall import Passage, Recalled, Unreviewed
from waypost.memory.shown import Memory
from waypost.memory.verdict import REFUTED, UNVERIFIED
from waypost.operations.spec import ANYONE, Call, operation
from waypost.server.access import Site
from waypost.server.accounts import MEMBER, Key, record
from waypost.server.feed import Feed
from waypost.server.hosted.index import MEMORY, PASSAGE, PROPOSAL, Index
from waypost.server.routes.handoffs import labels_in, stored
from waypost.server.routes.verdicts import latest_reports, sheet_in
from waypost.team.handoffs.parcel import Handoff
from waypost.team.handoffs.receiving import Waiting
from waypost.team.sync.proposals import item_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MOST_RESULTS, _MOST_PASSAGES, _MOST_PATHS, _MOST_PROJECTS = 50, 2, 20, 50
_TRUNKS = ("main", "master")


class HostedCall(Call):
    site: Site  # type: ignore[misc]
    key: Key  # type: ignore[misc]
    address: str  # type: ignore[misc]


@operation(callers=ANYONE, read_only=True, checks_config=False)
def recall(call: HostedCall, query: str = "", *, path: str | None = None, branch: str = "", limit: int = 5) -> Result:
    """Find what the team knows about a topic or a file.

    The server has no code, so a doubt is the latest that a teammate's machine reported.

    Args:
        query: keywords
        path: only what applies to this file or folder, from the repository's root
        branch: the branch that you work from, if not main
        limit: how many memories

    Example: recall {"query": "retry policy"}
    """
    query, limit, project_id = query.strip(), max(1, min(limit, _MOST_RESULTS)), call.key.project_id
    if not query and path is None:
        raise Refused("give some words or a path.")
    index, scope = _index_of(call.site, project_id), None if path is None else _checked_scope(path)
    with call.site.database.reading() as db:
        index.catch_up(Feed(db, project_id))
        claims, omitted = index.search(MEMORY, query, scope, limit)
        reports = latest_reports(db, project_id, [branch, *_TRUNKS])
        read = cache(partial(sheet_in, db, project_id))
        memories = [_shown(claim, tallied(reports, read, claim)) for claim in claims]
    passages = index.search(PASSAGE, query, scope, _MOST_PASSAGES)[0]
    proposed, more = index.search(PROPOSAL, query, scope, limit)
    pages = [Passage(each.id, one_line(each.text, 400)) for each in passages]
    unreviewed = [Unreviewed(each.id, each.text, each.kind, each.author, each.paths) for each in proposed]
    return Recalled(memories, omitted, [], pages, unreviewed, more)


@operation(callers=ANYONE, checks_config=False)
def propose(call: HostedCall, text: str, *, kind: str = "", path: Sequence[str] = ()) -> Result:
    """Suggest a lasting fact about this project, for a person to review.

    Propose only what the code does not show, such as a reason, a trap or a failed approach.

    Args:
        text: one claim, in a sentence or two
        kind: decision, convention (the default), gotcha, failed-approach, invariant, architecture, guardrail, procedure
        path: a file, folder or glob that it applies to

    Example: propose {"text": "The sandbox API drops every tenth request", "kind": "gotcha"}
    """
    if not call.key.may(MEMBER):
        raise Refused("this key is a reader's, and proposing takes a member's. Ask the user.")
    if len(path) > _MOST_PATHS:
        raise Refused(f"that is over {_MOST_PATHS} paths. Name a folder or a glob.")
    claim = new_claim(text, kind, [_checked_scope(each) for each in path], "", call.caller.client)
    # Derived, so that a repeat is the same proposal, and one that was reviewed does not come back.
    claim.id = sha256(claim.gist.encode()).hexdigest()[:10]
    item = item_of(Draft(claim.id, "add", claim, author=claim.author))
    item.by = call.key.name
    with call.site.database.writing() as db:
        if not Feed(db, call.key.project_id).append([(item.checked(), 0)], call.site.limits.items):
            return Kept(claim.id, "known", done="That has been proposed before, as")
        record(db, call.key, call.address, "mcp.propose", item.key)
    return Kept(claim.id, "proposed")


@operation(callers=ANYONE, read_only=True, checks_config=False)
def resume(call: HostedCall, id: str = "", *, branch: str = "") -> Result:
    """Show an unfinished task that someone shared from their machine. Use it when the user says "continue".

    Args:
        id: a handoff, to pick one of several
        branch: the branch that you work on

    Example: resume {"branch": "cart-tax"}
    """
    with call.site.database.reading() as db:
        labels = labels_in(db, call.key.project_id)
        wanted = [each for each in labels if each.id.startswith(id.strip().lower()) and branch in ("", each.branch)]
        if len({(each.author, each.branch) for each in wanted}) != 1:
            lines = [f"- {Waiting.of(each).render()}" for each in (wanted or labels)[:_MOST_RESULTS]]
            cause = "Several tasks are shared" if wanted else "No shared task matches"
            return Brief("\n".join([f"{cause}." + " Ask the user which, and give its id:" * bool(lines), *lines]))
        return _brief_of(Handoff.model_validate_json(stored(db, call.key.project_id, wanted[0].id, "handoff")))


TOOLS = {"recall": recall, "propose": propose, "resume": resume}


@lru_cache(_MOST_PROJECTS)
def _index_of(site: Site, project_id: int) -> Index:
    return Index()


def _checked_scope(path: str) -> str:
    scope = posixpath.normpath(scopes.tidy(path))
    if (
        not scope.isprintable()
        or scope.split("/")[0] == ".."
        or len(scope) > 500
        or scopes.has_too_many_wildcards(scope)
    ):
        raise Refused(f"{path[:80]!r} is not a usable path. Give a file, a folder or a simple glob in the repository.")
    return scope


def _shown(claim: Claim, consensus: list[Consensus]) -> Memory:
    status, reason = (consensus[0].results[0].status, consensus[0].headline) if consensus else (UNVERIFIED, "")
    if claim.refuted:
        status, reason = REFUTED, claim.refuted
    return Memory(claim.id, claim.text, claim.kind, status, reason, claim.paths, claim.level, "", 0, [], False)


def _brief_of(handoff: Handoff) -> Brief:
    task = Task(handoff.task, "", handoff.branch, handoff.at, **handoff.notes.model_dump())
    task.ending, task.shared_by, task.shared_at = SHARED, handoff.author, handoff.at
    changes = Changes([Change(path, "on that machine") for path in handoff.files], 0)
    lines = [
        f"{handoff.author} shared handoff {handoff.id} at commit {handoff.head[:10]}. Only what was pushed is in git."
    ]
    lines += [f"In a checkout, `waypost handoff apply {handoff.id}` brings the rest."] * bool(handoff.patch)
    return Brief("\n".join([*lines, fit(sections.of_task(task, changes, handoff.branch, own=False), LIMIT)]))
