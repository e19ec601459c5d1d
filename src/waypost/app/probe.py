"""`app test`: one request, and what is wrong with its reply."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

import httpx2

from waypost.app.client import Client, Reply
from waypost.app.recording import Run, keep
from waypost.app.secrecy import Secrets
from waypost.app.signatures import SERVER_BANNER, SQL_ERRORS, STACK_TRACES, first_of, readable
from waypost.app.target import SAFE_METHODS
from waypost.base.caller import is_for_the_gateway
from waypost.base.errors import Refused, unknown
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.code.routes.findings import METHODS

SEVERITIES = HIGH, MEDIUM, LOW = ("high", "medium", "low")
_VERSION_HEADERS = ("server", "x-powered-by", "x-aspnet-version", "x-aspnetmvc-version", "x-generator")
_MOST_PARAMETERS = 20
_USUAL_PARAMETER = "q"


class Finding(Result):
    severity: str
    rule: str
    message: str

    def render(self) -> str:
        return f"{self.severity:<6}  {self.rule}: {self.message}"

    def has_findings(self) -> bool:
        return self.severity != LOW


class Probed(Run):
    results: Sequence[Finding]
    method: str = ""
    url: str = ""
    status: int = 0
    milliseconds: int = 0
    location: str = ""
    body: str = ""

    def render(self) -> str:
        lines = [f"{self.method} {self.url}  {self.status} in {self.milliseconds} ms"]
        lines += [f"It redirects to {self.location}, which was not followed."] * bool(self.location)
        lines += [f"  > {self.body}"] * bool(self.body)
        return "\n".join(
            [*lines, *([each.render() for each in self.results] or ["No findings."]), *self.closing_lines()]
        )


def checked_method(typed: str, *, xss: bool) -> str:
    method = typed.strip().upper()
    if method not in METHODS:
        raise unknown("method", typed, (each.lower() for each in METHODS))
    if method not in SAFE_METHODS and is_for_the_gateway():
        raise Refused(f"a request in a file may send only {', '.join(SAFE_METHODS)}. Ask the user to send {method}.")
    if xss and method != "GET":
        raise Refused(f"--xss repeats the request, so it goes with GET and not with {method}.")
    return method


def probe(project: Project, author: str, client: Client, method: str, url: httpx2.URL, data: str, xss: bool) -> Probed:
    marker = f"<wp{os.urandom(4).hex()}>"  # an element that no browser knows, so it does nothing
    names = [*url.params.keys()] or [_USUAL_PARAMETER]
    marked = {name: url.copy_set_param(name, marker) for name in names[:_MOST_PARAMETERS] if xss}
    reply, *echoes = replies = client.send([(method, each) for each in (url, *marked.values())], data)
    secrets = client.secrets
    findings = [*_leaks(reply, secrets), *_missing_headers(reply)]
    for name, echo in zip(marked, echoes, strict=True):
        for each in _leaks(echo, secrets):
            if each.severity == HIGH and all(each.rule != known.rule for known in findings):
                findings.append(
                    Finding(HIGH, each.rule, f"with a marker in `{secrets.line(name, 80)}`, {each.message}")
                )
        if marker in echo.body and _is_a_page(echo):
            findings.append(Finding(HIGH, "reflected-xss", f"`{secrets.line(name, 80)}` comes back as unescaped HTML"))
    findings.sort(key=lambda each: SEVERITIES.index(each.severity))
    warnings = [*dict.fromkeys(secrets.line(each.trouble) for each in replies if each.trouble)]
    warnings += [f"only {_MOST_PARAMETERS} parameters were marked"] * (xss and len(names) > _MOST_PARAMETERS)
    probed = Probed(findings, 0, warnings, [], method, secrets.line(str(url), 500), reply.status, reply.milliseconds)
    probed.location = secrets.line(reply.headers.get("location", "")) * (300 <= reply.status < 400)
    probed.body = secrets.line(reply.body) * ("\0" not in reply.body)
    keep(project, author, "test", replies, secrets, probed)
    if not reply.status:
        raise Refused(f"{probed.url} gave no reply ({warnings[0]}). Check the app's log, or raise --timeout.")
    return probed


def _leaks(reply: Reply, secrets: Secrets) -> Iterator[Finding]:
    if reply.status >= 500:
        yield Finding(HIGH, "server-error", f"the app answered {reply.status}")
    text = secrets.masked(readable(secrets.masked(reply.body)))
    for rule, signatures in (("sql-error", SQL_ERRORS), ("stack-trace", STACK_TRACES)):
        if found := first_of(signatures, text):
            name, at = found
            yield Finding(HIGH, rule, f"{name}, in the reply: {secrets.line(text[at : at + 1_000], 120)!r}")
    for header in _VERSION_HEADERS:
        value = reply.headers.get(header, "")
        if re.search(r"\d\.\d|/\d", value) or (value and header != "server"):
            yield Finding(LOW, "version-leak", f"{header}: {secrets.line(value, 120)!r}")
    if reply.status >= 400 and (banner := re.search(SERVER_BANNER, text)):
        yield Finding(LOW, "version-leak", f"the error page names {banner[0]}")


def _missing_headers(reply: Reply) -> Iterator[Finding]:
    """Those about rendering mean nothing for JSON, and a browser ignores HSTS over HTTP."""
    headers, is_page = reply.headers, _is_a_page(reply) and bool(reply.body or reply.method == "HEAD")
    policy = headers.get("content-security-policy", "")
    has_policy = policy or re.search(r"""(?i)http-equiv=["']?content-security-policy["'\s]""", reply.body)
    is_framed = "x-frame-options" not in headers and "frame-ancestors" not in policy.lower()
    for severity, header, is_missing in (
        (
            MEDIUM,
            "Strict-Transport-Security",
            reply.url.scheme == "https" and "strict-transport-security" not in headers,
        ),
        (MEDIUM, "Content-Security-Policy", is_page and not has_policy),
        (MEDIUM, "X-Frame-Options, or frame-ancestors in the policy", is_page and is_framed),
        (LOW, "X-Content-Type-Options: nosniff", "nosniff" not in headers.get("x-content-type-options", "").lower()),
        (LOW, "Referrer-Policy", is_page and "referrer-policy" not in headers),
    ):
        if is_missing:
            yield Finding(severity, "missing-header", header)


def _is_a_page(reply: Reply) -> bool:
    """A browser sniffs a reply that has no type."""
    kind = reply.headers.get("content-type", "text/html").lower()
    return kind.startswith(("text/html", "application/xhtml", "image/svg"))
