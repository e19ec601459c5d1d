"""Running a function over many items, on every core.

`multiprocessing` would import from the working folder, which is someone's repository, and its workers outlive a killed
parent. These start without that folder on their path, and end when their input does.
"""

from __future__ import annotations

import gc
import os
import sys
from collections import deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, TypeVar

    Item = TypeVar("Item")
    Answer = TypeVar("Answer")

_MOST_WORKERS = 16
_BATCH, _SMALL_BATCH, _MANY_ITEMS = 32, 10, 20_000
"""Among very many files there are runs of huge ones, whose answers would fill memory."""


def spread(function: Callable[[Item], Answer], items: Sequence[Item]) -> Iterator[Answer]:
    """The answers in order. Few wait at a time, so memory stays flat. The function must be one that pickles."""
    import pickle
    import subprocess
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import SimpleQueue

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    command = [sys.executable, "-P", "-m", __name__]
    count = min(cores, _MOST_WORKERS, len(items))
    size = min(_BATCH if len(items) < _MANY_ITEMS else _SMALL_BATCH, len(items) // (4 * count) + 1)
    workers = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(count)]
    idle: SimpleQueue[Any] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(batch: Sequence[Item]) -> list[Answer]:
        worker = idle.get()
        try:
            pickle.dump((function, batch), worker.stdin)
            worker.stdin.flush()
            answers: list[Answer] | Exception = pickle.load(worker.stdout)
        finally:
            idle.put(worker)
        if isinstance(answers, Exception):
            raise answers
        return answers

    waiting: deque[Future[list[Answer]]] = deque()
    with ThreadPoolExecutor(count) as threads:
        try:
            for at in range(0, len(items), size):
                waiting.append(threads.submit(run, items[at : at + size]))
                if len(waiting) > 3 * count:
                    yield from waiting.popleft().result()
            while waiting:
                yield from waiting.popleft().result()
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def _serve() -> None:
    import pickle

    gc.set_threshold(100_000)
    try:
        while True:
            function, batch = pickle.load(sys.stdin.buffer)
            try:
                answers: object = [function(item) for item in batch]
            except Exception as error:
                answers = error
            pickle.dump(answers, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except (EOFError, BrokenPipeError, KeyboardInterrupt):
        os._exit(0)


if __name__ == "__main__":
    _serve()
