"""The one parser: which grammar a file needs, and its syntax tree."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ENDINGS = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts vue svelte",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "scala": "scala",
    "csharp": "cs",
    "c": "c h",
    "cpp": "cc cpp cxx hh hpp hxx ino cu cuh",
    "php": "php phtml",
    "ruby": "rb rake gemspec",
    "swift": "swift",
    "lua": "lua",
    "bash": "sh bash zsh",
    "markdown": "md mdx markdown",
}
_BY_ENDING = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
_BY_PROGRAM = {"python": "python", "node": "javascript", "ruby": "ruby", "php": "php", "sh": "bash"}
ECMASCRIPT = ("javascript", "typescript", "tsx")
SCRIPT = "script"
"""The family of JavaScript and TypeScript."""


def ending_of(path: str) -> str:
    stem, _, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if stem else ""


def language_of(path: str, text: str = "") -> str:
    """The grammar's name, or nothing for a file that is only text. The text settles scripts and `.h` files."""
    ending = ending_of(path)
    if not ending and text.startswith("#!"):
        shebang = text[:100].partition("\n")[0]
        return next((language for program, language in _BY_PROGRAM.items() if program in shebang), "")
    if ending == "h" and any(mark in text for mark in ("std::", "public:\n", "\nnamespace ", "\ntemplate")):
        return "cpp"
    return _BY_ENDING.get(ending, "")


def family_of(path: str) -> str:
    """One name for the languages that share their definitions."""
    language = language_of(path)
    return SCRIPT if language in ECMASCRIPT else "c" if language == "cpp" else language


def parse(path: str, text: str) -> SgNode:
    """The tree of a file that has a language. Errors in the text become nodes, and positions are the file's own."""
    from ast_grep_py import SgRoot

    language = language_of(path, text)
    return SgRoot(_scripts_only(text) if is_component(path) else text, language).root()


def is_component(path: str) -> bool:
    """Whether the code of this file stands in `<script>` elements, between markup."""
    return ending_of(path) in ("vue", "svelte")


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def _scripts_only(text: str) -> str:
    pieces = re.split(r"""(<script\b(?:"[^"\n]*"|'[^'\n]*'|[^<>"'])*+>|</script\s*>)""", text)
    is_code = [at > 0 and at % 2 == 0 and pieces[at - 1].startswith("<script") for at in range(len(pieces))]
    return "".join(piece if code else _blanked(piece) for piece, code in zip(pieces, is_code, strict=True))


def _blanked(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
