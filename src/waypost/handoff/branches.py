"""Whether a task belongs to a branch, through renames and new branches."""

from __future__ import annotations

from waypost.base import git
from waypost.base.project import Project
from waypost.handoff.task import Task


class Branches:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._lineages: dict[str, git.Lineage] = {}

    def is_same(self, branch: str, name_then: str, moment: float) -> bool:
        """Whether `branch` is what was called `name_then` at that moment. A detached HEAD matches any."""
        if not branch or not name_then:
            return True
        lineage = self._lineage(branch)
        if name_then == branch:
            return moment >= lineage.created  # or it was an earlier branch of the same name
        return moment <= lineage.former_names.get(name_then, 0)

    def holds(self, branch: str, task: Task) -> bool:
        return branch in (task.branch, task.visiting) or self.is_same(branch, task.branch, task.updated)

    def carries(self, branch: str, task: Task) -> bool:
        """Whether the branch was made to keep the task's work, which came along uncommitted."""
        if not self._is_newer(branch, task):
            return False
        if task.edited:
            return not git.ask_uncommitted(self._project)().keys().isdisjoint(task.edited)
        return git.head(self._project) == task.base

    def follow(self, task: Task, branch: str, *, settle: bool) -> None:
        """Note where the task's session is now. An older branch is only visited, unless the user says `settle`."""
        if not branch or branch == task.visiting:
            return
        if branch == task.branch or settle or self.holds(branch, task) or self._is_newer(branch, task):
            task.branch, task.visiting = branch, ""
        else:
            task.visiting = branch

    def _is_newer(self, branch: str, task: Task) -> bool:
        return self._lineage(branch).created >= int(task.started)

    def _lineage(self, branch: str) -> git.Lineage:
        if branch not in self._lineages:
            self._lineages[branch] = git.lineage(self._project, branch)
        return self._lineages[branch]
