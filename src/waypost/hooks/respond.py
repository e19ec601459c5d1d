"""What a hook does: record the event, and decide what the agent should be told."""

from __future__ import annotations

import os

from waypost.base.files import names_in, version_at
from waypost.base.jsonlines import as_object, text_at
from waypost.base.project import REQUESTS, SWARM, Project
from waypost.clients.events import Event
from waypost.clients.gauges import context_use
from waypost.clients.payloads import Hook, event_of
from waypost.hooks.markers import HAS_MEMORIES, Markers
from waypost.journal.digest import has_failed
from waypost.journal.queue import queue_of, record_if_able, record_shown
from waypost.memory.scope_table import edition_covering

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.guard.pretool import Objection

_LONGEST_QUEUE = 100
_SILENT_AFTER_COMPACTING = ("copilot", "cursor", "vscode", "devin")
_NEARLY_FULL = 0.8
_SAVE = "Save what is not in the files yet: call Waypost's `checkpoint` with your decisions, dead ends and next step."


def respond(project: Project, hook: Hook) -> str:
    """The text to add to the agent's context. A tool call with nothing in scope imports nothing more."""
    event = event_of(hook)
    if event is None:
        return ""
    markers = Markers(project, hook.listener)
    if event.kind in ("start", "prompt"):
        from waypost.hooks import turns

        project.open_for_requests()
        told = turns.begin(project, hook, event, markers)
    else:
        record_if_able(project, event, hook.cwd)
        told = _after_tool(project, hook, event, markers) if hook.takes_context() else {}
        if hook.moment == "after":
            told["gateway"] = _requests(project, hook, event)
        _keep_up(project, hook, event, markers)
    if hook.takes_context():
        told["nudge"] = _nudge(hook, markers, compacted="brief after compaction" in told)
    for what, text in told.items():
        if text:
            record_shown(project, what, text, hook.client, hook.session, markers.volunteered)
    if markers.volunteered:
        markers.claim(HAS_MEMORIES)
    return "\n\n".join(filter(None, told.values()))


def objection_for(project: Project, hook: Hook) -> Objection | None:
    from waypost.clients.intents import intent_of

    command, writes = intent_of(hook.tool, hook.arguments)
    if not (command or writes):
        return None
    from waypost.guard.pretool import objection_to

    return objection_to(
        project, os.path.join(hook.cwd, text_at(as_object(hook.arguments), "workdir", "dir_path")), command, writes
    )


def note_objection(project: Project, hook: Hook, objection: Objection) -> None:
    """As a tool's failure, and not as a command that began, which the brief would show as cut off."""
    stopped = Event(
        "tool", f"{hook.tool}, stopped", exit=1, output=objection.reason, client=hook.client, session=hook.session
    )
    record_if_able(project, stopped, hook.cwd)


def _after_tool(project: Project, hook: Hook, event: Event, markers: Markers) -> dict[str, str]:
    told = {}
    if _was_compacted(hook, markers):
        from waypost.hooks import turns

        told = turns.after_compaction(project, hook, markers)
    editions = {path: edition_covering(project, path) for path in event.paths}
    # A file that has changed may have put its memories in doubt.
    versions = {
        path: version_at(os.path.join(project.root, path), follow_symlinks=False) for path in editions if editions[path]
    }
    fresh = {path: f"told {editions[path]} {version} {path}" for path, version in versions.items()}
    if paths := [path for path, marker in fresh.items() if not markers.has(marker)]:
        from waypost.hooks.file_notes import notes_on

        told["file notes"] = notes_on(project, paths, markers, is_edit=event.kind == "edit")
        for path in paths:
            markers.claim(fresh[path])
    if event.kind == "edit" and names_in(os.path.join(project.private, SWARM)):
        from waypost.hooks.neighbours import warning_about

        told["swarm"] = warning_about(project, event.paths, markers)
    return told


def _requests(project: Project, hook: Hook, event: Event) -> str:
    written = event.paths * (event.kind == "edit")
    if not names_in(os.path.join(project.root, REQUESTS)) and not any(REQUESTS in path for path in written):
        return ""
    from waypost.base.caller import Caller
    from waypost.hooks.requests import answers_for

    return answers_for(project, Caller(False, hook.client, hook.session), written, waits=hook.takes_context())


def _was_compacted(hook: Hook, markers: Markers) -> bool:
    if hook.client == "gemini":
        # Gemini announces no compaction, so it shows only as a request much smaller than the one before.
        used, _ = context_use(hook)
        return bool(used) and markers.swap("tokens", used) > 2 * used
    return markers.take("compacted")


def _keep_up(project: Project, hook: Hook, event: Event, markers: Markers) -> None:
    if event.kind == "compact" and hook.client in _SILENT_AFTER_COMPACTING:
        markers.claim("compacted")
    if event.kind in ("stop", "error") or (event.kind == "ran" and has_failed(event)):
        from waypost.hooks import turns

        turns.publish_status(project, hook)
    elif len(names_in(queue_of(project).folder)) % _LONGEST_QUEUE == 0:
        # Only every so often, so that a locked store slows one call in a hundred and not all of them.
        from waypost.handoff.opening import open_board

        open_board(project)


def _nudge(hook: Hook, markers: Markers, *, compacted: bool) -> str:
    """Once a session. No client takes context just before compacting, so that nudge comes just after."""
    if markers.has("nudged"):
        return ""
    if compacted:
        return f"Waypost: your context was compacted. {_SAVE}" if markers.claim("nudged") else ""
    used, window = context_use(hook) if hook.moment != "start" else (0, 0)
    if window and used >= _NEARLY_FULL * window and markers.claim("nudged"):
        return f"Waypost: your context is {min(used / window, 1):.0%} full. {_SAVE}"
    return ""
