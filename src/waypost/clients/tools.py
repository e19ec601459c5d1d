"""What a tool call means, whichever client's name and arguments it came with."""

from __future__ import annotations

import json

from waypost.base.jsonlines import as_object, dig, first, text_at
from waypost.clients.events import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELLS = {"bash", "shell", "powershell", "run_shell_command", "exec_command", "shell_command", "run_in_terminal"}
_READERS = {"read", "read_file", "view"}
EDITORS = {"edit", "multiedit", "notebookedit", "write", "write_file", "replace", "create", "delete"} | {
    "create_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "notebook_edit",
    "multi_edit",
}
PATCHERS = {"apply_patch", "patch"}
_PLANNERS = {"todowrite", "write_todos", "update_plan", "manage_todo_list", "todo_write"}
_PATCH_HEADS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")
_SHELL_READERS = {"cat", "head", "tail", "sed", "nl", "less", "bat", "awk", "tee"}
# Where a client puts the exit status into the result's text, always near one end.
_EXIT_LABELS = ("\nExit Code: ", " completed with exit code ")
_EXITED = "\nCommand exited with code "
_TRAILERS = ("Exit Code: ", "Process Group PGID: ", "<shellId: ", "</untrusted_context>")


def call_started(tool: str, arguments: object, call: str = "") -> Event | None:
    """Only a command is worth noting before it ends, since only a command can be cut off half done."""
    return Event("running", command_of(as_object(arguments)), call=call) if tool.lower() in SHELLS else None


def call_finished(tool: str, arguments: object, result: object, call: str = "", *, failed: bool = False) -> Event:
    name, given = tool.lower(), as_object(arguments)
    failed = failed or bool(dig(result, "error"))
    if name in SHELLS:
        return _command_finished(command_of(given), result, call, failed)
    if failed:
        return Event("tool", _summary(tool, given), call=call, exit=1, output=text_of(result))
    if name in PATCHERS:
        patch = patch_of(arguments)
        paths = [line.partition(": ")[2].strip() for line in patch.split("\n") if line.startswith(_PATCH_HEADS)]
        return Event("edit", paths=paths, call=call)
    paths = list(dict.fromkeys(filter(None, map(path_of, each_file_in(given)))))
    if paths and name in _READERS | EDITORS:
        return Event("read" if name in _READERS else "edit", paths=paths, call=call)
    if name == "exitplanmode":
        return Event("plan", text_at(as_object(result), "plan") or text_at(given, "plan"), call=call)
    if name == "askuserquestion" and (answers := as_object(dig(result, "answers"))):
        said = "\n".join(f"{answer} (asked: {question})" for question, answer in answers.items())
        return Event("prompt", said, call=call)
    if plan := _plan(name, given, result):
        return Event("plan", call=call, data=plan)
    return Event("tool", _summary(tool, given), call=call, output=text_of(result))


def text_of(result: object) -> str:
    """The text that the model saw, from any client's wrapping."""
    if isinstance(result, list):
        return "\n".join(filter(None, map(text_of, result)))
    if not isinstance(result, dict):
        return result if isinstance(result, str) else ""
    if "stdout" in result:
        return text_of([result["stdout"], result.get("stderr")])
    keys = ("text", "llmContent", "textResultForLlm", "text_result_for_llm", "output", "content", "message", "error")
    return text_of(first(result, *keys))


def each_file_in(given: dict[str, Any]) -> list[dict[str, Any]]:
    """VS Code edits several in one call."""
    several = given.get("replacements")
    return [as_object(each) for each in several] if isinstance(several, list) else [given]


def path_of(given: dict[str, Any]) -> str:
    return text_at(given, "file_path", "filePath", "path", "notebook_path", "absolute_path")


def patch_of(arguments: object) -> str:
    given = as_object(arguments)
    return arguments if isinstance(arguments, str) and not given else text_at(given, "command", "patchText", "input")


def command_of(given: dict[str, Any]) -> str:
    command = first(given, "command", "cmd")
    if isinstance(command, list):  # ["/bin/bash", "-lc", "make"]
        return str(command[2]) if command[1:2] in (["-lc"], ["-c"]) and command[2:] else " ".join(map(str, command))
    return command if isinstance(command, str) else ""


def program_name(word: str) -> str:
    """Without its folder. Windows and macOS start `Git` as `git`, and Windows `git.exe` too."""
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name


def _command_finished(command: str, result: object, call: str, failed: bool) -> Event:
    output = text_of(result)
    status = first(result, "exit_code", "exitCode") if isinstance(result, dict) else None
    status = dig(result, "metadata", "exit") if status is None else status
    if failed and output.startswith("Exit code "):
        line, _, output = output.partition("\n")
        status = _leading_number(line.removeprefix("Exit code "))
    elif output.startswith("<untrusted_context>") or output[-200:].rpartition("\n")[2].startswith(_TRAILERS):
        ending = output[-200:]
        labelled = [_leading_number(ending.rpartition(label)[2]) for label in _EXIT_LABELS if label in ending]
        status = labelled[0] if labelled else status
        output = output.removeprefix("<untrusted_context>\n").removeprefix("Output: ")
        while (cut := output.rpartition("\n"))[2].startswith(_TRAILERS):
            output = cut[0]
    elif _EXITED in output[-200:]:
        status = _leading_number(output.rpartition(_EXITED)[2])
    event = Event("ran", command, _files_named(command), call, status if type(status) is int else int(failed), output)
    if dig(result, "backgroundTaskId") or dig(result, "interrupted"):
        event.exit = None
    return event


def _leading_number(text: str) -> int:
    number = text.partition("\n")[0].strip(" >")
    return int(number) if len(number) < 12 and number.removeprefix("-").isdecimal() else 1


def _files_named(command: str) -> list[str]:
    """Words that may be files which the command shows or rewrites. Codex has no other way to read one."""
    words = [word.strip("\"';()<>") for word in command[:2000].split()]
    if _SHELL_READERS.isdisjoint(words):
        return []
    named = [word for word in words if word and word[0] not in "-|&" and word not in _SHELL_READERS][:20]
    return [*named, *(f"{named[1]}/{word}" for word in named[2:])] if named[:1] == ["cd"] else named


def _plan(name: str, given: dict[str, Any], result: object) -> dict[str, Any]:
    if name in _PLANNERS and isinstance(items := first(given, "todos", "plan", "todoList"), list):
        return {"steps": [_step(str(at), as_object(item)) for at, item in enumerate(items)]}
    if name == "taskcreate":
        return {"step": _step(str(dig(result, "task", "id") or text_at(given, "subject")), given)}
    if name == "taskupdate":
        return {"step": _step(str(given.get("taskId")), given)}
    query = text_at(given, "query")
    if name == "sql" and "todos" in query.lower() and not query.lstrip().lower().startswith("select"):
        return {"sql": query}
    return {}


def _step(key: str, item: dict[str, Any]) -> dict[str, str]:
    text = text_at(item, "content", "step", "subject", "title") or (
        "" if "taskId" in item else text_at(item, "description")
    )
    return {"id": key, "text": text, "status": text_at(item, "status")}


def _summary(tool: str, given: dict[str, Any]) -> str:
    return f"{tool} {json.dumps(given, ensure_ascii=False)}" if given else tool
