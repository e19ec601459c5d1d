"""The bar that a terminal shows during long work."""

from __future__ import annotations

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rich.progress import Progress

_FILES_WORTH_A_BAR, _SECONDS_WORTH_A_BAR = 300, 0.5


class ProgressBar:
    def __init__(self, label: str = "Indexing") -> None:
        self._label, self._began = label, time.monotonic()
        self._bar: Progress | None = None
        self._is_seen = sys.stderr is not None and sys.stderr.isatty()

    def show(self, done: int, total: int) -> None:
        if not self._is_seen or (total < _FILES_WORTH_A_BAR and time.monotonic() - self._began < _SECONDS_WORTH_A_BAR):
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._task = self._bar.add_task(self._label, total=total)
            self._bar.start()
        self._bar.update(self._task, completed=done, total=total)
        if done == total:
            self.__exit__()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None
