"""What stands in a file's margin: its memories, and the guardrails that its changes break."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.project import FOLDER, Project
from waypost.base.result import Result
from waypost.code.sources import BINARY, LARGEST_FILE, as_source, read_source
from waypost.guard.breaches import breaches
from waypost.guard.change import Change
from waypost.guard.diffs import blobs, diff_of
from waypost.guard.findings import Finding
from waypost.guard.rules import rules_of
from waypost.memory.library import Library
from waypost.memory.placing import Placed, placed_in
from waypost.memory.tree import Tree

_WATCHING_A_FILE = ("absent", "regex", "present", "protect")


class Annotated(Result):
    path: str
    memories: list[Placed] = []
    violations: list[Finding] = []
    omitted: int = 0
    unsaved: bool = False
    warnings: list[str] = []

    def render(self) -> str:
        lines = [each.render() for each in self.violations]
        for each in sorted(self.memories, key=lambda each: each.lines[:1]):
            lines.append(f"{self.path}{f':{each.lines[0]}' if each.lines else ''}: {each.memory.render()}")
        lines += [f"({self.omitted} more; raise --limit to see them)"] * bool(self.omitted)
        return "\n".join((lines or [f"Nothing applies to {self.path}."]) + [f"warning: {it}" for it in self.warnings])

    def has_findings(self) -> bool:
        return any(each.has_findings() for each in self.violations)


def annotated(project: Project, path: str, text: str | None, limit: int) -> Annotated:
    """`text` stands in for what the file holds."""
    if len(text or "") > LARGEST_FILE:
        raise Refused(f"{path} is over {LARGEST_FILE // MEGABYTE} MB, so Waypost does not look into it.")
    library = Library(project)
    if path.partition("/")[0] in (".git", FOLDER):
        return Annotated(path, warnings=library.warnings())
    source = read_source(project.root, path, with_secrets=True)
    saved = source.text
    current = saved if text is None or source.skipped == BINARY else as_source(path, text.encode()).text
    unsaved = None if _reads_the_same(saved, current) else current
    memories, omitted = placed_in(library, path, unsaved, limit)
    violations = _violations(project, path, saved, saved if unsaved is None else unsaved)
    return Annotated(path, memories, violations, omitted, unsaved is not None, library.warnings())


def _reads_the_same(saved: str, text: str) -> bool:
    """Editors add a last line break, and can read the bytes that are not UTF-8."""
    encoding = "ascii" if "\ufffd" in saved else "utf-8"
    return saved.rstrip("\n").encode(encoding, "ignore") == text.rstrip("\n").encode(encoding, "ignore")


def _violations(project: Project, path: str, saved: str, text: str) -> list[Finding]:
    """As `check --uncommitted` would find them once the text is saved. Outside git, what saving it would add."""
    rules = [rule for rule in rules_of(project) if rule.watch in _WATCHING_A_FILE and rule.covers(path)]
    if not rules:
        return []
    before = blobs(project, [f"HEAD:{path}"]).get(f"HEAD:{path}") if project.git_dir else saved
    change = Change(path, before, text)
    found = breaches(rules, [change], is_whole=False) if before != text else []
    if found and project.git_dir:  # the whole diff costs more, but knows what was only moved
        if Tree(project).ignores(path):
            return []
        changes = {each.path: each for each in diff_of(project, "", uncommitted=True, tracked_only=True).changes}
        change = changes.setdefault(path, change)
        change.after = text
        found = breaches(rules, list(changes.values()), is_whole=False)
    return [each.as_finding() for each in found if each.path in (path, change.old_path)]
