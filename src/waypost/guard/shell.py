"""Reading a shell command line: the programs that it starts, and the files that it writes."""

from __future__ import annotations

import os
import shlex
from glob import iglob
from itertools import islice

from waypost.base.record import Record
from waypost.base.syntax import parse
from waypost.clients.intents import Write, writes_in_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

_SHELLS = ("sh", "bash", "zsh", "dash", "script", "su")
# A program that starts another -> its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g", "env": "-u -C", "command": "", "exec": "", "time": "", "nohup": "", "nice": "-n", "setsid": "",
    "timeout": "-s -k", "xargs": "-n -I -P", "uvx": "--from --with", "npx": "", "uv run": "--with", "pipx run": "--spec",
    "poetry run": "", "python -m": "", "python3 -m": "", "unbuffer": "",
}  # fmt: skip
_DEEPEST, _MOST_PATHS = 5, 2_000


class Command(Record):
    words: list[str]
    """The program, without its folder or wrappers, and its arguments."""
    before: list[str]
    """The assignments and wrappers in front of it."""
    cwd: str
    stdin: str | None = None
    outputs: list[tuple[str, bool]] = []
    """Where its output is sent, and whether it is added to the end."""


def commands_in(line: str, cwd: str, depth: int = 0) -> list[Command]:
    """In order, with those in substitutions and in `sh -c`. Text in quotes and comments is not a command."""
    found: list[Command] = []
    kinds = ("command", "declaration_command", "unset_command", "redirected_statement", "variable_assignment")
    for node in parse("line.sh", line).find_all(any=[{"kind": kind} for kind in kinds]):
        command = _command(node, cwd)
        words = command.words
        found.append(command)
        if words[:1] == ["cd"] and words[1:]:
            cwd = _absolute(cwd, words[-1])
        elif words and depth < _DEEPEST and (inner := _inner_line(command)):
            found += commands_in(inner, cwd, depth + 1)
    return found


def writes_of(command: Command) -> list[Write]:
    """With absolute paths. A folder that is deleted or moved stands for itself and its files."""
    program, *arguments = command.words or [""]
    if program == "git" and arguments[:1] in (["rm"], ["mv"]) and "--cached" not in arguments:
        program, *arguments = arguments
    plain = [each for each in arguments if not each.startswith("-")]
    options = [each for each in arguments if each.startswith("-")]
    printed = (
        " ".join(plain).replace("\\n", "\n")
        if program in ("echo", "printf")
        else command.stdin
        if program in ("cat", "tee")
        else None
    )
    outputs = command.outputs + [(each, "-a" in options) for each in plain if program == "tee"]
    writes = [
        Write(path, replacements=[("", printed)]) if printed and appends else Write(path, None if appends else printed)
        for target, appends in outputs
        for path in _expanded(command.cwd, target)
    ]
    paths = [path for each in plain for path in _expanded(command.cwd, each)]
    is_in_place = program in ("sed", "perl") and any(
        each.startswith("--in-place") or (each[1:2] != "-" and "i" in each[:4]) for each in options
    )
    if program in ("rm", "unlink", "rmdir", "shred"):
        writes += [Write(path, deletes=True) for top in paths for path in _within(top)]
    elif program in ("touch", "truncate", "chmod") or is_in_place:
        writes += [Write(path) for path in paths if program == "touch" or os.path.lexists(path)]
    elif program in ("mv", "cp", "ln", "install", "rsync") and len(paths) > 1:
        for source in paths[:-1]:
            target = os.path.join(paths[-1], os.path.basename(source)) if os.path.isdir(paths[-1]) else paths[-1]
            moves = (Write(path, moves_to=target + path.removeprefix(source)) for path in _within(source))
            writes += moves if program == "mv" else [Write(target)]
    elif program == "dd":
        writes += [Write(_absolute(command.cwd, each[3:])) for each in plain if each.startswith("of=")]
    elif program in ("apply_patch", "patch") or command.words[:2] == ["git", "apply"]:
        for write in writes_in_patch(command.stdin or "\n".join(plain)):
            write.path, write.moves_to = (
                _absolute(command.cwd, write.path),
                write.moves_to and _absolute(command.cwd, write.moves_to),
            )
            writes.append(write)
    return writes


def _command(node: SgNode, cwd: str) -> Command:
    if node.kind() == "variable_assignment":
        return Command([], [_unquoted(node.text())], cwd)
    is_redirected = node.kind() == "redirected_statement"
    parts = [] if is_redirected else [each for each in node.children() if not each.kind().endswith("_redirect")]
    words = [_unquoted(each.text()) for each in parts]
    before = words[: len(words) - len(inner := _unwrapped(words))]
    command = Command([os.path.basename(each) for each in inner[:1]] + inner[1:], before, cwd)
    # The grammar hangs a redirection on the whole list or pipeline, though it belongs to the last command.
    holder = node
    while (
        not is_redirected
        and (above := holder.parent())
        and above.kind() in ("list", "pipeline", "redirected_statement")
    ):
        if above.kind() != "redirected_statement" and above.range().end != holder.range().end:
            break
        holder = above
    for each in _redirections(holder):
        if each.kind() == "heredoc_body":
            command.stdin = each.text()
        elif (
            (target := each.field("destination"))
            and ">" in (sign := each.text().removesuffix(target.text()))
            and ">&" not in sign
        ):
            command.outputs += (
                [] if is_redirected and _ends_in_a_command(node) else [(_unquoted(target.text()), ">>" in sign)]
            )
    return command


def _ends_in_a_command(node: SgNode) -> bool:
    body = node.field("body")
    return body is not None and body.kind() in ("command", "list", "pipeline")


def _redirections(node: SgNode) -> Iterator[SgNode]:
    for each in node.children():
        if each.kind() == "heredoc_redirect":
            yield from _redirections(each)
        elif each.kind() in ("file_redirect", "heredoc_body"):
            yield each


def _unwrapped(words: list[str]) -> list[str]:
    at = 0
    while at < len(words):
        names = (" ".join([os.path.basename(words[at]), *words[at + 1 : at + size]]) for size in (2, 1))
        if wrapper := next((name for name in names if name in _WRAPPERS), ""):
            at += len(wrapper.split())
            while at < len(words) and (words[at].startswith("-") or words[at][:1].isdigit()):
                at += 1 + (words[at] in _WRAPPERS[wrapper].split())
        elif words[at].partition("=")[0].isidentifier() and "=" in words[at]:
            at += 1
        else:
            break
    return words[at:]


def _inner_line(command: Command) -> str:
    program, *arguments = command.words
    if program == "eval":
        return " ".join(arguments)
    after_c = (
        line
        for option, line in zip(arguments, arguments[1:], strict=False)
        if option[:1] == "-" and option.endswith("c")
    )
    return next(after_c, command.stdin or "") if program in _SHELLS else ""


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word)) if len(word) < 20_000 else word.strip("\"'")
    except ValueError:
        return word


def _absolute(cwd: str, path: str) -> str:
    return os.path.normpath(
        os.path.join(cwd, os.path.expandvars(os.path.expanduser(path.replace("$PWD", cwd).replace("\0", ""))))
    )


def _expanded(cwd: str, path: str) -> list[str]:
    whole = _absolute(cwd, path)
    return (list(islice(iglob(whole), _MOST_PATHS)) if "*" in path or "?" in path else []) or [whole]


def _within(top: str) -> list[str]:
    files = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    return [top, *islice(files, 0 if os.path.islink(top) else _MOST_PATHS)]
