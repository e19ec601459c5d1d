"""The failures in a session, what put each right, and which of them are worth a memory."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from waypost.base.budget import counted, one_line
from waypost.base.record import Record
from waypost.capture.candidate import Candidate, merits_of
from waypost.clients.events import Event
from waypost.handoff.commands import is_lookup, same_command, settles
from waypost.journal.digest import has_failed

_SETTING_UP = re.compile(
    r"(?:^|&& )(?:(?!git |echo )(?:[^\s'\"]+ ){0,5}?(?:install|ci|sync|migrate|generate|codegen|up|start|export|source"
    r"|createdb|seed|clean|rebuild|build|tidy|chmod|prepare|setup|db:\w+)(?!\S)|git (?:submodule|lfs) "
    r"|\. \S*activate|rm -rf? \S*(?:cache|node_modules|build|dist))"
)
_PASSING = re.compile(r"(?i)timed? ?out|ETIMEDOUT|ECONNRESET|EAI_AGAIN|temporar|rate.?limit|\b50[23]\b")
_ERROR = re.compile(r"(?i)error|exception|fatal|panic|not found|no such|denied|refused|cannot|unable|failed|missing")
_ORDINARY = re.compile(r"(?i)assert|expected|syntaxerror|nameerror|\b\d+ (?:failed|failing|errors?)\b")
"""What work in progress prints, and which says nothing about the project."""
_MOST_OPEN, _MOST_STEPS = 20, 25
_OFTEN = 3


class Failure(Record):
    command: str
    error: str
    session: str
    at: float
    edited_before: list[str] = []
    edits: list[str] = []
    """The files that were changed until it passed."""
    steps: list[str] = []
    """The commands that ran well until it passed."""
    passed_as: str = ""
    """The command that passed in the end."""
    passed_at: float = 0

    @property
    def signature(self) -> str:
        """The same for the same fault, whatever its numbers and folders."""
        return re.sub(r"0x[\da-f]+|\d+|(?<![\w.])/\S*/", "", self.error.lower())


def failures_in(events: Iterable[Event]) -> list[Failure]:
    """Of one session. Trying again and meeting the same error is one failure."""
    failures: list[Failure] = []
    unsettled: dict[str, Failure] = {}
    edited: dict[str, None] = {}
    for event in events:
        command = same_command(event.text)
        if event.kind == "edit":
            edited = dict.fromkeys([*edited, *event.paths][-_MOST_STEPS:])
            for each in unsettled.values():
                each.edits = list(dict.fromkeys([*each.edits, *event.paths]))[:_MOST_STEPS]
        elif event.kind != "ran" or event.exit is None or is_lookup(command):
            continue
        elif has_failed(event):
            failure = Failure(command, error_in(event.output), event.session, event.at, list(edited))
            if command not in unsettled or unsettled[command].signature != failure.signature:
                unsettled = dict([*unsettled.items()][-_MOST_OPEN:]) | {command: failure}
                failures.append(failure)
        else:
            for failed, each in list(unsettled.items()):
                if settles(command, event.output, failed) or (not each.edits and _is_another_way(command, failed)):
                    each.passed_as, each.passed_at = command, event.at
                    del unsettled[failed]
                elif len(each.steps) < _MOST_STEPS:
                    each.steps.append(command)
    return failures


def error_in(output: str) -> str:
    """The line that says most: of those that sound like an error, the last that is not a tally."""
    lines = [line.removeprefix("E ").strip() for line in output.split("\n") if line.strip()]
    telling = [
        line for line in lines if _ERROR.search(line) and not re.match(r"\W*(?:\d+ |FAILED |ERROR \S+$|make\b)", line)
    ]
    return one_line((telling or lines or [""])[-1], 160)


def lessons_from(failures: list[Failure]) -> Iterator[Candidate]:
    alike: dict[str, list[Failure]] = {}
    for each in failures:
        alike.setdefault(each.signature, []).append(each)
    for signature, group in alike.items():
        sessions = {each.session for each in group}
        if len(signature.split()) < 2:
            continue
        cures = Counter(cure for cure, _ in {(_cure_of(each), each.session) for each in group} if cure)
        cure, times = min(cures.items(), key=lambda each: (-each[1], each[0]), default=("", 0))
        first = next((each for each in group if _cure_of(each) == cure), group[0])
        is_an_edit = cure.startswith("change ")
        merits = merits_of(
            (0.25, "a command put it right, with no change to the code", cure and not is_an_edit),
            (0.1, f"the same cure worked in {times} sessions", times > 1),
            (0.1, f"it came up in {len(sessions)} sessions", len(sessions) > 1),
            (0.1, "it keeps coming up", len(sessions) >= _OFTEN),
            (-0.1, "it is not known which of the steps was needed", ", then `" in cure),
            (-0.2, "it may have passed by itself", _PASSING.search(first.error) and times == 1),
            (-0.3, "it is what unfinished work prints", _ORDINARY.search(first.error) and (is_an_edit or not cure)),
        )
        symptom = f'`{one_line(first.command, 100)}` fails with "{first.error}"'
        text = f"When {symptom}, {cure}." if cure else f"{symptom} time and again, and no agent has found a cure."
        source = f"the journal: {counted(len(sessions), 'session')}, such as {first.session[:8]}"
        if cure or (len(sessions) >= _OFTEN and not any(each.passed_as for each in group)):
            yield Candidate(text, "gotcha", source, merits, first.edits[:2] * is_an_edit)


def _cure_of(failure: Failure) -> str:
    if not failure.passed_as:
        return ""
    if not failure.edits and _is_another_way(failure.passed_as, failure.command):
        return f"run it as `{one_line(failure.passed_as, 140)}`"
    if steps := [each for each in failure.steps if _SETTING_UP.search(each) and not failure.edits]:
        # Any of them may have been the cure.
        return "first run " + ", then ".join(f"`{one_line(each, 140)}`" for each in [*dict.fromkeys(steps)][-4:])
    return f"change {' and '.join(sorted(failure.edits))}" if 0 < len(failure.edits) <= 2 else ""


def _is_another_way(passed: str, failed: str) -> bool:
    """Such as `uv run pytest` for `pytest`, or `python3 x.py` for `python x.py`. Running less of it is no other way."""
    new, old = passed.split(), failed.split()
    is_wrapped = len(new) > len(old) and new[-len(old) :] == old
    is_other_program = (
        len(old) > 1 and new[1:] == old[1:] and new[0] != old[0] and (old[0] in new[0] or new[0] in old[0])
    )
    return (is_wrapped or is_other_program) and new[0] not in ("echo", "which", "man", "type")
