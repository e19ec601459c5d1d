"""Rendering accepted memory into the files that agents read at their start."""

from __future__ import annotations

import os

from waypost.agents.drafts import FileChange, exact_text
from waypost.agents.parts import Block
from waypost.base import config, git
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.files import write_in_project
from waypost.base.project import Project
from waypost.base.result import Listing
from waypost.memory.library import Library
from waypost.memory.verdict import RECHECK, REFUTED, STALE

_SHARED_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
)
# A client's folder -> our file in it, and how that begins.
_OWN_FILES = {
    ".cursor": ("rules/waypost.mdc", "---\nalwaysApply: true\n---\n"),
    ".windsurf": ("rules/waypost.md", "---\ntrigger: always_on\n---\n"),
    ".devin": ("rules/waypost.md", "---\ntrigger: always_on\n---\n"),
}
_ORDER = ("guardrail", "invariant", "convention", "gotcha", "failed-approach", "decision", "architecture", "procedure")
_HEADING = "## What this team knows\n\nWritten by `waypost context` from `.waypost/memory/`. Change it there.\n"
_SMALLEST_BUDGET, _LONGEST_LINE = 400, 600


class Rendered(Listing):
    memories: int = 0
    left_out: int = 0

    def render(self) -> str:
        return f"{super().render()}\n{self.memories:,} in the block, {self.left_out:,} left out."

    def has_findings(self) -> bool:
        return any(isinstance(each, FileChange) and each.action in ("skipped", "outdated") for each in self.results)


def render_context(project: Project, budget: int, *, check: bool) -> Rendered:
    library = Library(project, revision="HEAD" if git.head(project) else "", synced=False)
    body, shown, left_out = _body(library, max(budget or config.load(project)["context.budget"], _SMALLEST_BUDGET))
    changes = []
    for file, opening in _targets(project).items():
        block = Block(file, "memory", body, "<!-- {} -->", "waypost-memory")
        try:
            before = exact_text(project, file)
            after = block.added_to(before or opening) if shown or left_out else block.removed_from(before or "")
        except Refused as error:
            changes.append(FileChange(file, "skipped", str(error)))
            continue
        action = "unchanged" if after == (before or "") else "outdated" if check else "updated" if before else "created"
        if action in ("updated", "created"):
            write_in_project(project, file, after)
        changes.append(FileChange(file, action, "run `waypost context`" if action == "outdated" else "memory block"))
    return Rendered(changes, 0, library.warnings(), shown, left_out)


def _targets(project: Project) -> dict[str, str]:
    """The files that exist, each once. A new one could hide another from some clients, so none is made beside them."""

    def exists(path: str) -> bool:
        return os.path.exists(os.path.join(project.root, path))

    shared = [file for file in _SHARED_FILES if exists(file)]
    if "AGENTS.md" in shared:
        shared = [file for file in shared if file == "AGENTS.md" or not _includes_agents_file(project, file)]
    own = {f"{folder}/{file}": opening for folder, (file, opening) in _OWN_FILES.items() if exists(folder)}
    return {project.relative(file) or file: "" for file in shared or ["AGENTS.md"]} | own


def _includes_agents_file(project: Project, file: str) -> bool:
    try:
        return "@AGENTS.md" in (exact_text(project, file) or "")
    except Refused:
        return False


def _body(library: Library, budget: int) -> tuple[str, int, int]:
    """It depends only on memory and HEAD, not on the date or this machine's checks, so everyone gets the same."""
    claims = [claim for claim, _ in library.all_stored() if not claim.refuted]
    claims.sort(
        key=lambda each: (each.kind != "guardrail", not each.pinned, _ORDER.index(each.kind), each.created, each.id)
    )
    lines, room = [], budget - len(_HEADING) - 70
    for claim in claims:
        status = library.judge.on_files(claim).status if claim.kind != "guardrail" else ""
        if status in (STALE, REFUTED):
            continue
        label = f"{claim.kind} {claim.level}".strip() + ", to be rechecked" * (status == RECHECK)
        where = f" ({', '.join(claim.paths)})" if claim.paths else ""
        line = _inert(f"- [{label}] {one_line(claim.text, _LONGEST_LINE)} {one_line(where, 200)}".rstrip())
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    left_out = len(claims) - len(lines)
    rest = [f"\n{left_out:,} more are left out. `waypost recall WORDS` finds them."] * bool(left_out)
    return "\n".join([_HEADING, *lines, *rest]), len(lines), left_out


def _inert(line: str) -> str:
    """It cannot end the block, open a comment, or make Claude Code or Gemini import a file with `@path`."""
    escaped = line.replace("<!--", "&lt;!--").replace("-->", "--&gt;")
    parts = escaped.split("`")
    is_code = [at % 2 and at < len(parts) - 1 for at in range(len(parts))]
    return "`".join(part if code else part.replace(" @", " \\@") for part, code in zip(parts, is_code, strict=True))
