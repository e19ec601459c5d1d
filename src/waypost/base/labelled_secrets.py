"""Secrets that have no format of their own, and show only by the name that stands before them."""

from __future__ import annotations

import re

from waypost.base.words import split_words

_CUES = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "dsn", "sig")

_LABELLED = (
    rf"(?i)(?P<name>(?:{'|'.join(_CUES)})[\w.-]{{0,30}}+)[\\\"'`*\]]{{0,4}}+"
    # As in `a: str = `, `a = `, `"a": `, `define("a", `, `<a>`, a Kubernetes variable, `--a ` and "a is ".
    r"(?P<link>: ?(?:str|string) ?=| {0,9}(?:=>|:=|=(?!=)|:(?!:))|(?<=[\"']),|>|\n {0,20}value:"
    r"|(?: for(?: \S{1,40}){1,3}?)? (?:is|was|to):?(?= )|(?= ))"
    r"(?=\*{0,2}(?P<gap>\s{0,9})\\?(?:[\"'`](?P<quoted>[^\"'`\n]{3,500})[\"'`]|[\"']?(?P<bare>[^\s\"'`,;<]{4,200})))"
)
_PASSWORDS = ("password", "passwd", "passphrase", "pwd", "secret")
_KEYS = ("token", "apikey")
_VAGUE = ("pass", "key", "auth", "credential", "credentials", "dsn", "sig", "signature")
_SECRET_KEYS = ("api", "access", "account", "private", "signing", "encryption", "master", "license", "client", "app")
_OPEN_KEYS = ("sort", "partition", "cache", "primary", "foreign", "public", "hash", "idempotency", "row")
_ABOUT_A_SECRET = (
    *("file", "path", "dir", "url", "uri", "name", "id", "type", "length", "count", "limit", "field", "header"),
    *("ttl", "expiry", "stdin", "reset", "policy", "hasher", "model", "method", "mode", "py", "js", "ts", "go"),
)
_NOT_VALUES = (
    *("none", "null", "true", "false", "undefined", "string", "bool", "required", "optional", "passed", "failed"),
    *("option", "flag", "argument", "parameter", "argon2", "sha256", "sha512", "base64", "ed25519", "oauth2"),
)
_REFERENCES = ("${", "$(", "<", "{", "[", "(", "-", "/", "./", "~/", "process.env", "self.", "settings.", "config.")


def has_label(lowered: str) -> bool:
    """A cheap look that spares most hooks the cost of compiling the pattern."""
    lowered = lowered.replace("passed", "")
    return any(cue in lowered for cue in _CUES)


def labelled_spans(text: str) -> list[tuple[int, int]]:
    """Where the secret values are, in order and without overlaps."""
    spans: list[tuple[int, int]] = []
    for match in re.finditer(_LABELLED, text):
        start, end = match.span("quoted" if match["quoted"] else "bare")
        if (not spans or start >= spans[-1][1]) and _is_secret(match, text[start:end], text[end : end + 1]):
            # Only the start of a value is judged, so that one endless word is not reread at every label in it.
            rest = None if match["quoted"] or end - start < 200 else re.compile(r"\S*").match(text, end)
            spans.append((start, rest.end() if rest else end))
    return spans


def _is_secret(match: re.Match[str], value: str, following: str) -> bool:
    before = match.string[max(match.start() - 40, 0) : match.start()]
    stem = before[len(before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")) :]
    name, link = stem + match["name"], match["link"]
    parts = [part.rstrip("0123456789") for part in split_words(name)]
    context = [*before.removesuffix(stem).lower().split()[-1:], *parts]
    if parts[-1] in _ABOUT_A_SECRET or _is_reference(value, name, quoted=bool(match["quoted"])):
        return False
    is_password = any(part.endswith(_PASSWORDS) for part in parts)
    is_key = any(part.endswith(_KEYS) for part in parts) or ("key" in parts and _any_in(_SECRET_KEYS, context))
    is_vague = _any_in(_VAGUE, parts) and not _any_in(_OPEN_KEYS, context)
    is_assigned = ("=" in link or name.startswith("--") or link.endswith((":", ",", ">"))) and "\n" not in match["gap"]
    has_digits = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    if is_password or is_key or (is_vague and is_assigned and (name.isupper() or "pass" in parts)):
        if len(value) >= 6 and (has_digits or any(sign in value for sign in "!@#$%&")) and " " not in value:
            return is_assigned or "/" not in value or len(value) >= 30
        # A plain word is a secret only where it cannot be the start of a sentence.
        stands_alone = "=" in link or name.startswith("--") or bool(match["quoted"]) or following in ("", "\n", "<")
        return is_assigned and stands_alone and (is_password or name.isupper() or len(value) >= 10)
    return is_vague and has_digits and len(value) >= 20 and not any(sign in value[:20] for sign in " :/.")


def _is_reference(value: str, name: str, *, quoted: bool) -> bool:
    """A variable, a placeholder, a call or a small number only speaks of a secret."""
    plain = value.lower().rstrip(".:)")
    is_call = re.match(r"[a-z_][\w.]*[(\[]", value) is not None
    return (
        plain in _NOT_VALUES
        or value.startswith(_REFERENCES)
        or (value[0] == "$" and value.isupper())
        or (plain.isdigit() and len(plain) < 6)
        or (not quoted and (plain == name.lower() or is_call))
    )


def _any_in(wanted: tuple[str, ...], words: list[str]) -> bool:
    return any(word in wanted for word in words)
