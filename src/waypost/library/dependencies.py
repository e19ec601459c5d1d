"""What a project depends on. Reading a lock file takes longer than a look-up may, so the answer is kept."""

from __future__ import annotations

import json
import os
import posixpath

from waypost.base import scopes
from waypost.base.files import version_at, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.record import Record

NPM_LOCKS = ("npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock")
PYTHON_LOCKS = ("uv.lock", "poetry.lock")
PYTHON_VERSION = ".python-version"
_STATING = (PYTHON_VERSION, "package.json", "pyproject.toml", "requirements.txt", *NPM_LOCKS, *PYTHON_LOCKS)


class Dependency(Record):
    kind: str
    name: str
    """As the project calls it."""
    folder: str
    """Of its manifest."""
    package: str
    """As the registry calls it. Empty if it comes from git, a file or the workspace."""
    locked: list[str]
    """Several where the lock file has one for each platform or Python version."""
    stated: str = ""
    """The manifest's range."""
    is_direct: bool = True
    lock: str = ""


def dependencies_named(project: Project, names: set[str], here: str) -> tuple[list[Dependency], list[str]]:
    """Also the files that could not be read. `here` is the caller's folder, from the root."""
    note = os.path.join(project.cache, "dependencies-1.json") if project.is_set_up() else ""
    kept = object_at(note)
    near = [posixpath.join(folder, name) for folder in {"", here, *scopes.enclosing(here)} - {"."} for name in _STATING]
    versions = kept.get("versions", {})
    rows = [row for row in kept.get("rows", ()) if row[1] in names or row[3] in names]
    if rows and all(
        version_at(os.path.join(project.root, path)) == versions.get(path, 0) for path in {*near, *versions}
    ):
        return [Dependency(*row) for row in rows], kept["problems"]
    from waypost.library.locks import all_dependencies, stating_files

    versions = {path: version_at(os.path.join(project.root, path)) for path in (*near, *stating_files(project))}
    if not rows and "rows" in kept and _existing(versions) == _existing(kept["versions"]):  # no manifest is new either
        return [], kept["problems"]
    found, problems = all_dependencies(project)
    if note and os.access(project.cache, os.W_OK):
        rows = [[getattr(each, field) for field in Dependency._fields] for each in found]
        write_atomically(note, json.dumps({"versions": versions, "rows": rows, "problems": problems}).encode())
    return [each for each in found if each.name in names or each.package in names], problems


def _existing(versions: dict[str, int]) -> dict[str, int]:
    return {path: version for path, version in versions.items() if version}
