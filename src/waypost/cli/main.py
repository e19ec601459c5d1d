"""Running one command, and turning its outcome into output and an exit status."""

from __future__ import annotations

import gc
import json
import os
import sys

from waypost import __version__
from waypost.base.caller import command_line_caller
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, read_text
from waypost.base.project import Project
from waypost.base.record import plain
from waypost.base.result import Listing, Result
from waypost.cli.progress import ProgressBar
from waypost.cli.services import AREAS, COMMANDS, SERVICES, Stopped, load_command
from waypost.operations.command_line import asks_for_help, parse
from waypost.operations.spec import Call, Operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FINDINGS, REFUSED, BUG, INTERRUPTED = 1, 2, 3, 130
_LARGEST_INPUT = 64 * MEGABYTE
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "\ufffd")
"""A terminal would obey these, and they can come from any file."""


def run_command(words: list[str]) -> int:
    try:
        return _dispatch(words)
    except Refused as error:
        return _fail(words, str(error), REFUSED)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        from waypost.base.faults import report_bug

        return _fail(words, report_bug(Project.find("."), f"waypost {words[0]}", error), BUG)
    finally:
        gc.freeze()  # or the interpreter collects on its way out, which can take half a second


def _dispatch(words: list[str]) -> int:
    if words[:1] == ["--json"]:
        words = [*words[1:], "--json"]
    if words[:1] == ["--version"] or words in (["-V"], ["version"]):
        return _write(f"waypost {__version__}")
    if words == ["review"] and command_line_caller().presence and sys.stdout.isatty():
        from waypost.cli.review import review

        return review(Call(command_line_caller(), os.getcwd()))
    if words[:1] == ["review"] and _is_only_options(words[1:]):
        words = ["review", "list", *words[1:]]
    name = next((name for name in (" ".join(words[:2]), "".join(words[:1])) if name in COMMANDS), None)
    if name is None or asks_for_help(words):
        from waypost.cli.help import explain

        return _write(explain(words))
    if name not in SERVICES:
        gc.disable()  # a command is over before collecting could pay
    operation = load_command(name)
    arguments = parse(name, operation, words[len(name.split()) :], _read_input)
    as_json, agreed = arguments.pop("json"), arguments.pop("yes", True)
    progress = ProgressBar("Reading" if name in AREAS["Capture"] else "Indexing")
    call = Call(command_line_caller(), os.getcwd(), progress.show, wants_json=as_json)
    if name == "app errors" and arguments["listen"] and call.caller.is_person:
        from waypost.cli.collecting import collect

        gc.enable()
        return collect(call, arguments["port"])
    if name == "ticket connect" and call.caller.is_person and call.caller.presence and not as_json:
        from waypost.cli.connecting import completed

        arguments = completed(call.project, arguments)
    preview = "" if agreed or as_json or arguments["dry_run"] else _preview(operation, call, arguments)
    if preview and not _agrees_to(preview):
        return _write("Nothing was changed.")
    with progress:
        result = operation.run(call, arguments)
    if isinstance(result, Stopped):
        return 0
    if text := json.dumps(plain(result), ensure_ascii=False) if as_json else result.render():
        _write("Done." if preview.endswith(text) else text)
    if call.caller.client not in ("person", "script"):
        _note_context_use(name, call, result)
    return FINDINGS if result.has_findings() else 0


def _read_input(path: str) -> str:
    if path == "-":
        return read_text(sys.stdin.fileno(), "standard input", _LARGEST_INPUT)
    return read_text(path, path, _LARGEST_INPUT)


def _is_only_options(words: list[str]) -> bool:
    return not words or (words[0].startswith("-") and not asks_for_help(words))


def _preview(operation: Operation, call: Call, arguments: dict[str, Any]) -> str:
    """What a person at a terminal is to agree to, if anything."""
    if not call.caller.presence:
        return ""
    preview = operation.run(call, arguments | {"dry_run": True})
    return "" if isinstance(preview, Listing) and not preview.results else preview.render()


def _agrees_to(preview: str) -> bool:
    _write(preview)
    try:
        return input("Go ahead? [Y/n] ").strip().lower() in ("", "y", "yes")
    except EOFError:
        return False


def _note_context_use(name: str, call: Call, result: Result) -> None:
    from waypost.journal.queue import record_shown

    project = Project.find(call.cwd)
    if project and project.is_set_up() and os.access(project.root, os.W_OK):
        record_shown(project, f"command {name}", result.render(), call.caller.client, call.caller.session)


def _fail(words: list[str], message: str, status: int) -> int:
    if "--json" in words:
        _write(json.dumps({"error": message}))
    print(f"waypost: {message}", file=sys.stderr)
    return status


def _write(text: str) -> int:
    if sys.stdout.isatty():
        text = text.translate(_CONTROLS)
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    sys.stdout.flush()
    return 0
