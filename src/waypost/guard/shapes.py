"""Matching commands against a guardrail's shape, and against what only a person may do."""

from __future__ import annotations

from fnmatch import fnmatchcase
from itertools import takewhile

from waypost.base.caller import MARKERS
from waypost.guard.shell import Command, commands_in, split_git

_SAME_OPTIONS = {"--force": "-f", "--recursive": "-r", "-R": "-r"}
_FOR_A_PERSON = (
    "review approve", "review reject", "trust", "allow", "uninstall", "loop approve", "loop reject", "agents remove",
    "proxy add", "proxy remove", "import", "review edit", "ticket connect", "ticket share", "ticket disconnect",
    "branch rule", "share start", "share join", "share stop", "shelf pin", "shelf unpin", "shelf publish", "login",
    "logout", "team approve", "team add-key", "team keys", "team revoke", "team log", "server",
)  # fmt: skip
_HARMLESS = frozenset({"-h", "--help", "--dry-run"})
_AGENT_MARKERS = tuple(marker for _, markers, _ in MARKERS for marker in markers)
_MAY_START_WAYPOST = (["waypost"], ["sh"], ["bash"], ["zsh"], ["dash"], ["script"], ["su"])
_HOOKS_OFF = ("HUSKY=0", "LEFTHOOK=0")
_COMMIT_OPTIONS_WITH_A_VALUE = ("--message", "--file", "--author", "--trailer")


def has_shape(commands: list[Command], shape: str) -> bool:
    """A shape of several commands needs them one after another, and a pipe where it has one."""
    steps = commands_in(shape, "/")
    wanted, given = ([each for each in some if each.words] for some in (steps, commands))
    if not wanted:  # only a wrapper or a setting, such as `sudo`
        front = {word for each in steps for word in each.before}
        return bool(front) and any(front <= set(each.before) for each in commands)
    return any(_starts_at(given, at, wanted) for at in range(len(given)))


def why_for_a_person(commands: list[Command]) -> str:
    """Empty if none of them passes a person's gate, poses as a person or skips the commit hook."""
    settings = [word for each in commands for word in _settings(each)]
    ours = [[word for word in each.words[1:] if word != "--json"] for each in commands if each.words[:1] == ["waypost"]]
    ours = [words[2:] if words[:1] == ["-C"] else words for words in ours]
    clears = any({"env", "-i"} <= set(each.before) for each in commands if each.words[:1] in _MAY_START_WAYPOST)
    hides = clears or any(word.partition("=")[0] in _AGENT_MARKERS for word in settings)
    if any(word.startswith("WAYPOST_CALLER=") for word in settings) or (ours and hides):
        return "That would pose as a person to Waypost."
    for words in (each for each in ours if _HARMLESS.isdisjoint(each)):
        if words == ["mcp"]:
            return "That would pose as a client to Waypost, and could answer for the user."
        if words[:1] == ["lsp"]:
            return "That would pose as a person's editor to Waypost."
        if any(words[: len(name.split())] == name.split() for name in _FOR_A_PERSON):
            return f"Only a person may run `waypost {' '.join(words[:2])}`."
    hooks_are_off = any(word in _HOOKS_OFF or (word.startswith("SKIP=") and "waypost" in word) for word in settings)
    if any(_skips_the_commit_hook(each.words, hooks_are_off) for each in commands):
        return "That would skip the commit hook, which enforces the team's guardrails."
    return ""


def _settings(command: Command) -> list[str]:
    return command.before + (command.words if command.words[:1] in (["export"], ["unset"]) else [])


def _skips_the_commit_hook(words: list[str], hooks_are_off: bool) -> bool:
    own_options, rest = split_git(words)
    if rest[:1] == ["config"]:
        return "core.hookspath" in (each.lower() for each in rest[:-1])  # with a value after it
    if rest[:1] != ["commit"]:
        return False
    return hooks_are_off or any("core.hookspath=" in each.lower() for each in own_options) or _has_no_verify(rest[1:])


def _has_no_verify(arguments: list[str]) -> bool:
    """An option's value, as in `-m -n` or `-uno`, is not an option. Git takes a long name's start for the name."""
    words = takewhile(lambda word: word != "--", arguments)
    for word in words:
        if word.startswith("--no-veri"):
            return True
        takes_the_next = word in _COMMIT_OPTIONS_WITH_A_VALUE
        if word.startswith("-") and not word.startswith("--"):
            switches = "".join(takewhile(lambda letter: letter not in "mFCctuS", word))
            if "n" in switches:
                return True
            takes_the_next = word.removeprefix(switches) in ("m", "F", "C", "c", "t")
        if takes_the_next:
            next(words, None)
    return False


def _starts_at(given: list[Command], at: int, wanted: list[Command]) -> bool:
    for step in wanted:
        while step.is_piped and at < len(given) and given[at].is_piped and not _fits(given[at], step):
            at += 1  # another stage of the pipeline, such as `tee`
        if at == len(given) or not _fits(given[at], step) or (step.is_piped and not given[at].is_piped):
            return False
        at += 1
    return True


def _fits(command: Command, step: Command) -> bool:
    """The program, each option anywhere, and the other words in order. More may stand between them."""
    words, shape = command.words, step.words
    if not fnmatchcase(words[0], shape[0]) or ("sudo" in step.before and "sudo" not in command.before):
        return False
    subcommands = [*split_git(words)[1][:1], *split_git(shape)[1][:1]]
    if len(subcommands) == 2 and not _is_like(*subcommands):
        return False  # `git stash push` is no `git push`
    plain = iter(word for word in words[1:] if not word.startswith("-"))
    has_words = all(any(_is_like(word, each) for word in plain) for each in shape[1:] if not each.startswith("-"))
    return has_words and _options(shape) <= _options(words) | _implied_options(words)


def _implied_options(words: list[str]) -> set[str]:
    """`git push origin +main` forces."""
    rest = split_git(words)[1]
    return {"-f"} if rest[:1] == ["push"] and any(each.startswith("+") for each in rest) else set()


def _is_like(word: str, pattern: str) -> bool:
    return word == pattern or ("*" in pattern and fnmatchcase(word.lower(), pattern.lower()))


def _options(words: list[str]) -> set[str]:
    """`-rf` is `-r` and `-f`. `--level=3` is that, and `--level`."""
    found = set()
    for word in words[1 : words.index("--") if "--" in words else None]:
        if word.startswith("--"):
            found |= {word, word.partition("=")[0]}
        elif word.startswith("-") and word[1:].isalnum():
            found |= {f"-{letter}" for letter in word[1:].partition("m")[0] + "m" * ("m" in word)}
    return {_SAME_OPTIONS.get(each, each) for each in found}
