"""From a package's files to the entries of its docs, the most prominent first."""

from __future__ import annotations

import json
import re
from email.parser import Parser

from waypost.base.jsonlines import as_object
from waypost.base.redact import printable
from waypost.base.workers import spread
from waypost.library import api
from waypost.library.contents import Contents
from waypost.library.entry import Entry
from waypost.library.masking import masked
from waypost.library.prose import sections_in

_CODE = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?)$")
_NO_API = re.compile(
    r"(?:^|/)(?:tests|__tests__|specs?|benchmarks?|locales?|conftest\.py|setup\.py)(?:/|$)|(?:\.test|\.spec|/test_\w+)\."
)
_EXAMPLES = re.compile(r"(?:^|/)(?:examples?|samples?|demos?)/")
_NO_PROSE = re.compile(
    r"(?i)\.(?:dist|egg)-info/|licen[cs]e|notice|authors|conduct|contributing|package\.json|requirements"
)
_INTERNAL = re.compile(r"(?:^|/)(?:_(?!_)|internals?\b|compat\b|deprecated|legacy|fp/)")
_IN_PACKAGE_JSON = (
    "name",
    "version",
    "description",
    "license",
    "homepage",
    "deprecated",
    "type",
    "main",
    "types",
    "engines",
    "bin",
    "dependencies",
    "peerDependencies",
)
_IN_METADATA = (
    "Name",
    "Version",
    "Summary",
    "License-Expression",
    "Home-page",
    "Project-URL",
    "Requires-Python",
    "Requires-Dist",
    "Provides-Extra",
)
_DISOWNED = re.compile(r"@(?:deprecated|internal|private|api private)\b")
_BESIDE_DECLARATIONS = re.compile(r"\.pyi?$|^[^/]*\.ts$")
_WORTH_SPREADING = 1_500_000


def distil(contents: Contents, *, is_a_package: bool) -> tuple[str, list[Entry]]:
    """Also the version that the package states."""
    version, entries = _about(contents)
    for path, text in sorted(contents.items(), key=lambda each: (each[0].count("/"), each[0])):
        is_docs = (
            not is_a_package
            or not path.endswith((".txt", ".html"))
            or re.search(r"(?i)readme|change|llms|docs?/", path)
        )
        if _CODE.search(path) and _EXAMPLES.search(path):
            entries.append(Entry(path, f"{path}:1", ["examples"], text[:6_000], 0.3))
        elif not _CODE.search(path) and not _NO_PROSE.search(path) and is_docs:
            entries += sections_in(path, text)
    files = [(path, contents[path]) for path in _with_an_api(contents)]
    is_large = sum(len(text) for _, text in files) > _WORTH_SPREADING
    exported = _exported(contents)
    for found in spread(api.entries_in, files) if is_large else map(api.entries_in, files):
        for entry in found:
            entry.prominence = _prominence(entry, exported, version)
        entries += found
    entries.sort(key=lambda each: -each.prominence)
    unique: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        if unique.setdefault((entry.title, entry.text), entry) is entry:
            entry.text = masked(entry.text)
            entry.title, entry.place = (" ".join(printable(each).split()) for each in (entry.title, entry.place))
    return version, list(unique.values())


def _with_an_api(contents: Contents) -> list[str]:
    """Declarations say more than the JavaScript that they describe, and one module format says it all."""
    code = sorted(
        (path for path in contents if _CODE.search(path) and not _NO_API.search(path) and not _EXAMPLES.search(path)),
        key=len,
    )
    declared = [path for path in code if path.endswith(api.DECLARATIONS)]
    chosen: dict[str, str] = {}
    for path in declared + [each for each in code if not declared or _BESIDE_DECLARATIONS.search(each)]:
        chosen.setdefault(
            re.sub(r"\.[cm](?=[jt]s$)|\.(?=[jt]s$)|\b(?:esm|cjs|es|commonjs|legacy|modern)/", "", path), path
        )
    return list(chosen.values())


def _exported(contents: Contents) -> set[str]:
    """The words of the files that a user imports from."""
    doors = [path for path in contents if re.search(r"(?:^|/)(?:__init__\.pyi?|index(?:\.d)?\.[cm]?[jt]s)$", path)]
    depth = min((path.count("/") for path in doors), default=0)
    return {word for path in doors if path.count("/") == depth for word in re.findall(r"\w+", contents[path])}


def _prominence(entry: Entry, exported: set[str], version: str) -> float:
    head, path = entry.title.partition(".")[0], entry.place.rpartition(":")[0]
    is_exported, is_documented = head in exported, any(mark in entry.text for mark in ('"""', "/**", "'''"))
    is_another_major = set(re.findall(r"\bv(\d+)\b", path)) - {version.partition(".")[0]}
    is_internal = head.startswith(("_", "$")) or is_another_major or (_INTERNAL.search(path) and not is_exported)
    gains = 0.35 * is_exported + 0.2 * is_documented + 0.1 * (head == entry.title) + 0.1 / (1 + path.count("/"))
    losses = 0.25 * bool(is_internal) + 0.3 * bool(_DISOWNED.search(entry.text))
    return round(max(0.25 + gains - losses, 0), 3)


def _about(contents: Contents) -> tuple[str, list[Entry]]:
    """A wheel has its README inside its metadata."""
    if path := next((each for each in contents if each.endswith(".dist-info/METADATA")), ""):
        stated = Parser().parsestr(contents[path], headersonly=True)
        lines = [f"{key}: {', '.join(stated.get_all(key, []))}" for key in _IN_METADATA if key in stated]
        modules = sorted({re.split("[/.]", each)[0] for each in contents if each.endswith((".py", ".pyi"))})
        lines.append(f"Modules: {', '.join(modules)}")
        version, readme = stated.get("Version", ""), str(stated.get_payload()) or stated.get("Description", "")
        command, rest = f"pip install {stated.get('Name')}=={version}", list(sections_in("README", readme))
    elif package := as_object(contents.get(path := "package.json")):
        facts = {key: package[key] for key in _IN_PACKAGE_JSON if key in package}
        facts |= {"exports": list(package["exports"])[:40]} if isinstance(package.get("exports"), dict) else {}
        lines = [f"{key}: {value if isinstance(value, str) else json.dumps(value)}" for key, value in facts.items()]
        version = str(package.get("version", ""))
        command, rest = f"npm install {package.get('name')}@{version}", []
    else:
        return "", []
    return version, [
        Entry("About", path, ["meta"], "\n".join(lines), 0.7),
        Entry("Install", path, ["install"], command, 0.7),
        *rest,
    ]
