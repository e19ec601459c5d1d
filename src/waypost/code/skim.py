"""Emptying function bodies before a parse that only wants definitions. Most of a file is bodies, and parsing is dear.

Only a body that layout alone marks out, and that can hold no definition, is emptied. Every line keeps its number.
"""

from __future__ import annotations

import re

_PYTHON = re.compile(
    r"""
    (\n(?P<indent>\ *+)(?:async\ )?def\ \w+\((?:\n(?:(?P=indent)\ .*+\n)++(?P=indent)\))?[^\n#]*+(?<=:))
    (?P<body>(?:\n++(?P=indent)\ ++(?!def\ |class\ |async\ def\ ).++)++)
    (?=\n++(?!(?P=indent)[\ \t])\ *+(?:@|def\ |class\ |async\ def\ |\Z))
    """,
    re.VERBOSE,
)
_BRACES = re.compile(r"(\)[\n ]\{)(?P<body>(?:\n++[\t ].*+|\n++\w+:(?=\n))++)(?=\n\}\n)")
_DEFINES_IN_C = re.compile(r"\t(?:enum|struct|union|class|typedef)\b[^;=(\n]*\{|#")


def skimmed(language: str, text: str) -> str:
    if language == "python":
        return _PYTHON.sub(_python_body, text)
    return _BRACES.sub(_c_body, text) if language == "c" else text


def _python_body(found: re.Match[str]) -> str:
    body = found["body"]
    if body.count('"""') % 2 or body.count("'''") % 2:
        return found[0]  # a string runs on, and what looks like the end of the body is in it
    return found[1] + "\n" * body.count("\n") + found["indent"] + " pass"


def _c_body(found: re.Match[str]) -> str:
    body = found["body"]
    if body.count("{") != body.count("}") or _DEFINES_IN_C.search(body):
        return found[0]
    return found[1] + "\n" * body.count("\n")
