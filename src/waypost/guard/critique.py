"""`critique`: what a plan or a diff runs into. It reports what it finds, and approves nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from waypost.base.budget import one_line, paged
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.clients.intents import writes_in_patch
from waypost.code.patterns import lines_matching, lines_matching_expression
from waypost.guard.breaches import breaches
from waypost.guard.change import Change
from waypost.guard.diffs import diff_of
from waypost.guard.pretool import changes_from
from waypost.guard.rules import Rule, rules_of
from waypost.guard.shapes import has_shape
from waypost.guard.shell import commands_in
from waypost.memory.library import Library
from waypost.memory.likeness import terms_in
from waypost.memory.ranking import best_for
from waypost.memory.shown import Memory

_LONGEST, _MOST_STEPS = 1 << 20, 40
# A plan does not say which language a snippet is in.
_SNIPPET_NAMES = ("a.py", "a.ts", "a.rb", "a.php", "a.rs", "a.java", "a.go")
_ORDER = ("guardrail", "failed-approach", "invariant", "gotcha", "decision")


class Point(Result):
    id: str
    text: str
    kind: str
    status: str
    file: str
    breaks: bool
    """Whether it is certain. Otherwise the reader must judge."""
    why: str
    label: str

    def render(self) -> str:
        return f"{'BREAKS' if self.breaks else 'Consider'} {self.id} {self.label}\n    {self.why}; see {self.file}"

    def has_findings(self) -> bool:
        return self.breaks


class Critique(Listing):
    results: Sequence[Point]
    not_judged: str = ""

    def render(self) -> str:
        listed = super().render().replace("Nothing found.", "No memory was found that bears on this.")
        return f"{listed}\n{self.not_judged}"


def critique(project: Project, text: str, limit: int) -> Critique:
    """With no text, the uncommitted changes."""
    if len(text) > _LONGEST:
        raise Refused("the text is over 1 MB. Give one plan, or a part of the diff.")
    library, rules, writes = Library(project), rules_of(project), writes_in_patch(text)
    if is_plan := bool(text.strip()) and not writes:
        paths, steps = _paths_in(project, text), [each for each in re.split(r"(?<=[.!?])\s+|\n", text) if each.strip()]
        certain = dict(_in_plan(rules, text, project.root))
    else:
        changes = (
            list(changes_from(project, project.root, writes, None))
            if writes
            else diff_of(project, "", uncommitted=True).changes
        )
        if not changes:
            raise Refused("there is nothing to critique. Give a plan or a diff, or make a change.")
        paths, steps = [each.old_path or each.path for each in changes], list(map(_added_words, changes))
        certain = {
            each.rule.id: f"at {each.path}:{each.line}, {each.what}" for each in breaches(rules, changes, is_whole=True)
        }
    reasons = dict(certain)
    for step in filter(None, steps[:_MOST_STEPS]):
        for at, memory in enumerate(best_for(library, step[:400], None, 3, by_meaning=is_plan)[0].memories):
            shared = len(terms_in(step) & terms_in(memory.text))
            if shared > 1 or (is_plan and at == 0 and shared):
                reasons.setdefault(
                    memory.id,
                    f'it is close to "{one_line(step, 80)}"' if is_plan else "it shares words with the change",
                )
    for path in paths[:200]:
        for claim, _ in library.at_rows(library.rows_covering([path])).values():
            reasons.setdefault(claim.id, f"it applies to {path}")
    advisory = [each for each in library.bearing_on([], with_unscoped_guardrails=True)[0].memories if each.advisory]
    reasons |= {each.id: reasons.get(each.id, "it applies everywhere") for each in advisory}
    points = [
        _point(each, each.id in certain and not is_plan, reasons[each.id])
        for each in library.judged(map(library.stored, reasons))
    ]
    points.sort(key=lambda each: (each.id not in certain, (*_ORDER, each.kind).index(each.kind)))
    unread = f" Only the first {_MOST_STEPS} steps were compared with memory." * (len(steps) > _MOST_STEPS)
    judged = "A plan can only be compared with memory, not judged." if is_plan else "Only enforced rules were judged."
    return Critique(*paged(points, 0, limit), library.warnings(), f"{judged}{unread} This is not an approval.")


def _point(memory: Memory, breaks: bool, why: str) -> Point:
    return Point(memory.id, memory.text, memory.kind, memory.status, memory.file, breaks, why, memory.as_fact(400))


def _paths_in(project: Project, plan: str) -> list[str]:
    words = dict.fromkeys(
        word.strip(".") for word in re.findall(r"[\w.@/-]{2,300}+", plan) if "/" in word or "." in word.strip(".")
    )
    return [
        path
        for word in list(words)[:500]
        if (path := project.relative(word)) and ("/" in path or os.path.exists(f"{project.root}/{path}"))
    ]


def _in_plan(rules: list[Rule], plan: str, root: str) -> Iterator[tuple[str, str]]:
    """A plan may quote what it means to remove, so a match here is never certain."""
    snippets = [
        fenced or inline for fenced, inline in re.findall(r"```\w*\n((?:[^`]|`(?!``))*+)```|`([^`\n]+)`", plan)
    ][:100]
    for rule, code in ((rule, code) for rule in rules for code in snippets):
        is_command = rule.watch == "shell" and has_shape(commands_in(code, root), rule.value)
        is_code = rule.watch == "absent" and any(lines_matching(rule.value, name, code) for name in _SNIPPET_NAMES)
        if is_command or is_code or (rule.watch == "regex" and lines_matching_expression(rule.value, code)):
            yield rule.id, f"the plan has code that matches `{rule.value}`"


def _added_words(change: Change) -> str:
    old = set((change.before or "").split("\n"))
    added = " ".join(line for line in (change.after or "").split("\n") if line not in old)
    return " ".join(dict.fromkeys(re.findall(r"[A-Za-z]{3,}", added[:20_000])))[:400]
