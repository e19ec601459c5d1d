"""The part of `sync` that sends this checkout's verdicts and fetches the others'."""

from __future__ import annotations

import time

from pydantic import ValidationError

from waypost.base import config, git
from waypost.base.clock import DAY
from waypost.base.errors import Refused
from waypost.base.files import remove
from waypost.base.project import Project
from waypost.base.team_server import TeamServer
from waypost.memory.consensus import REPORTS, drawer_of, kept
from waypost.team.checkout import checkout_id
from waypost.team.consensus.reports import Report, Reports, Sheet
from waypost.team.consensus.voting import votes

_MOST_BRANCHES = 20


def exchange_verdicts(project: Project, server: TeamServer) -> list[str]:
    """It returns warnings, since the rest of the sync stands without it."""
    branches = " ".join(_branches_of_interest(project))
    try:
        heard = _hear(project, server, branches)
        if heard.may_report and _report(project, server, heard):
            _hear(project, server, branches)
    except ValidationError:
        return ["the team server's verdicts cannot be read. Check that its Waypost is this version."]
    except Refused as error:
        return [f"verdicts were not exchanged: {error}"]
    return []


def _branches_of_interest(project: Project) -> list[str]:
    """The trunk, and what each worktree has checked out, since they share what is fetched."""
    default = git.git(project, "symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD").strip().partition("/")[2]
    lines = git.git(project, "worktree", "list", "--porcelain").splitlines()
    in_use = [line.removeprefix("branch refs/heads/") for line in lines if line.startswith("branch ")]
    names = [config.load(project)["workflow.base"], default, "main", "master", project.branch(), *in_use]
    return list(dict.fromkeys(filter(None, names)))[:_MOST_BRANCHES]


def _hear(project: Project, server: TeamServer, branches: str) -> Reports:
    heard, drawer = Reports.model_validate(server.get("/verdicts", branches=branches)), drawer_of(project)
    wanted, held = {each.sheet for branch in heard.branches for each in branch.reports}, drawer.items()
    for name in wanted - held.keys():
        # A sheet that was replaced a moment ago comes back empty, and the next sync has its successor.
        if (sheet := Sheet.model_validate(server.get(f"/verdicts/{name}"))).hash == name:
            drawer.put(name, sheet.text.encode())
    drawer.put(REPORTS, heard.model_dump_json().encode())
    for name in held.keys() - wanted - {REPORTS}:
        remove(held[name])
    return heard


def _report(project: Project, server: TeamServer, heard: Reports) -> bool:
    """Whether there was anything new to send."""
    branch, commit, checkout = project.branch(), git.head(project), checkout_id(project)
    if not (branch and commit):
        return False
    ours = (each for on in heard.branches if on.name == branch for each in on.reports if each.checkout == checkout)
    last = next(ours, None)
    sheet = Sheet.of(votes(project, _statuses_in(project, last) if last and last.commit == commit else {}))
    is_known = (last.commit, last.sheet) == (commit, sheet.hash) and last.at > time.time() - DAY if last else False
    if is_known or not (sheet.verdicts or last) or git.head(project) != commit:
        return False
    server.post("/verdicts", {"checkout": checkout, "branch": branch, "commit": commit, "sheet": sheet.model_dump()})
    drawer_of(project).put(sheet.hash, sheet.text.encode())
    return True


def _statuses_in(project: Project, report: Report) -> dict[str, str]:
    return {mark: status for status, marks in kept(project, report.sheet).items() for mark in marks.split()}
