"""`init` and `uninstall`: work out every file's new text first, then write."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from waypost.agents import git_hooks, skill_files
from waypost.agents.clients import CLIENTS, connections, context_block, context_part, launcher
from waypost.agents.parts import Block, Part
from waypost.agents.receipts import Receipts
from waypost.agents.stack import detect
from waypost.base import config
from waypost.base.caller import Caller
from waypost.base.errors import Refused, unknown
from waypost.base.files import MEGABYTE, remove, write_in_project
from waypost.base.project import FOLDER, Project
from waypost.base.redact import holds_secret
from waypost.base.result import Listing, Result
from waypost.clients.events import title_of
from waypost.handoff.brief import STATUS_FILE

_IGNORED = Block(f"{FOLDER}/.gitignore", "keeps local state out of git", "/cache/\n/spool/\n/inbox/\n/status.md")
_LARGEST_FILE = 4 * MEGABYTE
_ALIASES = {"claude-code": "claude", "gemini-cli": "gemini", "copilot-cli": "copilot"}


class FileChange(Result):
    path: str
    action: str
    """`created`, `updated`, `deleted`, `unchanged`, `left` or `skipped`."""
    detail: str

    def render(self) -> str:
        return f"  {self.action:<9} {self.path} ({self.detail})"

    def has_findings(self) -> bool:
        return self.action == "skipped"


class Report(Listing):
    dry_run: bool = False
    stack: dict[str, Any] = {}
    next_steps: list[str] = []

    def render(self) -> str:
        lines = [change.render() for change in self.results] or ["Nothing to change."]
        lines = ["This is what would change; nothing is written yet:", *lines] if self.dry_run else lines
        found = [
            f"{key} = {', '.join(value) if isinstance(value, list) else value}" for key, value in self.stack.items()
        ]
        for title, items in (("Detected:", found), ("Next:", self.next_steps)):
            lines += [title, *(f"  {item}" for item in items)] if items else []
        return "\n".join(lines + [f"warning: {warning}" for warning in self.warnings])


class _Draft(Result):
    path: str
    before: str | None
    after: str
    purposes: list[str] = []
    problem: str = ""


def init(project: Project, names: list[str] | None, uvx: str | None, *, dry_run: bool) -> Report:
    """Connect the named clients, or with None, each one in use."""
    detected = [name for name, client in CLIENTS.items() if client.is_used(project)]
    chosen = detected if names is None else _known_clients(names)
    is_new = not os.path.exists(project.confine(config.PATH))
    stack, warnings = detect(project) if is_new else ({}, [])
    settings = stack | ({} if uvx is None else {"agents.uvx": _checked_source(uvx)})
    source = uvx if uvx is not None else "" if is_new else _checked_source(config.load(project)["agents.uvx"])
    launch = launcher(source)

    parts: list[Part] = [_IGNORED]
    for name in chosen:
        parts += [*connections(project, name, launch), context_block(project, CLIENTS[name])]
    before = None if is_new else exact_text(project, config.PATH)
    after = config.updated_text(project, settings) if is_new or settings else before or ""
    drafts = [_Draft(config.PATH, before, after, ["settings"]), *_drafts(project, parts, lambda part: part.added_to)]
    receipts = Receipts(project)
    for draft in () if dry_run else drafts:
        if not draft.problem and draft.after != draft.before:
            if draft.before is not None and not draft.path.startswith(FOLDER):
                _keep_receipt(receipts, draft, parts)
            _write(project, draft)
    steps = _next_steps(chosen, launch) if names != [] else []
    if names != [] and not os.path.isdir(os.path.join(project.folder, "memory")):
        steps.append("`waypost mine repo` proposes first memories from your rule files, comments and settings.")
    hooks = git_hooks.connect(project, launch, dry_run=dry_run) if chosen else []
    return Report([*map(_change, drafts), *(FileChange(*each) for each in hooks)], 0, warnings, dry_run, stack, steps)


def uninstall(project: Project, *, dry_run: bool) -> Report:
    parts = [part for name in CLIENTS for part in connections(project, name, launcher(""))]
    parts += [context_part(file) for client in CLIENTS.values() for file in client.context_files]
    present = [part for part in parts if os.path.isfile(os.path.join(project.root, part.file))]
    drafts = [draft for draft in _drafts(project, present, lambda part: part.removed_from) if _concerns_us(draft)]
    receipts = Receipts(project)
    changes = []
    for draft in drafts:
        original = None if draft.problem else receipts.original(draft.path, draft.before or "")
        deleted = original is None and not draft.after and not draft.problem
        draft.after = draft.after if original is None else original
        if not dry_run and not draft.problem:
            _delete(project, draft.path) if deleted else _write(project, draft)
            receipts.drop(draft.path)
        changes.append(FileChange(draft.path, "deleted", ", ".join(draft.purposes)) if deleted else _change(draft))
    changes += [FileChange(*each) for each in git_hooks.connect(project, None, dry_run=dry_run)]
    changes += [FileChange(*each) for each in skill_files.take_out(project, dry_run=dry_run)]
    if not dry_run:
        shutil.rmtree(os.path.join(project.folder, "cache"), ignore_errors=True)
        remove(os.path.join(project.root, STATUS_FILE))
    kept = (
        f"Memory, pages and settings stay in {FOLDER}/, and the journal in {project.private}. Delete them if you wish."
    )
    return Report(changes, 0, [], dry_run, {}, [kept])


def install_skills(project: Project, names: list[str], agents: list[str]) -> Report:
    from waypost.loops.skills import Skills

    skills = Skills(project)
    chosen, faults = ([skills.get(name) for name in names], []) if names else skills.readable()
    clients = _known_clients(agents) or [name for name, client in CLIENTS.items() if client.is_used(project)]
    folders = [skill_files.CLAUDE_FOLDER if name == "claude" else skill_files.SHARED_FOLDER for name in clients]
    changes = skill_files.install(project, chosen, folders or [skill_files.SHARED_FOLDER])
    return Report([FileChange(*each) for each in changes], 0, faults)


def mine_after_commits(project: Project, caller: Caller, switch: str) -> Report:
    if not caller.is_person:
        raise Refused("only a person may change git's hooks. Ask the user to run this at a terminal.")
    if switch.lower() not in ("on", "off") or not project.git_dir:
        raise Refused("--auto takes on or off, in a git repository.")
    launch = launcher(_checked_source(config.load(project)["agents.uvx"])) if switch.lower() == "on" else None
    return Report([FileChange(*each) for each in git_hooks.connect(project, launch, dry_run=False, only="post-commit")])


def exact_text(project: Project, file: str) -> str | None:
    """A file with its BOM and line endings, or None if it does not exist."""
    try:
        with open(project.confine(file), encoding="utf-8", newline="") as opened:
            text = opened.read(_LARGEST_FILE + 1)
    except FileNotFoundError:
        return None
    except (UnicodeDecodeError, OSError) as error:
        raise Refused(f"it cannot be read ({getattr(error, 'strerror', 'not UTF-8')})") from None
    if len(text) > _LARGEST_FILE:
        raise Refused(f"it is over {_LARGEST_FILE >> 20} MB")
    return text


def _drafts(project: Project, parts: list[Part], edit: Callable[[Part], Callable[[str], str]]) -> list[_Draft]:
    """One draft for each real file, since CLAUDE.md is often a link to AGENTS.md."""
    drafts: dict[str, _Draft] = {}
    for part in parts:
        path = project.relative(part.file) or part.file
        is_first = path not in drafts
        draft = drafts.setdefault(path, _Draft(path, None, ""))
        draft.purposes = list(dict.fromkeys([*draft.purposes, part.purpose]))
        try:
            if is_first:
                draft.before = exact_text(project, part.file)
                draft.after = draft.before or ""
            draft.after = edit(part)(draft.after)
        except Refused as error:
            draft.problem = str(error).rstrip(".")
    return list(drafts.values())


def _keep_receipt(receipts: Receipts, draft: _Draft, parts: list[Part]) -> None:
    """A text that already holds a part of ours is no original, unless an earlier receipt leads back to one."""
    before = draft.before or ""
    original = receipts.original(draft.path, before)
    if original is None and not any(part.is_in(before) for part in parts if part.file == draft.path):
        original = before
    if original is not None:
        receipts.keep(draft.path, original, draft.after)


def _write(project: Project, draft: _Draft) -> None:
    try:
        write_in_project(project, draft.path, draft.after)
    except OSError as error:
        draft.problem = f"it cannot be written ({error.strerror})"


def _delete(project: Project, path: str) -> None:
    remove(project.confine(path))
    with suppress(OSError):  # stops at the first folder that holds anything else
        os.removedirs(os.path.dirname(project.confine(path)))


def _concerns_us(draft: _Draft) -> bool:
    return "waypost" in (draft.before or "") if draft.problem else draft.after != draft.before


def _change(draft: _Draft) -> FileChange:
    if draft.problem:
        return FileChange(draft.path, "skipped", f"{draft.problem}; fix that and run this again")
    action = "created" if draft.before is None else "unchanged" if draft.before == draft.after else "updated"
    return FileChange(draft.path, action, ", ".join(draft.purposes))


def _known_clients(names: list[str]) -> list[str]:
    typed = (name.strip().lower() for given in names for name in given.split(","))
    chosen = list(dict.fromkeys(_ALIASES.get(name, name) for name in typed))
    for name in chosen:
        if name not in CLIENTS:
            raise unknown("agent", name, CLIENTS)
    return chosen


def _checked_source(source: str) -> str:
    if source and (
        not re.fullmatch(r"(?:git\+)?(?:https?|ssh|file)://[\w.@:/+%#=~-]+", source) or holds_secret(source)
    ):
        raise Refused(
            "--uvx takes the URL of a git repository (git+https://...) or of a wheel, with no password in it."
        )
    return source


def _next_steps(chosen: list[str], launch: list[str]) -> list[str]:
    if not chosen:
        return [f"No coding client was found. Name one, as in `waypost init --agent claude` ({', '.join(CLIENTS)})."]
    steps = [f"{title_of(name)}: {CLIENTS[name].trust_step}." for name in chosen if CLIENTS[name].trust_step]
    if not shutil.which(launch[0]):
        steps.insert(0, f"`{launch[0]}` is not on PATH, so no hook will run yet. Install it with pipx or `uv tool`.")
    return [*steps, "Then `waypost doctor` shows whether the hooks fire."]
