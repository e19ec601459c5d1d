"""Judging an agent's tool call before it runs. With no rule in scope, it loads no parser."""

from __future__ import annotations

import os

from waypost.base.project import Project
from waypost.base.record import Record
from waypost.clients.intents import Write
from waypost.clients.tools import program_name
from waypost.guard import plan_first, protected
from waypost.guard.change import Change
from waypost.guard.rules import ASK_FIRST, Rule, is_allowed, rules_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_OWN_CUES = (
    "waypost",
    ".git/",
    ".claude",
    ".codex",
    ".gemini",
    ".github",
    ".opencode",
    ".cursor",
    ".windsurf",
    ".devin",
    ".husky",
)
_WRITERS = frozenset(
    {"rm", "unlink", "rmdir", "shred", "mv", "cp", "ln", "install", "rsync", "tee", "touch", "truncate", "chmod"}
    | {"dd", "sed", "perl", "patch", "apply_patch", "apply"}
)
_SEPARATORS = str.maketrans(";&|()`", "      ")
_LONGEST_COMMAND, _MOST_WRITES = 1 << 18, 20_000


class Objection(Record):
    reason: str
    asks: str = ""
    """The guardrail's id, if a person's yes would do."""


def objection_to(project: Project, cwd: str, command: str, writes: list[Write]) -> Objection | None:
    rules = rules_of(project)
    found: list[tuple[Rule, str]] = []
    needs_plan = plan_first.is_in_force(project)
    if command and _is_worth_parsing(command, cwd, rules, needs_plan):
        from waypost.guard.shapes import has_shape, why_for_a_person
        from waypost.guard.shell import commands_in
        from waypost.guard.shell_writes import writes_of

        if len(command) > _LONGEST_COMMAND:
            return Objection("Waypost cannot check a command of over 256 KB. Split it.")
        commands = commands_in(command, cwd)
        if why := why_for_a_person(commands):
            return Objection(f"Waypost: {why} Ask the user to do it at a terminal.")
        shell_rules = (rule for rule in rules if rule.watch == "shell")
        found += [(rule, f"it runs `{rule.value}`") for rule in shell_rules if has_shape(commands, rule.value)]
        writes = [write for each in commands for write in writes_of(each)]
    if len(writes) > _MOST_WRITES:
        return Objection(f"Waypost cannot check a command that touches over {_MOST_WRITES:,} files. Split it.")
    if objection := _to_changing_ours(project, cwd, writes):
        return objection
    if needs_plan and (why := plan_first.why_not_yet(project, _paths_in(project, cwd, writes))):
        return Objection(f"Waypost: {why}")
    file_rules = [rule for rule in rules if rule.watch not in ("shell", "requires")]
    if changes := list(changes_from(project, cwd, writes, file_rules)):
        from waypost.guard.breaches import breaches

        if any(map(protected.disconnects, changes)):
            return Objection(
                "Waypost: that would switch off the hooks that enforce the team's guardrails. Ask the user."
            )
        found += [
            (each.rule, f"at {each.path}:{each.line}, {each.what}") for each in breaches(rules, changes, is_whole=False)
        ]
    return _objection([(rule, what) for rule, what in found if not is_allowed(project, rule)])


def changes_from(project: Project, cwd: str, writes: list[Write], rules: list[Rule] | None) -> Iterator[Change]:
    """What the writes would make of the files. With rules, only of those that one covers or that hold hooks."""
    for write in writes:
        path, target = (project.relative(each, cwd) if each else None for each in (write.path, write.moves_to))
        if not any(_is_watched(each, rules) for each in (path, target) if each):
            continue
        if os.path.isdir(os.path.join(cwd, write.path)):
            continue
        before = _text_of(project.root, path) if path else None
        source = write.copy_of if path else write.path
        if source and project.relative(source, cwd) is None:  # it was written outside, where no rule watches
            after = _text_of(*os.path.split(os.path.realpath(os.path.join(cwd, source))))
            yield Change(path or target or "", before, (before or "") if after is None else after)
        elif path and (write.deletes or (write.moves_to and not target)):
            yield from [Change(path, before, None)] * (before is not None)
        elif path:
            yield Change(target or path, *_applied(write, before), path if target else "")


def _to_changing_ours(project: Project, cwd: str, writes: list[Write]) -> Objection | None:
    for write in writes:
        for path, is_deleted in ((write.path, write.deletes or bool(write.moves_to)), (write.moves_to, False)):
            real = path and os.path.realpath(os.path.join(cwd, path))
            if real and (advice := protected.why_ours(project, real, is_deleted=is_deleted)):
                return Objection(f"Waypost: an agent may not change {path[-200:]}. {advice}")
    return None


def _paths_in(project: Project, cwd: str, writes: list[Write]) -> list[str]:
    named = (each for write in writes for each in (write.path, write.moves_to) if each)
    return [path for each in named if (path := project.relative(each, cwd))]


def _is_watched(path: str, rules: list[Rule] | None) -> bool:
    if "/__pycache__/" in path:  # Python puts it into protected folders too, and clearing it is routine
        return False
    return rules is None or protected.is_hook_file(path) or any(rule.covers(path) for rule in rules)


def _text_of(folder: str, path: str) -> str | None:
    from waypost.code.sources import read_source

    return read_source(folder, path).text if os.path.lexists(os.path.join(folder, path)) else None


def _applied(write: Write, before: str | None) -> tuple[str | None, str]:
    text = (before or "") if write.content is None else write.content.replace("\r\n", "\n")
    for old, new in write.replacements:
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if old and old not in text:  # some clients forgive a near match, so the pieces are judged beside the file
            before, text = f"{before or ''}\n{old}", f"{text}\n{new}"
        else:
            text = text.replace(old, new, -1 if write.everywhere else 1) if old else f"{text}{new}\n"
    return before, text


def _is_worth_parsing(command: str, cwd: str, rules: list[Rule], needs_plan: bool) -> bool:
    unquoted = command.replace('"', "").replace("'", "").lower()
    # A backslash may be an escape, or a separator of Windows.
    bare = unquoted.replace("\\", "") + (" " + unquoted.replace("\\", "/") if "\\" in unquoted else "")
    words = set(map(program_name, bare.translate(_SEPARATORS).split()))
    cwd = cwd.replace(os.sep, "/")
    redirects = ">" in bare.replace("2>&1", "").replace(">/dev/null", "").replace("> /dev/null", "")
    may_write = redirects or not _WRITERS.isdisjoint(words)
    is_near_ours = any(cue in bare for cue in _OWN_CUES) or "/.waypost" in cwd or "/.git/" in cwd
    if is_near_ours and (may_write or "waypost" in words or "waypost_caller" in bare):
        return True
    if "git" in words and ("commit" in words or "hookspath" in bare):
        return True
    cues = (program_name(word) for rule in rules if rule.watch == "shell" for word in rule.value.split()[:1])
    has_file_rules = needs_plan or any(rule.watch != "shell" for rule in rules)
    return any(cue in bare or "*" in cue for cue in cues) or (may_write and has_file_rules)


def _objection(found: list[tuple[Rule, str]]) -> Objection | None:
    if not found:
        return None
    found.sort(key=lambda each: each[0].level == ASK_FIRST)
    lines = list(dict.fromkeys(f"Waypost {rule.cited()}: {what}." for rule, what in found))[:5]
    if found[0][0].level == ASK_FIRST:
        return Objection("\n".join(lines), found[0][0].id)
    return Objection("\n".join([*lines, "Find another way, or tell the user why the rule should change."]))
