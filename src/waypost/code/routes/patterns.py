"""URL patterns in every framework's spelling, and finding the routes that a URL fits."""

from __future__ import annotations

import re

from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Rank = tuple[int, ...]

# A parameter becomes one character: any part of a segment, digits only, or any number of segments.
ONE, DIGITS, MANY = "\x01", "\x02", "\x03"
EXACT, PARTLY, PARAMETER, CATCH_ALL = range(4)
"""How a segment fits, best first."""

_SPELLINGS = {
    # /[[...slug]]  /{page?}  /:page?
    "optional": r"/(?:\[\[[^\[\]]*\]\]|\{\w+\?\}|:\w+\?(?=/|$))",
    # <path:p>  {p:path}  {p:.*}  {p...}  {*p}  [...p]  :p*  *p
    "many": r"<path:[^<>]*>|\{(?:\w+(?::path|:\.[*+]|\.\.\.)|\*\w*)\}|\[\.\.\.\w+\]|:\w+[*+]|(?<![\w*])\*+\w*",
    # <int:id>  {id:int}  {id:[0-9]+}
    "digits": r"<int:\w+>|\{\w+:(?:int|\[0-9\]\+|\\+d\+)\}",
    # {id}  ${id}  #{id}  {id:[a-z]{3}}  {{ id }}
    "braced": r"[$#]?\{[^{}/](?:[^{}]|\{[^{}]*\})*+\}|\{\{[^{}]*\}\}",
    # <id>  [id]  :id  :id(\w+)  %s
    "other": r"<[^<>/]*>|\[\w+\]|(?<![\w}>]):[A-Za-z_]\w*(?:\((?![/.])[^()]*\))?|%[sd](?![\da-fA-F])|\*",
}
_PARAMETER = re.compile("|".join(f"(?P<{kind}>{spelling})" for kind, spelling in _SPELLINGS.items()))
_OPTIONAL = re.compile(r"\(([^()]*)\)|\{([^{}]*)\}")
_ORIGIN = re.compile(
    r"(?i)(?:[a-z]+:)?//(?P<host>[^/]*)|(?P<bare>localhost|[\d.]+(?=:)|[\w.-]+(?=:\d))(?::\d+)?(?=/|$)"
)
_MOST_VARIANTS = 32
_MOST_SEGMENTS = 64


def without_origin(url: str) -> tuple[str, str]:
    """The host, if there is one, and the rest."""
    origin = _ORIGIN.match(url)
    return (origin["host"] or origin["bare"] or "", url[origin.end() :]) if origin else ("", url)


def normalised(url: str) -> str:
    """The same for every spelling of its parameters, and without a query."""

    def mark(found: re.Match[str]) -> str:
        if found["optional"]:
            return f"(/{MANY if '...' in found[0] else ONE})"
        return MANY if found["many"] else DIGITS if found["digits"] else ONE

    return re.split("[?#]", re.sub(f"{ONE}+", ONE, _PARAMETER.sub(mark, url[:2000])))[0]


def with_values(url: str, value_of: Callable[[str], str]) -> str:
    """A URL that fits the pattern, without its optional parts. `value_of` is given each parameter as it is spelt."""
    filled = _PARAMETER.sub(lambda found: "" if found["optional"] else value_of(found[0]), url)
    while _OPTIONAL.search(filled):
        filled = _OPTIONAL.sub("", filled)
    return filled


def variants(url: str) -> list[list[str]]:
    """The segments of a pattern, with and without each of its optional parts."""
    waiting, found = [normalised(url)], dict[str, None]()
    forks = 0
    while waiting:
        text = waiting.pop()
        if optional := _OPTIONAL.search(text):
            before, after = text[: optional.start()], text[optional.end() :]
            if forks < _MOST_VARIANTS:
                forks += 1
                waiting.append(before + (optional[1] or optional[2] or "") + after)
            waiting.append(before + after)
        else:
            found[text] = None
    return [[segment for segment in text.split("/") if segment][:_MOST_SEGMENTS] for text in found]


def is_literal(segment: str) -> bool:
    return not (ONE in segment or DIGITS in segment or MANY in segment)


class _Branch(Record):
    literal: dict[str, _Branch] = {}
    varying: dict[str, _Branch] = {}
    repeats: bool = False
    ends: list[int] = []


class Tree:
    """Patterns by their segments, so that a look-up costs no more with thousands of routes."""

    def __init__(self, urls: list[str]) -> None:
        self._root = _Branch()
        for number, url in enumerate(urls):
            # A setting that stands before a route may be empty.
            for segments in variants(re.sub(r"^/(\$\{[^{}]*\})", r"(/\1)", url)):
                branch = self._root
                for segment in segments:
                    children = branch.literal if is_literal(segment) else branch.varying
                    branch = children.get(segment) or children.setdefault(segment, _Branch(repeats=MANY in segment))
                branch.ends.append(number)

    def matches(self, segments: list[str]) -> dict[int, Rank]:
        """By their numbers, the patterns that fit, with how each segment does. `/a.json` also fits `/a`."""
        found = self._matches(segments)
        stem = re.sub(rf"(?<=.)(\.(json|xml|rss|atom|csv|html|js)|{ONE})$", "", segments[-1]) if segments else ""
        if segments and stem != segments[-1]:
            found |= {
                number: (*rank, EXACT)
                for number, rank in self._matches([*segments[:-1], stem]).items()
                if number not in found
            }
        return found

    def _matches(self, segments: list[str]) -> dict[int, Rank]:
        reached: list[tuple[_Branch, Rank]] = [(self._root, ())]
        for segment in segments:
            steps = [(child, (*rank, fit)) for branch, rank in reached for child, fit in _steps(branch, segment)]
            steps.sort(key=lambda step: step[1], reverse=True)
            reached = [*{id(step[0]): step for step in steps}.values()]
        empty = [(branch.varying[MANY], (*rank, CATCH_ALL)) for branch, rank in reached if MANY in branch.varying]
        return {number: rank for branch, rank in (*empty, *reached) for number in branch.ends}


def _steps(branch: _Branch, segment: str) -> Iterator[tuple[_Branch, int]]:
    if segment in branch.literal:
        yield branch.literal[segment], EXACT
    if branch.repeats:
        yield branch, CATCH_ALL
    for pattern, child in branch.varying.items():
        if child.repeats:
            if _fits(pattern.partition(MANY)[0] + ONE, segment):
                yield child, CATCH_ALL
        elif _fits(pattern, segment):
            yield child, PARAMETER if len(pattern) == 1 else PARTLY


def _fits(pattern: str, segment: str) -> bool:
    if len(pattern) == 1:
        return pattern == ONE or segment.isdigit() or not is_literal(segment)
    from fnmatch import fnmatchcase

    return fnmatchcase(segment, re.sub(f"[{ONE}{DIGITS}]", "?*", re.sub(r"[*?\[]", r"[\g<0>]", pattern)))
