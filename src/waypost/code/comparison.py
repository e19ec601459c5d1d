"""Measuring Waypost beside a plain text search, in the user's own repository."""

from __future__ import annotations

import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from statistics import median

from waypost.base.errors import Refused
from waypost.base.programs import on_path
from waypost.base.project import Project
from waypost.base.result import Result
from waypost.code.definitions import VALUES
from waypost.code.index.access import ask
from waypost.code.index.store import Index
from waypost.code.paths import PathFilter
from waypost.code.refs.listing import references
from waypost.code.roles import SOURCE, role_of
from waypost.code.search.answer import search

_RUNS = 5
_CHARACTERS_A_TOKEN = 4
_SAMPLED_FILES = 40


class Measured(Result):
    tool: str
    milliseconds: float
    characters: int

    def render(self) -> str:
        size = f"{self.characters:>10,} characters, about {self.characters // _CHARACTERS_A_TOKEN:,} tokens"
        return f"{self.tool:<26}{self.milliseconds:>9,.1f} ms{size}"


class Comparison(Result):
    term: str
    files: int
    results: list[Measured]
    omitted: int
    advice: str

    def render(self) -> str:
        title = f"{self.term!r} in {self.files:,} files, the median of {_RUNS} runs:"
        return "\n".join([title, *(each.render() for each in self.results), self.advice])


def compare(
    project: Project, term: str, progress: Callable[[int, int], None] | None, *, hits: int, uses: int
) -> Comparison:
    """`hits` and `uses` are the sizes of a default answer."""
    term = " ".join(term.split())[:200] or ask(project, _typical_name, progress)
    everywhere = PathFilter(project, project.root, ())
    questions: dict[str, Callable[[Index], Result]] = {"search": lambda index: search(index, term, everywhere, hits)}
    if term.isidentifier():
        questions["refs"] = lambda index: references(index, term, everywhere, with_all=False, offset=0, limit=uses)

    def in_process(index: Index) -> list[Measured]:
        return [_timed(f"{name}, in a warm server", lambda q=q: q(index).render()) for name, q in questions.items()]  # type: ignore[misc]

    warm = ask(project, in_process, progress)
    ours = [sys.executable, "-P", "-m", "waypost"]
    commands = [_command(project, f"waypost {name}", [*ours, name, "--", term]) for name in questions]
    plain = _command(project, *_plain_search(project, term))
    files = ask(project, lambda index: index.catalog.size()[0])
    return Comparison(term, files, [plain, *commands, *warm], 0, _advice(plain, commands[0], warm[0]))


def _plain_search(project: Project, term: str) -> tuple[str, list[str]]:
    if on_path("rg"):
        return "ripgrep", ["rg", "--no-config", "--line-number", "--fixed-strings", "--", term, "."]
    scope = "--untracked" if project.git_dir else "--no-index"
    return "git grep", ["git", "grep", scope, "-I", "--line-number", "--fixed-strings", "-e", term]


def _command(project: Project, tool: str, command: list[str]) -> Measured:
    def run() -> str:
        done = subprocess.run(command, cwd=project.root, stdin=subprocess.DEVNULL, capture_output=True)
        return done.stdout.decode(errors="replace")

    return _timed(tool, run)


def _timed(tool: str, run: Callable[[], str]) -> Measured:
    times, output = [], run()
    for _ in range(_RUNS):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return Measured(tool, round(median(times) * 1000, 1), len(output))


def _advice(plain: Measured, command: Measured, warm: Measured) -> str:
    if not plain.characters:
        return f"Use search: {plain.tool} finds nothing for this exact text."
    if plain.characters > command.characters:
        return f"Use search: {plain.tool} prints {plain.characters / command.characters:,.1f} times as much, unranked."
    quickest = min(plain, command, key=lambda each: each.milliseconds).tool
    through_mcp = " Through MCP, search is quicker still." * (warm.milliseconds < plain.milliseconds)
    return f"This text is rare, so {plain.tool}'s answer is as short. In a shell, {quickest} is quicker.{through_mcp}"


def _typical_name(index: Index) -> str:
    """A defined name that is in a middling number of files, so that it flatters neither tool."""
    sources = [file for file in index.catalog.files_under() if role_of(file.path) == SOURCE]
    spread = Counter[str]()
    for file in sources[:: len(sources) // _SAMPLED_FILES + 1]:
        for each in index.catalog.outline(file):
            if each.kind not in VALUES and each.name.isidentifier() and not each.name.startswith("_"):
                spread[each.name] = index.files.frequency("identifiers", each.name.lower())
    if not spread:
        raise Refused("no definitions were found to try. Give a term, as in `waypost benchmark total`.")
    return spread.most_common()[len(spread) // 2][0]
