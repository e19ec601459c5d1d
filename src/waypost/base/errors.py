"""The one error that users are meant to see."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Refused(Exception):
    """Bad input or a forbidden request. The message is one line: the cause, then the way out."""


def unknown(what: str, given: str, known: Iterable[str], *, rest: str = "") -> Refused:
    """Refuse a name, and suggest the one that was probably meant. `rest` says where to look if none is close."""
    from difflib import get_close_matches

    choices = sorted(known)
    close = get_close_matches(given.lower(), choices, n=1)
    advice = (
        f"Did you mean '{close[0]}'?" if close else rest or f"Choose from: {', '.join(choices) or '(there are none)'}."
    )
    return Refused(f"unknown {what} {given[:80]!r}. {advice}")
