"""Markdown and code as HTML, in which whatever the text holds stays text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from posixpath import basename, splitext
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, find_lexer_class_for_filename, get_lexer_by_name
from pygments.util import ClassNotFound

from waypost.base.record import Record
from waypost.base.words import STOP_WORDS, split_words

_FORMATTER = HtmlFormatter(nowrap=True, classprefix="t-")
_LONGEST_LEXED = 500
"""Some lexers take quadratic time on a long line."""
_PLAIN_OPENINGS = STOP_WORDS | {"no", "not", "only", "nothing", "give", "unknown", "told", "risk:"}
_UNSEEN = re.compile("[\u200b\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
"""These would let a text read as something other than it is."""
_BOX = re.compile(r"<li>(\s*<p>)?\[([ xX])\] ")


class Line(Record):
    number: int
    html: Markup
    sign: str = ""
    """In a diff: `+`, `-`, `@` for a gap, or a backslash for a remark."""


def prose(text: str) -> Markup:
    def box(found: re.Match[str]) -> str:
        return f'<li class="task">{found[1] or ""}<input type="checkbox" disabled{" checked" * (found[2] != " ")}> '

    return Markup(_BOX.sub(box, _MARKDOWN.render(_spelt_out(text))))


def phrase(text: str) -> Markup:
    """Only backticks mean anything, since a claim's stars and underscores are usually code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(_spelt_out(text)))))


def sentence(message: object) -> Markup:
    """A message that was worded to follow "waypost: ". One that may start with a name keeps its case."""
    text = str(message)
    return phrase(text[0].upper() + text[1:] if text.partition(" ")[0] in _PLAIN_OPENINGS else text)


def matched(text: str, query: str) -> Markup:
    """With the query's words marked."""
    words = sorted({word for word in split_words(query[:200]) if word not in STOP_WORDS}, key=len, reverse=True)
    pieces = re.split(f"(?i)({'|'.join(words)})", text) if words else [text]
    return Markup().join(Markup("<mark>{}</mark>").format(each) if at % 2 else each for at, each in enumerate(pieces))


def highlighted(path: str, lines: Sequence[str]) -> list[Markup]:
    name = basename(path)
    return _lexed(_lexer_of_file(f"file{splitext(name)[1]}" if "." in name else name), lines)


def numbered(excerpt: Any) -> list[Line]:
    texts = highlighted(excerpt.path, [each.text for each in excerpt.results])
    return [Line(each.line, html) for each, html in zip(excerpt.results, texts, strict=True)]


def diff_lines(diff: str) -> list[tuple[int, str, str]]:
    """Each line's number in the new file, its sign and its text."""
    lines, number = [], 0
    for line in diff.split("\n") if diff else ():
        if hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
            lines.append((0, "@", ""))
        else:
            is_there = line[:1] in ("+", " ")
            lines.append((number * is_there, line[:1].strip(), line[1:]))
            number += is_there
    return lines


def changed(path: str, lines: Sequence[tuple[int, str, str]]) -> list[Line]:
    texts = highlighted(path, [text for _, _, text in lines])
    return [Line(number, html, sign) for (number, sign, _), html in zip(lines, texts, strict=True)]


def _spelt_out(text: str) -> str:
    return _UNSEEN.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)


def _lexed(lexer: Lexer, lines: Sequence[str]) -> list[Markup]:
    lines = list(map(_spelt_out, lines))
    is_plain = [len(line) > _LONGEST_LEXED or "\r" in line or "\ufeff" in line for line in lines]
    source = "".join(f"{line * (not plain)}\n" for line, plain in zip(lines, is_plain, strict=True))
    marked = highlight(source, lexer, _FORMATTER).split("\n")[:-1]
    if len(marked) != len(lines):
        return [escape(line) for line in lines]
    return [escape(line) if plain else Markup(html) for line, plain, html in zip(lines, is_plain, marked, strict=True)]


@lru_cache(256)
def _lexer_of_file(name: str) -> Lexer:
    lexer: Lexer = (find_lexer_class_for_filename(name) or TextLexer)(stripnl=False, startinline=True)
    return lexer


@lru_cache(256)
def _lexer_called(name: str) -> Lexer:
    try:
        return get_lexer_by_name(name, stripnl=False)
    except ClassNotFound:
        return _lexer_called("text")


def _fenced(code: str, language: str, _: str) -> str:
    return "\n".join(_lexed(_lexer_called(language or "text"), code.removesuffix("\n").split("\n")))


def _link(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    target = str(tokens[at].attrs["href"])
    if not target.startswith(("http://", "https://")):
        return f'<a title="{escape(target)}">'
    return f'<a href="{escape(target)}" title="{escape(target)}" target="_blank" rel="noopener noreferrer">'


def _cell(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """Its alignment would be an inline style, which the content security policy forbids."""
    return f"<{tokens[at].tag}>"


# An image would be fetched, and a link's definition would be hidden from whoever approves the text.
_MARKDOWN = MarkdownIt("js-default", {"highlight": _fenced}).disable(["image", "reference"])
for _rule, _render in (("link_open", _link), ("th_open", _cell), ("td_open", _cell)):
    _MARKDOWN.add_render_rule(_rule, _render)
