"""A server's hold on the memory cache, and its making of vectors in the background."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

import apsw

from waypost.base import db
from waypost.base.files import names_in
from waypost.base.project import Project
from waypost.code.index.watcher import Watcher, watcher_of
from waypost.memory.cache import CLAIMS_AND_VECTORS, open_cache
from waypost.memory.embedders import Unavailable, embedder_of
from waypost.memory.scope_table import synced_edition


class WarmCache:
    """It looks at the files only when it has heard of a change among them. One thread uses it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._cache: apsw.Connection | None = None
        self._watcher: Watcher | None = None
        self._identity, self._synced = 0, ""

    def __call__(self) -> apsw.Connection:
        synced = synced_edition(self._project)
        with suppress(OSError):
            heard = self._watcher.heard(exact=False) if self._watcher else None
            is_quiet = heard is not None and not any(path.startswith(("memory", "pages")) for path in heard)
            is_quiet = is_quiet and synced == self._synced
            if is_quiet and self._cache and os.stat(self._cache.filename).st_ino == self._identity:
                return self._cache
        try:
            if os.path.isdir(self._project.folder):
                self._watcher = self._watcher or watcher_of(self._project.folder, self._project.cache)
                self._watcher.follow({".", "memory", "pages"})
                self._watcher.follow({f"memory/{kind}" for kind in names_in(f"{self._project.folder}/memory")})
        except OSError:
            self._watcher = None
        self._cache = None  # so that it is not trusted if the next line fails
        self._cache, self._synced = open_cache(self._project, thorough=True), synced
        self._identity = os.stat(self._cache.filename).st_ino if self._cache.filename else 0
        return self._cache


def make_vectors(
    project: Project, seconds: float, progress: Callable[[int, int], None] | None = None, *, retry: bool = False
) -> str:
    """It returns what the user should be told, if anything."""
    cache = open_cache(project, thorough=retry)
    if not db.value(cache, "SELECT 1 FROM files WHERE type = 'claim' LIMIT 1"):
        return ""
    try:
        embedder = embedder_of(project, retry=retry)
        if not retry and not db.value(
            cache, f"SELECT 1 {CLAIMS_AND_VECTORS} AND vector IS NULL LIMIT 1", embedder.name
        ):
            return ""  # and numpy is not loaded
        from waypost.memory.meaning import Meaning

        Meaning(cache, embedder).fill(seconds, progress=progress)
    except (Unavailable, *db.UNWRITABLE) as error:
        return f"recall is by keywords only: {error}" * bool(str(error))
    return ""
