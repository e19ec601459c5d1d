"""Telling a value that could open something from a name, a sample or a blank to fill in."""

from __future__ import annotations

import re

from waypost.base.record import Record

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_PLACEHOLDER = (
    r"(?i)example|sample|dummy|placeholder|redacted|change[_-]?(?:me|it|this)|replace[_-]?(?:me|this|with)|x{5}|\*{3}"
    r"|(?<![a-z\d])(?:your|fake|insert|todo)[_-]|\.\.\.|…|0{8}|12345678|abcdefg|^<.*>$|^\[.*\]$|[$#]\{\w|\{\{|^\{\w*\}$"
    r"|^%(?:\(\w+\))?s$|^\$\(?(?-i:[A-Z_]+\d*|[a-z_]+)\)?$"
)
_PASSWORD_HASH = r"\$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$|^(?:pbkdf2|scrypt|sha\d+|md5)\w*[$:]"
_ENCRYPTED = r"^(?:EJ\[|ENC[\[(]|encrypted:|vault:v\d|\{cipher\})"
_SHORTEST_WORD = 8


class Secret(Record):
    start: int
    end: int
    """Offsets into the text's UTF-8."""
    rule: str
    is_certain: bool
    """Whether its own form shows what it is. Tests and docs are full of the other kinds, made up."""


def is_placeholder(value: str) -> bool:
    return re.search(_PLACEHOLDER, value) is not None


def is_sealed(value: str) -> bool:
    """Hashed, or encrypted by a tool such as SOPS, ejson or dotenvx so that it can be committed."""
    return re.search(f"{_PASSWORD_HASH}|{_ENCRYPTED}", value) is not None


def is_random(value: str) -> bool:
    """Made by a machine: its characters are varied, and digits are strewn through it or little of it is words."""
    pieces = re.findall(_PIECE, value)
    length = sum(map(len, pieces))
    numbers = sum(map(str.isdigit, pieces))
    if length < _SHORTEST_WORD or numbers == len(pieces) or len(set(value)) < min(length // 2, 10):
        return False
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    is_one_case = value.islower() or value.isupper()
    if is_one_case and len(re.findall(r"[_.:/-]", value)) >= len(pieces) / 2 and in_words:
        return False  # such as `aws_s3_kms_v2`
    is_choppy = numbers >= 3 or 20 <= length < 3.2 * len(pieces)
    return in_words < length * (0.8 if is_choppy else 0.5)


def is_strong_password(value: str) -> bool:
    """Random, or what a person makes up when a form asks for digits, capitals and signs."""
    kinds = sum(re.search(kind, value) is not None for kind in ("[a-z]", "[A-Z]", r"[!@#$%^&*+?~]"))
    is_mixed = kinds >= 2 and re.search(r"\d|[!@#$%^&*]\w+[!@#$%^&*]", value) is not None
    return len(value) >= _SHORTEST_WORD and (is_mixed or (len(value) >= 12 and is_random(value)))


def may_hold_a_key(text: str) -> bool:
    """False for most lines of code, which then need no look at the catalog of rules."""
    words = re.findall(rf"[A-Za-z\d+/_-]{{{_SHORTEST_WORD},}}", text)
    return any(is_random(word) or (is_strong_password(word) and "_" not in word) for word in set(words))


def _is_word(piece: str) -> bool:
    letters = piece.lower()
    has_vowels = 5 * sum(map(letters.count, "aeiouy")) >= len(letters) >= 3
    return has_vowels and not re.search(r"[^aeiouy]{5}|q[^ul]|[^aeiouybdn]j|[^aeiouy][xz]|[jvz][^aeiouyz]", letters)
