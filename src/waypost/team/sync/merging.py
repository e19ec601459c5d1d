"""Three-way merging of a memory or a page."""

from __future__ import annotations

import re
from difflib import SequenceMatcher, unified_diff

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|\Z)")


class Clash(Exception):
    """Both sides changed the same thing."""


def merged(base: str, ours: str, theirs: str, *, by_line: bool) -> str:
    """Fields merge one by one. A claim's text merges only whole, or it could say what neither side did."""
    fields, bodies = zip(*map(_split, (base, ours, theirs)), strict=True)
    names = dict.fromkeys([*fields[2], *fields[1]])
    front = "".join(_changed_one(*(each.get(name, "") for each in fields)) for name in names)
    body = _merged_lines(*bodies) if by_line else _changed_one(*bodies)
    return f"---\n{front}---\n{body}" if front else body


def distance(one: str | None, other: str | None) -> int:
    """How many lines only one of them has."""
    return len(set((one or "").split("\n")) ^ set((other or "").split("\n")))


def difference(theirs: str | None, ours: str | None) -> list[str]:
    lines = ((theirs or "").splitlines(), (ours or "").splitlines())
    return list(unified_diff(*lines, "theirs", "mine", n=1, lineterm=""))


def _split(text: str) -> tuple[dict[str, str], str]:
    """Each field's lines as they were typed, and the body."""
    fields: dict[str, str] = {}
    name, found = "", _FRONT_MATTER.match(text)
    for line in re.findall(r".*\n", found[1] if found else ""):
        if start := re.match(r"""["']?(\w+)["']? *:""", line):
            name = start[1].lower()
        fields[name] = fields.get(name, "") + line
    return fields, text[found.end() if found else 0 :].strip("\n") + "\n"


def _changed_one(base: str, ours: str, theirs: str) -> str:
    if base != ours != theirs != base:
        raise Clash
    return theirs if ours == base else ours


def _merged_lines(*texts: str) -> str:
    """The lines that both sides kept cut the texts into stretches, and only one side may have changed each."""
    base, ours, theirs = sides = [re.findall(r".*\n", text) for text in texts]
    in_ours, in_theirs = _kept(base, ours), _kept(base, theirs)
    cuts = [(at, in_ours[at], in_theirs[at]) for at in in_ours if at in in_theirs]
    result, starts = [], [0, 0, 0]
    for cut in (*cuts, tuple(map(len, sides))):
        stretches = ("".join(lines[start:end]) for lines, start, end in zip(sides, starts, cut, strict=True))
        result += [_changed_one(*stretches), *base[cut[0] : cut[0] + 1]]
        starts = [end + 1 for end in cut]
    return "".join(result)


def _kept(base: list[str], other: list[str]) -> dict[int, int]:
    blocks = SequenceMatcher(None, base, other).get_matching_blocks()
    return {start + step: moved + step for start, moved, size in blocks for step in range(size)}
