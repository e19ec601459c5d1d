"""Keeping the code index and memory warm in a door that stays open."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from threading import Thread

from waypost.base.errors import Refused
from waypost.base.faults import log_fault
from waypost.base.project import Project

_AFTER_A_FAILURE = 60
_BETWEEN_VECTORS, _FOR_VECTORS = 3, 10


def keep_warm(project: Project) -> None:
    """Start to build and watch the index and to make vectors, unless that has begun."""
    from waypost.code.index.access import KEPT_WARM
    from waypost.code.index.keeper import Keeper
    from waypost.memory.library import KEPT_OPEN
    from waypost.memory.tree import KEPT_LISTED
    from waypost.memory.warm import WarmCache, make_vectors

    def embed() -> None:
        time.sleep(_BETWEEN_VECTORS)
        make_vectors(project, _FOR_VECTORS)

    if project.root not in KEPT_WARM:
        KEPT_OPEN[project.root] = WarmCache(project)
        KEPT_WARM[project.root] = keeper = Keeper(project)
        KEPT_LISTED[project.root] = keeper.visible_files
        for chore in (keeper.tend, embed):
            Thread(target=_repeat, args=[project, chore], daemon=True).start()


def _repeat(project: Project, chore: Callable[[], object]) -> None:
    while os.path.isdir(project.root):
        try:
            chore()
        except Exception as error:  # the next question meets the same fault, and reports it to its caller
            if not isinstance(error, Refused | OSError):
                log_fault(project, "keeping warm", error)
            time.sleep(_AFTER_A_FAILURE)
