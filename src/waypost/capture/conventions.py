"""Conventions and commands that the code and its settings show, where an agent's usual guess could be wrong."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import yaml

from waypost.base import config
from waypost.base.budget import first_few
from waypost.base.git import git
from waypost.base.project import Project
from waypost.capture.candidate import Candidate
from waypost.code.roles import TEST, is_code, role_of
from waypost.code.sources import read_source

# A lock file -> the tool that it belongs to, the one that is more often reached for, and their manifest.
_LOCK_FILES = {
    "pnpm-lock.yaml": ("pnpm", "npm or yarn", "package.json"),
    "yarn.lock": ("yarn", "npm", "package.json"),
    "bun.lock": ("bun", "npm", "package.json"),
    "bun.lockb": ("bun", "npm", "package.json"),
    "uv.lock": ("uv", "pip", "pyproject.toml"),
    "poetry.lock": ("Poetry", "pip", "pyproject.toml"),
    "pdm.lock": ("PDM", "pip", "pyproject.toml"),
    "Pipfile.lock": ("Pipenv", "pip", "Pipfile"),
}
# The files that may set a line's width, how, and the tool that reads it.
_WIDTHS = (
    (("pyproject.toml",), r"(?m)^\[tool\.ruff\]\n(?:(?!\[).*\n)*?line-length *= *(\d+)", "ruff"),
    (("ruff.toml", ".ruff.toml"), r"(?m)^line-length *= *(\d+)", "ruff"),
    (("pyproject.toml",), r"(?m)^\[tool\.black\]\n(?:(?!\[).*\n)*?line.length *= *(\d+)", "Black"),
    ((".prettierrc", ".prettierrc.json", "prettier.config.js"), r"printWidth\W+(\d+)", "Prettier"),
    (("rustfmt.toml", ".rustfmt.toml"), r"(?m)^max_width *= *(\d+)", "rustfmt"),
)
_CHECKERS = re.compile(
    r"\b(?:test\w*|pytest|rspec|phpunit|jest|vitest|tox|nox|\w*lint\w*|ruff|mypy|pyright|tsc|typecheck|rubocop"
    r"|standardrb|clippy|vet|fmt|format|prettier|black|phpstan|phpcs|pint|check)\b"
)
_NOT_A_CHECK = re.compile(
    r"[$|<>`;\\]|db:|\b(?:mysql|psql|install|sync|add|sudo|echo|cp|mv|cd|curl|docker|apt|git|rustup|bench\w*|fuzz\w*"
    r"|\w*release|vendoring|report|if"
    r"|create\w*)\b"
)
_HANDS_OFF = ("do not edit", "do not modify", "don't edit")
_GENERATED = re.compile(
    r"""(?im)(?:generated|created) (?:automatically )?(?:by|with|using|via|from) ["'`]?([^\n"'`;,]{2,60}?)["'`]?"""
    r"(?:[.;,](?:\s|$)|\s*$)"
)
_OTHERS_FILES = re.compile(r"(?:^|/)(?:vendor|node_modules|third.party|\.waypost)/|lock\b")
_SUBJECT_FORMS = {
    r"(?:feat|fix|docs|chore|refactor|test|build|ci|perf|style)(?:\([^()]*\))?!?: ": "follow Conventional Commits",
    r"\[?[A-Z]{2,10}-\d+\b": "start with the id of their ticket",
    r"[a-z][\w./-]*: ": "start with the area that they change, in lower case, and a colon",
}
_MOST_CHECKS, _USUALLY = 6, 0.8


def conventions_of(project: Project, files: set[str]) -> Iterator[Candidate]:
    yield from _package_managers(files)
    yield from _checks(project, files)
    yield from _line_widths(project, files)
    yield from _generated_files(project)
    yield from _commit_subjects(project)
    yield from _test_names(files)


def _package_managers(files: set[str]) -> Iterator[Candidate]:
    found = (each for each in files if os.path.basename(each) in _LOCK_FILES and each.count("/") < 2)
    for path in sorted(found, key=lambda each: (each.count("/"), each)):
        tool, usual, manifest = _LOCK_FILES[os.path.basename(path)]
        folder = path.removesuffix(os.path.basename(path))
        if manifest != "package.json" or f"{folder}package-lock.json" not in files:
            where = f" in {folder}" * bool(folder)
            text = f"Dependencies{where} are managed with {tool}, so do not use {usual}: {path} is the lock file."
            paths = [each for each in (folder + manifest, path) if each in files]
            yield Candidate(text, "convention", path, [(0.5, "another tool would go round the lock file")], paths)


def _checks(project: Project, files: set[str]) -> Iterator[Candidate]:
    """What CI runs, or else what the manifests name."""
    checks: dict[str, str] = {}
    for path in sorted(each for each in files if each.startswith(".github/workflows/") or each == ".gitlab-ci.yml"):
        text = read_source(project.root, path).text
        for command in _commands_in(text) if path == ".gitlab-ci.yml" or "pull_request" in text else ():
            if _CHECKERS.search(command) and not _NOT_A_CHECK.search(command) and len(command) < 90:
                checks.setdefault(command, path)
    settings = config.load(project)
    if checks:
        shown = list(checks)[:_MOST_CHECKS]
        listed = ", ".join(f"`{each}`" for each in shown)
        paths = list(dict.fromkeys(checks[each] for each in shown))
        text = f"CI's checks include {listed}, so run them before you push."
        yield Candidate(text, "procedure", ", ".join(paths), [(0.5, "CI fails without it")], paths)
    elif commands := [f"`{command}`" for job in ("test", "lint") if (command := settings[f"commands.{job}"])]:
        text = f"To test a change, run {' and '.join(commands)}."
        yield Candidate(text, "procedure", config.PATH, [(0.3, "every change needs it")])


def _commands_in(workflow: str) -> Iterator[str]:
    """GitHub's `run` and GitLab's `script`. Reading events, and no values, leaves tags and aliases harmless."""
    try:
        events = list(yaml.parse(workflow, yaml.BaseLoader))
    except yaml.YAMLError:
        return
    is_in_a_script = False
    for before, event in pairwise(events):
        key = getattr(before, "value", "")
        if isinstance(event, yaml.CollectionStartEvent | yaml.CollectionEndEvent):
            is_in_a_script = key == "script" and isinstance(event, yaml.SequenceStartEvent)
        elif isinstance(event, yaml.ScalarEvent) and (is_in_a_script or key in ("run", "script")):
            yield from (line.strip() for line in event.value.split("\n") if re.match(r"[\w.][^(]*$", line))


def _line_widths(project: Project, files: set[str]) -> Iterator[Candidate]:
    for names, pattern, tool in _WIDTHS:
        for path in (each for each in names if each in files):
            if found := re.search(pattern, read_source(project.root, path).text):
                text = f"Code is kept to lines of {found[1]} characters by {tool}."
                yield Candidate(text, "convention", path, [(0.2, "the settings change a default")], [path])


def _generated_files(project: Project) -> Iterator[Candidate]:
    marked = git(project, "grep", "-lIiz", *(f"-e{each}" for each in _HANDS_OFF)).split("\0")[:-1]
    by_maker: dict[str, list[str]] = {}
    for path in (each for each in marked[:2_000] if not _OTHERS_FILES.search(each)):
        head = "\n".join(read_source(project.root, path).text.split("\n", 12)[:12])
        if any(each in head.lower() for each in _HANDS_OFF) and (found := _GENERATED.search(head)):
            by_maker.setdefault(found[1].strip(" */#"), []).append(path)
    for maker, paths in by_maker.items():
        what = first_few(paths, 3)
        text = f"Do not edit {what} by hand: {'they are' if paths[1:] else 'it is'} generated by {maker}."
        yield Candidate(text, "convention", f"{paths[0]}:1", [(0.5, "an edit by hand would be lost")], paths[:20])


def _commit_subjects(project: Project) -> Iterator[Candidate]:
    log = git(project, "log", "-n", "200", "--no-merges", "--no-show-signature", "--format=%an%x00%s").split("\n")
    subjects = [line.partition("\0")[2] for line in log[:-1] if "[bot]\0" not in line]
    for pattern, form in _SUBJECT_FORMS.items() if len(subjects) >= 20 else ():
        if len(fitting := [each for each in subjects if re.match(pattern, each)]) >= _USUALLY * len(subjects):
            text = f"Commit subjects {form}."
            yield Candidate(text, "convention", "git log", [(0.4, f"{len(fitting)} of the last {len(subjects)} do")])
            return


def _test_names(files: set[str]) -> Iterator[Candidate]:
    """Only for JavaScript and TypeScript, where projects differ."""
    tests = [each for each in files if re.search(r"\.(?:test|spec)\.[jt]sx?$", each)]
    folders = {os.path.dirname(each) for each in files if is_code(each) and role_of(each) != TEST}
    forms = Counter((os.path.dirname(each) in folders, each.rsplit(".", 2)[1]) for each in tests)
    for (is_beside, word), count in forms.most_common(1):
        if is_beside and count >= max(10, _USUALLY * len(tests)):
            text = f"A test file stands beside the code that it tests, and is named `*.{word}.*`."
            yield Candidate(text, "convention", min(tests), [(0.35, f"{count} of {len(tests)} test files do")])
