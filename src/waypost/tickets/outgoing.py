"""Checking text before it goes to a tracker, where others can read it."""

from __future__ import annotations

from waypost.base.errors import Refused
from waypost.base.redact import printable, secret_in

_LONGEST_TITLE, _LONGEST_TEXT = 255, 32_000
"""What the strictest tracker, Jira, takes."""


def checked_title(title: str) -> str:
    return checked_text("title", " ".join(title.split()), 1, _LONGEST_TITLE)


def checked_text(what: str, text: str, shortest: int = 0, longest: int = _LONGEST_TEXT) -> str:
    if len(text) > longest:
        raise Refused(f"the {what} is over {longest:,} characters. Shorten it.")
    text = printable(text).strip()
    if len(text) < shortest:
        raise Refused(f"the {what} is empty. Write one.")
    if secret := secret_in(text):
        raise Refused(f"the {what} seems to hold a secret ({secret}), so nothing was sent. Leave the value out.")
    return text
