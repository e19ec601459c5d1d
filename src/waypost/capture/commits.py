"""`mine commits`: reading the history, and asking whether what it taught still applies."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator

from waypost.base.budget import counted
from waypost.base.clock import DAY
from waypost.base.errors import Refused
from waypost.base.git import git, head
from waypost.base.project import FOLDER, Project
from waypost.capture.candidate import Candidate, merits_of
from waypost.capture.funnel import Mined
from waypost.capture.ledger import Ledger
from waypost.capture.messages import Commit, failed_approach, lesson_of
from waypost.capture.quirks import Quirks
from waypost.capture.ticket_context import explain_the_best, lesson_in, tickets_of
from waypost.code.roles import COPY, DOCS, HISTORY, SOURCE, role_of
from waypost.code.sources import read_source
from waypost.code.visible import visible_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from waypost.tickets.desk import Desk
    from waypost.tickets.ticket import Ticket

MINER = "commits"
_BATCH = 1_000
_RECENT, _SHORT_HISTORY = 5, 100
"""Among many commits only the best are worth a reviewer's time. Among few, each that gives a cause is."""
_WORTH_A_DIFF = 0.45
_FOCUSED, _MOST_PATHS = 8, 3
_YEAR = 365 * DAY
_SHOW = (
    "-c",
    "core.quotePath=false",
    "log",
    "--no-walk=unsorted",
    "--stdin",
    "--no-show-signature",
    "--encoding=UTF-8",
)


def read_commits(
    ledger: Ledger, last: int, progress: Callable[[int, int], None], desk: Desk | None = None
) -> tuple[Mined, list[str]]:
    """It also gives the commits that it looked at."""
    project, mined = ledger.project, Mined([])
    if not head(project):
        raise Refused("there is no commit to mine here. `waypost mine repo` reads the files.")
    if git(project, "rev-parse", "--is-shallow-repository").strip() == "true":
        mined.warnings.append("this is a shallow clone. After `git fetch --unshallow`, the next run reads the rest")
    wanted = git(project, "rev-list", "--no-merges", f"--max-count={last}", "HEAD", "--").split()
    read = ledger.versions(MINER)
    unread = [each for each in wanted if each not in read]
    history = _History(project, wanted if len(wanted) <= _SHORT_HISTORY else wanted[:_RECENT])
    for at in range(0, len(unread), _BATCH):
        commits = list(_commits(project, unread[at : at + _BATCH]))
        found = history.candidates_from(commits, tickets_of(desk, commits, ask=at == 0) if desk else {})
        with ledger.db:
            for commit in commits:
                ledger.take(MINER, commit.hash, "", [found[commit.hash]] if commit.hash in found else [])
                for undone in (each for each in commit.reverts if each in read):
                    ledger.take(MINER, undone, "", [])
        progress(at + len(commits), len(unread))
    if desk:
        explain_the_best(ledger, MINER, desk)
        mined.warnings += desk.warnings
    mined.read = counted(len(unread), "new commit")
    return mined, wanted


class _History:
    """It is given the commits from the newest to the oldest, and so knows what became of each."""

    def __init__(self, project: Project, recent: list[str]) -> None:
        self._project, self._recent = project, set(recent)
        self._latest = int(git(project, "log", "-1", "--no-show-signature", "--format=%ct").strip() or time.time())
        self._quirks = Quirks(project, visible_files(project))
        self._undone: set[str] = set()
        self._later_subjects: set[str] = set()

    def candidates_from(self, commits: list[Commit], tickets: dict[str, Ticket]) -> dict[str, Candidate]:
        found = {}
        for commit in commits:
            if commit.hash[:7] not in self._undone and commit.subject not in self._undone:
                self._undone |= {each[:7] for each in commit.reverts} | {commit.reverted_subject} - {""}
                if candidate := self._candidate(commit, tickets.get(commit.hash)):
                    age = (self._latest - commit.time) / _YEAR
                    candidate.merits += merits_of(
                        (0.1, "it is recent", commit.hash in self._recent),
                        (-round(min(0.015 * age, 0.15), 2), f"it is {age:.0f} years old", age >= 1.5),
                    )
                    found[commit.hash] = candidate
            self._later_subjects.add(_bare(commit.subject))
        self._place({key: each for key, each in found.items() if each.score >= _WORTH_A_DIFF})
        return found

    def _candidate(self, commit: Commit, ticket: Ticket | None) -> Candidate | None:
        is_revert = commit.reverts or commit.reverted_subject
        candidate = self._revert(commit) if is_revert else lesson_of(commit, self._quirks)
        if ticket and not (candidate or is_revert):
            candidate = lesson_in(ticket, commit, self._quirks)
        if candidate and ticket:
            candidate.evidence.append({"ticket": ticket.id})
        return candidate

    def _revert(self, commit: Commit) -> Candidate | None:
        """None if it brought something back, or what it undid came back later."""
        undone = (each.subject for each in _commits(self._project, commit.reverts[:1]))
        tried = commit.reverted_subject or next(undone, "")
        if not tried or re.match('(?i)re(?:vert|apply) "', tried) or _bare(tried) in self._later_subjects:
            return None
        return failed_approach(commit, tried)

    def _place(self, candidates: dict[str, Candidate]) -> None:
        """Give each the files in which its change still stands."""
        listed = _per_commit(self._project, list(candidates), "--name-only", "--no-renames")
        focused = [key for key, names in listed.items() if len(names.split("\n")) <= _FOCUSED + 3]
        options = ("-p", "-U0", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--dst-prefix=b/")
        patches = _per_commit(self._project, focused, *options)
        for key, candidate in candidates.items():
            changed = dict(_added_lines(patches.get(key, "")))
            shares = {path: self._share_standing(path, added) for path, added in changed.items()}
            standing = {path: share for path, share in shares.items() if share is not None}
            ranked = sorted(standing, key=lambda path: (role_of(path) != SOURCE, -standing[path]))
            candidate.paths = [path for path in ranked if role_of(path) == role_of(ranked[0])][:_MOST_PATHS]
            stands = any(standing[path] >= 0.5 for path in candidate.paths)
            is_a_lesson, is_recent = candidate.kind != "failed-approach", key in self._recent
            candidate.merits += merits_of(
                (0.06, "its change still stands", stands and is_a_lesson),
                (-0.15, "its change has been rewritten since", ranked and not stands and is_a_lesson and not is_recent),
                (-0.25, "its files are gone, or are only docs", changed and not ranked and not is_recent),
                (-0.1, "it changed many files", key not in patches),
            )

    def _share_standing(self, path: str, added: set[str]) -> float | None:
        """None for a file that is gone or is no code."""
        if role_of(path) in (COPY, DOCS, HISTORY) or path.startswith(f"{FOLDER}/"):
            return None
        lines = {line.strip() for line in read_source(self._project.root, path).text.split("\n")}
        return None if lines == {""} else len(added & lines) / len(added) if added else 0.5


def _commits(project: Project, hashes: list[str]) -> Iterator[Commit]:
    fields = "--format=%H%x00%ct%x00%an%x00%s%x00%b"
    listed = git(project, *_SHOW, "-z", fields, stdin="\n".join([*hashes, ""])).split("\0") if hashes else []
    for key, moment, *texts in zip(*[iter(listed)] * 5, strict=False):
        yield Commit(key, int(moment or 0), *texts)


def _per_commit(project: Project, hashes: list[str], *options: str) -> dict[str, str]:
    shown = git(project, *_SHOW, "--format=%x00%H", *options, stdin="\n".join([*hashes, ""])) if hashes else ""
    return {key: rest for each in f"\n{shown}".split("\n\0")[1:] for key, _, rest in [each.partition("\n")]}


def _added_lines(patch: str) -> Iterator[tuple[str, set[str]]]:
    for part in patch.split("\n+++ b/")[1:]:
        path, *lines = part.partition("\ndiff --git ")[0].split("\n")
        yield path.rstrip("\t"), {line[1:].strip() for line in lines if line[:1] == "+" and len(line.strip()) > 8}


def _bare(subject: str) -> str:
    return re.sub(r"(?i)^re-?(?:apply|land|add)\b|\(#\d+\)|\W", "", subject).lower()
