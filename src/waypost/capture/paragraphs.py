"""A Markdown text's paragraphs and list items, each with what the lines above it make of it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from waypost.base.record import Record
from waypost.capture import cues

_FORBIDDING = re.compile(
    rf"(?i){cues.PROHIBITION.pattern}|\b(?:not to|not allowed|don'?ts|forbid\w*|prohibit\w+|banned|disallowed"
    r"|anti-?patterns?|mistakes)\b|^(?:bad|wrong|incorrect|deprecated)\W*$"
)
_ALLOWING = re.compile(
    r"(?i)^(?:do'?s?|always|(?:do )?(?:this )?instead|allowed|good|correct)\W*$|\bdo'?s? *(?:and|&|/)"
)
_WITHDRAWING = re.compile(
    r"(?i)\b(?:deprecated|obsolete|old|archived|retired|superseded|former) (?:rules?|conventions?|guidelines?|polic\w+)"
    r"|no longer appl|\b(?:bad|wrong|incorrect|counter).?examples?"
)
_NO, _YES = "\u274c\U0001f6ab\u26d4\u2717\u2718\U0001f44e", "\u2705\u2713\u2714\U0001f44d"
_A_LINE_OF_ITS_OWN = re.compile(rf"\n *(?=[{_NO}{_YES}]|(?:Never|Always|Do not|Don't|Use|Prefer|Avoid|Run|Keep) )")
_BLOCKS = ("bullet_list", "ordered_list", "blockquote")
_LONGEST_LABEL, _WORDS_OF_A_LABEL = 300, 6


class Paragraph(Record):
    text: str
    line: int
    last_line: int
    heading: str
    lead: str
    """The words that introduce its list."""
    ban: str
    """The words, such as "Never", under which it names something not to do."""
    is_withdrawn: bool


def paragraphs_in(markdown: str) -> Iterator[Paragraph]:
    """Tables and code are left out, apart from a short command that a colon announces."""
    headings: dict[str, str] = {}
    labels, label = [""], ""
    markdown = re.sub(r"(?m)^([ \t]*)[\u2022\u25cf\u25aa] ?", r"\1- ", markdown)
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(markdown)
    for at, token in enumerate(tokens):
        opener = tokens[at - 1]
        if token.type.rpartition("_")[0] in _BLOCKS:
            labels = [*labels, label * (opener.type == "paragraph_close")] if token.nesting > 0 else labels[:-1]
        elif token.type == "inline" and opener.type == "heading_open":
            headings = {tag: text for tag, text in headings.items() if tag < opener.tag}
            headings[opener.tag] = _label(token.content)
        elif token.type == "inline" and opener.type == "paragraph_open" and token.map:
            code = tokens[at + 2].content.strip() if tokens[at + 2 : at + 3] and tokens[at + 2].type == "fence" else ""
            line, inner = token.map[0] + 1, list[str]()
            for part in _parts_of(token.content):
                text = _plain(part)
                if text.endswith(":") and code and "\n" not in code and len(code) < 120:
                    text += f" `{code.removeprefix('$ ')}`"
                above = [*headings.values(), *labels, *inner]
                lead = above[-1] * above[-1].endswith(":")
                heading, is_withdrawn = "".join([*headings.values()][-1:]), any(map(_WITHDRAWING.search, above))
                end = line + part.count("\n")
                yield Paragraph(text, line, end, heading, lead, _ban(part, above), is_withdrawn)
                is_short = len(text.split()) <= _WORDS_OF_A_LABEL and not text.endswith(".")
                line, label = end + 1, _label(part) * (text.endswith(":") or is_short)
                inner = [label] if text.endswith(":") or (label and len(text.split()) <= 2) else inner


def _parts_of(paragraph: str) -> list[str]:
    """People write one rule on each line, which Markdown would run together."""
    lines = paragraph.split("\n")
    if len(lines) > 2 and all(each.lstrip()[:1].isupper() for each in lines):
        return lines
    return _A_LINE_OF_ITS_OWN.split(paragraph)


def _ban(paragraph: str, above: list[str]) -> str:
    """The nearest mark or label that takes a side decides."""
    if (mark := paragraph.lstrip("* ")[:1]) in (*_NO, *_YES):
        return "Do not" * (mark in _NO)
    nearest = next((each for each in reversed(above) if _ALLOWING.search(each) or _FORBIDDING.search(each)), "")
    return nearest.rstrip(":") * (not _ALLOWING.search(nearest))


def _label(markdown: str) -> str:
    text = "".join(cues.sentences_in(_plain(markdown))[-1:])[-_LONGEST_LABEL:]
    is_crossed_out = markdown.lstrip("* ").startswith((*_NO,)) and not _FORBIDDING.search(text)
    return f"Forbidden: {text}" if is_crossed_out else text


def _plain(markdown: str) -> str:
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()\s]*\)", r"\1", " ".join(markdown.split()))
    text = re.sub(r"(`[^`]*`)|\*\*|~~[^~]*~~", lambda found: found[1] or "", text)
    return re.sub(r"^(?:\[[ x!A-Z]+\] ?|[^\w`\"'(.@/-]+)+", "", text)
