"""Something that a change or a tree should not have."""

from __future__ import annotations

from waypost.base.result import Result

CRITICAL, IMPORTANT, NOTE = "critical", "important", "note"


class Finding(Result):
    path: str
    line: int
    rule: str
    severity: str
    """Only a critical one blocks."""
    message: str
    """It never holds a secret's value."""

    def render(self) -> str:
        rule = f" [{self.rule}]" * (self.rule not in self.message)
        return f"{self.path}:{self.line}: {self.severity}: {self.message}{rule}"

    def has_findings(self) -> bool:
        return self.severity == CRITICAL
