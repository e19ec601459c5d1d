"""Regular expressions over the indexed files. RE2 runs them, in time that grows only with the text."""

from __future__ import annotations

from functools import lru_cache, partial

import re2  # type: ignore[import-untyped]

from waypost.base.budget import clamp, counted
from waypost.base.errors import Refused
from waypost.base.result import Listing
from waypost.base.workers import spread
from waypost.code.hits import Hit, window
from waypost.code.index.store import Index
from waypost.code.paths import PathFilter
from waypost.code.prefilter import files_that_may_match
from waypost.code.roles import role_of
from waypost.code.sources import read_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_PATTERN = 4_000
_LINES_WORTH_WORKERS = 2_000_000


class Matches(Listing):
    total: int = 0
    files: int = 0
    offset: int = 0

    def render(self) -> str:
        lines = [hit.render() for hit in self.results] or [] if self.total else ["Nothing found."]
        if len(self.results) < self.total:
            more = f"; --offset {self.offset + len(self.results)} goes on" * bool(self.omitted)
            lines.append(
                f"({len(self.results):,} of {counted(self.total, 'line')} in {counted(self.files, 'file')}{more})"
            )
        return "\n".join(lines)


def expression(pattern: str, *, fixed: bool, ignore_case: bool) -> str:
    """The pattern as RE2 reads it, once it is known to be valid."""
    if not pattern or len(pattern) > _LONGEST_PATTERN:
        raise Refused(f"a pattern must have 1 to {_LONGEST_PATTERN:,} characters.")
    text = f"(?m{'i' * ignore_case})" + (re2.escape(pattern) if fixed else pattern)
    try:
        _compiled(text)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").removesuffix(text).rstrip(": ")[:200]
        advice = "RE2 has no look-around or back-references. For plain text, use --fixed."
        raise Refused(f"not a regular expression ({' '.join(cause.split())}). {advice}") from None
    return str(text)


def grep(index: Index, pattern: str, paths: PathFilter, offset: int, limit: int) -> Matches:
    """Source files come first."""
    files = [file for file in files_that_may_match(index, pattern) if paths.covers(file.path)]
    offset, limit = max(offset, 0), clamp(limit)
    is_large = sum(file.lines for file in files) > _LINES_WORTH_WORKERS
    names = [file.path for file in files]
    counts = zip(names, (spread if is_large else map)(partial(_count, index.project.root, pattern), names), strict=True)
    matching = sorted((role_of(path), path, count) for path, count in counts if count)
    hits: list[Hit] = []
    total = 0
    for _, path, count in matching:
        if len(hits) < limit and total + count > offset:
            hits += _hits(index.project.root, pattern, path, max(offset - total, 0), limit - len(hits))
        total += count
    return Matches(hits, max(total - offset - len(hits), 0), [], total, len(matching), offset)


@lru_cache(maxsize=8)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.never_nl, options.never_capture, options.log_errors = True, True, False
    return re2.compile(pattern.encode(), options)


def _starts(pattern: str, content: bytes) -> list[int]:
    """Where the first match of each matching line begins."""
    search, starts, at = _compiled(pattern).search, [], 0
    while at < len(content) and (found := search(content, at)):
        start = found.start()
        if start < len(content) or not content.endswith(b"\n"):
            starts.append(start)
        at = content.find(b"\n", start) + 1 or len(content)
    return starts


def _count(root: str, pattern: str, path: str) -> int:
    return len(_starts(pattern, read_source(root, path).text.encode()))


def _hits(root: str, pattern: str, path: str, skip: int, most: int) -> list[Hit]:
    content = read_source(root, path).text.encode()
    hits, line, counted_to = [], 1, 0
    for start in _starts(pattern, content)[skip : skip + most]:
        line, counted_to = line + content.count(b"\n", counted_to, start), start
        first, last = content.rfind(b"\n", 0, start) + 1, content.find(b"\n", start) % (len(content) + 1)
        column = len(content[first:start].decode(errors="replace"))
        hits.append(Hit(path, line, window(content[first:last].decode(), column)))
    return hits
