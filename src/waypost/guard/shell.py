"""Reading a shell command line into the programs that it starts."""

from __future__ import annotations

import os
import shlex
import sys
from itertools import pairwise

from waypost.base.record import Record
from waypost.base.syntax import parse
from waypost.clients.tools import program_name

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
    "bundle exec": "", "pnpm exec": "", "pnpm dlx": "", "npm exec": "", "bunx": "", "pipenv run": "",
}  # fmt: skip
_GIT_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_STATEMENTS = ("command", "declaration_command", "unset_command", "redirected_statement", "variable_assignment")
_SUBSHELLS = ("subshell", "command_substitution")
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
    is_piped: bool = False
    """Whether it reads what the command before it prints."""

    def printed(self) -> str | None:
        """Its output, where its words tell."""
        program, *arguments = self.words or [""]
        if program in ("echo", "printf"):
            return " ".join(each for each in arguments if not each.startswith("-")).replace("\\n", "\n")
        return self.stdin if program in ("cat", "tee") else None


def commands_in(line: str, cwd: str, depth: int = 0) -> list[Command]:
    """In order, with those in substitutions and in `sh -c`. Text in quotes and comments is not a command."""
    found: list[Command] = []
    subshells: list[tuple[int, str]] = []  # where each ends, and the folder that holds again after it
    for node in parse("line.sh", line).find_all(any=[{"kind": kind} for kind in _STATEMENTS + _SUBSHELLS]):
        while subshells and node.range().start.index >= subshells[-1][0]:
            cwd = subshells.pop()[1]
        if node.kind() in _SUBSHELLS:
            subshells.append((node.range().end.index, cwd))
            continue
        command = _command(node, cwd)
        if command.is_piped and command.stdin is None and found:
            command.stdin = found[-1].printed()
        found.append(command)
        words = command.words
        if words[:1] in (["cd"], ["pushd"], ["popd"]):
            cwd = absolute(cwd, words[-1] if words[1:] else "~")
        elif words and depth < _DEEPEST and (inner := _inner_line(command)):
            found += commands_in(inner, cwd, depth + 1)
    return found


def split_git(words: list[str]) -> tuple[list[str], list[str]]:
    """Git's own options, and its subcommand with the rest. Both are empty for another program."""
    if words[:1] != ["git"]:
        return [], []
    at = 1
    while at < len(words) and words[at].startswith("-"):
        at += 1 + (words[at] in _GIT_OPTIONS_WITH_A_VALUE)
    return words[1:at], words[at:]


def _command(node: SgNode, cwd: str) -> Command:
    if node.kind() == "variable_assignment":
        return Command([], [_unquoted(node.text())], cwd)
    if node.kind() == "redirected_statement":
        command = Command([], [], cwd)
        if not _ends_in_a_command(node):
            _redirect(command, node)
        return command
    words = [_unquoted(each.text()) for each in node.children() if not each.kind().endswith("_redirect")]
    inner = _unwrapped(words)
    command = Command([program_name(each) for each in inner[:1]] + inner[1:], words[: len(words) - len(inner)], cwd)
    command.is_piped = _follows_a_pipe(node)
    _redirect(command, _holder_of_redirections(node))
    return command


def _follows_a_pipe(node: SgNode) -> bool:
    above = node.parent()
    previous = (above if above and above.kind() == "redirected_statement" else node).prev()
    return previous is not None and previous.kind() in ("|", "|&")


def _holder_of_redirections(node: SgNode) -> SgNode:
    """The grammar hangs a redirection on the whole list or pipeline, though it belongs to the last command."""
    while (above := node.parent()) and above.kind() in ("list", "pipeline", "redirected_statement"):
        if above.kind() == "redirected_statement":
            return above
        if above.range().end != node.range().end:
            break
        node = above
    return node


def _redirect(command: Command, holder: SgNode) -> None:
    for each in _redirections(holder):
        if each.kind() == "heredoc_body":
            command.stdin = each.text()
        elif destinations := each.field_children("destination"):
            # The grammar takes the arguments after a redirection for more destinations.
            target, *arguments = (_unquoted(word.text()) for word in destinations)
            command.words = command.words + arguments
            sign = each.text()[: each.text().find(destinations[0].text())]
            if ">" in sign and ">&" not in sign:
                command.outputs = [*command.outputs, (target, ">>" in sign)]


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
        names = (" ".join([program_name(words[at]), *words[at + 1 : at + size]]) for size in (2, 1))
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
    if word.isalnum():
        return word
    try:
        return " ".join(shlex.split(word)) if len(word) < 20_000 else word.strip("\"'")
    except ValueError:
        return word


def absolute(cwd: str, path: str) -> str:
    if sys.platform == "win32" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        path = f"{path[1]}:/{path[3:]}"  # Git Bash writes C:\ as /c/
    return os.path.normpath(
        os.path.join(cwd, os.path.expandvars(os.path.expanduser(path.replace("$PWD", cwd).replace("\0", ""))))
    )
