"""Every operation by name. The table is static, so a call imports only the module that it runs."""

from __future__ import annotations

import sys

from waypost.base.errors import unknown
from waypost.operations.spec import Operation

# Area -> name -> "module.function".
AREAS = {
    "Set-up": {
        "init": "setup.init",
        "agents add": "agents.add",
        "agents remove": "agents.remove",
        "agents list": "agents.list_",
        "config": "setup.config_",
        "doctor": "setup.doctor",
        "uninstall": "setup.uninstall",
        "import": "importing.import_",
        "demo": "setup.demo",
        "proxy add": "proxy.add",
        "proxy list": "proxy.list_",
        "proxy remove": "proxy.remove",
    },
    "Handoff": {
        "resume": "handoff.resume",
        "checkpoint": "handoff.checkpoint",
        "done": "handoff.done",
        "status": "handoff.status",
        "handoff list": "handoff.list_",
        "handoff apply": "handoff.apply",
        "handoff drop": "handoff.drop",
        "page": "pages.page",
        "recent": "journal.recent",
        "journal search": "journal.search",
        "journal sessions": "journal.sessions",
        "journal summaries": "journal.summaries",
        "journal brief": "journal.brief",
        "journal stats": "journal.stats",
        "tokens": "journal.tokens",
        "swarm create": "swarm.create",
        "swarm list": "swarm.list_",
        "swarm status": "swarm.status",
        "swarm remove": "swarm.remove",
    },
    "Code": {
        "search": "code.search",
        "grep": "code.grep",
        "refs": "code.refs",
        "symbols": "code.symbols",
        "read": "code.read",
        "ls": "code.ls",
        "routes": "routes.routes",
        "schema": "schema.schema",
        "index": "code.index",
        "benchmark": "code.benchmark",
    },
    "Guard": {
        "check": "guard.check",
        "critique": "guard.critique",
        "impact": "guard.impact",
        "annotate": "annotating.annotate",
        "allow": "guard.allow",
        "guard": "scan.guard",
    },
    "Edit": {
        "diff": "edit.diff",
        "patch": "edit.patch",
        "rename": "edit.rename",
        "mv": "edit.mv",
        "rm": "edit.rm",
        "undo": "edit.undo",
        "snapshot save": "edit.save",
        "snapshot restore": "edit.restore",
        "snapshot list": "edit.list_",
    },
    "Workflow": {
        "loop start": "loops.start",
        "loop status": "loops.status",
        "loop advance": "loops.advance",
        "loop list": "loops.list_",
        "loop gate": "loops.gate",
        "loop approve": "loops.approve",
        "loop reject": "loops.reject",
        "loop cancel": "loops.cancel",
        "loop check": "loops.check",
        "loop learn": "loops.learn",
        "loop harvest": "loops.harvest",
        "skills list": "skills.list_",
        "skills show": "skills.show",
        "skills install": "skills.install",
    },
    "Capture": {
        "mine repo": "capture.repo",
        "mine commits": "capture.commits",
        "mine prs": "capture.prs",
        "mine chats": "capture.chats",
        "mine inbox": "capture.inbox",
        "mine passages": "capture.passages",
        "mine note": "capture.note",
        "dream": "capture.dream",
    },
    "Library and app": {
        "docs get": "docs.get",
        "docs add": "docs.add",
        "docs sync": "docs.sync",
        "docs refresh": "docs.refresh",
        "docs list": "docs.list_",
        "app status": "app.status",
        "app audit": "app.audit",
        "app test": "app.test",
        "app sweep": "app.sweep",
        "app history": "app.history",
        "app errors": "app.errors",
        "app lint": "assets.lint",
        "convert": "assets.convert",
    },
    "Tickets": {
        "ticket connect": "tickets.connect",
        "ticket status": "tickets.status",
        "ticket show": "tickets.show",
        "ticket create": "tickets.create",
        "ticket comment": "tickets.comment",
        "ticket transition": "tickets.transition",
        "ticket share": "tickets.share",
        "ticket disconnect": "tickets.disconnect",
        "branch": "branches.branch",
        "branch check": "branches.check",
        "branch rule": "branches.rule",
    },
    "Memory": {
        "remember": "memory.remember",
        "propose": "memory.propose",
        "recall": "memory.recall",
        "verify": "memory.verify",
        "trust": "review.trust",
        "context": "memory.context",
        "scratch": "memory.scratch",
        "memory list": "curation.list_",
        "memory show": "curation.show",
        "memory edit": "curation.edit",
        "memory restore": "curation.restore",
        "memory confirm": "curation.confirm",
        "memory refute": "curation.refute",
        "memory pin": "curation.pin",
        "memory forget": "curation.forget",
        "memory related": "curation.related",
        "memory audit": "curation.audit",
        "memory health": "curation.health",
        "review list": "review.list_",
        "review approve": "review.approve",
        "review edit": "review.edit",
        "review reject": "review.reject",
    },
    "Team": {
        "sync": "sync.sync",
        "share join": "share.join",
        "share status": "share.status",
        "share stop": "share.stop",
        "shelf list": "shelves.list_",
        "shelf pin": "shelves.pin",
        "shelf unpin": "shelves.unpin",
        "shelf publish": "shelves.publish",
        "logout": "team.logout",
        "team status": "team.status",
        "team approve": "team.approve",
        "team add-key": "team.add_key",
        "team keys": "team.keys",
        "team revoke": "team.revoke",
        "team log": "team.log",
    },
}
NAMES = {name: place for area in AREAS.values() for name, place in area.items()}


def load(name: str) -> Operation:
    if name not in NAMES:
        raise unknown("command", name, NAMES)
    return declared_at(f"waypost.operations.{NAMES[name]}")


def declared_at(place: str) -> Operation:
    module, function = place.rsplit(".", 1)
    __import__(module)
    found: Operation = getattr(sys.modules[module], function)
    return found


def families(names: list[str]) -> dict[str, list[str]]:
    """The second words of the names, by their first."""
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(name.split()[0], []).extend(name.split()[1:])
    return found
