"""Copies of the skills where coding clients look for them."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from zlib import crc32

from waypost.base.errors import Refused
from waypost.base.files import names_in, read_text, remove, write_in_project
from waypost.base.project import Project
from waypost.loops.skills import Skill

SHARED_FOLDER, CLAUDE_FOLDER = ".agents/skills", ".claude/skills"
_PREFIX = "waypost-"
"""Clients have an `init`, a `status` and a `code-review` of their own."""
_SEAL = "<!-- From `waypost skills install` ({:08x}). Change it in .waypost/skills/, and install again. -->\n"


def install(project: Project, skills: list[Skill], folders: list[str]) -> list[tuple[str, str, str]]:
    """Each file's path, action and detail."""
    changes = []
    for folder in dict.fromkeys(project.relative(each) or each for each in folders):
        for skill in skills:
            name = skill.name if "waypost" in skill.name else _PREFIX + skill.name
            text = f"---\nname: {name}\ndescription: {json.dumps(skill.description)}\n---\n{skill.text}\n\n"
            changes.append(_write(project, f"{folder}/{name}/SKILL.md", text + _SEAL.format(crc32(text.encode()))))
    return changes


def take_out(project: Project, *, dry_run: bool) -> list[tuple[str, str, str]]:
    changes = []
    for folder in (SHARED_FOLDER, CLAUDE_FOLDER):
        for name in sorted(each for each in names_in(os.path.join(project.root, folder)) if "waypost" in each):
            path = f"{folder}/{name}/SKILL.md"
            with suppress(Refused, OSError):  # emptying folders stops at the first that holds anything else
                if _is_as_written(read_text(project.confine(path), path)):
                    changes.append((path, "deleted", "skill"))
                    if not dry_run:
                        remove(project.confine(path))
                        os.removedirs(os.path.dirname(project.confine(path)))
    return changes


def _write(project: Project, path: str, text: str) -> tuple[str, str, str]:
    before = read_text(project.confine(path), path) if os.path.exists(project.confine(path)) else None
    if before is not None and not _is_as_written(before):
        return path, "skipped", "someone has edited it; move that to .waypost/skills/, and delete it here"
    if before != text:
        write_in_project(project, path, text)
    return path, "created" if before is None else "unchanged" if before == text else "updated", "skill"


def _is_as_written(text: str) -> bool:
    body = re.sub(r"<!-- From `waypost skills install`.*\n\Z", "", text)
    return text == body + _SEAL.format(crc32(body.encode()))
