"""What git knows of the memory and page files in this checkout's past."""

from __future__ import annotations

import re

from waypost.base.git import git, head
from waypost.base.project import FOLDER, Project
from waypost.base.record import Record

_OURS = re.compile(rf"{re.escape(FOLDER)}/((?:memory/(?:[^/]+/)?|pages/)[^./][^/]*\.(?:md|MD))")
# With --remove-empty, the walk ends where Waypost was set up, and not at the first commit.
_LOG = ("log", "--remove-empty", "--no-renames", "--no-follow", "--no-show-signature", "--no-color", "--root", "-z")


class Revision(Record):
    file: str
    """Below `.waypost/`."""
    blob: str
    """Empty for a deletion."""
    commit: str = ""
    author: str = ""


def revisions(project: Project) -> list[Revision]:
    """Each committed change, parents first."""
    log = git(
        project, *_LOG, "--topo-order", "--reverse", "--raw", "-c", "--no-abbrev", "--format=/%H %ae", "--", FOLDER
    )
    found, commit, author, blob = [], "", "", ""
    for field in (each.lstrip("\n") for each in log.split("\0")):
        if field.startswith("/"):
            commit, _, author = field[1:].partition(" ")
        elif field.startswith(":"):
            blob = field.split(" ")[-2]
        elif ours := _OURS.fullmatch(field):
            found.append(Revision(ours[1], blob if blob.strip("0") else "", commit, author.lower()))
    return found


def blobs_at_head(project: Project) -> dict[str, str]:
    listed = git(project, "ls-tree", "-rz", "HEAD", "--", f"{FOLDER}/memory", f"{FOLDER}/pages").split("\0")
    entries = (each.partition("\t") for each in listed)
    return {ours[1]: about.rpartition(" ")[2] for about, _, path in entries if (ours := _OURS.fullmatch(path))}


def uncommitted(project: Project, *options: str) -> set[str]:
    """The files that differ from HEAD's. Those that a sparse checkout leaves out do not."""
    if not head(project):
        return set()
    return _files_in(git(project, "diff", "--name-only", "--no-renames", "-z", *options, "HEAD", "--", FOLDER))


def ever_deleted(project: Project) -> set[str]:
    committed = git(project, *_LOG, "--diff-filter=D", "--name-only", "--format=", "--", FOLDER)
    return _files_in(committed) | uncommitted(project, "--diff-filter=D")


def _files_in(listed: str) -> set[str]:
    return {ours[1] for path in listed.split("\0") if (ours := _OURS.fullmatch(path.lstrip("\n")))}
