"""The kinds of evidence that a claim can carry. Each is one entry, such as `{"check": "test -f Makefile"}`."""

from __future__ import annotations

import re

from waypost.base.errors import Refused, unknown
from waypost.base.redact import secret_in
from waypost.base.scopes import has_too_many_wildcards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Evidence = dict[str, str]

PATTERNS = ("present", "absent")
COMMANDS = ("check", "test", "command")
DEEP = ("test", "command")
"""They may be slow, so only `verify --deep` runs them."""
RULES = ("regex", "shell", "protect", "requires")
"""Only a guardrail has these."""
WATCHES = (*PATTERNS, *RULES)
TYPES = (*WATCHES, *COMMANDS, "commit", "attested", "ticket")
_LONGEST = 2_000


def type_of(evidence: Evidence) -> str:
    return next(iter(evidence))


def described(evidence: Evidence) -> str:
    return ", ".join(f"{key}: {value}" for key, value in evidence.items())


def commands_in(evidence: list[Evidence]) -> list[str]:
    return [each[type_of(each)] for each in evidence if type_of(each) in COMMANDS]


def checked_evidence(entry: dict[str, Any]) -> Evidence:
    """With its type first."""
    for key in entry.keys() - {*TYPES, "expect"}:
        raise unknown("kind of evidence", key, TYPES)
    types = [key for key in entry if key in TYPES]
    if len(types) != 1 or ("expect" in entry) != (types == ["command"]):
        raise Refused("give one kind of evidence in each entry. `command` and `expect` go together.")
    for key, value in entry.items():
        if not isinstance(value, str) or not value.strip() or len(value) > _LONGEST:
            raise Refused(f"'{key}' must be a text of 1 to {_LONGEST:,} characters.")
        if not value.replace("\n", "").replace("\t", "").isprintable():
            raise Refused(f"'{key}' holds a character that cannot be seen. Remove it.")
    if entry.get("protect", "all").strip().lower() not in ("all", "existing", "true", "yes"):
        raise Refused("'protect' must be 'all', or 'existing' to let new files be added.")
    if has_too_many_wildcards(entry.get("requires", "")):
        raise Refused("'requires' has too many wildcards. Simplify it.")
    if types[0] in ("regex", *PATTERNS):
        from waypost.code.patterns import is_well_formed, regular_expression

        if "regex" in entry:
            regular_expression(entry["regex"])
        elif not is_well_formed(entry[types[0]]):
            raise Refused(f"the brackets of {entry[types[0]]!r} do not pair up. Write whole code, as in eval($$$).")
    is_only_a_hole = types[0] in PATTERNS and re.fullmatch(r"\$+[A-Z]?|\$\$\$\w+", entry[types[0]].strip())
    if is_only_a_hole or entry.get("shell", "").lstrip().startswith("#"):
        raise Refused(f"{entry[types[0]]!r} would fit anything or nothing. Put some code in it.")
    if "commit" in entry and not re.fullmatch(r"[\da-fA-F]{7,64}", entry["commit"].strip()):
        raise Refused("'commit' must be a commit's hash.")
    return {
        key: entry[key].strip().lower() if key == "protect" else entry[key].strip()
        for key in (*types, "expect")
        if key in entry
    }


def new_evidence(entries: list[dict[str, Any]]) -> list[Evidence]:
    evidence = list(map(checked_evidence, entries))
    for each in evidence:
        if secret := secret_in(" ".join(each.values())):
            raise Refused(f"the evidence seems to hold a secret ({secret}), and memory is committed. Leave it out.")
    return evidence
