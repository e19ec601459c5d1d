"""Finding a project's manifests, and the lock file of each."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import yaml

from waypost.base import scopes
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, read_text, tail
from waypost.base.jsonlines import as_object
from waypost.base.project import Project
from waypost.code.roles import COPY, TEST, role_of
from waypost.code.visible import visible_files
from waypost.library import npm_locks, python_locks
from waypost.library.dependencies import NPM_LOCKS, PYTHON_LOCKS, PYTHON_VERSION, Dependency

_REQUIREMENTS = re.compile(r"(?i)(?:^|/)(?:requirements/[^/]*|[^/]*requirements[^/]*)\.txt$")
_INCLUDED = re.compile(r"(?m)^(?:-[rc]|--requirement|--constraint)[ =]*(\S+\.txt)")
_DAMAGED = (ValueError, yaml.YAMLError, RecursionError, KeyError, TypeError, AttributeError)


def stating_files(project: Project) -> list[str]:
    """With the lock files that are not there yet."""
    return [each for path in _manifests(project) for each in (path, *_locks_for(path))]


def all_dependencies(project: Project) -> tuple[list[Dependency], list[str]]:
    """Also the files that could not be read."""

    @cache  # a workspace's members share one lock file
    def parsed(path: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(read_text(project.confine(path), path, 64 * MEGABYTE))
        except _DAMAGED as error:
            cause = one_line(str(error).partition("\n")[0], 100)
            raise Refused(f"{path} cannot be read ({cause}). Check it for a typo or a merge conflict.") from None

    found: list[Dependency] = []
    problems = []
    manifests = _manifests(project)
    members = {_stated(project, path, "name") for path in manifests if path.endswith("package.json")}
    python = tail(os.path.join(project.root, PYTHON_VERSION), 100).decode(errors="replace")
    for path in manifests:
        lock = _lock_of(project, path)
        try:
            if path.endswith("package.json"):
                found += npm_locks.dependencies_in(path, lock, parsed, members)
            else:
                found += python_locks.dependencies_in(path, lock, parsed, python)
        except Refused as error:
            problems.append(str(error))
        except _DAMAGED:
            problems.append(f"{path} or its lock file is not in the usual form.")
    return found, list(dict.fromkeys(problems))


def _manifests(project: Project) -> list[str]:
    paths = (
        path
        for path in visible_files(project)
        if os.path.basename(path) in ("package.json", "pyproject.toml") or _REQUIREMENTS.search(path)
    )
    own = (path for path in paths if role_of(f"{os.path.dirname(path)}/x.py".lstrip("/")) not in (COPY, TEST))
    found = sorted(path for path in own if os.path.isfile(os.path.join(project.root, path)))
    for path in found:  # it grows by what each includes
        text = tail(os.path.join(project.root, path), MEGABYTE).decode("utf-8-sig", "replace") * path.endswith(".txt")
        included = (project.relative(os.path.join(os.path.dirname(path), each)) for each in _INCLUDED.findall(text))
        found += {each for each in included if each and os.path.isfile(f"{project.root}/{each}")}.difference(found)
    return found


def _lock_of(project: Project, manifest: str) -> str:
    """Of several in one folder, that of the package manager which the project names."""
    there = [each for each in _locks_for(manifest) if os.path.isfile(os.path.join(project.root, each))]
    folder = os.path.dirname("".join(there[:1]))
    manager = _stated(project, os.path.join(folder, "package.json"), "packageManager").partition("@")[0]
    named = (each for each in there if manager and each.startswith(posixpath.join(folder, manager)))
    return next(named, "".join(there[:1]))


def _stated(project: Project, manifest: str, key: str) -> str:
    text = tail(os.path.join(project.root, manifest), MEGABYTE).decode("utf-8-sig", "replace")
    return str(as_object(text).get(key, ""))


def _locks_for(manifest: str) -> Iterator[str]:
    """The nearest first."""
    names = NPM_LOCKS if manifest.endswith("package.json") else PYTHON_LOCKS * manifest.endswith(".toml")
    for folder in sorted({"", *scopes.enclosing(manifest)} - {".", manifest}, key=len, reverse=True):
        yield from (f"{folder}/{name}".lstrip("/") for name in names)
