"""`app lint`: read the whole project, then report the references that nothing in it could satisfy."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from waypost.assets.facts import FRAGMENT, HOLE, LOOKUP, POINTER, VARIABLE, Facts, Use
from waypost.assets.markup import read_markup
from waypost.assets.names import Ids, Variables
from waypost.assets.scripts import read_script
from waypost.assets.styles import read_styles
from waypost.assets.targets import Targets
from waypost.base.budget import first_few, paged
from waypost.base.project import Project
from waypost.base.result import Listing, Result
from waypost.base.syntax import ECMASCRIPT, ending_of, language_of
from waypost.base.workers import spread
from waypost.code.paths import PathFilter
from waypost.code.roles import COPY, DOCS, EXAMPLE, TEST, is_code, role_of
from waypost.code.sources import MINIFIED, read_source
from waypost.code.visible import visible_files

_MARKUP = {
    "html", "htm", "vue", "svelte", "astro", "jinja", "jinja2", "j2", "njk", "twig", "erb", "ejs", "hbs", "handlebars",
    "mustache", "liquid", "gohtml", "tmpl", "cshtml", "razor", "jsp", "heex", "eex", "phtml",
}  # fmt: skip
_STYLES = frozenset(("css", "scss", "sass", "less", "pcss"))
_SKIMMED = {
    "svg", "haml", "slim", "pug", "jade", "templ", "styl", "coffee", "mdx", "yml", "yaml", "toml", "conf", "json",
    "xml",
}  # fmt: skip
_MANY_FILES = 200


class Broken(Result):
    path: str
    line: int
    rule: str
    target: str

    def render(self) -> str:
        return f"{self.path}:{self.line}: {self.rule}: {self.target}"

    def has_findings(self) -> bool:
        return True


def lint(project: Project, wanted: PathFilter, *, with_all: bool, limit: int) -> Listing:
    files = sorted(visible_files(project))
    paths = [path for path in files if _is_web(path) or is_code(path) or _is_skimmed(path)]
    paths = [
        path
        for path in paths
        if os.path.isfile(f"{project.root}/{path}") and not os.path.islink(f"{project.root}/{path}")
    ]
    checked = [path for path in paths if _is_web(path) and wanted.covers(path)]
    ours = [path for path in checked if role_of(path) not in (TEST, COPY, EXAMPLE, DOCS)]
    checked = ours if ours and not with_all else checked
    if not checked:
        return Listing([], 0, ["there is no HTML, CSS or JavaScript to check."])
    answers = (spread if len(paths) > _MANY_FILES else map)(partial(_read, project.root), paths)
    read = dict(zip(paths, answers, strict=True))
    facts = {path: each for path, each in read.items() if isinstance(each, Facts)}
    warnings = [f"{path} was not read: {read[path]}." for path in checked if path not in facts]
    uses = [(path, use) for path in checked if path in facts for use in facts[path].uses]
    # What a test sets up is not there when the app runs.
    tests_count = with_all or not ours
    facts = {path: each for path, each in facts.items() if tests_count or role_of(path) != TEST}
    found = [*_missing_files(project, files, facts, uses), *_unknown_ids(facts, uses)]
    found += _undefined_variables(files, facts, uses, warnings)
    results = [Broken(*each) for each in sorted({(each.path, each.line, each.rule, each.target) for each in found})]
    return Listing(*paged(results, 0, limit), warnings)


def _missing_files(
    project: Project, files: list[str], facts: dict[str, Facts], uses: list[tuple[str, Use]]
) -> list[Broken]:
    targets = Targets(project, files, {name for each in facts.values() for name in each.file_names})
    sought = [
        (path, use, targets.sought(path, facts[path], use))
        for path, use in uses
        if use.kind not in (LOOKUP, POINTER, FRAGMENT, VARIABLE)
    ]
    ignored = targets.ignored_among({place for _, _, places in sought for place in places})
    return [
        Broken(path, use.line, "missing-file", use.target)
        for path, use, places in sought
        if places and ignored.isdisjoint(places)
    ]


def _unknown_ids(facts: dict[str, Facts], uses: list[tuple[str, Use]]) -> list[Broken]:
    ids = Ids(facts.values())
    return [
        Broken(path, use.line, "unknown-id", use.target)
        for path, use in uses
        if use.kind in (LOOKUP, POINTER, FRAGMENT) and ids.is_unknown(use, facts[path])
    ]


def _undefined_variables(
    files: list[str], facts: dict[str, Facts], uses: list[tuple[str, Use]], warnings: list[str]
) -> list[Broken]:
    outside = _not_ours({style for each in facts.values() for style in each.outside_styles}, files)
    variables = Variables(facts.values(), outside)
    undefined = set(filter(variables.is_undefined, {use.target for _, use in uses if use.kind == VARIABLE}))
    if variables.unread and (unsure := {name for name in undefined if not variables.is_misspelt(name)}):
        undefined -= unsure
        names = first_few(sorted(unsure))
        warnings.append(f"not judged, since a stylesheet such as {variables.unread[0][:100]} may define them: {names}.")
    return [
        Broken(path, use.line, "undefined-variable", use.target)
        for path, use in uses
        if use.kind == VARIABLE and use.target in undefined
    ]


def _not_ours(styles: set[str], files: list[str]) -> Iterator[str]:
    """`@acme/ui/styles.css` is a package's, though the project has a `styles.css` of its own."""
    stems = {"", HOLE, *(_stem(path) for path in files if ending_of(path) in _STYLES)}
    folders = {folder for path in files for folder in path.split("/")[:-1]}
    for style in styles:
        package = re.match(r"[@~]*([\w-]+)/", style)
        if "//" in style or _stem(style) not in stems or (package and package[1] not in folders):
            yield style


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].lstrip("_")


def _is_web(path: str) -> bool:
    return _is_markup(path) or ending_of(path) in _STYLES or language_of(path) in ECMASCRIPT


def _is_markup(path: str) -> bool:
    return ending_of(path) in _MARKUP or path.endswith(".blade.php")


def _is_skimmed(path: str) -> bool:
    is_copy = role_of(path) == COPY and ending_of(path) != "svg"
    return (ending_of(path) in _SKIMMED and not is_copy) or posixpath.basename(path) in ("Makefile", "Dockerfile")


def _read(root: str, path: str) -> Facts | str:
    """Or why the file was not read."""
    source, facts = read_source(root, path), Facts.empty()
    if source.skipped not in ("", MINIFIED):
        return source.skipped
    if ending_of(path) in _STYLES:
        read_styles(facts, source.text, is_plain=ending_of(path) == "css")
    elif _is_markup(path):
        read_markup(facts, path, source.text)
    elif language_of(path) in ECMASCRIPT and not source.skipped:
        read_script(facts, path, source.text)
    else:
        facts.skim(source.text)
        facts.skim_file_names(source.text)
        if ending_of(path) in ("haml", "slim", "pug", "jade"):
            facts.skim_shorthand(source.text)
        if path.endswith("package.json") and '"tailwindcss"' in source.text:
            facts.outside_styles.add("tailwindcss")
    if source.skipped:
        facts.uses = []
    return facts
