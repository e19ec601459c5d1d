"""The projects that an editor has open. All of this reads files, so it runs on the worker's thread."""

from __future__ import annotations

import os

from waypost.base import db
from waypost.base.drawer import Drawer
from waypost.base.files import version_at
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.memory.library import KEPT_OPEN
from waypost.memory.warm import WarmCache

# Only `verify` writes these. Reading writes the other verdicts, so two editors would wake each other for ever.
_OUTCOMES_OF_COMMANDS = (
    "SELECT group_concat(record) FROM verdicts WHERE rowid IN (SELECT rowid FROM verdicts WHERE instr(key, ' '))"
)


class Pulse(Record):
    """Each part changes when what it stands for does."""

    memory: list[int]
    code: dict[str, int]

    def differs_from(self, earlier: Pulse) -> bool:
        """A file that was only opened or closed is no difference."""
        in_both = self.code.keys() & earlier.code.keys()
        return self.memory != earlier.memory or any(self.code[path] != earlier.code[path] for path in in_both)


def project_at(folder: str) -> Project | None:
    """None where Waypost is not in use, so that opening a file never sets it up."""
    project = Project.find(folder)
    if not project or not os.path.isdir(project.folder):
        return None
    if project.root not in KEPT_OPEN:
        KEPT_OPEN[project.root] = WarmCache(project)
    return project


def is_within(path: str, folders: list[str]) -> bool:
    real = os.path.realpath(path)
    return any(real.startswith(os.path.join(os.path.realpath(folder), "")) for folder in folders)


def pulse_of(project: Project, open_files: list[str]) -> Pulse:
    """Editors differ in whether they report changed files, and none reports those in `.git`."""
    cache = KEPT_OPEN[project.root]()
    edition = db.value(cache, "SELECT value FROM marks WHERE name = 'edition'") if cache.filename else 0
    runs = db.value(cache, _OUTCOMES_OF_COMMANDS)
    others = (os.path.join(project.folder, "config.toml"), Drawer(project, "proposals").folder)
    checkout = [f"{project.git_dir}/{name}" for name in ("HEAD", "logs/HEAD") if project.git_dir]
    code = {path: version_at(path) for path in (*checkout, *open_files)}
    return Pulse([edition, hash(runs), *map(version_at, others)], code)
