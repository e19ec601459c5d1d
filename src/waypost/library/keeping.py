"""`docs add`, `sync`, `refresh` and `list`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from waypost.base.budget import counted
from waypost.base.clock import ago
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.redact import holds_secret
from waypost.base.result import Listing, Result
from waypost.library.locks import all_dependencies
from waypost.library.resolving import Need, added, need_for, note_added, resolve
from waypost.library.shelf import Volume, all_volumes, volume_of
from waypost.library.source import FOLDER, URL, Source, package_in
from waypost.library.stocking import stock

Progress = Callable[[int, int], None] | None
FAILED = "failed"


class Shelved(Result):
    kind: str
    name: str
    version: str
    action: str
    """`distilled`, `unchanged`, `skipped` or `failed`. In a list, `used here`, `missing` or nothing."""
    note: str = ""
    branches: dict[str, int] = {}

    def render(self) -> str:
        return f"{self.action:<10} {self.kind}:{self.name} {self.version}".rstrip() + f"  ({self.note})" * bool(
            self.note
        )

    def has_findings(self) -> bool:
        return self.action == FAILED


def add(project: Project, typed: str, name: str, cwd: str, *, is_person: bool) -> Listing:
    if package_in(typed):
        need = resolve(project, typed, project.relative(cwd) or ".")
    else:
        need = Need(_place_in(project, typed, name, cwd, is_person), "added")
    kept = volume_of(need.source) if need.source.is_pinned else None
    kept = None if kept and need.outdates(project, kept) else kept
    volume, is_changed = (kept, False) if kept else stock(project, need, is_for_a_person=is_person)
    note_added(project, need.source)
    return Listing([_line(volume, "distilled" if is_changed else "unchanged")], warnings=need.warnings)


def sync(project: Project, progress: Progress, *, is_person: bool) -> Listing:
    needs, lines = _direct(project)
    if not needs and not lines:
        raise Refused("no package.json, pyproject.toml or requirements file here names a dependency.")
    return _stock_all(project, needs, lines, progress, is_person, insists=False)


def refresh(project: Project, names: Sequence[str], here: str, progress: Progress, *, is_person: bool) -> Listing:
    """A pinned version never changes, so it is read again only if it is named."""
    needs = [resolve(project, name, here) for name in names]
    needs = needs or [each for each in _used_here(project)[0] if volume_of(each.source) and not each.source.is_pinned]
    return _stock_all(project, needs, [], progress, is_person, insists=True)


def listing(project: Project) -> Listing:
    """Another project's folders and URLs are its own business."""
    needs, faults = _used_here(project)
    used = [each.source for each in needs]
    lines = [
        _line(volume, "used here" * (volume.source in used))
        for volume in all_volumes()
        if volume.source in used or not volume.source.place
    ]
    lines += [Shelved(each.kind, each.name, each.version, "missing") for each in used if not volume_of(each)]
    return Listing(lines, warnings=[each.note for each in faults if each.action == FAILED])


def _place_in(project: Project, typed: str, name: str, cwd: str, is_person: bool) -> Source:
    if re.match(r"(?i)https?://[^\[\s]+$", typed):
        if holds_secret(typed):
            raise Refused("the URL seems to hold a secret, which would be stored. Save the docs to a folder.")
        source = Source(URL, name or (urlsplit(typed).hostname or "").removeprefix("www."), place=typed)
    elif os.path.isdir(place := os.path.realpath(os.path.join(cwd, typed))):
        source = Source(FOLDER, name or "-".join(re.findall(r"[\w.]+", os.path.basename(place))), place=place)
    else:
        raise Refused(f"{typed[:80]!r} is no folder. For a package, write npm:NAME or pypi:NAME.")
    if not is_person and (source.kind == URL or project.relative(source.place) is None):
        raise Refused("only a person may add a URL, or a folder outside the project. Ask the user to run this.")
    if not re.fullmatch(r"\w[\w.-]{0,79}", source.name):
        raise Refused("give it a --name of letters, digits, dots and dashes.")
    taken = [each for each in added(project) if each.name.lower() == source.name.lower() and each.kind in (URL, FOLDER)]
    if taken and taken != [source] and not name:
        raise Refused(f"{source.name} is the name of other docs. Give a --name; the same one replaces them.")
    return source


def _direct(project: Project) -> tuple[list[Need], list[Shelved]]:
    found, problems = all_dependencies(project)
    pinned = {(each.kind, each.name, each.folder) for each in found if each.locked}
    direct = {(each.kind, each.name, each.folder) for each in found if each.is_direct}
    needs: dict[str, Need] = {}
    lines = [Shelved("file", each.partition(" ")[0].rstrip(":"), "", FAILED, each) for each in problems]
    for each in found:
        place = (each.kind, each.name, each.folder)
        if place in direct and (each.locked or place not in pinned):
            if need := need_for(project, each):
                key = repr(need.source)
                needs[key] = need if need.copy or key not in needs else needs[key]
            else:
                lines.append(Shelved(each.kind, each.name, "", "skipped", "it is from no registry, and not installed"))
    return list(needs.values()), lines


def _used_here(project: Project) -> tuple[list[Need], list[Shelved]]:
    needs, faults = _direct(project)
    return needs + [
        Need(each, "added") for each in added(project) if all(each != need.source for need in needs)
    ], faults


def _stock_all(
    project: Project,
    needs: list[Need],
    lines: list[Shelved],
    progress: Progress,
    is_person: bool,
    *,
    insists: bool,
) -> Listing:
    """One that fails does not stop the rest."""
    warnings = []
    for done, need in enumerate(needs, 1):
        volume, is_changed = volume_of(need.source), False
        try:
            if not volume or insists or need.outdates(project, volume):
                volume, is_changed = stock(project, need, is_for_a_person=is_person)
            lines.append(_line(volume, "distilled" if is_changed else "unchanged"))
        except Refused as error:
            lines.append(Shelved(need.source.kind, need.source.name, need.source.version, FAILED, str(error)))
        warnings += [f"{need.source.name}: {each}" for each in need.warnings]
        if progress:
            progress(done, len(needs))
    return Listing(lines, warnings=warnings)


def _line(volume: Volume, action: str) -> Shelved:
    source = volume.source
    note = f"{volume.origin}, {counted(len(volume.branches), 'branch', 'branches')}"
    note += f", unpinned, checked {ago(volume.checked)}" * (not source.is_pinned)
    return Shelved(source.kind, source.name, volume.version, action, note, volume.branches)
