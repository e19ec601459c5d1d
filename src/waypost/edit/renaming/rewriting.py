"""Turning a name's references into one edit, and a list of what is left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter

from waypost.base.budget import clamp, counted, first_few
from waypost.base.errors import Refused
from waypost.base.result import Result
from waypost.base.syntax import SCRIPT, family_of
from waypost.code.index.access import ask
from waypost.code.index.store import Index, Outdated
from waypost.code.modules import Modules
from waypost.code.paths import PathFilter
from waypost.code.refs.kinds import COMMENT, DEFINITION, KEY, LOCAL, REFERENCES, STRING, TEXT
from waypost.code.refs.occurrences import occurrences
from waypost.code.refs.tracing import Occurrence, Trace
from waypost.code.source_file import SourceFile
from waypost.code.sources import as_source
from waypost.edit.document import Document, Splice
from waypost.edit.entries import Entries, Entry, read_entries
from waypost.edit.outcome import Edited
from waypost.edit.renaming.certainty import SURE, UNRELATED, Judge
from waypost.edit.renaming.target import Target, target_of
from waypost.edit.renaming.usage import Usage
from waypost.edit.transaction import Transaction


class Left(Result):
    path: str
    line: int
    text: str
    reason: str

    def render(self) -> str:
        return f"{self.path}:{self.line}: [{self.reason}] {self.text}"


class Renamed(Edited):
    places: int
    unsure: list[Left]
    unsure_omitted: int
    mentions: list[Left]
    """Comments, docs and prose in strings, which are never rewritten."""
    mentions_omitted: int

    def render(self) -> str:
        lines = [super().render(), f"{counted(self.places, 'place')} {'to rename' if self.preview else 'renamed'}."]
        if self.unsure:
            way = "Run it" if self.preview else "Patch them, or undo and run it"
            lines.append(f"NOT renamed, as it is not certain. {way} with --also PATH[:LINE], or --also . for all:")
            lines += _listed(self.unsure, self.unsure_omitted)
        if self.mentions:
            lines += ["Still mentioned in:", *_listed(self.mentions, self.mentions_omitted)]
        return "\n".join(lines)

    def has_findings(self) -> bool:
        return bool(self.unsure)


def rename(
    transaction: Transaction,
    cwd: str,
    symbol: str,
    new: str,
    *,
    also: Sequence[str],
    limit: int,
    progress: Callable[[int, int], None] | None,
) -> Renamed:
    wanted = [_line_filter(transaction, cwd, each) for each in also]
    plan = ask(
        transaction.project,
        lambda index: _Plan(index, symbol, new.strip(), lambda place: any(each(place) for each in wanted)),
        progress,
    )
    transaction.warnings += plan.warnings
    edited = transaction.commit(f"rename {symbol} {new}", plan.before, plan.after, readable=plan.after.keys())
    unsure, mentions = plan.unsure[: clamp(limit)], plan.mentions[: clamp(limit // 2)]
    return Renamed(
        **vars(edited),
        places=plan.places,
        unsure=unsure,
        unsure_omitted=len(plan.unsure) - len(unsure),
        mentions=mentions,
        mentions_omitted=len(plan.mentions) - len(mentions),
    )


class _Plan:
    def __init__(self, index: Index, symbol: str, new: str, is_vouched_for: Callable[[Occurrence], bool]) -> None:
        self._index, self._modules, self._new, self._is_vouched_for = index, Modules(index), new, is_vouched_for
        self._target = target = target_of(index, symbol)
        target.check_new_name(new)
        self.before: Entries = {}
        self.after: Entries = {}
        self.places = 0
        self.unsure: list[Left] = []
        self.mentions: list[Left] = []
        self.warnings = _unread(index, target)
        self._trace = Trace(index, target.name, target.parts)
        found = [each for each in self._trace.everywhere() if not each.alias]
        self._offering = {each.path for each in found if each.kind in REFERENCES}
        for path, places in groupby(sorted(found, key=attrgetter("path", "line", "column")), attrgetter("path")):
            self._add(path, list(places))
        if target.path not in self.after:
            raise Refused(f"the definition of {symbol} is not a plain name. Use `waypost patch` instead.")

    def _add(self, path: str, places: list[Occurrence]) -> None:
        [file] = filter(None, [self._index.catalog.file(path)])
        source = SourceFile(path, self._index.text(file), self._index.catalog.outline(file))
        usage = Usage(source, self._target.name, *self._trace.scan_of(file))
        judge = Judge(self._target, usage, self._modules, self._offering)
        chosen = []
        for place in places:
            verdict = judge.verdict(place)
            if verdict == SURE or (verdict != UNRELATED and self._is_vouched_for(place)):
                chosen.append(place)
            elif verdict != UNRELATED:
                _note(self.unsure, place, verdict)
            elif place.kind in (COMMENT, STRING, TEXT):
                _note(self.mentions, place, place.kind)
        if chosen:
            self._check_is_one(usage, [place for place in chosen if place.kind == DEFINITION])
            self._check_is_free(
                source, [each for each in chosen if each.kind == DEFINITION or not usage.syntax_at(each)[1]]
            )
            self._rewrite(usage, chosen)

    def _rewrite(self, usage: Usage, places: list[Occurrence]) -> None:
        path, name, is_script = usage.source.path, self._target.name, self._target.family == SCRIPT
        self.before |= read_entries(self._index.project, [path])
        mode, content = self.before[path]
        if as_source(path, content).text != usage.source.text:
            raise Outdated(path)
        document, splices = Document(path, content), []
        for place in places:
            start = document.line_starts[place.line - 1] + place.column
            if not document.text.startswith(name, start):
                raise Refused(f"{path}:{place.line} is not UTF-8, so nothing was renamed. Save it as UTF-8 first.")
            key = f"{name}: " if is_script and usage.is_also_a_key(place) else ""
            splices.append(Splice(start, start + len(name), key + self._new))
        self.after[path] = Entry(mode, document.spliced(splices))
        self.places += len(splices)
        if path == self._target.path and document.is_broken_by(self.after[path].content):
            raise Refused(f"{path} would not parse with the name {self._new}. Choose another.")

    def _check_is_one(self, usage: Usage, definitions: list[Occurrence]) -> None:
        """Objects have no names, so the keys of several of them look like one definition."""
        lines = [str(place.line) for place in definitions if usage.syntax_at(place)[1] == KEY]
        if lines[1:] and not self._target.definition.owner:
            raise Refused(
                f"lines {first_few(sorted(lines))} of {usage.source.path} all have that key. Use `waypost patch`."
            )

    def _check_is_free(self, source: SourceFile, bare: list[Occurrence]) -> None:
        """The new name must not hide something that the file uses, nor be hidden by it."""
        target, new = self._target, self._new
        rows = occurrences(new, source)[0] if bare else []
        members = {each.line for each in source.outline if each.name == new and each.is_member}
        for line, _, kind, receiver, function, _ in rows:
            if target.is_member:
                is_own = kind == DEFINITION or receiver in ("self", "this", "cls")
                is_taken = is_own and f"{function}.".startswith(f"{target.definition.owner}.")
            elif receiver == LOCAL:
                is_taken = any(f"{place.function}.".startswith(f"{function}.") or not function for place in bare)
            else:
                is_taken = not receiver and line not in members
            if is_taken and kind in REFERENCES:
                raise Refused(
                    f"{source.path}:{line} already uses the name {new}, so the two would clash. Choose another."
                )


def _line_filter(transaction: Transaction, cwd: str, spelt: str) -> Callable[[Occurrence], bool]:
    path, _, line = spelt.rpartition(":")
    if not (path and line.isdecimal()):
        path, line = spelt, ""
    paths = PathFilter(transaction.project, cwd, [path])
    return lambda place: paths.covers(place.path) and line in ("", str(place.line))


def _unread(index: Index, target: Target) -> list[str]:
    skipped = [path for path, _ in index.catalog.skipped() if family_of(path) == target.family]
    return [f"not searched (`waypost index --skipped` says why): {first_few(sorted(skipped))}."] if skipped else []


def _note(listed: list[Left], place: Occurrence, reason: str) -> None:
    if not listed or (listed[-1].path, listed[-1].line) != (place.path, place.line):
        listed.append(Left(place.path, place.line, place.text, reason))


def _listed(places: list[Left], omitted: int) -> list[str]:
    return [*(each.render() for each in places), *[f"({omitted:,} more; raise --limit to see them)"] * bool(omitted)]
