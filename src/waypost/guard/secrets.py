"""Secrets in a file, and those that a change adds. No finding holds any part of a value."""

from __future__ import annotations

from waypost.base.project import Project
from waypost.code import roles
from waypost.code.sources import as_source
from waypost.guard.change import Change
from waypost.guard.findings import CRITICAL, IMPORTANT, Finding
from waypost.guard.secret_catalog import catalogued_secrets
from waypost.guard.secret_shapes import shaped_secrets
from waypost.guard.secret_values import Secret, may_hold_a_key
from waypost.guard.suppression import Suppressions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PREFIX = "secret/"
"""The start of every secret rule's name."""
_ILLUSTRATIONS = (roles.TEST, roles.EXAMPLE, roles.DOCS, roles.COPY, roles.HISTORY)
_SAMPLE_ENDINGS = (".example", ".sample", ".template")


def secrets_in(path: str, text: str) -> list[Finding]:
    return [finding for finding, _ in _found(path, text, with_catalog=True)]


def first_secret(path: str, text: str) -> Finding | None:
    """For text that is about to leave the machine. The catalog is loaded only if it could find something."""
    return next((finding for finding, _ in _found(path, text, with_catalog=may_hold_a_key(text))), None)


def new_secrets(project: Project, changes: list[Change]) -> list[Finding]:
    """A value that any of the files held before has only moved."""
    before = "\n".join(change.before or "" for change in changes)
    old_lines = set(before.split("\n"))
    findings = []
    for change in changes:
        after = change.after or ""
        added = "\n".join(line for line in after.split("\n") if line not in old_lines)
        if added and not as_source(change.path, after.encode(errors="replace")).skipped:
            # Loading the catalog takes most of a check's time. The whole file is scanned, as rules look at context.
            for finding, value in _found(change.path, after, with_catalog=may_hold_a_key(added)):
                if any(part not in before for part in value.split()):
                    findings.append(finding)
    return findings


def _found(path: str, text: str, *, with_catalog: bool) -> Iterator[tuple[Finding, str]]:
    """Each finding with its value, in order. Where rules overlap, the surest one speaks."""
    content = text.encode(errors="replace")
    secrets = [*(catalogued_secrets(path, content) if with_catalog else ()), *shaped_secrets(path, content)]
    if not secrets:
        return
    suppressions = Suppressions(text)
    line, counted_to = 1, 0
    for secret in _without_overlaps(secrets):
        line += content.count(b"\n", counted_to, secret.start)
        counted_to = secret.start
        if not suppressions.cover(line):
            yield _finding(path, line, secret), content[secret.start : secret.end].decode(errors="replace")


def _without_overlaps(secrets: list[Secret]) -> list[Secret]:
    kept: list[Secret] = []
    for secret in sorted(secrets, key=lambda each: each.start):
        if not kept or secret.start >= kept[-1].end:
            kept.append(secret)
        elif secret.is_certain and not kept[-1].is_certain:
            kept[-1] = secret
    return kept


def _finding(path: str, line: int, secret: Secret) -> Finding:
    is_illustration = roles.role_of(path) in _ILLUSTRATIONS or path.endswith(_SAMPLE_ENDINGS)
    if secret.is_certain or not is_illustration:
        message = "a secret is written here. Read it from the environment, and replace it if it was ever shared"
        return Finding(path, line, PREFIX + secret.rule, CRITICAL, message)
    message = "this looks like a secret. If it is made up, mark the line `waypost-ignore`"
    return Finding(path, line, PREFIX + secret.rule, IMPORTANT, message)
