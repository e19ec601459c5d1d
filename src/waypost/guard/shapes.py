"""Matching commands against a guardrail's shape, and against what only a person may do."""

from __future__ import annotations

from fnmatch import fnmatchcase

from waypost.guard.shell import Command, commands_in

_SAME_OPTIONS = {"--force": "-f", "--recursive": "-r", "-R": "-r"}
_FOR_A_PERSON = ("review approve", "review reject", "trust", "allow", "uninstall", "loop approve", "loop reject")
_HARMLESS = frozenset({"-h", "--help", "--dry-run"})
_AGENT_MARKERS = ("CLAUDECODE", "CODEX_", "GEMINI_CLI", "COPILOT_", "OPENCODE", "CURSOR_", "AI_AGENT")


def has_shape(commands: list[Command], shape: str) -> bool:
    """A shape of several commands, such as `curl | sh`, needs them one after another."""
    wanted = [each.words for each in commands_in(shape, "/") if each.words]
    given = [each.words for each in commands if each.words]
    runs = (given[at : at + len(wanted)] for at in range(len(given) - len(wanted) + 1))
    return bool(wanted) and any(all(map(_fits, run, wanted)) for run in runs)


def why_for_a_person(commands: list[Command]) -> str:
    """Empty if none of them passes a person's gate, poses as a person or skips the commit hook."""
    settings = [
        word for each in commands for word in each.before + each.words * (each.words[:1] in (["export"], ["unset"]))
    ]
    ours = [[word for word in each.words[1:] if word != "--json"] for each in commands if each.words[:1] == ["waypost"]]
    hides = any(word.startswith(_AGENT_MARKERS) for word in settings) or {"env", "-i"} <= set(settings)
    if any(word.startswith("WAYPOST_CALLER=") for word in settings) or (ours and hides):
        return "That would pose as a person to Waypost."
    for words in (each for each in ours if _HARMLESS.isdisjoint(each)):
        if any(words[: len(name.split())] == name.split() for name in _FOR_A_PERSON):
            return f"Only a person may run `waypost {' '.join(words[:2])}`."
    for words in (each.words for each in commands if each.words[:1] == ["git"] and "commit" in each.words[:6]):
        if not {"-n", "--no-verify"}.isdisjoint(_options(words)) or any(
            "core.hookspath=" in each.lower() for each in words[:5]
        ):
            return "That would skip the commit hook, which enforces the team's guardrails."
    return ""


def _fits(words: list[str], shape: list[str]) -> bool:
    """The program, each option anywhere, and the other words in order. More may stand between them."""
    plain = iter(word for word in words[1:] if not word.startswith("-"))
    has_words = all(any(_is_like(word, each) for word in plain) for each in shape[1:] if not each.startswith("-"))
    return fnmatchcase(words[0], shape[0]) and has_words and _options(shape) <= _options(words)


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
