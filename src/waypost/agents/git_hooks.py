"""Waypost's lines in git's hooks, beside whatever is there."""

from __future__ import annotations

import os
import re
import shlex

from waypost.agents.parts import Block
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, remove, write_atomically
from waypost.base.git import git
from waypost.base.project import Project

# Hook -> the arguments of the command, and what to do about its status.
_VERIFY = ("verify --quiet", "|| true")
# A bug of ours, which is status 3, does not stop a commit.
_CHECK = ("check --format quiet", "|| [ $? -eq 3 ] || exit 1")
HOOKS = {"pre-commit": _CHECK, "post-merge": _VERIFY, "post-checkout": _VERIFY, "post-rewrite": _VERIFY}
_SHEBANG = "#!/bin/sh\n"
_ASIDE = ".before-waypost"
_CHAIN = f'exec "$0{_ASIDE}" "$@"\n'


def connect(project: Project, launch: list[str] | None, *, dry_run: bool) -> list[tuple[str, str, str]]:
    """Add the lines or, with no launcher, take them out. It gives each hook's path, action and detail."""
    changes = []
    folder = _folder(project) if project.git_dir else ""
    for name in HOOKS if folder else ():
        path = os.path.join(folder, name)
        shown = f"{project.relative(folder) or folder}/{name}"
        try:
            if not (project.relative(folder) or folder.startswith(os.path.realpath(project.common_dir or "") + os.sep)):
                raise Refused("core.hooksPath is outside the project, so other repositories may share it")
            action = _add(path, _block(name, launch), dry_run) if launch else _take_out(path, _block(name, []), dry_run)
        except (Refused, OSError) as error:
            changes += [(shown, "left", str(error))] * bool(launch)
        else:
            changes += [(shown, action, "git hook")] * bool(action)
    return changes


def _folder(project: Project) -> str:
    folder = os.path.realpath(os.path.join(project.root, git(project, "rev-parse", "--git-path", "hooks").strip()))
    # Husky makes the files in `.husky/_` anew, and each runs its namesake one folder up.
    return os.path.dirname(folder) if folder.endswith(os.path.join(".husky", "_")) else folder


def _block(name: str, launch: list[str]) -> Block:
    arguments, on_failure = HOOKS[name]
    is_there = f"[ -d .waypost ] && command -v {shlex.quote(''.join(launch[:1]))} >/dev/null 2>&1"
    return Block(name, "", f"if {is_there}; then {shlex.join(launch)} {arguments} </dev/null {on_failure}; fi")


def _add(path: str, block: Block, dry_run: bool) -> str:
    """The lines go first, since a hook may end with `exit` or `exec`. They leave its input and its status alone."""
    before = _text(path)
    is_husky = os.path.basename(os.path.dirname(path)) == ".husky"
    is_shell = re.match(r"#!.*\b(ba|da|z|k)?sh\b", before) or (is_husky and not before.startswith("#!"))
    is_foreign = os.path.islink(path) or (bool(before) and not is_shell)
    if before and not is_husky and not os.access(path, os.X_OK):
        raise Refused("it is not executable, so git does not run it")
    if is_foreign and os.path.lexists(path + _ASIDE):
        raise Refused(f"{os.path.basename(path)}{_ASIDE} is in the way")
    text = _SHEBANG + _CHAIN if is_foreign else before or _SHEBANG
    if block.is_in(text):
        after = block.added_to(text)
    else:
        top = len(text.partition("\n")[0]) + 1 if text.startswith("#!") else 0
        after = f"{text[:top].rstrip(chr(10))}\n" * bool(top) + block.added_to("") + text[top:]
    if after != before and not dry_run:
        if is_foreign:
            os.rename(path, path + _ASIDE)
        write_atomically(path, os.fsencode(after), mode=0o777)
    return "unchanged" if after == before else "updated" if before else "created"


def _take_out(path: str, block: Block, dry_run: bool) -> str:
    before = "" if os.path.islink(path) else _text(path)
    if not block.is_in(before):
        return ""
    after = block.removed_from(before)
    if dry_run:
        pass
    elif after == _SHEBANG + _CHAIN and os.path.lexists(path + _ASIDE):
        os.replace(path + _ASIDE, path)
    elif after == _SHEBANG:
        remove(path)
    else:
        write_atomically(path, os.fsencode(after))
    return "deleted" if after == _SHEBANG else "updated"


def _text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        content = file.read(MEGABYTE + 1)
    return "\0" if len(content) > MEGABYTE else os.fsdecode(content)
