"""A Python project's dependencies, at their versions in uv's or Poetry's lock file, or in a requirements file."""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from waypost.base.jsonlines import as_object, dig
from waypost.library.dependencies import Dependency
from waypost.library.source import PYPI, canonical

_REQUIREMENT = re.compile(
    r"\s*([A-Za-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?(@|[<>=!~][^;#()\\]*?|)\)?\s*(?:[;#\\]|--|$|(?<=@))"
)


def dependencies_in(manifest: str, lock: str, parsed: Callable[..., Any]) -> Iterator[Dependency]:
    folder = posixpath.dirname(manifest)
    if not manifest.endswith(".toml"):
        yield from _in_requirements(parsed(manifest, str), re.sub(r"(?:^|/)requirements$", "", folder), manifest)
        return
    stated = _stated_in(parsed(manifest, tomllib.loads))
    locked: dict[str, list[dict[str, Any]]] = {name: [] for name in stated}
    for package in parsed(lock, tomllib.loads).get("package", ()) if lock else ():
        locked.setdefault(canonical(PYPI, package["name"]), []).append(package)
    for name, packages in locked.items():
        is_published = stated.get(name) != "@" and all(_is_from_a_registry(each.get("source")) for each in packages)
        versions = [each["version"] for each in packages if "version" in each]
        if name in stated or folder == posixpath.dirname(lock):
            yield Dependency(
                PYPI, name, folder, name * is_published, versions, stated.get(name, ""), name in stated, lock
            )


def _is_from_a_registry(source: dict[str, Any] | None) -> bool:
    return not source or "registry" in source or source.get("type") == "legacy"


def _stated_in(settings: dict[str, Any]) -> dict[str, str]:
    """Each name's range. Poetry's own tables have another syntax for those, and its lock file settles them."""
    lists = [dig(settings, "project", "dependencies"), dig(settings, "tool", "uv", "dev-dependencies")]
    lists += as_object(dig(settings, "project", "optional-dependencies")).values()
    lists += as_object(settings.get("dependency-groups")).values()
    poetry = as_object(dig(settings, "tool", "poetry"))
    tables = [poetry.get("dependencies"), poetry.get("dev-dependencies")]
    tables += [dig(group, "dependencies") for group in as_object(poetry.get("group")).values()]
    lines = [name for table in tables for name in as_object(table) if name != "python"]
    lines += [line for each in lists for line in each or () if isinstance(line, str)]
    stated = {
        canonical(PYPI, found[1]): found[2].replace(" ", "") for each in lines if (found := _REQUIREMENT.match(each))
    }
    stated.pop(canonical(PYPI, str(dig(settings, "project", "name"))), None)
    return stated


def _in_requirements(text: str, folder: str, path: str) -> Iterator[Dependency]:
    """A compiled file says under each line what needs it, which for a direct one is an input file."""
    for entry in re.split(r"\n(?=\S)", text):
        if found := _REQUIREMENT.match(entry.strip().partition("\n")[0]):
            name, allowed = canonical(PYPI, found[1]), found[2].replace(" ", "")
            pins = re.findall(r"^===?([\w.+!]+)$", allowed)
            is_direct = "# via" not in entry or bool(re.search(r"-r |\(.*(?:\.toml|setup\.\w+)\)", entry))
            yield Dependency(PYPI, name, folder, name * (allowed != "@"), pins, allowed, is_direct, path * bool(pins))
