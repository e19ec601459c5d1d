"""What a name means in this project: which package, at which version, and where a copy of it is."""

from __future__ import annotations

import json
import os

from waypost.base.errors import Refused
from waypost.base.files import names_in, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.project import Project
from waypost.base.record import Record, plain
from waypost.library.dependencies import Dependency, dependencies_named
from waypost.library.installed import Copy, installed_copy, package_with_module
from waypost.library.shelf import Volume
from waypost.library.source import NPM, PYPI, Source, canonical, package_in, split_version

_FORMAT = 1


class Need(Record):
    source: Source
    why: str
    """How the version was chosen."""
    copy: Copy | None = None
    """Installed, and at that version."""
    folder: str = ""
    warnings: list[str] = []

    def outdates(self, project: Project, volume: Volume) -> bool:
        """A project may have patched its copy, so what was read from one is not believed of another."""
        if self.copy:
            return volume.is_due or self.copy.stamp not in volume.copies
        is_ours = any(each.startswith(os.path.join(project.root, "")) for each in volume.copies)
        return volume.is_due or (volume.origin == "installed" and not is_ours)


def resolve(project: Project, typed: str, here: str) -> Need:
    """A version that is typed counts first, then the lock file, the installed copy, and what `docs add` was given."""
    asked = package_in(typed)
    name, version = (asked.name, asked.version) if asked else split_version(typed.strip())
    kinds = [asked.kind] if asked else [NPM, PYPI]
    own = [each for each in added(project) if each.name.lower() in (name.lower(), canonical(PYPI, name))]
    if places := [each for each in own if each.kind not in (NPM, PYPI) and not asked]:
        return Need(places[0], "added")
    needs = _in_use(project, name, kinds, here, insists=not asked) or [
        Need(each, "added") for each in own if each.kind in kinds
    ]
    if not needs and not asked and (package := package_with_module(project, name.partition(".")[0], here)):
        needs = _in_use(project, package, [PYPI], here, insists=True)
    if len({each.source.kind for each in needs}) > 1:
        raise Refused(f"this project uses {name} from both npm and PyPI. Write npm:{name} or pypi:{name}.")
    if not needs and not asked:
        raise Refused(
            f"this project does not use {name[:60]!r} from npm or PyPI. Write npm:NAME or pypi:NAME, "
            "or give `waypost docs add` the folder or URL of any other library."
        )
    if needs and version in ("", needs[0].source.version):
        others = {
            each.source.version: each.why if each.folder == needs[0].folder else each.folder or "the root"
            for each in needs[1:]
            if each.source != needs[0].source
        }
        needs[0].warnings += [f"{folder} uses version {other}" for other, folder in others.items()]
        return needs[0]
    source = package_in(f"{needs[0].source.kind}:{needs[0].source.name}@{version}") if needs else asked
    assert source
    warnings = [f"this project uses version {each.source.version}" for each in needs[:1]]
    copy = installed_copy(project, source.kind, source.name, here)
    is_the_one = copy and (copy.package, copy.version, copy.is_local) == (source.name, version, False)
    return Need(source, "as asked" if version else "the latest", copy if is_the_one else None, here, warnings)


def need_for(project: Project, dependency: Dependency) -> Need | None:
    """None for one that no registry has, and that is not installed."""
    kind, locked, folder = dependency.kind, dependency.locked, dependency.folder
    copy = installed_copy(project, kind, dependency.name, folder)
    if not dependency.package or (copy and copy.is_local):
        return Need(Source(kind, copy.package, copy.version, copy.folder), "a local copy", copy) if copy else None
    asked = Source(kind, dependency.package, dependency.stated.removeprefix("=="))
    is_behind = locked and asked.is_pinned and not any(each.startswith(asked.version) for each in locked)
    warnings = [f"the manifest asks for {asked.version}, so {dependency.lock} is out of date"] * bool(is_behind)
    if copy and copy.package == dependency.package and (copy.version in locked or not locked):
        why = dependency.lock if locked else "installed"
        return Need(Source(kind, copy.package, copy.version), why, copy, folder, warnings)
    if not locked:
        stated = dependency.stated.removeprefix("==") if "*" not in dependency.stated else dependency.stated
        return Need(Source(kind, dependency.package, stated), "neither locked nor installed", None, folder)
    warnings += [f"version {copy.version} is installed, and {dependency.lock} has {locked[-1]}"] if copy else []
    return Need(Source(kind, dependency.package, locked[-1]), dependency.lock, None, folder, warnings)


def _in_use(project: Project, name: str, kinds: list[str], here: str, *, insists: bool) -> list[Need]:
    """The one for the caller's own folder first. With `insists`, a manifest that might have named it is a fault."""
    spelt = {NPM: name if name.startswith("@") else name.lower(), PYPI: canonical(PYPI, name)}
    found, problems = dependencies_named(project, {name, *spelt.values()}, here)
    found = [each for each in found if each.kind in kinds]
    aliased = [each for each in found if each.package == spelt[each.kind]]
    found = [each for each in found if each.name in (spelt[each.kind], name)] or aliased

    def distance(each: Dependency) -> tuple[bool, int, bool, int]:
        is_around = f"{here}/".startswith(f"{each.folder}/".lstrip("/"))
        return not is_around, len(each.folder) * (-1 if is_around else 1), not each.locked, len(each.lock)

    is_a_name = ".." not in name and not os.path.isabs(name)
    undeclared = [Dependency(kind, spelt[kind], here, spelt[kind], []) for kind in kinds if is_a_name]
    found = found or [each for each in undeclared if installed_copy(project, each.kind, each.name, here)]
    # A range says nothing against another file's pin.
    found = [
        each
        for each in found
        if each.locked or not any(o.locked and o.folder == each.folder and o.kind == each.kind for o in found)
    ]
    needs = [need for each in sorted(found, key=distance) if (need := need_for(project, each))]
    if not needs and (found or (problems and insists)):
        raise Refused(f"{name} comes from no registry, and is not installed." if found else problems[0])
    for need in needs:
        need.warnings += problems
    return needs


def added(project: Project) -> list[Source]:
    """What `docs add` was given in this clone."""
    folder = os.path.join(project.private, "docs")
    entries = [object_at(os.path.join(folder, name), newest=_FORMAT, source=dict) for name in sorted(names_in(folder))]
    return [Source(**each["source"]) for each in entries if each]


def note_added(project: Project, source: Source) -> None:
    """It takes the place of an earlier one with its name."""
    name = f"{source.kind if source.kind in (NPM, PYPI) else 'place'}-{source.name.lower().replace('/', '+')}"
    write_atomically(
        os.path.join(project.private, "docs", name), json.dumps({"format": _FORMAT, "source": plain(source)}).encode()
    )
