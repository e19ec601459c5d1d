"""Copies of the skills where coding clients look for them."""

from __future__ import annotations

import json
import os
import re
from zlib import crc32

from waypost.agents.clients import Client, in_home, is_in_home
from waypost.agents.parts import Part
from waypost.base.errors import Refused
from waypost.base.files import names_in
from waypost.base.project import Project
from waypost.loops.skills import Skill

SKILL = "skill"
_PREFIX = "waypost-"
"""Clients have an `init`, a `status` and a `code-review` of their own."""
_SEAL = "<!-- From `waypost skills install` ({:08x}). Change it in .waypost/skills/, and install again. -->\n"


class SkillFile(Part):
    """Its last line holds a checksum, by which an edit shows."""

    body: str = ""

    def added_to(self, text: str) -> str:
        if text and not self.is_in(text):
            raise Refused("someone has edited it; move that to .waypost/skills/, and delete it here")
        sealed = self.body + _SEAL.format(crc32(self.body.encode()))
        return text if text.replace("\r\n", "\n") == sealed else sealed

    def removed_from(self, text: str) -> str:
        plain = text.replace("\r\n", "\n")
        body = re.sub(r"<!-- From `waypost skills install`.*\n\Z", "", plain)
        return "" if plain == body + _SEAL.format(crc32(body.encode())) else text


def copies_for(client: Client, skills: list[Skill], *, user: bool) -> list[Part]:
    parts: list[Part] = []
    for skill in skills if (folder := _folder_of(client, user=user)) else ():
        name = skill.name if "waypost" in skill.name else _PREFIX + skill.name
        body = f"---\nname: {name}\ndescription: {json.dumps(skill.description)}\n---\n{skill.text}\n\n"
        parts.append(SkillFile(f"{folder}/{name}/SKILL.md", SKILL, body))
    return parts


def copies_in_place(project: Project, client: Client, *, user: bool) -> list[Part]:
    folder = _folder_of(client, user=user)
    names = names_in(os.path.join(project.root, folder)) if folder else []
    return [SkillFile(f"{folder}/{name}/SKILL.md", SKILL) for name in sorted(names) if "waypost" in name]


def _folder_of(client: Client, *, user: bool) -> str:
    return in_home(client.skills) * user if is_in_home(client.skills) else client.skills
