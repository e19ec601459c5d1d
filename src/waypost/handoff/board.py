"""The project's tasks: which one each event belongs to, and which one "continue" means."""

from __future__ import annotations

import json
import os

from waypost.base import db, git
from waypost.base.errors import Refused
from waypost.base.record import Record
from waypost.clients.events import Event
from waypost.handoff import prompts
from waypost.handoff.task import STOPPED, Task
from waypost.journal.store import Journal

_CONSIDERED = 20
_SAME_SITTING = 30 * 60


class Session(Record):
    id: str
    client: str
    worktree: str
    task: str = ""
    transcript: str = ""
    hooked_since: float = 0
    """From this moment on, hooks recorded the session, and its transcript has nothing to add."""
    updated: float = 0


class Board:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.project = journal.project
        self._tasks: dict[str, Task] = {}
        self._lineages: dict[str, git.Lineage] = {}

    def fold(self) -> None:
        """Apply the events that arrived since last time, so that reading a task never rereads history."""
        journal = self.journal
        if (db.value(journal.db, "SELECT max(id) FROM events") or 0) <= journal.mark("folded"):
            return
        with journal.db:
            self._tasks.clear()  # another process may have folded while this one waited for the lock
            sessions: dict[str, Session] = {}
            touched: dict[str, Task] = {}
            fresh = journal.events("WHERE id > ?", journal.mark("folded"))
            for _, event in sorted(fresh, key=lambda numbered: numbered[1].at):
                session = sessions.get(event.session) or self.session(event.session)
                session = sessions[event.session] = session or Session(event.session, event.client, event.worktree)
                if event.kind == "prompt":
                    self._save(touched, {})  # choosing a task looks at the stored ones
                if task := self._assign(session, event):
                    task.apply(event)
                    touched[task.id] = task
            self._save(touched, sessions)
            if fresh:
                journal.set_mark("folded", max(number for number, _ in fresh))

    def session(self, name: str) -> Session | None:
        found = db.rows(self.journal.db, "SELECT * FROM sessions WHERE id = ?", name)
        return Session(*found[0]) if found else None

    def latest_session(self, client: str, since: float) -> Session | None:
        query = "SELECT * FROM sessions WHERE updated > ? AND client = ? AND worktree = ? AND hooked_since"
        found = db.rows(self.journal.db, f"{query} ORDER BY updated DESC LIMIT 1", since, client, self.project.worktree)
        return Session(*found[0]) if found else None

    def task_of(self, name: str) -> Task | None:
        """The task that a session is working on."""
        session = self.session(name)
        return self._task(session.task) if session else None

    def named(self, name: str) -> Task | None:
        """The task with this id, or with a session of this id. A unique start of either will do."""
        query = """
            SELECT id FROM tasks WHERE substr(id, 1, length(?1)) = ?1
            UNION SELECT task FROM sessions WHERE task != '' AND lower(substr(id, 1, length(?1))) = ?1
        """
        found = db.rows(self.journal.db, query, name.strip().lower())
        if len(found) > 1:
            raise Refused(f"{name!r} could mean the tasks {', '.join(row[0] for row in found[:8])}. Give one of those.")
        return self._task(found[0][0]) if found else None

    def ids_on_branch(self, worktree: str, branch: str) -> list[str]:
        """A branch's tasks, the newest first. With a detached HEAD, the worktree's."""
        query = "SELECT id, branch, updated FROM tasks WHERE worktree = ? ORDER BY updated DESC"
        found = db.rows(self.journal.db, query, worktree)
        return [key for key, name, updated in found if self._is_same_branch(branch, name, updated)]

    def on_branch(self, worktree: str, branch: str) -> list[Task]:
        return [task for key in self.ids_on_branch(worktree, branch)[:_CONSIDERED] if (task := self._task(key))]

    def here(self) -> list[Task]:
        return self.on_branch(self.project.worktree, self.project.branch())

    def continued_by(self, prompt: str, current: Task | None, worktree: str, branch: str) -> Task | None:
        """The task that this prompt asks to carry on with, if it asks that."""
        added = prompts.continuation(prompt)
        if added is None:
            return None
        for word in added[:2]:
            if len(word) >= 6 and (named := self._named_if_unique(word)):
                return named
        if current and current.summary is None and not current.is_only_a_question():
            return current
        return likeliest(self.on_branch(worktree, branch)) or (current if current and current.summary is None else None)

    def _assign(self, session: Session, event: Event) -> Task | None:
        session.updated, session.worktree = max(session.updated, event.at), event.worktree
        session.transcript = event.data.get("transcript") or session.transcript
        if event.source == "hook" and event.kind != "shown":
            session.hooked_since = session.hooked_since or event.at
        current = self._task(session.task)
        task: Task | None
        if "task" in event.data or "new" in event.data:
            task = self._task(event.data.get("task", "")) or self._new(event)
        elif event.kind == "prompt":
            event.text = prompts.own_words(event.text)
            if not event.text:
                return None
            task = self._prompted(event, current)
        elif event.kind in ("start", "shown") or (current and current.summary is not None):
            return None
        else:
            task = current or (self._new(event) if event.kind in ("edit", "plan") else None)
        session.task = task.id if task else session.task
        return task

    def _prompted(self, event: Event, current: Task | None) -> Task | None:
        if continued := self.continued_by(event.text, current, event.worktree, event.branch):
            continued.summary = None
            return continued
        if current and current.summary is None and not self._has_left(current, event.branch):
            return current
        return None if prompts.continuation(event.text) == [] or prompts.says_nothing(event.text) else self._new(event)

    def _has_left(self, task: Task, branch: str) -> bool:
        """Whether the user moved to another line of work. A task follows a rename, or a branch made for it."""
        if self._is_same_branch(branch, task.branch, task.updated):
            return False
        return self._lineage(branch).created < int(task.started)

    def _is_same_branch(self, branch: str, name_then: str, moment: float) -> bool:
        if not branch or not name_then:
            return True
        lineage = self._lineage(branch)
        if name_then == branch:
            return moment >= lineage.created  # or it was an earlier branch of the same name
        return moment <= lineage.former_names.get(name_then, 0)

    def _lineage(self, branch: str) -> git.Lineage:
        if branch not in self._lineages:
            self._lineages[branch] = git.lineage(self.project, branch)
        return self._lineages[branch]

    def _named_if_unique(self, word: str) -> Task | None:
        try:
            return self.named(word)
        except Refused:
            return None

    def _new(self, event: Event) -> Task:
        from hashlib import blake2s

        # Derived, not random, so that a read-only caller's copy of the journal gives the same id.
        key = blake2s(os.fsencode(f"{event.session} {event.at}"), digest_size=4).hexdigest()
        task = self._tasks[key] = Task(key, event.worktree, event.branch, event.at, base=event.data.get("head", ""))
        return task

    def _task(self, key: str) -> Task | None:
        if key not in self._tasks and (state := db.value(self.journal.db, "SELECT state FROM tasks WHERE id = ?", key)):
            self._tasks[key] = Task(**json.loads(state))
        return self._tasks.get(key)

    def _save(self, tasks: dict[str, Task], sessions: dict[str, Session]) -> None:
        self.journal.db.executemany(
            "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?)",
            [(task.id, task.worktree, task.branch, task.updated, json.dumps(vars(task))) for task in tasks.values()],
        )
        self.journal.db.executemany(
            "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)",
            [[getattr(session, name) for name in Session._fields] for session in sessions.values()],
        )
        tasks.clear()


def likeliest(tasks: list[Task]) -> Task | None:
    """Of a branch's tasks, the newest first, the open one that the user most likely wants back."""
    still_open = [task for task in tasks if task.summary is None]
    work = [task for task in still_open if not task.is_only_a_question()] or still_open
    if not work:
        return None
    # Beside a session that may well be alive, one that is known to have been cut short needs the help.
    latest = work[0]
    parallel = (task for task in work if task.updated > max(latest.started, latest.updated - _SAME_SITTING))
    return next((task for task in parallel if task.ending not in ("", STOPPED)), latest)
