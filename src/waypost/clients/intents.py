"""What a tool call is about to do, whichever client's name and arguments it came with."""

from __future__ import annotations

from waypost.base.jsonlines import as_object, first, text_at
from waypost.base.record import Record
from waypost.clients.tools import EDITORS, PATCHERS, SHELLS, command_of, each_file_in, patch_of, path_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Write(Record):
    """With no content and no replacements, the file is changed in a way that cannot be foreseen."""

    path: str
    content: str | None = None
    replacements: list[tuple[str, str]] = []
    """Each is made once, unless `everywhere`. An empty first text means adding to the end."""
    everywhere: bool = False
    deletes: bool = False
    moves_to: str = ""
    copy_of: str = ""
    """The file that it is to be filled from."""


def intent_of(tool: str, arguments: object) -> tuple[str, list[Write]]:
    """The command, or the writes."""
    name, given = tool.lower(), as_object(arguments)
    if name in SHELLS:
        return command_of(given), []
    if name in PATCHERS:
        return "", writes_in_patch(patch_of(arguments))
    return "", [_write(name, each) for each in each_file_in(given) if name in EDITORS and path_of(each)]


def _write(tool: str, given: dict[str, Any]) -> Write:
    edits = given["edits"] if isinstance(given.get("edits"), list) else [given]
    replacements = [each for each in map(_replacement, map(as_object, edits)) if each != ("", "")]
    content = first(given, "content", "contents", "file_text")
    flags = (first(as_object(each), "replace_all", "replaceAll", "allow_multiple") for each in edits)
    return Write(
        path_of(given), content if isinstance(content, str) else None, replacements, any(flags), tool == "delete"
    )


def _replacement(edit: dict[str, Any]) -> tuple[str, str]:
    return text_at(edit, "old_string", "old_str", "oldString"), text_at(
        edit, "new_string", "new_str", "newString", "new_source", "code"
    )


def writes_in_patch(patch: str) -> list[Write]:
    """Codex's `*** Begin Patch`, or a unified diff."""
    writes: list[Write] = []
    hunks: list[list[list[str]]] = []
    lines = patch.replace("\r\n", "\n").split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        action, _, path = line.partition(" File: ")
        if action in ("*** Add", "*** Update", "*** Delete"):
            writes.append(Write(path.strip(), "" if action == "*** Add" else None, deletes=action == "*** Delete"))
            hunks.append([[]])
        elif line.startswith("--- ") and following.startswith("+++ "):
            old, new = _diff_path(line, "a/"), _diff_path(following, "b/")
            writes.append(
                Write(old or new, None if old else "", deletes=not new, moves_to=new * bool(old and old != new))
            )
            hunks.append([])
        elif writes and line.startswith("*** Move to: "):
            writes[-1].moves_to = line.partition(": ")[2].strip()
        elif writes and line.startswith("@@"):
            hunks[-1].append([])
        elif writes and hunks[-1] and line[:1] in (" ", "+", "-"):
            hunks[-1][-1].append(line)
    for write, each in zip(writes, hunks, strict=True):
        write.replacements = [(_side(hunk, "+"), _side(hunk, "-")) for hunk in each if hunk]
    return writes


def _diff_path(header: str, prefix: str) -> str:
    path = header[4:].partition("\t")[0].strip().strip('"')
    return "" if path == "/dev/null" else path.removeprefix(prefix)


def _side(hunk: list[str], other_sign: str) -> str:
    return "\n".join(line[1:] for line in hunk if line[0] != other_sign)
