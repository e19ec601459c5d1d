"""The actions that a selection offers."""

from __future__ import annotations

import re

from lsprotocol import types

from waypost.base.budget import one_line
from waypost.base.syntax import ending_of
from waypost.code.outline import outline
from waypost.lsp.page import Page

REMEMBER, CONFIRM = "waypost.remember", "waypost.confirm"
_COMMENT_MARKS = re.compile(r"(?m)^[ \t]*(?:#+|//[/!]?|/\*+|\*/?|--|;+|<!--)(?=\s|$)|(?:\*/|-->)$")
_PROSE = ("md", "mdx", "rst", "txt", "adoc")


def actions_for(page: Page, selection: types.Range, *, can_ask: bool) -> list[types.CodeAction]:
    """The protocol cannot ask for a text. So unless the editor can, only selected words can become a memory."""
    first, last = selection.start.line + 1, selection.end.line + 1
    if last > first and selection.end.character == 0:
        last -= 1
    actions = [
        _action(f'Confirm that "{one_line(each.memory.text, 60)}" still holds', CONFIRM, page, each.memory.id)
        for each in page.memories_on(first, last)
        if each.in_doubt
    ]
    if selection.start == selection.end or not (selected := page.text_in(selection).strip()):
        return actions
    if _is_prose(page, first, last) and (claim := " ".join(_COMMENT_MARKS.sub("", selected).split())):
        actions.append(_action(f'Remember "{one_line(claim, 60)}"', REMEMBER, page, claim))
    elif can_ask:
        actions.append(_action("Remember something about this code…", REMEMBER, page, _opening(page, first)))
    return actions


def _is_prose(page: Page, first: int, last: int) -> bool:
    lines = filter(str.strip, page.lines[first - 1 : last])
    return ending_of(page.notes.path) in _PROSE or all(map(_COMMENT_MARKS.match, lines))


def _opening(page: Page, line: int) -> str:
    """A claim that names a definition is anchored in it."""
    around = [each for each in outline(page.notes.path, "\n".join(page.lines)) if each.first <= line <= each.last]
    return f"`{max(around, key=lambda each: each.first).name}` " if around else ""


def _action(title: str, command: str, page: Page, argument: str) -> types.CodeAction:
    order = types.Command(title, command, arguments=[page.uri, argument])
    return types.CodeAction(title, types.CodeActionKind.QuickFix, command=order)
