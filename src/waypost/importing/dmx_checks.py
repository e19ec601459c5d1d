"""The checks of a dmx loop that no built-in validator has. Files that `import` wrote call these by name."""

from __future__ import annotations

import json
import subprocess
import sys

from waypost.base.project import FOLDER, Project
from waypost.jobs.documents import parts_of
from waypost.validators import Check, Context

_SHORTEST_APPROACH = 30


def technical_approach(context: Context) -> list[Check]:
    parts = (each for each in parts_of(context.read("spec.md")) if each.title.lower().startswith("technical approach"))
    is_written = len(" ".join(line for each in parts for line in each.lines)) >= _SHORTEST_APPROACH
    return [
        Check("technical approach", is_written, "say how it will be built, under '## Technical approach' in spec.md")
    ]


def memory_updated(context: Context) -> list[Check]:
    is_updated = any(path.startswith(f"{FOLDER}/pages/") for path in context.changed) or bool(
        context.read("learnings.md")
    )
    return [Check("memory updated", is_updated, "update a page, or note what was learned with `waypost loop learn`")]


def from_script(context: Context, script: str, wanted: list[str], goal: str, seconds: int) -> list[Check]:
    """As in dmx, a check that is wanted and not reported has failed. With none wanted, the script's verdict counts."""
    loop_context = {
        "job_id": context.job,
        "task_id": context.job,
        "loop_name": context.loop,
        "branch": Project(str(context.root)).branch(),
        "ticket_ref": context.job,
        "workspace_root": str(context.root),
        "spec_path": str(context.folder / "spec.md"),
        "tasks_path": str(context.folder / "tasks.md"),
        "timeout_seconds": seconds,
    }
    contract = json.dumps({"skill_outputs": {}, "goal_state": goal, "loop_context": loop_context})
    done = subprocess.run(
        [sys.executable, "-Xutf8", script],
        input=contract,
        cwd=context.root,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    try:
        result = json.loads(done.stdout)
        reported = {each["name"]: each for each in result.get("checks", [])}
    except (ValueError, AttributeError, KeyError, TypeError):
        return [Check(script, False, f"it printed no result. {done.stderr[-500:]}")]
    verdicts = {name: reported.get(name, {"message": "it was not reported"}) for name in wanted}
    return [
        Check(name, each.get("pass") is True, str(each.get("message") or result.get("message", "")))
        for name, each in (verdicts or reported | {script: result}).items()
    ]
