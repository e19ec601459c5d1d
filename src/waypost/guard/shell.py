"""Reading a shell command line into the programs that it starts."""

from __future__ import annotations

import os
import shlex
from itertools import pairwise

from waypost.base.record import Record
from waypost.base.syntax import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

_SHELLS = ("sh", "bash", "zsh", "dash", "script", "su")
# A program that starts another -> its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g", "env": "-u -C", "command": "", "exec": "", "time": "", "nohup": "", "nice": "-n", "setsid": "",
    "timeout": "-s -k", "xargs": "-n -I -P", "uvx": "--from --with", "npx": "", "uv run": "--with",
    "pipx run": "--spec", "poetry run": "", "python -m": "", "python3 -m": "", "unbuffer": "",
}  # fmt: skip
_DEEPEST = 5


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
            cwd = absolute(cwd, words[-1])
        elif words and depth < _DEEPEST and (inner := _inner_line(command)):
            found += commands_in(inner, cwd, depth + 1)
    return found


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
    after_c = (line for option, line in pairwise(arguments) if option[:1] == "-" and option.endswith("c"))
    return next(after_c, command.stdin or "") if program in _SHELLS else ""


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word)) if len(word) < 20_000 else word.strip("\"'")
    except ValueError:
        return word


def absolute(cwd: str, path: str) -> str:
    return os.path.normpath(
        os.path.join(cwd, os.path.expandvars(os.path.expanduser(path.replace("$PWD", cwd).replace("\0", ""))))
    )
