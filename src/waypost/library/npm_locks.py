"""A `package.json`'s dependencies, at their versions in npm's, pnpm's or Yarn's lock file."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from waypost.library.dependencies import Dependency
from waypost.library.source import NPM, split_version

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies")
_LOCAL = "link:"


def dependencies_in(manifest: str, lock: str, parsed: Callable[..., Any], members: set[str]) -> Iterator[Dependency]:
    """`members` has the names of the repository's own packages."""
    folder, stated = posixpath.dirname(manifest), parsed(manifest, json.loads)
    member = posixpath.relpath(folder or ".", posixpath.dirname(lock) or ".")
    for name, wanted in {key: value for group in _GROUPS for key, value in (stated.get(group) or {}).items()}.items():
        package, allowed = split_version(wanted[4:]) if wanted.startswith("npm:") else (name, wanted)
        if lock.endswith(".json"):
            version = _in_npms(parsed(lock, json.loads), member, name)
        elif lock.endswith(".yaml"):
            version = _in_pnpms(parsed(lock, _first_parts), member, name)
        else:
            version = parsed(lock, _yarns).get(f"{name}@{wanted}", "") if lock else ""
        version = re.sub(r"^.*[@/](?=\d+\.\d+\.\d)", "", version) if package != name else version
        is_local = (
            ":" in version
            or (name in members and not version)
            or (re.search("[:/]", allowed) and not allowed.startswith("catalog:"))
        )
        yield Dependency(NPM, name, folder, package * (not is_local), [version] * bool(version), allowed, True, lock)


def _in_npms(lock: dict[str, Any], member: str, name: str) -> str:
    """Node looks in each `node_modules` on the way up. The first version of the format has only the top one."""
    parts = member.split("/") * (member != ".")
    paths = ("/".join([*parts[:depth], "node_modules", name]) for depth in range(len(parts), -1, -1))
    packages = lock.get("packages") or {f"node_modules/{name}": lock.get("dependencies", {}).get(name)}
    entry: dict[str, Any] = next(filter(None, map(packages.get, paths)), {})
    is_a_member = member == "." or member in packages
    return (_LOCAL if entry.get("link") else str(entry.get("version", "")).removeprefix("npm:")) * is_a_member


def _in_pnpms(lock: dict[str, Any], member: str, name: str) -> str:
    """A version is followed by those of its peers: in brackets, or before format 6 after an underscore."""
    importer = lock.get("importers", {".": lock}).get(member) or {}
    entry = next(filter(None, ((importer.get(group) or {}).get(name) for group in _GROUPS)), "")
    return re.split(r"\(|(?<=\d)_", entry["version"] if isinstance(entry, dict) else entry)[0]


def _first_parts(text: str) -> Any:
    """The long lists of every package are not needed, and would take seconds. A first document may be pnpm's own."""
    head = re.split(r"(?m)^packages:", re.split(r"(?m)^---$", text)[-1])[0]
    return yaml.load(head, getattr(yaml, "CBaseLoader", yaml.BaseLoader))


def _yarns(text: str) -> dict[str, str]:
    """By what was asked for. Yarn 1 has a form of its own, and later ones YAML; both have these two lines."""
    if "\n<<<<<<<" in text:
        raise ValueError("it has conflict marks")
    entries = re.findall(r'(?m)^([^\s#].*):\n +version:? "?([^"\s]+)', text)
    versions = {
        key.strip('" '): _LOCAL if "use.local" in version else version
        for keys, version in entries
        for key in keys.split(",")
    }
    return {key.replace("@npm:", "@"): version for key, version in versions.items()} | versions
