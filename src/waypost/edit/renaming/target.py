"""The one definition that a rename is about, and the names that it may take."""

from __future__ import annotations

import keyword

from waypost.base.errors import Refused
from waypost.base.record import Record
from waypost.base.syntax import SCRIPT, family_of
from waypost.code.definitions import Definition
from waypost.code.index.catalog import File
from waypost.code.index.store import Index
from waypost.code.refs.listing import targets_of

# Their parsers let a keyword pass as a name.
_KEYWORDS = {
    "python": " ".join(keyword.kwlist),
    SCRIPT: "await break case catch class const continue debugger default delete do else enum export extends false "
    "finally for function if import in instanceof let new null return static super switch this throw true try typeof "
    "var void while with yield",
    "go": "break case chan const continue default defer else fallthrough for func go goto if import interface map "
    "package range return select struct switch type var",
}


class Target(Record):
    name: str
    path: str
    definition: Definition
    parts: list[tuple[File, Definition]]
    """The definition with its overloads, prototypes, constructors and `impl` blocks."""
    rivals: list[tuple[File, Definition]]
    """The other definitions of this name."""

    @property
    def family(self) -> str:
        return family_of(self.path)

    @property
    def is_member(self) -> bool:
        return self.definition.is_member

    def check_new_name(self, new: str) -> None:
        is_script = self.family == SCRIPT
        if not (new.replace("$", "_") if is_script else new).isidentifier() or len(new) > 200:
            raise Refused(f"{new[:80]!r} is not a name. Give the new name alone, such as gross_total.")
        if new in _KEYWORDS.get(self.family, "").split() and not (is_script and self.is_member):
            raise Refused(f"{new} is a keyword. Choose another name.")
        if new == self.name:
            raise Refused(f"it is already called {new}. Give another name.")


def target_of(index: Index, symbol: str) -> Target:
    _, found = targets_of(index, symbol)
    if not found:
        raise Refused(f"nothing is defined as {symbol}. `waypost search` finds a name that is partial or misspelt.")
    exact = [(file, each) for file, each in found if symbol in (each.qualified, f"{file.path}:{each.qualified}")]
    candidates = exact if ":" in symbol and exact else found
    main = [(file, each) for file, each in candidates if not _is_companion(each)] or candidates
    choices = list(dict.fromkeys(f"{file.path}:{each.qualified}" for file, each in main))
    if len(choices) > 1:
        listed = ", ".join(choices[:10]) + " and more" * (len(choices) > 10)
        raise Refused(f"{len(choices):,} things are called {symbol}. Say which: {listed}.")
    home, definition = main[0]
    target = Target(definition.name, home.path, definition, [], [])
    others = [
        (file, each) for file, each in targets_of(index, definition.name)[1] if family_of(file.path) == target.family
    ]
    is_alone = len({(file.path, each.qualified) for file, each in others if not _is_companion(each)}) == 1
    for file, each in others:
        is_at_home = file.path == home.path
        is_part = (is_at_home or is_alone) if _is_companion(each) else is_at_home and each.owner == definition.owner
        (target.parts if is_part else target.rivals).append((file, each))
    return target


def _is_companion(definition: Definition) -> bool:
    return definition.kind in ("prototype", "impl") or definition.owner.rpartition(".")[2] == definition.name
