"""Writing a route's regular expression as a readable URL pattern."""

from __future__ import annotations

import re

_TOKEN = re.compile(
    r"(?P<hole>\$\{[^{}]*\})|(?P<anchor>[$^]|\\[AZb])|(?P<open>\((?:\?P?<(?P<name>\w+)>|\?[:=!]|\?[a-z]+\))?)"
    r"|(?:(?P<close>\))|(?P<wild>\[(?:\\.|[^\]\\]){0,200}+\]|\\[dwsDWS]|\.(?=[*+]))|\\?(?P<plain>.))"
    r"(?P<repeat>[*+?]\??|\{[\d,]+\})?"
)


def pattern_of(expression: str) -> str:
    r"""`^posts/(?P<id>\d+)/(?:page/(\d+)/)?$` becomes `posts/<id>/(page/<arg>/)`."""
    groups: list[tuple[re.Match[str], str]] = []
    text = ""
    for token in _TOKEN.finditer(expression[:2000]):
        if token["open"]:
            if not token["open"].endswith(")"):
                groups.append((token, text))
                text = ""
        elif token["close"] and groups:
            opening, before = groups.pop()
            group = _group(opening, text)
            text = before + (f"({group})" if group and token["repeat"] in ("?", "*") else group)
        elif token["wild"]:
            wild = "*" if token["wild"] == "." else "<arg>"
            text += "" if text.endswith(wild) else wild
        else:
            text += token["hole"] or token["plain"] or ""
    return groups[0][1] + "*" if groups else text


def _group(opening: re.Match[str], body: str) -> str:
    if opening["open"] in ("(?=", "(?!"):
        return ""
    if opening["open"] == "(?:" and "|" not in body:
        return body
    return f"<{'path:' if '*' in body or '/' in body else ''}{opening['name'] or 'arg'}>"
