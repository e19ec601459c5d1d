"""A page's hovers, code lenses and diagnostics."""

from __future__ import annotations

import re

from lsprotocol import types

from waypost.base.budget import one_line
from waypost.guard.findings import CRITICAL
from waypost.lsp.markdown import fenced, literal
from waypost.lsp.page import Page
from waypost.memory.placing import Placed
from waypost.memory.shown import Memory
from waypost.memory.verdict import DOUBTFUL, STALE

OPEN = "waypost.open"
_MOST_IN_A_HOVER = 8
_WIDTH_OF_A_LENS = 100


def hover_on(page: Page, line: int, *, in_markdown: bool) -> types.Hover | None:
    memories = [each.memory for each in page.memories_on(line, line)]
    if not memories:
        return None
    parts = [_card(each) if in_markdown else each.render() for each in memories[:_MOST_IN_A_HOVER]]
    if more := len(memories[_MOST_IN_A_HOVER:]) + page.notes.omitted * (line == 1):
        parts.append(f"{more:,} more: `waypost annotate` lists them.")
    kind, rule = (types.MarkupKind.Markdown, "\n\n---\n\n") if in_markdown else (types.MarkupKind.PlainText, "\n\n")
    return types.Hover(types.MarkupContent(kind, rule.join(parts)), page.range_of(line))


def lenses_of(page: Page) -> list[types.CodeLens]:
    """One for each line that has memories, and one at the top for those of the whole file."""
    by_line: dict[int, list[Placed]] = {}
    for each in sorted(page.notes.memories, key=lambda each: not each.in_doubt):
        by_line.setdefault(each.lines[0] if each.lines else 0, []).append(each)
    lenses = []
    for line, placed in sorted(by_line.items()):
        more = len(placed) - 1 + page.notes.omitted * (line == 0)
        title = headline(placed[0].memory) + f"  (+{more:,} more)" * bool(more)
        command = types.Command("This file · " * (line == 0) + title, OPEN, arguments=_ids(page, placed))
        lenses.append(types.CodeLens(page.range_of(line or 1), command))
    return lenses


def diagnostics_of(page: Page) -> list[types.Diagnostic]:
    error, warning = types.DiagnosticSeverity.Error, types.DiagnosticSeverity.Warning
    found = [
        (
            each.line,
            error if each.severity == CRITICAL else warning,
            each.rule,
            each.message[0].upper() + each.message[1:],
        )
        for each in page.notes.violations
    ]
    found += [
        ((each.lines or [1])[0], warning, each.memory.id, _doubt(page, each.memory))
        for each in page.notes.memories
        if each.in_doubt
    ]
    return [
        types.Diagnostic(page.range_of(line), message, severity, code=key, source="waypost")
        for line, severity, key, message in found
    ]


def headline(memory: Memory) -> str:
    """A doubt stands before the claim, so that it cannot be read without it. A broken guardrail still stands."""
    doubt = f", {memory.status}" * (memory.status in DOUBTFUL and memory.kind != "guardrail")
    return f"{f'{memory.kind} {memory.level}'.strip()}{doubt}: {one_line(memory.text, _WIDTH_OF_A_LENS)}"


def _ids(page: Page, placed: list[Placed]) -> list[str]:
    return [page.uri, *(each.memory.id for each in placed)]


def _doubt(page: Page, memory: Memory) -> str:
    reason = re.sub(rf" at {re.escape(page.notes.path)}:\d+$", " here", memory.reason)
    verdict = "is stale" if memory.status == STALE else "may no longer hold"
    return f'Memory "{one_line(memory.text, 300)}" {verdict}: {reason}'


def _card(memory: Memory) -> str:
    state = memory.status if memory.kind != "guardrail" else "advisory" if memory.advisory else "enforced"
    head = f"**{f'{memory.kind} {memory.level}'.strip().capitalize()}** · {state} · {literal(memory.id)}"
    why = [literal(memory.reason)] + [fenced(memory.diff, "diff")] * bool(memory.diff)
    return "\n\n".join([head, literal(memory.text), *why * (memory.status in DOUBTFUL)])
