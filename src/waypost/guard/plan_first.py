"""The policy that no source is edited before a person has approved a plan."""

from __future__ import annotations

import os

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, tail
from waypost.base.project import FOLDER, Project


def is_in_force(project: Project) -> bool:
    """A typo elsewhere in the settings does not lift it."""
    if b"require_plan" not in tail(os.path.join(project.root, config.PATH), MEGABYTE).lower():
        return False
    try:
        return bool(config.load(project)["workflow.require_plan"])
    except (Refused, OSError):
        return True


def why_not_yet(project: Project, paths: list[str]) -> str:
    """Empty if an agent may change these paths now. Waypost's own folder and ignored files are not source."""
    source = [path for path in paths if not f"{path}/".startswith((f"{FOLDER}/", ".git/"))]
    if not source or not (reason := _missing_approval(project)):
        return ""
    from waypost.base.git import about_files

    ignored = about_files(project, "check-ignore", "-z", "--stdin", stdin="".join(f"{path}\0" for path in source))()
    held = sorted(set(source) - set(ignored))
    return f"this project needs an approved plan before {held[0][-200:]} may change. {reason}" if held else ""


def _missing_approval(project: Project) -> str:
    from waypost.jobs.approvals import Artefacts, latest_approvals
    from waypost.jobs.store import job_here

    try:
        job = job_here(project, live=True)
        if not job:
            return 'Begin with `waypost loop start spec "TITLE"`.'
        lapses = Artefacts(project, job).lapses(("spec", "plan"))
    except Refused as error:
        return str(error)
    if lapses:
        return f"{lapses[0].cause}. Undo that, or run `waypost loop advance`."
    return "" if "plan" in latest_approvals(job) else "`waypost loop status` has the next step."
