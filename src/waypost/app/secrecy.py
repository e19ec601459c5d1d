"""Keeping cookies, tokens and passwords out of what is shown and stored, even where the app repeats them."""

from __future__ import annotations

import html
import json
import re
from itertools import islice
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from waypost.base.budget import one_line
from waypost.base.redact import MASK, sanitize

_SHORTEST_COOKIE = 6
"""Masking `1` or `dark` wherever it stands would garble the text."""
_IN_A_QUERY = re.compile(
    r"(?i)([?&#;](?:[\w.-]{0,40}(?:token|secret|password|session|sessionid|key|signature)|sid|sig|code|auth|jwt|pwd)=)"
    r"""[^&#\s"'<>)]+"""
)
_NAMED = r"(?:[\w-]{0,40}(?:token|secret|passw(?:or)?d|session(?:_?id)?)|pw|pwd|pass|pin|otp|sid|jwt)"
_IN_A_BODY = re.compile(rf'(?i)"{_NAMED}"\s*:\s*"([^"]{{6,4000}})"|(?:^|&){_NAMED}=([^&\s]{{6,4000}})')
_MOST_FIELDS = 50


class Secrets:
    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def add(self, value: str) -> None:
        escaped = (
            quote(value, safe=""),
            quote_plus(value),
            unquote(value),
            html.escape(value),
            json.dumps(value)[1:-1],
        )
        self._spellings.update(filter(None, (value, *escaped)))

    def add_cookies(self, header: str) -> None:
        for pair in map(str.strip, header.split(";")):
            value = pair.split("=", 1)[-1].strip('"')
            is_telling = len(value) >= _SHORTEST_COOKIE and not re.fullmatch(r"(?:/[a-z-]+)+/?", unquote(value))
            self.add(value if is_telling else pair * bool(value and value != pair))

    def add_fields(self, body: str) -> None:
        """Those of a form or of JSON that are named as secrets are."""
        for found in islice(_IN_A_BODY.finditer(body), _MOST_FIELDS):
            self.add(found[1] or unquote_plus(found[2]))

    def masked(self, text: str) -> str:
        for secret in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(secret, MASK)
        return text

    def clean(self, text: str, size: int) -> str:
        text = _IN_A_QUERY.sub(rf"\1{MASK}", self.masked(text))
        if len(text) > size:  # a cut takes whole words, and minified JSON or HTML is one word
            text = text.replace(',"', ', "').replace("},{", "}, {").replace("><", "> <")
        return sanitize(text, size)

    def line(self, text: str, size: int = 300) -> str:
        return one_line(self.clean(text, 2 * size), size)
