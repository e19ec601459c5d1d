"""Applying patches: in order, each to the result of the last, and all or none."""

from __future__ import annotations

import textwrap

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.code.paths import locate, visible_source
from waypost.edit.anchors import find_anchor
from waypost.edit.document import Document, Splice
from waypost.edit.entries import Entries, Entry, read_entries
from waypost.edit.outcome import Edited
from waypost.edit.patches import AFTER, BEFORE, DELETE, Patch
from waypost.edit.places import check_confined
from waypost.edit.transaction import Transaction

_LARGEST_FILE = 16 * MEGABYTE


def apply_patches(transaction: Transaction, cwd: str, patches: list[Patch]) -> Edited:
    project = transaction.project
    before: Entries = {}
    after: Entries = {}
    for number, given in enumerate(patches, 1):
        try:
            patch = given.checked()
            path = locate(project, cwd, patch.file)
            if path not in before:
                check_confined(project, [path])
                visible_source(project, path, _LARGEST_FILE)
                before |= read_entries(project, [path])
            mode, content = after.get(path, before[path])
            document = Document(path, content)
            after[path] = Entry(mode, document.spliced([splice_for(document, patch)]))
        except Refused as error:
            raise Refused(f"patch {number}: {error}" if patches[1:] else str(error)) from None
    for path, entry in after.items():
        if Document(path, before[path].content).is_broken_by(entry.content):
            transaction.warnings.append(f"{path} parsed before this patch, and does not with it.")
    title = f"patch {next(iter(after))}{' and others' * (len(after) > 1)}"
    return transaction.commit(title, before, after, readable=after.keys())


def splice_for(document: Document, patch: Patch) -> Splice:
    text, span = patch.text or "", (0, len(document.text))
    if patch.symbol:
        from waypost.edit.symbols import find_symbol

        span = find_symbol(document, patch.symbol, 0 if patch.anchor else patch.line)
    if patch.anchor:
        span = find_anchor(document, patch.anchor, span, patch.line)
    elif patch.symbol:
        text = _indented_like(document.text[slice(*span)], text)
    elif document.text:
        raise Refused("say where: give an anchor, which is text that the file holds once, or a symbol.")
    else:
        return Splice(0, 0, text)
    return _placed(document, patch.mode, *span, text)


def _placed(document: Document, mode: str, start: int, end: int, text: str) -> Splice:
    whole = document.text
    first, last = document.span_of_lines(document.line_at(start), document.line_at(end - 1))
    lines = text.removesuffix("\n")
    if mode == BEFORE:
        return Splice(first, first, f"{lines}\n")
    if mode == AFTER:
        return Splice(last, last, f"{lines}\n" if whole.endswith("\n", 0, last) else f"\n{lines}", follows=True)
    takes_newline = whole.endswith("\n", 0, end)
    if mode == DELETE:
        fills_its_lines = whole[start:end].strip() and not (whole[first:start] + whole[end:last]).strip()
        return Splice(first, last, "") if fills_its_lines else Splice(start, end, "")
    if takes_newline:
        return Splice(start, end, text and f"{lines}\n")
    # A text from standard input ends in a newline, which the line already has.
    return Splice(start, end, lines if whole[end : end + 1] in ("\n", "") else text)


def _indented_like(definition: str, text: str) -> str:
    """A method may be given as if it stood at the margin."""
    indent = definition[: len(definition) - len(definition.lstrip(" \t"))]
    return text if text.lstrip("\n").startswith((" ", "\t")) else textwrap.indent(text, indent)
