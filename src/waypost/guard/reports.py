"""Findings for a person, for GitHub's annotations, and as SARIF 2.1.0."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from urllib.parse import quote

from waypost import __version__
from waypost.base.budget import counted
from waypost.base.result import Listing
from waypost.guard.findings import CRITICAL, IMPORTANT, NOTE, Finding

FORMATS = ("text", "quiet", "github", "sarif")
_LEVELS = {CRITICAL: "error", IMPORTANT: "warning", NOTE: "note"}


class Checked(Listing):
    results: Sequence[Finding]
    files: int = 0
    format: str = "text"

    def render(self) -> str:
        if self.format == "sarif":
            return json.dumps(_sarif(self.results, self.warnings), indent=1)
        if self.format == "github":
            return "\n".join(
                [
                    *map(_annotation, self.results),
                    *(f"::warning::{_data(each)}" for each in self.warnings),
                    self._summary(),
                ]
            )
        lines = [*(each.render() for each in self.results), *(f"warning: {each}" for each in self.warnings)]
        return "\n".join(lines + [self._summary()] * bool(lines or self.format == "text"))

    def _summary(self) -> str:
        blocking = sum(each.severity == CRITICAL for each in self.results)
        if not self.files:
            return "There is no change to check. Stage one, or use --uncommitted or --base."
        return f"Waypost checked {counted(self.files, 'file')}: {counted(blocking, 'new violation')}."


def _annotation(finding: Finding) -> str:
    level = "notice" if finding.severity == NOTE else _LEVELS[finding.severity]
    file, title = (
        _data(each).replace(":", "%3A").replace(",", "%2C") for each in (finding.path, f"Waypost {finding.rule}")
    )
    return f"::{level} file={file},line={finding.line},title={title}::{_data(finding.message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _sarif(findings: Sequence[Finding], warnings: list[str]) -> object:
    results = [
        {
            "ruleId": each.rule,
            "level": _LEVELS[each.severity],
            "message": {"text": _message(each.message)},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(os.fsencode(each.path))},
                        "region": {"startLine": each.line},
                    }
                }
            ],
        }
        for each in findings
    ]
    driver = {
        "name": "Waypost",
        "version": __version__,
        "rules": [{"id": key} for key in sorted({each.rule for each in findings})],
    }
    notices = [{"level": "warning", "message": {"text": _message(each)}} for each in warnings]
    invocation = {"executionSuccessful": True, "toolExecutionNotifications": notices}
    return {"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}]}


def _message(text: str) -> str:
    """Square brackets would make a link."""
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
