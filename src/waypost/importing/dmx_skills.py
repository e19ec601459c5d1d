"""dmx's skills: a project's own become Waypost skills, and a bundled one has a counterpart or none."""

from __future__ import annotations

import json
import os
import re

from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.project import FOLDER
from waypost.importing.piece import Piece, hashed
from waypost.importing.store import Store, stem
from waypost.loops.shelves import spelt
from waypost.loops.skills import Skills
from waypost.memory import frontmatter

_SAME_NAME = (
    "plan", "implement-next-phase", "implement-next-task", "commit", "validate", "create-pr", "close-ticket",
    "hotfix", "update-memory", "create-branch", "sync-branch", "status",
)  # fmt: skip
_BUNDLED = {name: [name] for name in _SAME_NAME} | {
    "create-ticket": ["create-ticket", "spec"],
    "derive-ticket": ["derive-ticket", "spec"],
    "review": ["code-review"],
    "secure": ["security-review"],
    "docs": ["writing-docs"],
    "test": ["tdd"],
    "draft-release-note": ["release-notes"],
    "create-release": ["release"],
    "prune-jobs": [],  # Waypost keeps a finished job, as the record of its approvals
}
_LONGEST = 190_000


def read_skills(store: Store) -> dict[str, list[str]]:
    """For each name that a dmx loop may use, the skills that stand for it here."""
    skills, present = dict(_BUNDLED), set(Skills(store.project).names)
    for entry in store.entries(store.find("skills")):
        if path := entry if entry.lower().endswith(".md") else store.find("SKILL.md", entry):
            theirs = dmx_name(stem(entry))
            skills.pop(theirs, None)  # if it cannot be read, the bundled one must not take its place
            with store.reading(path):
                piece = _skill(store, path, theirs, present)
                name = os.path.basename(piece.target)
                if name in present or not store.ledger.entry(piece.key):
                    skills[theirs] = [name]
                    present.add(name)
                store.add(piece)
    return skills


def dmx_name(given: str) -> str:
    return spelt(given).removeprefix("dmx-")


def usable_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,50}", name):
        raise Refused(f"{name[:60]!r} cannot be a name here. Use up to 50 letters, digits and hyphens.")
    return name


def _skill(store: Store, path: str, wanted: str, taken: set[str]) -> Piece:
    text = store.text(path)
    fields, body = frontmatter.split(text, path)
    if not body or len(body) > _LONGEST:
        raise Refused(f"a skill needs a text of 1 to {_LONGEST:,} characters.")
    piece = Piece("skill", path, hashed("skill", path), hashed(text))
    name = store.free_name(piece.key, taken, usable_name(wanted))
    stated = fields.get("description")
    description = one_line(stated if isinstance(stated, str) and stated.strip() else body.lstrip("# "), 300)
    piece.target = f"{FOLDER}/skills/{name}"
    head = f"---\nname: {name}\ndescription: {json.dumps(description, ensure_ascii=False)}\n---"
    piece.files = {f"{piece.target}/SKILL.md": f"{head}\n{body}\n"}
    piece.notes += [f"The skill '{wanted}' exists, and stays as it is."] * (name != wanted)
    piece.notes += ["It names dmx's files, commands or arguments. Reword those."] * bool(
        re.search(r"[./]dmx/|\{\{", body)
    )
    return piece
