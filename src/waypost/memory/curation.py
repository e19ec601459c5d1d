"""Changing an accepted memory. From anyone but a person, each change is a proposal."""

from __future__ import annotations

import os
import time

from waypost.base.caller import Caller
from waypost.base.clock import stamp
from waypost.base.drawer import Drawer
from waypost.base.errors import Refused
from waypost.base.files import read_text, remove
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.base.rewriting import rewrite
from waypost.memory import frontmatter
from waypost.memory.claim import Claim, new_claim
from waypost.memory.intake import Kept, accept, anchor, keep, shown_as_kept
from waypost.memory.library import Library
from waypost.memory.proposals import Draft, Proposals
from waypost.memory.synced.editing import editing
from waypost.memory.verdict import STALE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EARLIER_ANCHORS = 2


def request(project: Project, caller: Caller, action: str, key: str, note: str = "") -> Kept:
    note = " ".join(sanitize(note, 500).split())
    library = Library(project)
    claim = library.stored(key)[0] if action == "forget" else _in_force(library, key)
    if caller.is_person:
        return carry_out(project, action, key, note, library)
    return _propose(project, Draft(os.urandom(5).hex(), action, claim, note, caller.client))


def edit(project: Project, caller: Caller, key: str, text: str, kind: str, paths: list[str], level: str) -> Kept:
    """The new memory supersedes the old, whose file stays as its history."""
    library = Library(project)
    old = _in_force(library, key)
    kind = kind or ("guardrail" if level else old.kind)
    has_new_paths = bool(paths)
    if not paths:
        moved = library.judge.verdict(old).moved
        paths = [moved.get(path, path) for path in old.paths]
    new = new_claim(text or old.text, kind, paths, level or old.level * (kind.lower() == old.kind), caller.client)
    inherit(new, old)
    if new.gist == old.gist:
        raise Refused("that changes nothing. Give a new text, kind, path or level.")
    if has_new_paths or new.text != old.text or new.kind == "guardrail" or not old.anchors:
        return keep(project, caller, [new], vouched=False)[0]
    new.anchors, new.earlier = old.anchors, old.earlier  # today's would pass a doubtful claim off as verified
    if caller.is_person:
        return accept(project, [new], library)[0]
    return _propose(project, Draft(new.id, "add", new, "", caller.client))


def restore(project: Project, caller: Caller, key: str) -> Kept:
    """Bring an earlier version back as a new one: the version with this id, or else the one before it."""
    library = Library(project)
    current = wanted = library.stored(key)[0]
    passed = {wanted.id}  # files that were edited by hand could supersede in a circle
    while (successor := library.successor_of(current.id)) and successor not in passed:
        current = library.stored(successor)[0]
        passed.add(successor)
    if current is wanted:
        if len(lineage := library.lineage(current.id)) < 2:
            raise Refused(f"{current.id} has no earlier version.")
        wanted = lineage[1][0]
    claim = new_claim(wanted.text, wanted.kind, wanted.paths, wanted.level, caller.client)
    for name in ("evidence", "anchors", "earlier", "pinned", "source"):
        setattr(claim, name, getattr(wanted, name))
    claim.supersedes = current.id
    return (
        accept(project, [claim], library)[0]
        if caller.is_person
        else _propose(project, Draft(claim.id, "add", claim, "", caller.client))
    )


def inherit(new: Claim, old: Claim) -> None:
    """What a memory passes to the one that replaces it. A person attested only the words that they read."""
    new.evidence = [each for each in old.evidence if "attested" not in each or new.text == old.text]
    new.pinned, new.source, new.supersedes = old.pinned, old.source, old.id


def carry_out(project: Project, action: str, key: str, note: str, library: Library | None = None) -> Kept:
    library = library or Library(project)
    claim, file = library.stored(key)
    if action == "forget":
        for version, place in library.lineage(claim.id):  # or what it replaced would come back
            with editing(project, f"memory/{version.id}", place) as place:
                _discard(project, place)
        return Kept(claim.id, "forgotten", done="Forgot")
    changes: dict[str, dict[str, Any]] = {
        # In a file, `refuted: false` says that it is not.
        "refute": {"refuted": "no longer true" if note.lower() in ("", "false", "no") else note},
        "pin": {"pinned": True},
        "unpin": {"pinned": False},
    }
    fields = changes.get(action) or _confirmation(library, claim, file)
    with editing(project, f"memory/{claim.id}", file) as file:
        rewrite(project, file, frontmatter.updated(read_text(project.confine(file), file), fields))
    library = Library(project)
    library.note_use(claim.id)
    done = {"confirm": "Confirmed", "refute": "Refuted", "pin": "Pinned", "unpin": "Unpinned"}[action]
    return shown_as_kept(library.stored(claim.id)[0], library.get(claim.id), done)


def _propose(project: Project, draft: Draft) -> Kept:
    draft.at, draft.worktree = time.time(), project.worktree
    return Kept(*Proposals(project).add([draft])[0])


def _in_force(library: Library, key: str) -> Claim:
    claim, _ = library.stored(key)
    if successor := library.successor_of(claim.id):
        raise Refused(f"{claim.id} was replaced by {successor}. Change that one.")
    return claim


def _confirmation(library: Library, claim: Claim, file: str) -> dict[str, Any]:
    """Anchor it to the code as it is now."""
    fresh = Claim(**vars(claim))
    fresh.refuted = ""
    moved = library.judge.verdict(fresh).moved
    fresh.paths, fresh.anchors, fresh.earlier = [moved.get(path, path) for path in claim.paths], [], []
    anchor(library, [fresh])
    if (verdict := library.judge.verdict(fresh)).status == STALE:
        way = f"Change its evidence or paths in {file}" if claim.evidence else "`waypost memory edit --path` moves it"
        raise Refused(f"{claim.id} cannot be confirmed while {verdict.reason}. {way}.")
    if claim.anchors and not fresh.anchors and not claim.paths:
        raise Refused(f"the code that {claim.id} names is not found. Give it a path with `waypost memory edit`.")
    accepted = [{"anchors": claim.anchors}, *claim.earlier] if claim.anchors else []
    earlier = [each for each in accepted if _statements(each["anchors"]) != _statements(fresh.anchors)]
    changes = {
        "confirmed": stamp(time.time()),
        "refuted": "",
        "anchors": fresh.anchors,
        "earlier": earlier[:_EARLIER_ANCHORS],
    }
    return changes | ({"path": "", "paths": fresh.paths} if fresh.paths != claim.paths else {})


def _statements(anchors: list[dict[str, Any]]) -> list[Any]:
    return [(each.get("says"), each.get("given")) for each in anchors]


def _discard(project: Project, file: str) -> None:
    content = read_text(project.confine(file), file).encode()
    Drawer(project, "trash").put(f"{time.time_ns()}-{os.path.basename(file)}", content)
    remove(os.path.join(project.root, file))
