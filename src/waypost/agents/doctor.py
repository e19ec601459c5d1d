"""Checking that a project's set-up really works."""

from __future__ import annotations

import json
import os
import subprocess
import time

from waypost.agents import roster
from waypost.agents.clients import CLIENTS
from waypost.agents.connections import connections, launcher
from waypost.agents.drafts import exact_text
from waypost.agents.parts import Part
from waypost.agents.trust import missing_trust
from waypost.base import config, db
from waypost.base.budget import counted
from waypost.base.clock import DAY, ago
from waypost.base.errors import Refused
from waypost.base.faults import faults_since, log_path
from waypost.base.programs import on_path
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.clients.events import title_of
from waypost.clients.payloads import HOOKS
from waypost.handoff.board import Board
from waypost.handoff.opening import open_board
from waypost.memory.library import Library


class Check(Result):
    subject: str
    verdict: str
    """`ok`, `note` or `problem`."""
    detail: str

    def render(self) -> str:
        return f"{self.verdict:<8}{self.subject}: {self.detail}"

    def has_findings(self) -> bool:
        return self.verdict == "problem"


def examine(project: Project) -> Listing:
    if not os.path.isdir(project.folder):
        return Listing([Check("project", "problem", "it is not set up. Run `waypost init`.")])
    checks, launch = [], launcher("")
    try:
        launch = launcher(config.load(project)["agents.uvx"])
    except Refused as error:
        checks.append(Check("settings", "problem", str(error)))
    checks += [Check("memory", "problem", warning) for warning in Library(project).warnings()]
    board = open_board(project, transcripts=True)
    if board.journal.in_memory:
        checks.append(Check("journal", "note", "it is locked or read-only here; events wait in its queue"))
    else:
        events = db.value(board.journal.db, "SELECT count(*) FROM events")
        checks.append(Check("journal", "ok", counted(events, "event")))
    connected = roster.connected(project)
    for name, client in CLIENTS.items():
        parts = connections(project, client, launch)
        if name not in connected:
            unconnected = Check(client.title, "note", f"not connected. Run `waypost agents add {name}`.")
            checks += [unconnected] * client.is_used(project)
        elif client.hooks and _state(project, parts[0]) != "missing":
            checks += [*_files(project, name, parts), _probe(project, name, launch), *_firing(board, name, parts[0])]
        else:
            checks += _files(project, name, parts) or [Check(client.title, "ok", "connected; it has no hooks to check")]
    if faults := faults_since(project, time.time() - DAY):
        last = f"the last in {faults[-1].where} ({faults[-1].cause})"
        checks.append(Check("failures", "problem", f"{len(faults)} in the past day, {last}. See {log_path(project)}"))
    return Listing(checks)


def _state(project: Project, part: Part) -> str:
    try:
        text = exact_text(project, part.file) or ""
        return "missing" if not part.is_in(text) else "current" if part.added_to(text) == text else "out of date"
    except Refused as error:
        return f"unusable: {error}"


def _files(project: Project, name: str, parts: list[Part]) -> list[Check]:
    """The local settings are not in git, so a teammate's fresh clone lacks them and loses only subfolder starts."""
    states = [(part, _state(project, part)) for part in parts]
    return [
        Check(
            CLIENTS[name].title,
            "note" if part.file.endswith(".local.json") else "problem",
            f"{part.file} ({part.purpose}) is {state}. Run `waypost init --agent {name}`.",
        )
        for part, state in states
        if state != "current"
    ]


def _probe(project: Project, name: str, launch: list[str]) -> Check:
    """Run the hook as the client would. Never a command from the project's files, which could be anyone's."""
    program = on_path(launch[0])
    if not program:
        return Check(title_of(name), "problem", f"`{launch[0]}` is not on PATH, so its hooks do nothing. Install it.")
    if launch[0] != "waypost":
        return Check(title_of(name), "note", "its hooks start through uvx, which this check does not run")
    command = [program, "hook", name, next(iter(HOOKS[name]))]
    payload, environment = json.dumps({"cwd": project.root}), os.environ | {"WAYPOST_PROBE": "1"}
    reply = subprocess.run(command, input=payload, env=environment, capture_output=True, encoding="utf-8", timeout=20)
    if name == "codex" and not _is_in_a_login_shell():
        return Check(title_of(name), "problem", "its commands run in a login shell, whose PATH lacks `waypost`.")
    if "Waypost is listening" in reply.stdout:
        return Check(title_of(name), "ok", "the hook command answers")
    return Check(title_of(name), "problem", f"{program} does not answer as a hook. Reinstall Waypost.")


def _firing(board: Board, name: str, hooks: Part) -> list[Check]:
    project, title, step = board.project, title_of(name), CLIENTS[name].step
    latest = "SELECT max(updated) FROM sessions WHERE client = ? AND (hooked_since > 0) = ? AND (? OR transcript != '')"
    heard, unheard = (db.value(board.journal.db, latest, name, hooked, hooked) or 0 for hooked in (True, False))
    installed = os.path.getmtime(os.path.join(project.root, hooks.file))
    untrusted = missing_trust(project, name)
    if unheard > max(heard, installed):
        return [
            Check(title, "problem", f"it ran here {ago(unheard)} and no hook fired. To fix it, {step or 'restart it'}.")
        ]
    if heard > installed:
        return [Check(title, "ok", f"a hook last fired {ago(heard)}")]
    trust = [Check(title, "problem", f"it does not trust {untrusted} yet. To fix it, {step}.")] if untrusted else []
    return trust or [Check(title, "note", "no hook has fired since the set-up. Start a session, then check again.")]


def _is_in_a_login_shell() -> bool:
    if not (shell := on_path(os.environ.get("SHELL", ""))):
        return True
    asking = [shell, "-l", "-c", "command -v waypost"]
    return not subprocess.run(asking, stdin=subprocess.DEVNULL, capture_output=True, timeout=20).returncode
