"""Named copies of the working tree, and going back to one."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence

from waypost.base.budget import counted, first_few
from waypost.base.clock import ago
from waypost.base.errors import Refused, unknown
from waypost.base.files import remove
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.code.paths import PathFilter
from waypost.code.sources import is_secret
from waypost.code.visible import visible_files
from waypost.edit.entries import ABSENT, FOLDER, Entries, is_same, read_entries, remove_drafts
from waypost.edit.history import History
from waypost.edit.moving import moves_between
from waypost.edit.outcome import Edited
from waypost.edit.packs import drawer_of, label_of, packed, trees_of
from waypost.edit.places import intended, parents_of
from waypost.edit.transaction import Transaction

_MOST_SNAPSHOTS = 20


class Snapshot(Result):
    name: str
    time: float
    files: int
    step: int
    """The latest edit when it was saved."""
    dropped: list[str] = []
    """The oldest snapshots, which made room for it."""

    def render(self) -> str:
        dropped = f" Dropped {first_few(sorted(self.dropped))}, as {_MOST_SNAPSHOTS} are kept." * bool(self.dropped)
        return f"{self.name}: {counted(self.files, 'file')}, saved {ago(self.time)}.{dropped}"


def snapshots(project: Project) -> dict[str, Snapshot]:
    """By the path of its pack, the newest first."""
    found = {pack: Snapshot(**label_of(pack)) for pack in drawer_of(project, "snapshots").items().values()}
    return dict(sorted(found.items(), key=lambda each: -each[1].time))


def save(transaction: Transaction, cwd: str, name: str, paths: Sequence[str]) -> Snapshot:
    project, earlier = transaction.project, snapshots(transaction.project)
    name = name or time.strftime(f"%Y%m%d-%H%M%S-{os.urandom(2).hex()}")
    if not re.fullmatch(r"\w[\w .-]{0,79}", name):
        raise Refused("a snapshot's name has up to 80 letters, digits, spaces, dots and dashes. Choose another.")
    if any(each.name.lower() == name.lower() for each in earlier.values()):
        raise Refused(f"there is already a snapshot called {name}. Choose another name.")
    found = read_entries(project, list(filter(PathFilter(project, cwd, paths).covers, _files(project))))
    tree = {path: entry for path, entry in found.items() if entry.kind not in (ABSENT.kind, FOLDER.kind)}
    label = {"name": name, "time": time.time(), "files": len(tree), "step": transaction.history.latest}
    drawer = drawer_of(project, "snapshots")
    remove_drafts(drawer.folder)
    drawer.put(os.urandom(8).hex(), packed(label, tree))
    oldest = [pack for pack in list(earlier)[_MOST_SNAPSHOTS - 1 :] if os.access(os.path.dirname(pack), os.W_OK)]
    for pack in oldest:
        remove(pack)
    return Snapshot(**label, dropped=[earlier[pack].name for pack in oldest])  # type: ignore[arg-type]


def restore(transaction: Transaction, cwd: str, name: str, paths: Sequence[str], *, force: bool) -> Edited:
    project = transaction.project
    pack, snapshot = _named(project, name)
    [saved] = trees_of(pack)
    edited = _after_edits(transaction.history, snapshot.step, saved)
    tops = tuple(f"{intended(project, cwd, path)}/".removeprefix("./") for path in paths) or ("",)
    wanted = {path: saved.get(path, ABSENT) for path in edited if f"{path}/".startswith(tops)}
    if paths and not wanted:
        raise Refused(f"snapshot {snapshot.name} holds nothing at {first_few(sorted(paths))}. Check the path.")
    now = read_entries(project, list(wanted))
    later = [
        path for path in wanted if not any(is_same(now[path], each) for each in (wanted[path], edited[path], ABSENT))
    ]
    if later and not force:
        raise Refused(
            f"{first_few(sorted(later))} changed after the snapshot, and not through Waypost, so restore would "
            "destroy that work. --force moves it to the trash, from which `waypost undo` brings it back."
        )
    if not paths and (
        new := [path for path in _files(project) if path not in edited and _is_newer(project, path, snapshot)]
    ):
        transaction.warnings.append(f"new since the snapshot, and left in place: {first_few(sorted(new))}.")
    return transaction.commit(f"restore of {snapshot.name}", now, wanted, moves=moves_between(now, wanted))


def _files(project: Project) -> list[str]:
    visible = visible_files(project)
    # Git still lists the files of a folder that has been replaced by a link.
    links = tuple(f"{folder}/" for folder in parents_of(visible) if os.path.islink(f"{project.root}/{folder}"))
    return sorted(path for path in visible if not (is_secret(path) or path.startswith(links)))


def _is_newer(project: Project, path: str, snapshot: Snapshot) -> bool:
    full = f"{project.root}/{path}"
    return os.path.isfile(full) and os.lstat(full).st_ctime > snapshot.time


def _named(project: Project, name: str) -> tuple[str, Snapshot]:
    """Without a name, the newest."""
    known = snapshots(project)
    for pack, snapshot in known.items():
        if name.lower() in ("", snapshot.name.lower()):
            return pack, snapshot
    if not known:
        raise Refused("there are no snapshots here. `waypost snapshot save` makes one.")
    raise unknown("snapshot", name, [each.name for each in known.values()])


def _after_edits(history: History, since: int, saved: Entries) -> Entries:
    """The files as they would be if only Waypost's edits had touched them. Anything else is someone's later work."""
    tree, foreign = dict(saved), set[str]()
    for step in reversed(history.steps()):
        if step.number <= since:
            continue
        before, after = history.files(step.number)
        # What the snapshot never held is not its to remove, wherever an edit has moved it since.
        foreign |= {path for path in before if path not in tree and before[path] != ABSENT}
        foreign |= {path for path, origin in moves_between(before, after).items() if tree.get(origin) != before[origin]}
        tree |= {path: after[path] for path in after.keys() - foreign if tree.get(path, ABSENT) == before[path]}
    return tree
