"""Merging two pages that have no common past: what one says and the other does not goes under its heading."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

_ORIGIN = re.compile(r"<!-- from [^\n]* -->")


class Block(NamedTuple):
    """A heading, a paragraph, a list's item, a table or a piece of code."""

    text: str
    end: int
    """The number of its last line."""
    is_heading: bool
    is_item: bool

    @property
    def words(self) -> str:
        return re.sub(r"^(?:[-*+]|\d+[.)]|#+) ", "", self.text)

    @property
    def gist(self) -> str:
        return " ".join(self.words.lower().split()).rstrip(".")


def news_in(theirs: str, ours: str) -> dict[Block | None, list[Block]]:
    """By the heading that they stand under."""
    known, heading, news = {each.gist for each in _blocks(ours)}, None, dict[Block | None, list[Block]]()
    for block in _blocks(theirs):
        if block.is_heading:
            heading = block
        elif block.gist not in known:
            known.add(block.gist)
            news.setdefault(heading, []).append(block)
    return news


def merged(ours: str, theirs: str, origin: str) -> str:
    """Our lines all stay as they are, and a comment follows each addition to say where it came from."""
    mark = f"<!-- from {origin.replace('--', '-')} -->"
    if not ours:
        return f"{theirs}\n\n{mark}"
    lines, ends, at_the_end = ours.split("\n"), _section_ends(ours), []
    for heading, blocks in news_in(theirs, ours).items():
        added = f"{_joined(blocks)}\n{mark}"
        if end := ends.get(heading.gist if heading else ""):
            lines[end - 1] += f"\n\n{added}" + "\n" * bool("".join(lines[end : end + 1]).strip())
        else:
            at_the_end += [heading.text, added] if heading else [added]
    return "\n\n".join(["\n".join(lines), *at_the_end])


def _section_ends(text: str) -> dict[str, int]:
    ends, heading = {}, ""
    for block in _blocks(text, with_origins=True):
        heading = block.gist if block.is_heading else heading
        ends[heading] = block.end
    return ends


def _joined(blocks: list[Block]) -> str:
    gaps = ("\n" if one.is_item and other.is_item else "\n\n" for one, other in pairwise(blocks))
    return blocks[0].text + "".join(gap + block.text for gap, block in zip(gaps, blocks[1:], strict=True))


def _blocks(text: str, *, with_origins: bool = False) -> list[Block]:
    lines, blocks = text.split("\n"), []
    for token in MarkdownIt("commonmark", {"inline_definitions": True}).disable("inline").parse(text):
        is_item = token.type == "list_item_open" and token.level == 1
        if token.map and (is_item or (token.level == 0 and "_list_" not in token.type)):
            own = "\n".join(lines[slice(*token.map)]).rstrip()
            if with_origins or not _ORIGIN.fullmatch(own):
                blocks.append(Block(own, token.map[0] + own.count("\n") + 1, token.type == "heading_open", is_item))
    return blocks
