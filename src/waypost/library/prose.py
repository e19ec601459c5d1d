"""The sections of a README, a guide or a changelog, each in the branches that its headings suggest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from waypost.code.outline import outline
from waypost.library.entry import Entry

_BY_HEADING = {
    "api": r"\bapi\b|reference",
    "types": r"\btyp(?:es|ing|escript)\b",
    "examples": r"example|usage|quick ?start|getting.started|tutorial|recipes",
    "config": r"config|options|settings|environment",
    "install": r"install|set ?up\b|requirements|prerequisites",
    "faq": r"\bfaq\b|frequently|troubleshoot|known issues|gotchas|common (?:errors|problems)|\?$",
    "testing": r"\btest(?:s|ing)?\b|\bmock",
}
_CHANGES = re.compile(r"(?i)change.?log|\bchanges\b|\bhistory\b|\bnews\b|release.?notes|what.s new|migrat|upgrad")
_UNDERLINED = re.compile(r"(?m)(```(?s:.*?)\n```)|^(?:([=~^*#-])\2{2,}\n)?([^\s|>*-].{0,150})\n(([=~^*#-])\5{2,}) *$")
_FRONT_MATTER = re.compile(r"(?s)\A---\n.{0,2000}?\n---\n")
_DECORATION = re.compile(
    r"(?m)^(?:\s*\[?!\[.*\)\s*|\s*</?(?:p|a|img|div|br|picture|source|h\d|table|tr|td)\b.*|\.\. (?:\|.*\| )?image::.*)$"
)
_LONGEST = 6_000


def sections_in(path: str, text: str) -> Iterator[Entry]:
    text = _Markdown.of(text) if path.lower().endswith((".html", ".htm")) else _with_marked_headings(text)
    lines, is_readme = text.split("\n"), "readme" in path.lower()
    headings = outline("docs.md", text)
    starts = [1, *(each.line + 1 for each in headings)]
    ends = [*(each.line - 1 for each in headings), len(lines)]
    trail: list[str] = []
    for heading, start, end in zip([None, *headings], starts, ends, strict=True):
        if heading:
            trail[heading.depth :] = [_plain(lines[heading.line - 1])]
        body = re.sub(r"\n{3,}", "\n\n", _DECORATION.sub("", "\n".join(lines[start - 1 : end]))).strip()
        # A README's top heading is the package's name, which says nothing about a section.
        about = " > ".join(trail[is_readme:]) if is_readme else " > ".join([path, *trail])
        branches = ["changelog"] if _CHANGES.search(about if is_readme else path) else _branches(about, body)
        prominence = 0.0 if branches == ["changelog"] else 0.7 if is_readme and "/" not in path else 0.4
        for at in range(0, len(body), _LONGEST):
            # From a line's start to a line's end.
            piece = body[body.rfind("\n", at - 500, at) + 1 or at if at else 0 : at + _LONGEST]
            yield Entry(" > ".join(trail[-3:]) or path, f"{path}:{max(start - 1, 1)}", branches, piece, prominence)


def _plain(heading: str) -> str:
    """Without badges and links. Other brackets stay, as a signature's do."""
    text = re.sub(r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|</?(?:a|img|code|sup)\b[^<>]*>", "", heading[:2_000])
    return re.sub(r"\[([^\[\]]*)\]\([^()]*\)|`|\*\*", r"\1", text).strip("# ")[:200]


def _branches(about: str, body: str) -> list[str]:
    named = [branch for branch, pattern in _BY_HEADING.items() if re.search(pattern, about, re.IGNORECASE)]
    has_code = "install" not in named and re.search(r"```|>>> |code-block::|::\n", body)
    return ["readme", *named, *["examples"] * bool(has_code)]


def _with_marked_headings(text: str) -> str:
    """Underlined headings, as in reStructuredText, get Markdown's marks. Each line keeps its number."""
    levels: dict[str, int] = {}

    def marked(found: re.Match[str]) -> str:
        if found[1]:
            return found[1]
        level = levels.setdefault(f"{found[2]}{found[5]}", min(len(levels) + 1, 6))
        return "\n" * bool(found[2]) + f"{'#' * level} {found[3]}\n"

    return _UNDERLINED.sub(marked, _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text))


class _Markdown(HTMLParser):
    """A page's headings, text and code, without its scripts and navigation."""

    _SILENT = ("script", "style", "nav", "footer", "svg", "template", "title")
    _MARKS = {f"h{level}": f"\n\n{'#' * level} " for level in range(1, 7)} | {
        "pre": "\n```\n",
        "li": "\n- ",
        "td": " | ",
    }
    _BLOCKS = ("p", "div", "br", "tr", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6")

    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._silent, self._is_code = 0, False

    @classmethod
    def of(cls, html: str) -> str:
        parser = cls()
        parser.feed(html)
        parser.close()
        return re.sub(r"(?m)^ +$", "", "".join(parser._pieces))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._silent += tag in self._SILENT
        self._is_code |= tag == "pre"
        self._pieces.append(self._MARKS.get(tag, "\n" * (tag in self._BLOCKS)) * (not self._silent))

    def handle_endtag(self, tag: str) -> None:
        self._pieces.append(("\n```\n" if tag == "pre" else "\n" * (tag in self._BLOCKS)) * (not self._silent))
        self._silent -= bool(self._silent) and tag in self._SILENT
        self._is_code &= tag != "pre"

    def handle_data(self, data: str) -> None:
        self._pieces.append((data if self._is_code else re.sub(r"[\s\xb6]+", " ", data)) * (not self._silent))
