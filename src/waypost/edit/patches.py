"""A patch, and the three ways to write one: arguments, JSON and a compact line."""

from __future__ import annotations

import json
import re

from waypost.base.errors import Refused, unknown
from waypost.base.record import Record

BEFORE, AFTER, REPLACE, DELETE = MODES = ("before", "after", "replace", "delete")

_MOST_PATCHES = 1_000
_FIELDS = {"file": str, "mode": str, "anchor": str, "symbol": str, "text": str, "line": int}
_ESCAPES = {"n": "\n", "t": "\t", "|": "|", "\\": "\\"}


class Patch(Record):
    file: str = ""
    mode: str = ""
    anchor: str = ""
    symbol: str = ""
    text: str | None = None
    line: int = 0

    def checked(self) -> Patch:
        mode = self.mode.strip().lower()
        if not (self.file and mode):
            raise Refused(f"a patch needs a file and a mode: {', '.join(MODES)}.")
        if mode not in MODES:
            raise unknown("mode", mode, MODES)
        if mode == DELETE and self.text:
            raise Refused("delete takes no text. Leave it out, or use replace.")
        if (mode == REPLACE and self.text is None) or (mode in (BEFORE, AFTER) and not self.text):
            raise Refused(f"{mode} needs a text. Give one.")
        if re.search("[\0\ud800-\udfff]", f"{self.file}{self.text}"):
            raise Refused("the patch holds a NUL or half of a surrogate pair, which is not text. Take it out.")
        anchor, text = (each.replace("\r\n", "\n") for each in (self.anchor, self.text or ""))
        return Patch(self.file, mode, anchor, self.symbol.strip(), text, self.line)


def parse_patches(written: str) -> list[Patch]:
    """A JSON object or list, or compact lines."""
    if re.match(r"\s*(\{|\[\s*[{\]])", written):
        patches = _from_json(written)
    else:
        patches = [_from_line(line.removesuffix("\r")) for line in written.split("\n") if line.strip()]
    if not 0 < len(patches) <= _MOST_PATCHES:
        raise Refused(f"give from 1 to {_MOST_PATCHES:,} patches at a time.")
    return patches


def _from_json(written: str) -> list[Patch]:
    try:
        parsed = json.loads(written)
    except (ValueError, RecursionError) as error:
        raise Refused(f"the patch is not valid JSON ({error}). Fix that, then try again.") from None
    patches = []
    for fields in parsed if isinstance(parsed, list) else [parsed]:
        if not isinstance(fields, dict):
            raise Refused(f"each patch must be an object, with keys from: {', '.join(_FIELDS)}.")
        for key, value in fields.items():
            if key not in _FIELDS:
                raise unknown("key", key, _FIELDS)
            if value is not None and type(value) is not _FIELDS[key]:
                raise Refused(f"'{key}' must be {'a whole number' if key == 'line' else 'text'}.")
        patches.append(Patch(**{key: value for key, value in fields.items() if value is not None}))
    return patches


def _from_line(line: str) -> Patch:
    fields = [re.sub(r"\\([nt|\\])", lambda found: _ESCAPES[found[1]], each) for each in _fields_of(line)]
    if len(fields) > 4:
        raise Refused("a compact line has four fields, file|mode|anchor|text. Write a bar inside one as \\|.")
    if len(fields) < 3:
        raise Refused(f"give a mode after the file ({', '.join(MODES)}), or a whole patch as file|mode|anchor|text.")
    _, mode, anchor, *text = fields
    patch = Patch(line.partition("|")[0].strip(), mode, anchor, text=text[0] if text else None)
    if found := re.fullmatch(r"symbol:(\S+)", anchor):
        patch.anchor, patch.symbol = "", found[1]
    return patch


def _fields_of(line: str) -> list[str]:
    return re.findall(r"(?:^|\|)((?:\\.?|[^\\|])*+)", line)
