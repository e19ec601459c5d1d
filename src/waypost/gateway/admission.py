"""Taking requests out of `.waypost/in/`: each once, and none that git brought."""

from __future__ import annotations

import json
import os
import time
from zlib import crc32

from waypost.base.caller import Caller
from waypost.base.files import names_in, version_of, write_atomically
from waypost.base.git import git
from waypost.base.jsonlines import object_at
from waypost.base.project import REQUESTS, Project
from waypost.base.runner import start_module
from waypost.gateway import answers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_MOST_AT_ONCE, _LONGEST_NAME = 20, 200
_FROM_GIT = "Refused: a file of this name is in git, and such a request never runs. Use another name."
_PATHS = ("--", f":(icase){REQUESTS}")


def admit(project: Project, caller: Caller, *, written: Collection[str] = (), settled_for: float = 0) -> list[str]:
    """Start what waits, and give the names of its answers. `written` has the files that the caller has just written."""
    folder = answers.own_folder(project, REQUESTS)
    files = {file: mark for file in sorted(names_in(folder)) if (mark := _mark_if_new(project, file, settled_for))}
    # While git checks out, a file can be in the tree and not yet in the index.
    if project.git_dir and os.path.exists(os.path.join(project.git_dir, "index.lock")):
        files = {file: mark for file, mark in files.items() if file in written}
    if not files:
        return []
    brought = _tracked(project) | (set() if files.keys() <= set(written) else _ever_committed(project))
    names, taken = [], []
    for file, mark in list(files.items())[:_MOST_AT_ONCE]:
        answer = answers.running(answers.name_of(file)[:_LONGEST_NAME], os.urandom(8).hex())
        if f"{REQUESTS}/{file}".casefold() in brought:
            answer.state, answer.text = answers.FAILED, _FROM_GIT
            write_atomically(mark, b"")
        elif _take(os.path.join(folder, file), taken_path(project, answer.request)):
            taken += [answer.request, answer.name]
        else:
            continue
        answers.save(project, answer)
        names.append(answer.name)
    if taken:
        start_module(project, ["waypost.gateway.worker", caller.client, caller.session, *taken])
    return names


def taken_path(project: Project, request: str) -> str:
    return os.path.join(project.cache, "gateway", request)


def _take(source: str, target: str) -> bool:
    """Of several processes, only one can move it."""
    os.makedirs(os.path.dirname(target), exist_ok=True)
    try:
        os.rename(source, target)
    except FileNotFoundError:
        return False
    except (PermissionError, FileExistsError):
        if os.name != "nt":
            raise
        return False  # its writer still has it open, or another process was first
    return True


def _mark_if_new(project: Project, file: str, settled_for: float) -> str:
    """Where its refusal would be noted. Empty if it has been, or the file may still be being written."""
    path = os.path.join(project.root, REQUESTS, file)
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return ""
    mark = taken_path(project, f"refused-{crc32(os.fsencode(file)):x}-{version_of(status):x}")
    is_an_editors = file.endswith("~") or not {"tmp", "swp"}.isdisjoint(file.split(".")[1:])
    is_settled = abs(time.time() - status.st_mtime) >= settled_for
    return mark * (is_settled and not (is_an_editors or os.path.isdir(path) or os.path.exists(mark)))


def _tracked(project: Project) -> set[str]:
    return set(git(project, "ls-files", "-z", *_PATHS).casefold().split("\0"))


def _ever_committed(project: Project) -> set[str]:
    """A reset or a restore leaves such a file untracked. Only the commits since the last look are read."""
    note = taken_path(project, "history.json")
    known = object_at(note, tips=list, paths=list)
    tips = git(project, "rev-list", "--ignore-missing", "--no-walk", "--all", "--reflog", "FETCH_HEAD", "--").split()
    paths = set(known.get("paths", ()))
    if new := set(tips).difference(known.get("tips", ())):
        commits = "".join(f"{each}\n" for each in (*new, *(f"^{tip}" for tip in known.get("tips", ()))))
        options = ("--ignore-missing", "--stdin", "--full-history", "-m", "--root", "--no-renames", "--name-only", "-z")
        listed = git(project, "log", *options, "--no-show-signature", "--format=", *_PATHS, stdin=commits)
        paths |= set(listed.casefold().split("\0"))
        write_atomically(note, json.dumps({"tips": tips, "paths": sorted(paths)}).encode())
    return paths
