"""What a memory's file keeps of the code that it rests on."""

from __future__ import annotations

from zlib import crc32

from waypost.base.record import Record

FINGERPRINT = 6
"""Its length, in hexadecimal digits."""


class Anchor(Record):
    """One definition or section. A statement is kept as its fingerprint, a space and its text."""

    path: str
    symbol: str = ""
    says: list[str] = []
    """The statements that say what the claim says."""
    given: list[str] = []
    """Those that guard them, or supply their values."""
    names: list[str] = []
    """What the claim names that the file had."""
    statements: str = ""
    """The fingerprints of all that it holds, which tell what is new. Empty if there are too many."""
    file: str = ""
    """While the whole file has this checksum, nothing needs to be parsed."""

    def render(self) -> str:
        lines = [f"{self.path}{f' [{self.symbol}]' * bool(self.symbol)}"]
        return "\n".join(lines + [f"    {each[FINGERPRINT + 1 :]}" for each in self.says or self.given])


def checksum(text: str) -> str:
    return f"{crc32(text.encode()):08x}"
