"""The files that claims are checked against: the working tree, what is staged, or a commit."""

from __future__ import annotations

import os
import time
from functools import cached_property, partial
from zlib import crc32

from waypost.base import scopes
from waypost.base.files import as_bytes
from waypost.base.project import Project
from waypost.code.sources import UNSETTLED, as_source, read_source, settled_version

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from waypost.memory.anchors.document import Document

STAGED = ":"
EVERYTHING = "./"
_WORD = _SEARCHED = "\0"
"""Before a word, it stands for the files that hold it. Alone, it stands for all that were searched."""
_ABSENT = -1
_ASKED_ONE_BY_ONE, _COMMITS_SEARCHED = 2, 500
_HISTORY = ".git"
"""It has no version, so what rests on it is worked out again each time."""

KEPT_LISTED: dict[str, Callable[[], set[str]]] = {}
"""By root, how a server that watches the files gets their names without asking git each time."""


def place_of(item: str) -> str:
    return EVERYTHING if item.startswith(_WORD) else item


class Tree:
    """It reads each file once, and notes what was looked at, so that a verdict can be kept until that changes."""

    def __init__(self, project: Project, revision: str = "") -> None:
        self.project, self.revision = project, revision
        self.looked_at: set[str] = set()
        """Files, and scopes with a `/` after them."""
        self._began = time.time_ns()
        self._versions: dict[str, int] = {_HISTORY: UNSETTLED}
        self._texts: dict[str, str | None] = {}
        self._documents: dict[str, Document | None] = {}
        self._holders: dict[str, list[str]] | None = None
        self._direct: dict[str, bool] = {}
        self._ignored: dict[str, bool] = {}
        self._files: set[str] | None = None
        self._differing: set[str] | None = None

    def exists(self, path: str) -> bool:
        self.looked_at.add(path)
        if self.revision and any(f"{each}/".startswith(f"{path}/") for each in self._not_as_on_disk()):
            return bool(self.files([path]))
        return self.version(path) != _ABSENT

    def ignores(self, path: str) -> bool:
        """Git does not bring such a file or folder, so that it is missing says nothing."""
        if path not in self._ignored:
            self._ignored[path] = bool(self._git("check-ignore", "-z", "--stdin", stdin=f"./{path}\0./{path}/\0"))
        return self._ignored[path]

    def renamed(self, path: str) -> str:
        """Where git saw a missing file go, if it is there. Not for a revision, since clones differ in their depth."""
        self.looked_at.add(_HISTORY)
        for old, new in self._renames if not self.revision else ():
            path = new if path == old else path
        return path if self.exists(path) else ""

    @cached_property
    def _renames(self) -> list[tuple[str, str]]:
        """The earliest first."""
        options = ("-M", "--diff-filter=R", "--name-status", "-z")
        commits = self._git("rev-list", "--reverse", f"--max-count={_COMMITS_SEARCHED}", "HEAD")
        committed = self._git("diff-tree", "--stdin", "-r", "--no-commit-id", *options, stdin=commits)
        fields = (committed + self._git("diff-index", "--cached", *options, "HEAD")).split("\0")
        return list(zip(fields[1::3], fields[2::3], strict=True))

    def text(self, path: str) -> str | None:
        """None for what is missing, is not text, may hold secrets, or lies behind a link."""
        self.looked_at.add(path)
        if path not in self._texts:
            self.version(path)
            if self.revision and path in self._not_as_on_disk():
                stored = self._git("cat-file", "blob", f"{self.revision.rstrip(':')}:{path}")
                source = as_source(path, as_bytes(stored)) if path in self._all_files() else None
            else:
                source = read_source(self.project.root, path) if self._is_direct(path) else None
            self._texts[path] = source.text if source and not source.skipped else None
        return self._texts[path]

    def document(self, path: str) -> Document | None:
        """Its lines may be shown or committed, so an ignored file has none."""
        from waypost.code.visible import visible_files
        from waypost.memory.anchors.document import Document

        text = self.text(path)
        if path not in self._documents:
            asks_one = self._files is None and len(self._documents) < _ASKED_ONE_BY_ONE and not self.revision
            is_visible = text is not None and path in (
                visible_files(self.project, path) if asks_one else self._all_files()
            )
            self._documents[path] = Document(path, text or "") if is_visible else None
        return self._documents[path]

    def files(self, wanted: Sequence[str]) -> list[str]:
        """The files in these scopes, or with none, all."""
        self.looked_at.update([f"{scope}/" for scope in wanted] or [EVERYTHING])
        found = (path for path in self._all_files() if not wanted or any(scopes.covers(each, path) for each in wanted))
        return sorted(path for path in found if self.revision or self.version(path) != _ABSENT)

    def holding(self, words: Iterable[str]) -> dict[str, list[str]]:
        """The files in which each word stands."""
        wanted = list(words)
        self.looked_at.update([_SEARCHED, *(_WORD + word for word in wanted)])
        return self._holders_of(wanted)

    def version(self, item: str) -> int:
        """A number that changes when an item of `looked_at` does."""
        if item not in self._versions:
            if item == _SEARCHED:
                self._versions[item] = self.version(EVERYTHING)
            elif item.startswith(_WORD):
                self._versions[item] = crc32(ascii(self._holders_of([item[1:]])).encode()) + 1
            else:
                is_scope = item.endswith("/")
                self._versions[item] = self._scope_version(item[:-1]) if is_scope else self._file_version(item)
        return self._versions[item]

    def is_unchanged(self, versions: dict[str, int]) -> bool:
        """An edit elsewhere matters to a search only if it brings the word or takes it away."""

        def is_same(item: str) -> bool:
            return self.version(item) == versions[item] != UNSETTLED

        if not all(is_same(item) for item in versions if not item.startswith(_WORD)):
            return False
        if _SEARCHED not in versions or is_same(_SEARCHED):
            return True
        words = [item for item in versions if item.startswith(_WORD) and item != _SEARCHED]
        self._holders_of([item[1:] for item in words])  # all at once
        return all(map(is_same, words))

    def _holders_of(self, words: list[str]) -> dict[str, list[str]]:
        from waypost.memory import word_search

        if self._holders is None:
            on_disk = {} if self.revision else {path: self.version(path) for path in self._all_files()}
            self._holders = word_search.known_holders(self.project, on_disk) if on_disk else {}
        where = {"": "--untracked", STAGED: "--cached"}.get(self.revision, self.revision)
        self._holders |= word_search.search(self.project, set(words) - self._holders.keys(), where, self._all_files())
        return {word: self._holders[word] for word in words}

    def _is_direct(self, path: str) -> bool:
        """Resolving a path takes longer than reading its file, which follows no link itself. So a folder is asked."""
        folder = path if "\\" in path else os.path.dirname(path) or "."
        if folder not in self._direct:
            self._direct[folder] = self.project.relative(folder) == folder
        return self._direct[folder]

    def _file_version(self, path: str) -> int:
        try:
            status = os.lstat(f"{self.project.root}/{path}")
        except (OSError, ValueError):
            return _ABSENT
        return settled_version(status, self._began)

    def _scope_version(self, scope: str) -> int:
        paths = sorted(path for path in self._all_files() if scope == "." or scopes.covers(scope, path))
        versions = list(map(self.version, paths))
        return UNSETTLED if UNSETTLED in versions else crc32(ascii((paths, versions)).encode()) + 1

    def _all_files(self) -> set[str]:
        if self._files is None:
            from waypost.code.visible import visible_files

            listing = (
                ("ls-files", "-z") if self.revision == STAGED else ("ls-tree", "-rz", "--name-only", self.revision)
            )
            stored = self.revision and self._git(*listing).split("\0")[:-1]
            self._files = (
                {path for path in stored if not path.startswith(".waypost/")}
                if self.revision
                else KEPT_LISTED.get(self.project.root, partial(visible_files, self.project))()
            )
        return self._files

    def _not_as_on_disk(self) -> set[str]:
        """The rest are read from the disk, which is far quicker than asking git for each."""
        if self._differing is None:
            from waypost.code.visible import visible_files

            against = [] if self.revision == STAGED else [self.revision]
            changed = self._git("diff", "--name-only", "--no-renames", "-z", *against, "--").split("\0")[:-1]
            self._differing = {*changed, *(visible_files(self.project) - self._all_files())}
        return self._differing

    def _git(self, *arguments: str, stdin: str = "") -> str:
        from waypost.base.git import git

        return git(self.project, *arguments, stdin=stdin)
