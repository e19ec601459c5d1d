"""Comparing shell commands, to tell whether a failure was later put right."""

from __future__ import annotations

import re

# When one of these fails, that is an answer ("no match", "no such file") and not broken work.
_LOOKUPS = (
    *("grep ", "rg ", "test ", "[ ", "diff ", "cmp ", "which ", "command -v ", "pgrep ", "git diff ", "git grep "),
    *("ls ", "cat ", "find ", "stat "),
)
_WHOLE_SUITES = (
    "pytest",
    "jest",
    "vitest",
    "vitest run",
    "rspec",
    "phpunit",
    "npm test",
    "cargo test",
    "manage.py test",
)
_VERBOSITY = ("-q", "-qq", "-v", "-vv", "-x", "-s", "--quiet", "--verbose", "--tb=short", "--tb=line")


def same_command(command: str) -> str:
    return command.replace(" 2>&1", "").strip()


def is_lookup(command: str) -> bool:
    return (
        f"{re.sub(r'^cd [^;&]+(?:&&|;) *', '', command)} ".startswith(_LOOKUPS)
        and "&&" not in command.partition("&&")[2]
    )


def settles(passed: str, output: str, failed: str) -> bool:
    """Whether a command that exited with 0 shows that an earlier failure is over."""
    if passed == failed:
        return True
    core, is_filtered = _core(passed)
    if is_filtered and not re.search(r"\b(?:passed|passing|ok|OK|success\w*)\b", output):
        return False  # the filter's exit status says nothing
    earlier, _ = _core(failed)
    return core == earlier or (core.endswith(_WHOLE_SUITES) and earlier.startswith(f"{core} "))


def _core(command: str) -> tuple[str, bool]:
    """The command without what only changes how much it prints."""
    run, *filters = re.split(r"\| ?(?:tail|head|grep|tee)\b|; ?echo\b|\|\| true", command)
    return " ".join(word for word in run.split() if word not in _VERBOSITY), bool(filters)
