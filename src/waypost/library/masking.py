"""Taking secrets out of docs without spoiling their signatures."""

from __future__ import annotations

import re

from waypost.base.redact import MASK, printable, redact

_WORDS = re.compile(r"(?!.*(?:[A-Z]{10}|[A-Za-z]{36}))[A-Za-z_.|,\[\] ]{1,80}")
_A_CLASS = re.compile(r"(?:[a-z_]+\.)*_?[A-Z][A-Za-z]*\d{1,5}(?:[A-Z][a-z]{2,}){1,5}")
_LONGEST_LINE = 500


def masked(text: str) -> str:
    before, after = (text := printable(text)).split("\n"), redact(text).split("\n")
    if len(before) == len(after):
        after = [new if old == new else _with_names_back(old, new) for old, new in zip(before, after, strict=True)]
    return "\n".join(after)


def _with_names_back(old: str, new: str) -> str:
    """`token: OAuth2Token` is a type, and `auth = "client_secret_post"` a choice."""
    kept = new.split(MASK)
    is_simple = len(old) <= _LONGEST_LINE and len(kept) <= 4
    taken = re.fullmatch("(.+?)".join(map(re.escape, kept)), old) if is_simple else None
    if not taken:
        return new
    pieces = (each if _is_a_name(each, before) else MASK for each, before in zip(taken.groups(), kept, strict=False))
    return kept[0] + "".join(piece + rest for piece, rest in zip(pieces, kept[1:], strict=True))


def _is_a_name(piece: str, before: str) -> bool:
    if before.endswith(("'", '"')) or re.search(r"\S[:=]$", before):
        return bool(_WORDS.fullmatch(piece) and (re.search(r"[|.\[]", piece) or (piece.islower() and "_" in piece)))
    return bool(_WORDS.fullmatch(piece) or _A_CLASS.fullmatch(piece))
