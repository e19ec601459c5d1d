"""Connecting clients to a project, and disconnecting them."""

from __future__ import annotations

import os
import re
import shutil

from waypost.agents import git_hooks, roster
from waypost.agents.clients import CLIENTS, Client, detected, named
from waypost.agents.connections import connections, context_part, launcher, rules_of, user_connections
from waypost.agents.drafts import FileChange, Report, add_parts, exact_text, remove_parts
from waypost.agents.parts import Block, Part
from waypost.agents.skill_files import copies_for, copies_in_place
from waypost.agents.stack import detect
from waypost.base import config
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.files import remove, write_in_project
from waypost.base.project import FOLDER, Project
from waypost.base.redact import holds_secret
from waypost.handoff.brief import STATUS_FILE
from waypost.importing.tools import pointer_to_import
from waypost.loops.skills import Skills

_IGNORED = Block(
    f"{FOLDER}/.gitignore", "keeps local state out of git", "/cache/\n/spool/\n/inbox/\n/in/\n/out/\n/status.md\n.*.tmp"
)


def init(
    project: Project, names: list[str] | None, uvx: str | None, *, user: bool, skills: bool, dry_run: bool
) -> Report:
    """Connect the named clients, or with None, each one in use."""
    chosen = [CLIENTS[name] for name in (detected(project) if names is None else named(names))]
    is_new = not os.path.exists(project.confine(config.PATH))
    stack, warnings = detect(project) if is_new else ({}, [])
    settings = stack | ({} if uvx is None else {"agents.uvx": _checked_source(uvx)})
    launch = launcher(uvx or "") if uvx is not None or is_new else _launcher_of(project)

    before = None if is_new else exact_text(project, config.PATH)
    after = config.updated_text(project, settings) if is_new or settings else before or ""
    if after != before and not dry_run:
        write_in_project(project, config.PATH, after)
    changes = [
        FileChange(config.PATH, "created" if is_new else "unchanged" if after == before else "updated", "settings")
    ]

    readable, faults = Skills(project).readable() if skills and chosen else ([], [])
    parts: list[Part] = [_IGNORED]
    for client in chosen:
        parts += [*connections(project, client, launch), *rules_of(project, client)]
        parts += [
            *(user_connections(project, client, launch) if user else ()),
            *copies_for(client, readable, user=user),
        ]
    changes += add_parts(project, parts, _all_parts(project, list(CLIENTS.values()), user=user), dry_run=dry_run)
    changes += [FileChange(*each) for each in (git_hooks.connect(project, launch, dry_run=dry_run) if chosen else ())]
    if chosen and not dry_run:
        project.open_for_requests()
        roster.save(project, [*roster.connected(project), *(client.name for client in chosen)])
    steps = _next_steps(project, chosen, launch, user=user) if names != [] else []
    steps += pointer_to_import(project)
    return Report(changes, 0, warnings + faults, dry_run, stack, steps)


def disconnect(project: Project, names: list[str], *, user: bool, dry_run: bool) -> Report:
    """What another connected client needs as well stays."""
    going = [CLIENTS[name] for name in named(names)]
    staying = [CLIENTS[name] for name in roster.connected(project) if CLIENTS[name] not in going]
    needed = [
        part for each in staying for part in (*_parts_in_place(project, each, user=False), *rules_of(project, each))
    ]
    changes = remove_parts(project, _all_parts(project, going, user=user), needed, dry_run=dry_run)
    changes += [FileChange(*each) for each in (() if staying else git_hooks.connect(project, None, dry_run=dry_run))]
    if not dry_run:
        roster.save(project, [client.name for client in staying])
    at_home = [
        part.file
        for each in going
        for part in user_connections(project, each, launcher(""))
        if _is_in_place(project, part)
    ]
    left = [f"{file} still has Waypost's entry; --user takes it out" for file in dict.fromkeys(at_home) if not user]
    return Report(changes, 0, left, dry_run)


def uninstall(project: Project, *, user: bool, dry_run: bool) -> Report:
    report = disconnect(project, list(CLIENTS), user=user, dry_run=dry_run)
    if not dry_run:
        shutil.rmtree(os.path.join(project.folder, "cache"), ignore_errors=True)
        remove(os.path.join(project.root, STATUS_FILE))
    report.next_steps = [
        f"Memory, pages and settings stay in {FOLDER}/, and the journal in {project.private}. Delete them if you wish."
    ]
    return report


def install_skills(project: Project, names: list[str], agents: list[str]) -> Report:
    skills = Skills(project)
    chosen, faults = ([skills.get(name) for name in names], []) if names else skills.readable()
    clients = named(agents) or roster.connected(project) or detected(project) or ["codex"]
    parts = [part for name in clients for part in copies_for(CLIENTS[name], chosen, user=False)]
    return Report(add_parts(project, parts, [], dry_run=False), 0, faults)


def mine_after_commits(project: Project, caller: Caller, switch: str) -> Report:
    if not caller.is_person:
        raise Refused("only a person may change git's hooks. Ask the user to run this at a terminal.")
    if switch.lower() not in ("on", "off") or not project.git_dir:
        raise Refused("--auto takes on or off, in a git repository.")
    launch = _launcher_of(project) if switch.lower() == "on" else None
    return Report([FileChange(*each) for each in git_hooks.connect(project, launch, dry_run=False, only="post-commit")])


def set_naming_rule(project: Project, level: str) -> Report:
    level = level.strip().lower()
    is_new = config.load(project)["branch.rule"] != level
    config.save(project, {"branch.rule": level})
    changes = [(config.PATH, "updated" if is_new else "unchanged", f"branch.rule is {level}")]
    changes += _naming_hooks(project, dry_run=False) if level != "off" else []
    return Report([FileChange(*each) for each in changes])


def lacks_naming_hooks(project: Project) -> bool:
    return any(action in ("created", "updated") for _, action, _ in _naming_hooks(project, dry_run=True))


def _naming_hooks(project: Project, *, dry_run: bool) -> list[tuple[str, str, str]]:
    launch, hooks = _launcher_of(project), ("post-checkout", "pre-push")
    return [each for hook in hooks for each in git_hooks.connect(project, launch, dry_run=dry_run, only=hook)]


def _all_parts(project: Project, clients: list[Client], *, user: bool) -> list[Part]:
    """Wherever they may have gone: which rule file wins can have changed since."""
    parts = [part for client in clients for part in _parts_in_place(project, client, user=user)]
    for client in clients:
        parts += rules_of(project, client) if client.own_rules else [*map(context_part, client.rules)]
        parts += [context_part("AGENTS.md")] * bool(client.rules)
    return parts


def _parts_in_place(project: Project, client: Client, *, user: bool) -> list[Part]:
    at_home = user_connections(project, client, launcher("")) if user else []
    return [*connections(project, client, launcher("")), *at_home, *copies_in_place(project, client, user=user)]


def _is_in_place(project: Project, part: Part) -> bool:
    try:
        return part.is_in(exact_text(project, part.file) or "")
    except Refused:
        return False


def _launcher_of(project: Project) -> list[str]:
    return launcher(_checked_source(config.load(project)["agents.uvx"]))


def _checked_source(source: str) -> str:
    if source and (
        not re.fullmatch(r"(?:git\+)?(?:https?|ssh|file)://[\w.@:/+%#=~-]+", source) or holds_secret(source)
    ):
        raise Refused(
            "--uvx takes the URL of a git repository (git+https://...) or of a wheel, with no password in it."
        )
    return source


def _next_steps(project: Project, chosen: list[Client], launch: list[str], *, user: bool) -> list[str]:
    steps = []
    if chosen and not shutil.which(launch[0]):
        steps.append(f"`{launch[0]}` is not on PATH, so no hook will run yet. Install it with pipx or `uv tool`.")
    for client in chosen:
        if client.user_mcp and not client.mcp and not user:
            steps.append(
                f"{client.title} keeps its MCP servers in your home folder: `waypost agents add {client.name} --user`."
            )
        elif client.step:
            steps.append(f"{client.title}: {client.step}.")
    steps += ["Then `waypost doctor` shows whether the hooks fire."] * any(client.hooks for client in chosen)
    steps += ["No coding client was found. `waypost agents list` has their names for `agents add`."] * (not chosen)
    if not os.path.isdir(os.path.join(project.folder, "memory")):
        steps.append("`waypost mine repo` proposes first memories from your rule files, comments and settings.")
    return steps
