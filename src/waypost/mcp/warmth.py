"""Keeping the code index warm beside the server."""

from __future__ import annotations

import os
import time
from threading import Thread

from waypost.base.errors import Refused
from waypost.base.faults import log_fault
from waypost.base.project import Project

_AFTER_A_FAILURE = 60


def keep_warm(project: Project) -> None:
    """Start to build and watch the index, unless that has begun."""
    from waypost.code.index.access import KEPT_WARM
    from waypost.code.index.keeper import Keeper

    def tend(keeper: Keeper) -> None:
        while os.path.isdir(project.root):
            try:
                keeper.tend()
            except Exception as error:  # the next question meets the same fault, and reports it to its caller
                if not isinstance(error, Refused | OSError):
                    log_fault(project, "keeping the index warm", error)
                time.sleep(_AFTER_A_FAILURE)

    if project.root not in KEPT_WARM:
        KEPT_WARM[project.root] = keeper = Keeper(project)
        Thread(target=tend, args=[keeper], daemon=True).start()
