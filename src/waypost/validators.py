"""What a validator in `.waypost/validators/NAME.py` imports.

from waypost.validators import Check, Context

def validate(context: Context) -> list[Check]:
    return [Check("changelog", "CHANGELOG.md" in context.changed, "Add a line to CHANGELOG.md")]
"""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from pathlib import Path

from waypost.base.files import read_text
from waypost.base.programs import startable
from waypost.jobs.documents import Spec, Task, spec_in, tasks_in
from waypost.jobs.job import Check

__all__ = ["Check", "Context", "Spec", "Task"]


@dataclass(frozen=True)
class Context:
    root: Path
    job: str
    folder: Path
    """The job's folder."""
    loop: str
    base: str
    """The commit that the job's changes count from. Empty before the first commit."""
    changed: tuple[str, ...]
    """Paths from the root, committed or not, deleted ones included."""

    @property
    def spec(self) -> Spec:
        return spec_in(self.read("spec.md"))

    @property
    def tasks(self) -> list[Task]:
        return tasks_in(self.read("tasks.md"))

    def read(self, name: str) -> str:
        """A file in the job's folder. Empty if it is not there."""
        return read_text(str(self.folder / name), name) if (self.folder / name).exists() else ""

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        """Run a program at the root, with no shell, and keep its output."""
        return subprocess.run(
            startable(command), cwd=self.root, capture_output=True, encoding="utf-8", errors="replace"
        )
