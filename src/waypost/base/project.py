"""Finding the project, and where each kind of its state lives."""

from __future__ import annotations

import os
import sys

from waypost.base.errors import Refused

FOLDER = ".waypost"
REQUESTS, ANSWERS = f"{FOLDER}/in", f"{FOLDER}/out"
SWARM = "swarm"
"""In the private folder, with a file for each member."""
_IS_MACOS = sys.platform == "darwin"


class Project:
    """A git worktree or, outside git, a folder that holds `.waypost/`."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.folder = os.path.join(root, FOLDER)
        self.git_dir = _git_dir(root)
        self.worktree = ""
        """Git's own name for a linked worktree, which survives a move. Empty for the main one."""
        self.common_dir = self.git_dir
        if self.git_dir and (common := _first_line(self.git_dir, "commondir")):
            self.common_dir = os.path.normpath(os.path.join(self.git_dir, common))
            self.worktree = os.path.basename(self.git_dir)
        self._cache = ""

    @classmethod
    def find(cls, start: str) -> Project | None:
        folder, outside_git = _real(start), None
        while True:
            if os.path.exists(os.path.join(folder, ".git")):
                return cls(folder)
            if not outside_git and os.path.isdir(os.path.join(folder, FOLDER)):
                outside_git = folder
            folder, name = os.path.split(folder)
            if not name:
                return cls(outside_git) if outside_git else None

    def folder_of(self, worktree: str) -> str:
        """Where git has a worktree. Empty if git has forgotten it, or for the main worktree of a bare repository."""
        dot_git = self.common_dir or ""
        if worktree:
            own = os.path.join(dot_git, "worktrees", worktree)
            dot_git = os.path.join(own, _first_line(own, "gitdir"))
        return _real(os.path.dirname(dot_git)) * (os.path.basename(dot_git) == ".git")

    def sibling(self, worktree: str) -> Project | None:
        """A worktree of this clone, by git's name for it. None if its folder is gone."""
        if worktree == self.worktree:
            return self
        found = Project(folder) if (folder := self.folder_of(worktree)) else None
        return found if found and found.git_dir and found.worktree == worktree else None

    @property
    def private(self) -> str:
        """Durable state that never travels, shared by all worktrees of this clone."""
        if self.common_dir:
            return os.path.join(self.common_dir, "waypost")
        from hashlib import sha256

        return os.path.join(user_state(), "projects", sha256(os.fsencode(self.root)).hexdigest()[:16])

    @property
    def cache(self) -> str:
        """State that can be rebuilt. Named after this checkout's inodes, so a cache that git brought is never read."""
        if not self._cache or not os.path.isdir(self._cache):
            name = "-".join(f"{os.stat(path).st_ino:x}" for path in (self.root, self.git_dir or self.root))
            self._cache = self.ignored_folder("cache", name)
        return self._cache

    def ignored_folder(self, area: str, name: str) -> str:
        """Make `.waypost/<area>/<name>`, which hides itself from git even before `init` has run."""
        folder = self.confine(f"{FOLDER}/{area}/{name}")
        if not os.path.isdir(folder):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            with open(os.path.join(folder, ".gitignore"), "wb") as ignore:
                ignore.write(b"*\n")
        return folder

    def open_for_requests(self) -> None:
        """Git carries no empty folder, and Copilot's tool makes none for a new file."""
        try:  # noqa: SIM105 - contextlib is too slow to import in a hook
            os.mkdir(self.confine(REQUESTS))
        except (OSError, Refused):
            pass

    def is_set_up(self) -> bool:
        """Whether someone chose to use Waypost here, or in another worktree of this clone."""
        return os.path.isdir(self.folder) or os.path.isdir(self.private)

    def branch(self) -> str:
        """The branch being worked on, also in the middle of a rebase. Empty when there is none."""
        if not self.git_dir:
            return ""
        head = _first_line(self.git_dir, "HEAD").removeprefix("ref: ")
        if head == "refs/heads/.invalid":  # the reftable format keeps HEAD elsewhere
            from waypost.base.git import git

            head = git(self, "symbolic-ref", "-q", "HEAD").strip()
        if not head.startswith("refs/heads/"):
            head = _first_line(self.git_dir, "rebase-merge", "head-name")
        return head.removeprefix("refs/heads/") if head.startswith("refs/heads/") else ""

    def relative(self, path: str, start: str = "") -> str | None:
        """The path from the root, with `/`, or None if it leads outside."""
        real = _real(os.path.join(start or self.root, path), self.root)
        if real == self.root:
            return "."
        inside = os.path.join(self.root, "")
        return as_git_spells(real.removeprefix(inside)) if real.startswith(inside) else None

    def confine(self, path: str) -> str:
        """The real location of a path, which must stay inside the project, symlinks included."""
        relative = self.relative(path)
        if relative is None:
            raise Refused(f"{path} leads outside the project. Use a path inside it, and not a link to elsewhere.")
        return os.path.join(self.root, relative)


def user_state() -> str:
    from platformdirs import user_state_dir

    return user_state_dir("waypost", appauthor=False)


def as_git_spells(path: str) -> str:
    """A path from the root. On macOS git composes accents, however the disk has them."""
    if _IS_MACOS and not path.isascii():
        from unicodedata import normalize

        return normalize("NFC", path)
    return path.replace(os.sep, "/")


def _real(path: str, known: str = "") -> str:
    """Without links, and as the disk spells it. On macOS `realpath` leaves `SRC` as typed, and no scope would match."""
    real = os.path.realpath(path)
    if not _IS_MACOS:
        return real
    spelt = known if f"{real}/".startswith(f"{known}/") else ""
    for name in filter(None, real.removeprefix(spelt).split("/")):
        spelt += f"/{_as_listed(spelt or '/', name)}"
    return spelt or "/"


def _as_listed(folder: str, name: str) -> str:
    try:
        names = os.listdir(folder) if os.path.lexists(f"{folder}/{name}") else [name]
    except OSError:
        return name
    if name in names:
        return name
    return next((each for each in names if as_git_spells(each).lower() == as_git_spells(name).lower()), name)


def _git_dir(root: str) -> str | None:
    dot_git = os.path.join(root, ".git")
    if os.path.isdir(dot_git):
        return dot_git
    pointer = _first_line(dot_git).removeprefix("gitdir: ")
    return os.path.normpath(os.path.join(root, pointer)) if pointer else None


def _first_line(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), "rb") as file:
            return file.readline().decode(errors="replace").strip()
    except OSError:
        return ""
