"""Emptying function bodies before a parse that only wants definitions. Most of a file is bodies, and parsing is dear.

Only a body that layout alone marks out, and that can hold no definition, is emptied. Every line keeps its number.
Macros and directives that would throw the grammar off go too.
"""

from __future__ import annotations

import re

from waypost.code.definitions import Definition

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
_MACRO_RUN = re.compile(r"(?:(?<!\n)\n++#define[ \t]++\w++[^\n\\/]*+(?:/\*[^\n*]*+\*/|//[^\n\\]*+)?(?=\n)){2,}+")
_MACRO_NAME = re.compile(r"\n(?:#define[ \t]++(\w++))?")
_EXPORT_MACROS = re.compile(
    r"\b(class|struct)(?: ++[A-Z][A-Z0-9_]++(?:\([^()\n]*+\))?){1,4}(?= ++(?!final\b)\w++\s*+(?:final\s*+)?[:{])"
)
_LOCK_MACROS = re.compile(
    r"(?<!define)(?<=[\w) ]) (?:[A-Z]++_){0,3}(?:GUARDED_BY|LOCKS_(?:REQUIRED|EXCLUDED))\([^()\n]*+\)"
)
_CONDITIONS = re.compile(r"^[ \t]*+#(?:else\b.*+(\n).*+(?=\n[ \t]*+#endif)|(?:if|elif|else|endif)\b.*)", re.MULTILINE)
"""The grammar takes them only around whole members. An `#else` of one line is a second spelling, so it goes too."""


def skimmed(language: str, text: str) -> tuple[str, list[Definition]]:
    """The text that is left to parse, and the definitions that were read off without a parse."""
    if language == "python":
        return _PYTHON.sub(_python_body, text), []
    if language == "cpp":
        return _EXPORT_MACROS.sub(r"\1", _LOCK_MACROS.sub("", text)), []  # `class API Cart {` reads as a function
    if language == "csharp":
        return _CONDITIONS.sub(r"\1", text), []
    return _without_macro_runs(_BRACES.sub(_c_body, text)) if language == "c" else (text, [])


def _without_macro_runs(text: str) -> tuple[str, list[Definition]]:
    """Hardware headers are millions of one-line macros. The first of a run stays, as a comment may lead into it."""
    kept, macros, line, done, is_comment = [], [], 1, 0, False
    for run in _MACRO_RUN.finditer(text):
        start = text.index("\n", text.index("#", run.start()))
        before = text[done:start]
        opened, closed = before.rfind("/*"), before.rfind("*/")
        is_comment = opened > closed or (is_comment and closed < 0)
        names = _MACRO_NAME.findall(text, start, run.end())
        line += before.count("\n")
        if not is_comment:
            macros += [Definition(name, "macro", "", 0, at, at, at) for at, name in enumerate(names, line + 1) if name]
        kept += [before, text[start : run.end()] if is_comment else "\n" * len(names)]
        line, done = line + len(names), run.end()
        is_comment = is_comment and "*/" not in kept[-1]
    return "".join([*kept, text[done:]]), macros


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
