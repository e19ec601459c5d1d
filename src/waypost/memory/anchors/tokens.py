"""A statement as tokens that formatting cannot change."""

from __future__ import annotations

import re
from functools import lru_cache

from waypost.code.index.terms import stems, unsplit_stems

_TOKEN = re.compile(
    r"""
    (?<!\w)[rbfuRBFU]{0,2}(?P<quote>\"{3}|'{3}|["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)
    | \d[\d_]*+(?:\.\d+)*+\w*+ | [\w$]++ | [=!]==?|[<>+*/|&-]=|=>|&&|\|\||\?\?|\?\.|\*\*|\+\+|--|\S
    """,
    re.VERBOSE | re.DOTALL,
)
_HOLE = re.compile(r"\$?\{[^{}]*\}|%(?:\(\w+\))?[srd]")
_LAYOUT = frozenset("( ) { } , ; : … \\ var let const function => export async await public private readonly".split())  # noqa: SIM905
_SPELLINGS = {
    "===": "==",
    "!==": "!=",
    "&&": "and",
    "||": "or",
    "!": "not",
    "?.": ".",
    "throw": "raise",
    "this": "self",
}
_CONSTANTS = frozenset({"true", "false", "none", "null", "nil", "undefined"})
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "not", "and", "or", "+", "-", "*", "/", "%", "+=", "-="})


def tokens_of(text: str) -> list[str]:
    """A string is one token that starts with a quote, whichever quotes it had and in however many pieces."""
    tokens: list[str] = []
    for found in _TOKEN.finditer(text):
        if found["quote"]:
            content = found["text"].replace("\\'", "'").replace('\\"', '"')
            is_continued = tokens and tokens[-1][0] == '"' and text[: found.start()].rstrip()[-1:] in "\"'"
            tokens.append((tokens.pop() if is_continued else '"') + content)
        else:
            tokens.append(found[0].replace("_", "") if found[0][0].isdigit() else _SPELLINGS.get(found[0], found[0]))
    if tokens[1:2] == [":"] and tokens[0][1:].isidentifier():
        tokens[0] = tokens[0].removeprefix('"')  # a formatter may quote a key, or not
    return [token for token in tokens if token not in _LAYOUT]


def is_literal(token: str) -> bool:
    return token[0].isdigit() or token.lower() in _CONSTANTS or (token[0] == '"' and not is_prose(token))


def is_operator(token: str) -> bool:
    return token in _COMPARISONS


def is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] in "_$"


def is_prose(token: str) -> bool:
    """A message for people. Its wording is not behaviour."""
    return token[0] == '"' and len(re.findall(r"[a-z]{2,} ", _HOLE.sub("", token))) > 1


@lru_cache(maxsize=50_000)
def terms_of(token: str) -> frozenset[str]:
    """The stems that a claim could use for a token."""
    versions = re.findall(r"\d+(?:\.\d+)+", token) if "." in token else []
    return frozenset([*stems(token), *unsplit_stems(token.replace("_", "")), *versions])
