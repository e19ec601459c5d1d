"""Secrets that the catalog lets through: lone or unusual tokens, passwords in URLs, values after a telling name."""

from __future__ import annotations

import re
from functools import cache

import re2  # type: ignore[import-untyped]

from waypost.base.labelled_secrets import labelled_spans
from waypost.base.syntax import language_of
from waypost.guard.secret_values import Secret, is_placeholder, is_random, is_sealed, is_strong_password

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# The catalog wants today's exact length, and for some of these an account's name nearby.
_TOKENS = {
    "aws-access-token": r"A[KS]IA[A-Z\d]{16}\b",
    "azure-storage-account-key": r"AccountKey=[A-Za-z\d+/]{86}==",
    "azure-ad-client-secret": r"[\w~.]{3}\dQ~[\w~.-]{31,34}",
    "discord-webhook-url": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{60,}",
    "discord-bot-token": r"[MNO][A-Za-z\d]{23,25}\.[\w-]{6}\.[\w-]{27,38}",
    "slack-webhook-url": r"hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "telegram-bot-api-token": r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    "api-token": r"(?:sk-(?:proj|ant|svcacct|admin|lf|or)-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_"
    r"|glpat-|xox[abprs]-|GOCSPX-|ya29\.|pypi-AgE|sb_secret_|pscale_tkn_|mdb_sa_sk_|AKCp)[\w-]{20,}"
    r"|(?:sk-|hf_|npm_)[A-Za-z\d]{32,}",
}
_URL = r"""://([^\s/:@"'`]*):([^\s/"'`{]+)@([\w.-]+)"""
# Values that show by what stands just before them. The last is how most providers now spell their tokens.
_EMBEDDED = {
    "authorization-header": r"\b(?:Bearer|Basic|Token|token) ([\w.~+/-]{20,}=*)",
    "connection-password": r"""[;?&] ?(?i:password|pwd)=([^\s;&"'`]+)""",
    "url-key": r"[?&](?i:api_?key|access_token|client_secret)=([\w.-]{20,})",
    "prefixed-token": r"""["'=]((?:[a-z]{2,8}[_-]){1,2}(?:[A-Za-z\d]{4,20}[_-])?[A-Za-z\d]{24,})(?:["'\n]|$)""",
}
_LABEL = r"""(?i:pass|pwd|secret|token|key|credential|auth)[\w.-]*["'\]]* *(?:: ?\w+ *)?[:=,>][^\n]*\d"""
_LABEL += r"""|(?i:passw(?:or)?d|secret|token|api_?key)["']? *[:=] *(?:["'][^\s"']{12}|[A-Za-z]{16})"""
_UNREACHABLE = r"(?i)^[^.]*$|^127\.|^0\.0\.0\.0$|(?:^|\.)(?:example(?:\.\w+)?|test|invalid|localhost|docker\.internal)$"
_STOCK_PASSWORD = r"(?i)(?:my|the|db|some)?[_-]?(?:p[a@]ss(?:w[o0]r?d)?|pwd?|secret|token|test|bar|x-oauth-basic)\d*!?"
_IS_SET_TO = r"""[\s\\"'`\]]*[:=,>]\W*(?:str(?:ing)?\W*)?$"""
_PASSWORD_NAME = rf"(?i)(?:pass(?:w(?:or)?d|phrase)?|pwd|secret)(?:_\w+|\d)?{_IS_SET_TO}"
_KEY_NAME = (
    r"(?i)(?:secret\w*|token|credentials?|auth|(?:api|access|account|private|signing|encryption|master|app|auth|admin"
    rf"|service|license|subscription)[_.-]?key\w*|(?-i:[A-Z]_KEY)){_IS_SET_TO}"
)
_OPEN_NAME = r"(?i)(?:public|publishable|csrf|xsrf|page|next|continuation|sync|site)\w*[\W_]*$"
_SHORTEST_KEY = 16
_LONGEST_LINE = 5_000


def shaped_secrets(path: str, content: bytes) -> Iterator[Secret]:
    """RE2 picks out the few lines that are worth judging."""
    for match in _suspect_lines().finditer(content):
        start = content.rfind(b"\n", 0, match.start()) + 1
        # Read as Latin-1, a line has one character for each byte, so offsets carry over.
        line = content[start : match.end()].decode("latin-1")
        labelled = _labelled(line, is_code=_quotes_its_strings(path)) if len(line) < _LONGEST_LINE else ()
        for each in (*_tokens(line), *_url_passwords(line), *_embedded(line), *labelled):
            yield Secret(start + each.start, start + each.end, each.rule, each.is_certain)


@cache
def _suspect_lines() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(
        rf"(?:{'|'.join([*_TOKENS.values(), *_EMBEDDED.values(), _URL, _LABEL])})[^\n]*".encode(), options
    )


def _tokens(line: str) -> Iterator[Secret]:
    for rule, pattern in _TOKENS.items():
        for match in re.finditer(rf"(?<![A-Za-z\d]){pattern}", line):
            if not is_placeholder(match[0]) and (is_random(match[0]) or match[0].isupper()):
                yield Secret(*match.span(), rule, True)


def _url_passwords(line: str) -> Iterator[Secret]:
    for match in re.finditer(_URL, line):
        user, password, host = match.groups()
        if is_placeholder(password) or password == user or re.fullmatch(_STOCK_PASSWORD, password):
            continue
        if is_strong_password(password) or (len(password) >= 6 and not re.search(_UNREACHABLE, host)):
            yield Secret(*match.span(2), "url-password", False)


def _embedded(line: str) -> Iterator[Secret]:
    for rule, pattern in _EMBEDDED.items():
        is_secret = {"connection-password": is_strong_password, "prefixed-token": _is_token}.get(rule, is_random)
        for match in re.finditer(pattern, line):
            if is_secret(match[1]) and not is_placeholder(match[1]):
                yield Secret(*match.span(1), rule, False)


def _is_token(value: str) -> bool:
    """Ids of objects are spelt alike, but are shorter or in one letter case. `pk` marks a publishable key."""
    prefix, body = re.split("[_-]", value, maxsplit=1)
    return prefix not in ("pk", "pub") and len(body) >= 32 and not body.islower() and is_random(body)


def _labelled(line: str, *, is_code: bool) -> Iterator[Secret]:
    """What the redactor would mask, held to a stricter test: masking too much is harmless, and blocking is not."""
    line = re.sub(r"""\b[bru](?=["'])""", " ", line)  # as in Python's b"..."
    for start, end in labelled_spans(line):
        lead, value = line[max(start - 80, 0) : start], line[start:end]
        is_literal = lead.endswith(('"', "'", "`")) or not (is_code or re.search(r"[(\[{]", value))
        if not is_literal or not re.fullmatch(r"[!-~]+", value) or "://" in value or re.search(_OPEN_NAME, lead):
            continue
        if is_placeholder(value) or is_sealed(value) or re.fullmatch(_STOCK_PASSWORD, value):
            continue
        if re.search(_KEY_NAME, lead) and len(value) >= _SHORTEST_KEY and is_random(value):
            yield Secret(start, end, "generic-key", False)
        elif re.search(_PASSWORD_NAME, lead) and is_strong_password(value):
            yield Secret(start, end, "generic-password", False)


def _quotes_its_strings(path: str) -> bool:
    return language_of(path) not in ("", "bash", "markdown")
