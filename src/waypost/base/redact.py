"""Removing secrets from text before it is stored."""

from __future__ import annotations

import os
import re

from waypost.base.budget import clip
from waypost.base.labelled_secrets import has_label, labelled_spans

MASK = "[redacted]"

# Each rule is (cues, pattern); the group that matched is the secret. Compiling every pattern takes longer than a
# hook may run, so a pattern is compiled only when one of its cues occurs in the lower-cased text.
_RULES: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"(?s)(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END[A-Z ]+-----|\Z))"),
    (("akia", "asia"), r"\b(A[KS]IA[A-Z0-9]{16})\b"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b((?:gh[pousr]|github_pat)_\w{20,})"),
    (("sk-", "glpat-", "pypi-", "xai-"), r"\b((?:sk|glpat|pypi|xai)-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,})"),
    (("k_live_", "k_test_", "whsec_"), r"\b((?:[sr]k_(?:live|test)|whsec)_\w{12,})"),
    (("xox", "xapp-"), r"\b((?:xox[a-z]|xapp)-[\w-]{10,})"),
    (("aiza", "ya29.", "gocspx-"), r"\b((?:AIza|ya29\.|GOCSPX-)[\w.-]{20,})"),
    (("npm_", "hf_", "gsk_", "shpat_", "_v1_", "lin_api"), r"\b((?:npm|hf|gsk|shpat|do._v1|lin_api)_[A-Za-z\d]{30,})"),
    (("wpk_",), r"(wpk_[\da-f]{64})"),
    (("sg.",), r"\b(SG\.[\w-]{16,}\.[\w-]{16,})"),
    (("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/\w+/|/api/webhooks/)([\w/-]{16,})"),
    (("@",), r"://(?:[^\s/:@]{0,100}:(?!\$|\d+/)([^\s/]{1,200}|[^\s@]{1,200})|(\w{20,200}))@"),
    (
        ("authorization",),
        r"""(?i)authorization["']?\s{0,9}[:=]\s{0,9}["']?(?:(?:basic|bearer|token) |(?=\S{0,99}\d))([\w.~+/=-]{8,})""",
    ),
    (("bearer ",), r"(?i)\bbearer (?=[\w.~+/=-]{0,200}\d)([\w.~+/=-]{12,})"),
    (("cookie:",), r"""(?i)cookie: ([^\n"'=]{1,100}=[^\n"']+)"""),
    (("--cookie",), r"""--cookie[ =](?:"([^"$\n]+)"|'([^'\n]+)'|([^\s"'$=]{1,100}=\S+))"""),
    (('"cookie"',), r"""(?i)"cookie": ?"([^"=]{1,100}=[^"]+)"""),
    (("curl ",), r""" (?:-u|--user)[ =]?["']?[^\s:]{1,100}:(?!\$)([^\s"']+)"""),
    (("mysql", "mariadb"), r"\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p(?!\$)(\S{3,})"),
    ((" -p ", " -a "), r"\b(?:sshpass|redis-cli|login|mongo\w*)[^\n|;&]{0,200}? -[pa] (?!\$)(\S{6,})"),
    (("-stdin",), r"""\becho ["']?(?!\$)([^\s"']+)["']? ?\|[^\n|]{0,200}?password-stdin"""),
    (("identified by",), r"(?i)identified by '([^']+)'"),
)
_BY_CUE = [(cue, pattern) for cues, pattern in _RULES for cue in cues]
_SHORTEST_RANDOM = 32


def redact(text: str) -> str:
    lowered = text.lower()
    for secret in environment_secrets():
        text = text.replace(secret, MASK)
    for pattern in {pattern: None for cue, pattern in _BY_CUE if cue in lowered}:
        text = re.sub(pattern, _mask_group, text)
    if has_label(lowered):
        pieces: list[str] = []
        at = 0
        for start, end in labelled_spans(text):
            pieces += (text[at:start], MASK)
            at = end
        text = "".join(pieces) + text[at:]
    if any(len(word) >= _SHORTEST_RANDOM and not word.islower() for word in text.split()):
        text = re.sub(rf"[A-Za-z0-9+/_-]{{{_SHORTEST_RANDOM},}}", _mask_if_random, text)
    return text


def holds_secret(text: str) -> bool:
    return redact(text) != text


def secret_in(text: str) -> str:
    """The words that lead up to the first secret, for a refusal to point at. Empty if there is none."""
    redacted = redact(text)
    return "" if redacted == text else " ".join(redacted.partition(MASK)[0][-30:].split()) + f" {MASK}"


def sanitize(text: str, size: int) -> str:
    """Outside text made fit to store: printable, redacted, and no longer than `size`."""
    if len(text) > 4 * size + 4096:
        # Whole words go, so that the cut cannot leave half a secret which no rule knows.
        window = 2 * size + 2048
        head, end = text[:window].rsplit(None, 1)[:-1], text[-window:].split(None, 1)[1:]
        return clip(f"{redact(printable(''.join(head)))}\n[…]\n{redact(printable(''.join(end)))}", size).strip()
    return clip(redact(printable(text)), size).strip()


def printable(text: str) -> str:
    """Without terminal escapes, control characters or lone surrogates."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return re.sub("\x1b\\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text).encode(errors="replace").decode()


def _mask_group(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


def _mask_if_random(match: re.Match[str]) -> str:
    """Random base64 changes between lower case, upper case and digits far more often than any name does."""
    word = match[0]
    kinds = [letter.islower() + 2 * letter.isupper() + 3 * letter.isdigit() for letter in word if letter.isalnum()]
    changes = sum(kinds[at] != kinds[at - 1] for at in range(1, len(kinds)))
    return MASK if len(set(kinds)) == 3 and changes > 0.48 * len(word) else word


_known: list[list[str]] = []


def environment_secrets() -> list[str]:
    """The values of this process's own secret variables, which are recognisable whatever their shape."""
    if not _known:
        endings = ("_KEY", "TOKEN", "SECRET", "PASSWORD", "_PASS", "_PAT")
        values = (os.environ[name] for name in os.environ if name.endswith(endings))
        _known.append([value for value in values if len(value) >= 10 and not value.isalpha() and value[0] != "/"])
    return _known[0]
