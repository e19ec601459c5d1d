"""Which rules some changes break. What was wrong before is not held against them, even if it moves."""

from __future__ import annotations

from collections import Counter

from waypost.base import scopes
from waypost.base.record import Record
from waypost.base.syntax import language_of
from waypost.guard.change import Change
from waypost.guard.findings import CRITICAL, IMPORTANT, Finding
from waypost.guard.rules import ASK_FIRST, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence


class Breach(Record):
    rule: Rule
    path: str
    line: int
    what: str
    """It quotes the rule and never the file, which may hold a secret."""

    def as_finding(self) -> Finding:
        severity = IMPORTANT if self.rule.level == ASK_FIRST else CRITICAL
        return Finding(self.path, self.line, self.rule.id, severity, f"{self.what}, against {self.rule.cited()}")


def breaches(rules: Sequence[Rule], changes: Sequence[Change], *, is_whole: bool) -> list[Breach]:
    """Unless the changes are a whole commit, what must come along may still come."""
    finders = {"absent": _added, "regex": _added, "present": _removed, "protect": _touched}
    finders |= {"requires": _alone} if is_whole else {}
    return [each for rule in rules if rule.watch in finders for each in finders[rule.watch](rule, changes)]


def _added(rule: Rule, changes: Sequence[Change]) -> Iterator[Breach]:
    found = [
        (each.path, *match)
        for each in changes
        if rule.covers(each.path)
        for match in _matches(rule, each.path, each.after)
    ]
    in_scope = [each for each in changes if found and rule.covers(each.old_path or each.path)]
    old = Counter(code for each in in_scope for _, code in _matches(rule, each.old_path or each.path, each.before))
    # A copy of an old match is blamed on a line that is new.
    lines = {each.path: set((each.before or "").split("\n")) for each in in_scope}
    texts = {each.path: (each.after or "").split("\n") for each in changes if found and rule.covers(each.path)}
    for path, line, code in sorted(found, key=lambda each: texts[each[0]][each[1] - 1] not in lines.get(each[0], ())):
        old[code] -= 1
        if old[code] < 0:
            yield Breach(rule, path, line, f"it adds code that matches `{rule.value}`")


def _removed(rule: Rule, changes: Sequence[Change]) -> Iterator[Breach]:
    """A file that had it must keep it, and a new file must have it if it can."""
    from waypost.code.patterns import can_match

    for each in (each for each in changes if rule.covers(each.path) and each.after):
        if each.before is None:
            must_have = can_match(rule.value, each.path, each.after or "")
        else:
            must_have = bool(_matches(rule, each.path, each.before))
        if must_have and not _matches(rule, each.path, each.after):
            yield Breach(rule, each.path, 1, f"it leaves the file without `{rule.value}`")


def _touched(rule: Rule, changes: Sequence[Change]) -> Iterator[Breach]:
    for each in changes:
        is_old_one = each.before is not None and rule.covers(each.old_path or each.path)
        if is_old_one or (rule.value != "existing" and rule.covers(each.path)):
            verb = (
                "moves" if each.old_path else "deletes" if each.after is None else "changes" if is_old_one else "adds"
            )
            yield Breach(
                rule, each.old_path if is_old_one and each.old_path else each.path, 1, f"it {verb} a protected file"
            )


def _alone(rule: Rule, changes: Sequence[Change]) -> Iterator[Breach]:
    if not any(each.after is not None and scopes.covers(scopes.tidy(rule.value), each.path) for each in changes):
        touched = [each for each in changes if rule.covers(each.path) or (each.old_path and rule.covers(each.old_path))]
        yield from (Breach(rule, each.path, 1, f"nothing in {rule.value} changes with it") for each in touched[:1])


def _matches(rule: Rule, path: str, text: str | None) -> list[tuple[int, str]]:
    """Each one's line, and its code without layout."""
    from waypost.code.patterns import lines_matching, lines_matching_expression

    is_prose = rule.watch == "absent" and not rule.paths and language_of(path) == "markdown"
    if not text or is_prose:  # a README, or a context file, may quote the rule
        return []
    found = (
        lines_matching_expression(rule.value, text) if rule.watch == "regex" else lines_matching(rule.value, path, text)
    )
    return [(line, "".join(code.split()).replace("'", '"').replace(",)", ")")) for line, code in found]
