"""A Python project's dependencies, at their versions in uv's or Poetry's lock file, or in a requirements file."""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from packaging.markers import Marker

from waypost.base.jsonlines import as_object, dig
from waypost.library.dependencies import Dependency
from waypost.library.source import PYPI, canonical

_ELSEWHERE = frozenset({"path", "git", "url", "workspace"})
_REQUIREMENT = re.compile(
    r"\s*([A-Za-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?(@|[<>=!~][^;#()\\]*?|)\)?\s*(?:[;#\\]|--|$|(?<=@))"
)


def dependencies_in(manifest: str, lock: str, parsed: Callable[..., Any], python: str) -> Iterator[Dependency]:
    """`python` is the version that the project names, if any."""
    folder = posixpath.dirname(manifest)
    if not manifest.endswith(".toml"):
        yield from _in_requirements(
            parsed(manifest, str), re.sub(r"(?:^|/)requirements$", "", folder), manifest, python
        )
        return
    stated = _stated_in(parsed(manifest, tomllib.loads))
    locked: dict[str, list[dict[str, Any]]] = {name: [] for name in stated}
    for package in parsed(lock, tomllib.loads).get("package", ()) if lock else ():
        locked.setdefault(canonical(PYPI, package["name"]), []).append(package)
    for name, packages in locked.items():
        is_published = stated.get(name) != "@" and all(_is_from_a_registry(each.get("source")) for each in packages)
        packages.sort(key=lambda each: _applies(each.get("resolution-markers") or [each.get("markers")], python))
        versions = [each["version"] for each in packages if "version" in each]
        if name in stated or folder == posixpath.dirname(lock):
            yield Dependency(
                PYPI, name, folder, name * is_published, versions, stated.get(name, ""), name in stated, lock
            )


def _is_from_a_registry(source: dict[str, Any] | None) -> bool:
    return not source or "registry" in source or source.get("type") == "legacy"


def _stated_in(settings: dict[str, Any]) -> dict[str, str]:
    """Each name's range. One that comes from no registry has `@`."""
    lists = [dig(settings, "project", "dependencies"), dig(settings, "tool", "uv", "dev-dependencies")]
    lists += as_object(dig(settings, "project", "optional-dependencies")).values()
    lists += as_object(settings.get("dependency-groups")).values()
    poetry = as_object(dig(settings, "tool", "poetry"))
    tables = [poetry.get("dependencies"), poetry.get("dev-dependencies")]
    tables += [dig(group, "dependencies") for group in as_object(poetry.get("group")).values()]
    lines = [name + _poetrys(value) for table in tables for name, value in as_object(table).items() if name != "python"]
    lines += [line for each in lists for line in each or () if isinstance(line, str)]
    stated = {
        canonical(PYPI, found[1]): found[2].replace(" ", "") for each in lines if (found := _REQUIREMENT.match(each))
    }
    for name, source in as_object(dig(settings, "tool", "uv", "sources")).items():
        stated |= {canonical(PYPI, name): "@"} if not _ELSEWHERE.isdisjoint(as_object(source)) else {}
    stated.pop(canonical(PYPI, str(dig(settings, "project", "name"))), None)
    return stated


def _poetrys(stated: object) -> str:
    """As pip writes it."""
    if not _ELSEWHERE.isdisjoint(as_object(stated)):
        return "@"
    allowed = stated if isinstance(stated, str) else str(dig(stated, "version") or "")
    if found := re.fullmatch(r"([\^~])(\d+(?:\.\d+)*)", allowed):
        parts = found[2].split(".")
        fixed = 2 if found[1] == "~" else next((at for at, part in enumerate(parts, 1) if int(part)), len(parts))
        return f">={found[2]},=={'.'.join(parts[:fixed])}.*"
    return "" if "|" in allowed or allowed == "*" else "==" * allowed[:1].isdigit() + allowed


def _applies(markers: list[object], python: str) -> bool:
    found = re.search(r"(\d+\.\d+)(\.\d+)?", python)
    versions = {"python_version": found[1], "python_full_version": found[1] + (found[2] or ".0")} if found else {}
    try:
        return any(not isinstance(each, str) or Marker(each).evaluate(versions) for each in markers)
    except (ValueError, KeyError):
        return True


def _in_requirements(text: str, folder: str, path: str, python: str) -> Iterator[Dependency]:
    """A compiled file says under each line what needs it, which for a direct one is an input file."""
    named: dict[str, Dependency] = {}
    for entry in re.split(r"\n(?=\S)", text):
        if found := _REQUIREMENT.match(line := entry.strip().partition("\n")[0]):
            name, allowed = canonical(PYPI, found[1]), found[2].replace(" ", "")
            pins = re.findall(r"^===?([\w.+!]+)$", allowed)
            is_needed = "# via" not in entry or re.search(r"-r |\(.*(?:\.toml|setup\.\w+)\)", entry)
            is_direct = bool(is_needed) and "constraint" not in posixpath.basename(path)
            new = Dependency(PYPI, name, folder, name * (allowed != "@"), pins, allowed, is_direct, path * bool(pins))
            old = named.setdefault(name, new)
            if old is not new:
                other, chosen = (
                    (old, new) if _applies([*re.findall(r";([^#\\]*)", line)[:1]] or [None], python) else (new, old)
                )
                named[name], chosen.locked = chosen, other.locked * bool(chosen.locked) + chosen.locked
    yield from named.values()
