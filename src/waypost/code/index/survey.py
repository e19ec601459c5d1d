"""Finding what changed in the working tree. Git is asked only when a name came or went, or an ignore rule changed."""

from __future__ import annotations

import os
import time
from zlib import crc32

from waypost.base.files import version_of
from waypost.base.project import FOLDER as OUR_FOLDER
from waypost.base.project import Project, as_git_spells
from waypost.base.record import Record
from waypost.code.index.catalog import FILE, FOLDER, ODD_NAME, RULES, Catalog
from waypost.code.sources import TICK, UNSETTLED, settled_version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

ABSENT = -1
Entry = tuple[int, int, int]
"""A type, a version and, for a folder, a checksum of the names in it."""


class Changes(Record):
    files: list[str] = []
    """New or changed."""
    gone_files: list[str] = []
    others: dict[str, Entry] = {}
    gone_others: list[str] = []
    is_relisted: bool = False


def moved(root: str, known: Iterable[tuple[str, int]]) -> list[str]:
    """The paths whose version is no longer the known one. This loop is most of a command's time in a large tree."""
    handle = os.open(root, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    found = []
    try:
        for path, version in known:
            try:
                now = version_of(os.lstat(path if handle is not None else os.path.join(root, path), dir_fd=handle))
            except OSError:
                now = ABSENT
            if now != version:
                found.append(path)
    finally:
        if handle is not None:
            os.close(handle)
    return found


def changes(project: Project, catalog: Catalog, paths: Collection[str]) -> Changes:
    """What to do about the paths that moved."""
    _let_time_stamps_settle(project.root, paths)
    began, found = time.time_ns(), Changes()
    for path, (type_, _, names) in catalog.entries(paths).items():
        if type_ == FOLDER and (entry := _folder(project.root, path, began)[0])[2] == names != ABSENT:
            found.others[path] = entry  # an editor saved a file in it by renaming
        elif type_ == FILE and os.path.basename(path) != ".gitignore" and os.path.lexists(f"{project.root}/{path}"):
            found.files.append(path)
        else:
            return _relisted(project, catalog, began)
    return found


def _relisted(project: Project, catalog: Catalog, began: int) -> Changes:
    from waypost.code.visible import rule_files, visible_files

    others: dict[str, Entry] = {path: (RULES, _rule_version(path, began), 0) for path in rule_files(project)}
    visible = visible_files(project)
    odd = {path for path in visible if not path.isprintable()}
    others |= {ascii(path)[1:-1]: (ODD_NAME, ABSENT, 0) for path in odd}
    files = _walk(project, visible - odd, others, began)
    known = catalog.entries()
    versions = {path: version for path, (type_, version, _) in known.items() if type_ == FILE}
    return Changes(
        [*files.difference(versions), *moved(project.root, (item for item in versions.items() if item[0] in files))],
        [*versions.keys() - files],
        {path: entry for path, entry in others.items() if known.get(path) != entry},
        [*known.keys() - versions.keys() - others.keys() - files],
        is_relisted=True,
    )


def _walk(project: Project, visible: set[str], folders: dict[str, Entry], began: int) -> set[str]:
    """The visible files that exist and lie behind no link. It adds each folder where one could appear to `folders`."""
    from waypost.code.visible import unignored

    holding = {path.rpartition("/")[0] for path in visible}
    for folder in list(holding):
        while (folder := folder.rpartition("/")[0]) not in holding:
            holding.add(folder)
    files, ahead = set(), ["."]
    while ahead:
        doubtful = []
        for folder in ahead:
            folders[folder], names = _folder(project.root, folder, began)
            prefix = "" if folder == "." else f"{folder}/"
            for name, is_folder in names:
                path = prefix + name
                if is_folder and path in holding:
                    ahead.append(path)
                elif path in visible:
                    files.add(path)
                elif is_folder and name != ".git" and path != OUR_FOLDER and name.isprintable():
                    doubtful.append(path)
        ahead = unignored(project, doubtful)
    return files


def _folder(root: str, path: str, began: int) -> tuple[Entry, list[tuple[str, bool]]]:
    try:
        with os.scandir(f"{root}/{path}") as entries:
            names = sorted((as_git_spells(entry.name), entry.is_dir(follow_symlinks=False)) for entry in entries)
        version = settled_version(os.lstat(f"{root}/{path}"), began)
    except PermissionError:
        return (FOLDER, _rule_version(f"{root}/{path}", began), ABSENT), []
    except OSError:
        return (FOLDER, UNSETTLED, ABSENT), []
    # Names read after git's list may be newer than it, so they vouch for nothing until the folder has settled.
    return (FOLDER, version, crc32(ascii(names).encode()) if version != UNSETTLED else ABSENT), names


def _rule_version(path: str, began: int) -> int:
    try:
        return settled_version(os.lstat(path), began)
    except OSError:
        return ABSENT


def _let_time_stamps_settle(root: str, paths: Collection[str]) -> None:
    """A short wait spares indexing a file twice when it was written just now."""
    newest = 0
    for path in paths:
        try:
            newest = max(newest, os.lstat(os.path.join(root, path)).st_ctime_ns)
        except OSError:
            continue
    time.sleep(min(max(newest + TICK - time.time_ns(), 0), TICK) / 1e9)
