"""The changes that must not leave this machine, or not yet."""

from __future__ import annotations

import os
from functools import cached_property

from waypost.base.errors import Refused
from waypost.base.git import git
from waypost.base.project import Project
from waypost.base.redact import secret_in
from waypost.jobs.changes import base_for
from waypost.memory import frontmatter
from waypost.memory.synced.item import Item
from waypost.memory.synced.overlay import parsed
from waypost.team.sync.copies import Copy

_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def is_git_busy(project: Project) -> bool:
    """Half-way through a merge or a rebase, the files are nobody's decision."""
    return any(project.git_dir and os.path.exists(os.path.join(project.git_dir, name)) for name in _UNDER_WAY)


def fault_in(item: Item, known: Item | None) -> str:
    """Why it cannot be sent at all, if so."""
    try:
        item.checked()
    except Refused as error:
        return str(error)
    if item.content is None or item.is_proposal or (known and known.digest == item.digest):
        return ""
    # A file is held back whole, since a redacted one would be another version of it.
    if secret := secret_in_file(item.content):
        return f"it seems to hold a secret ({secret}). Take the value out."
    return str(found) if known and isinstance(found := parsed(item), Refused) else ""


def secret_in_file(markdown: str) -> str:
    """Anchors were redacted when they were made, and their lists of names would pass for passwords."""
    return secret_in(frontmatter.updated(markdown, {"anchors": "", "earlier": ""}))


class Doubts:
    """Why a person who runs `sync` may not mean to send a copy."""

    def __init__(self, project: Project, copies: list[Copy]) -> None:
        self._project, self._copies = project, copies

    def about(self, copy: Copy) -> str:
        if copy.path in self._ignored:
            return "git ignores it"
        commit = copy.last_commit
        if commit and copy.is_committed and commit.commit in self._unmerged and commit.author != self._own_address:
            return "it comes from someone else's commit that is not merged"
        return ""

    @cached_property
    def _ignored(self) -> set[str]:
        """A team that ignores a whole folder uses sync in place of git, so only files that are singled out count."""
        paths = [copy.path for copy in self._copies if not copy.committed]
        siblings = {path: f"{os.path.dirname(path)}/0000000000-any.md" for path in paths}
        asked = "".join(f"./{path}\0" for path in (*paths, *set(siblings.values())))
        found = git(self._project, "check-ignore", "-z", "--stdin", stdin=asked) if paths else ""
        ignored = {path.removeprefix("./") for path in found.split("\0")}
        return {path for path in paths if path in ignored and siblings[path] not in ignored}

    @cached_property
    def _unmerged(self) -> set[str]:
        base, fork = base_for(self._project, "")
        bases = [base, base.removeprefix("origin/"), fork]
        return set(
            git(self._project, "rev-list", "--ignore-missing", "HEAD", "--not", *filter(None, bases), "--").split()
        )

    @cached_property
    def _own_address(self) -> str:
        return git(self._project, "var", "GIT_AUTHOR_IDENT").partition("<")[2].partition(">")[0].lower()
