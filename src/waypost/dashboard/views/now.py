"""What needs the user, and what the agents are doing."""

from __future__ import annotations

from typing import Any

from waypost.base.errors import Refused
from waypost.dashboard import markup
from waypost.dashboard.visit import Shown, Visit

_AGENTS, _CHANGED, _FILES, _LINES = 4, 25, 100, 400


def now(visit: Visit) -> Shown:
    there = Visit(visit.desk.in_worktree(visit["worktree"]), visit.path, visit.query)
    shown, job = waiting(visit), there.attempt("loop status")
    brief = there.ask("journal brief", id=visit["task"])
    return shown | {
        "elsewhere": [each for each in shown["gates"] if each.worktree != there.desk.project.worktree],
        "job": job,
        "gate": _gate(there) if getattr(job, "gate", None) else None,
        "brief": brief,
        "changed": visit.page_of(brief.files, _CHANGED, "changed"),
        "agents": visit.page("journal sessions", size=_AGENTS),
        "app": there.attempt("app status", limit=1),
    }


def waiting(visit: Visit) -> Shown:
    doubts, proposals = visit.ask("memory list", status="doubtful", limit=1), visit.ask("review list", limit=1)
    jobs = getattr(visit.attempt("loop list"), "results", ())
    return {
        "doubts": len(doubts.results) + doubts.omitted,
        "proposals": len(proposals.results) + proposals.omitted,
        "gates": [each for each in jobs if each.state == "waiting" and each.is_checked_out],
    }


def _gate(visit: Visit) -> Shown | None:
    gate: Any = visit.attempt("loop gate", path=visit["file"], limit=1)
    if isinstance(gate, Refused):  # the file that was being read is no part of this gate
        gate = visit.attempt("loop gate", limit=1)
    if isinstance(gate, Refused):
        return None
    part = next(iter(gate.results), None)
    lines = visit.page_of(markup.diff_lines(part.text) if part and part.artefact == "diff" else [], _LINES, "lines")
    lines.items = markup.changed(part.path, lines.items) if part else []
    files = visit.page_of(gate.paths, _FILES, "files")
    return {"fingerprint": gate.fingerprint, "since": gate.since, "files": files, "part": part, "lines": lines}
