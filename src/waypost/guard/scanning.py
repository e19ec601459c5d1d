"""Scanning the working tree, or a part of it."""

from __future__ import annotations

import os
from functools import partial

from waypost.base.budget import counted, paged
from waypost.base.files import MEGABYTE
from waypost.base.git import about_files
from waypost.base.project import FOLDER, Project
from waypost.base.result import Listing
from waypost.base.workers import spread
from waypost.code.sources import read_source
from waypost.code.visible import visible_files
from waypost.guard.findings import CRITICAL, Finding
from waypost.guard.secrets import secrets_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_LARGEST_FILE = 64 * MEGABYTE
_FILES_WORTH_WORKERS = 1_500
_FILES_A_JOB = 20
_MOST_NAMED = 3


class Scanned(Listing):
    files: int = 0
    """How many were read."""

    def render(self) -> str:
        return super().render().replace("Nothing found.", f"Nothing found in {counted(self.files, 'file')}.", 1)


def scan(project: Project, cwd: str, wanted: Sequence[str], limit: int) -> Scanned:
    """Critical findings come first, so that a limit cannot hide them all."""
    from waypost.code.paths import PathFilter
    from waypost.guard.databases import anti_patterns

    visible = sorted(visible_files(project) | _own_files(project))
    paths = PathFilter(project, cwd, wanted)
    covered = list(filter(paths.covers, visible))
    jobs = [covered[at : at + _FILES_A_JOB] for at in range(0, len(covered), _FILES_A_JOB)]
    findings: list[Finding] = []
    skipped: dict[str, str] = {}
    for found, reasons in (spread if len(covered) > _FILES_WORTH_WORKERS else map)(partial(_scan, project.root), jobs):
        findings += found
        skipped |= reasons
    findings += anti_patterns(project, visible, paths)
    findings.sort(key=lambda each: (each.severity != CRITICAL, each.path, each.line))
    warnings = _unread(project, skipped, are_all_named=len(skipped) == len(covered))
    warnings += [
        f"{each} is not scanned: it is ignored, or holds no file that git sees"
        for each in wanted
        if not any(map(PathFilter(project, cwd, [each]).covers, covered))
    ]
    return Scanned(*paged(findings, 0, limit), warnings, len(covered) - len(skipped))


def _own_files(project: Project) -> set[str]:
    """Memory, pages and settings are no part of the code, but they are committed with it."""
    return set(about_files(project, "ls-files", "--cached", "--others", "--exclude-standard", "-z", "--", FOLDER)())


def _scan(root: str, paths: list[str]) -> tuple[list[Finding], dict[str, str]]:
    """The findings, and why each file that was passed over was."""
    findings, skipped = [], {}
    for path in paths:
        source = read_source(root, path, _LARGEST_FILE, with_secrets=True)
        if source.skipped:
            skipped[path] = source.skipped
        else:
            findings += secrets_in(path, source.text)
    return findings, skipped


def _unread(project: Project, skipped: dict[str, str], *, are_all_named: bool) -> list[str]:
    """Pictures, bundles and deleted files are worth a word only if there was nothing else to scan."""
    unread = [
        f"{path}: {why}"
        for path, why in skipped.items()
        if (are_all_named or why.startswith(("over", "unreadable"))) and os.path.lexists(f"{project.root}/{path}")
    ]
    more = ", …" if len(unread) > _MOST_NAMED else ""
    return [f"{counted(len(unread), 'file')} not scanned ({', '.join(unread[:_MOST_NAMED])}{more})"] if unread else []
