"""`waypost hook CLIENT EVENT`. Whatever happens here, the agent goes on, unless a guardrail says no."""

from __future__ import annotations

import _thread
import json
import os
import sys
import time

from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.clients.payloads import HOOKS, Hook, read_hook
from waypost.hooks.respond import note_objection, objection_for, respond

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from waypost.guard.pretool import Objection

_DEADLINE = 8
_LARGEST_PAYLOAD = 128 << 20
_OWN_HOOKS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/waypost.json",
    "cursor": ".cursor/hooks.json",
    "vscode": ".github/hooks/waypost-vscode.json",
    "devin": ".devin/hooks.v1.json",
}


def run_hook(arguments: list[str]) -> NoReturn:
    _thread.start_new_thread(_give_up_in_time, (arguments,))
    project, status = None, 0
    try:
        hook = _read_stdin(arguments)
        project = Project.find(hook.cwd)
        if project and project.is_set_up() and not _is_echo(project, hook, arguments):
            if hook.moment == "before" and (objection := objection_for(project, hook)):
                status = _refuse(hook, objection)  # first, so that no later fault can lose it
                note_objection(project, hook, objection)
            elif context := "Waypost is listening." if os.environ.get("WAYPOST_PROBE") else respond(project, hook):
                _send(hook.reply(context))
    except BaseException as error:
        _log(project, arguments, error)
    finally:
        # Skipping the interpreter's teardown saves a tenth of the hook's time.
        os._exit(status)


def _refuse(hook: Hook, objection: Objection) -> int:
    """The exit status. Windsurf reads no reply, and takes only that for a no."""
    refusal = hook.refusal(objection.reason, objection.asks)
    if hook.client != "windsurf":
        _send(refusal)
        return 0
    print(refusal["reason"], file=sys.stderr, flush=True)
    return 2


def _send(reply: object) -> None:
    sys.stdout.write(json.dumps(reply))
    sys.stdout.flush()


def _read_stdin(arguments: list[str]) -> Hook:
    if len(arguments) < 2 or arguments[2:] not in ([], ["--plugin"]) or sys.stdin.isatty():
        print(f"usage: waypost hook {{{','.join(HOOKS)}}} EVENT < payload.json", file=sys.stderr, flush=True)
        os._exit(0)
    raw = sys.stdin.buffer.read(_LARGEST_PAYLOAD + 1)
    if len(raw) > _LARGEST_PAYLOAD:
        raise Refused(f"the payload is over {_LARGEST_PAYLOAD >> 20} MB")
    payload = json.loads(raw.decode("utf-8-sig", errors="replace"))
    if not isinstance(payload, dict):
        raise Refused("the payload is not a JSON object")
    return read_hook(arguments[0], arguments[1], payload) or os._exit(0)


def _is_echo(project: Project, hook: Hook, arguments: list[str]) -> bool:
    """A client may run another's hooks, or a plugin's. Where it has its own too, each event would count twice."""
    if hook.client == arguments[0] and not arguments[2:]:
        return False
    from waypost.base.files import MEGABYTE, tail

    own_hooks = os.path.join(project.root, _OWN_HOOKS.get(hook.client, ""))
    return f"waypost hook {hook.client} ".encode() in tail(own_hooks, MEGABYTE)


def _give_up_in_time(arguments: list[str]) -> None:
    time.sleep(_DEADLINE)
    _log(None, arguments, TimeoutError(f"gave up after {_DEADLINE} s"))
    os._exit(0)


def _log(project: Project | None, arguments: list[str], error: BaseException) -> None:
    from waypost.base.faults import log_fault

    project = project or Project.find(os.getcwd())
    if project and project.is_set_up():
        log_fault(project, " ".join(["hook", *arguments]), error)
