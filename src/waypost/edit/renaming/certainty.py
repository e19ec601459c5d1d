"""Which of a file's references a rename can be sure of. `refs` may guess; a rename may not."""

from __future__ import annotations

import re
from functools import cached_property

from waypost.base.syntax import SCRIPT, family_of
from waypost.code.modules import Modules
from waypost.code.refs.kinds import COMMENT, DEFINITION, IMPORT, KEY, LOCAL, NAMESAKE, STRING, TEXT
from waypost.code.refs.tracing import Occurrence
from waypost.edit.renaming.target import Target
from waypost.edit.renaming.usage import Usage

SURE, UNRELATED = "sure", "unrelated"
"""Any other verdict is the reason for a doubt."""
_UNTYPED = "the object's type is not known"
_SHADOWED = "this file has another of that name"
_UNTRACED = "no import leads to the definition"

_SELVES = ("self", "cls", "this", "$this", "Self", "static")
_RUST_ROOTS = ("crate", "super", "self")
_OPENS_A_NAME = re.compile(r"""['"](\w[\w.]*[.:]|[\w.]+\[[\w., \[]*|[\w.]+ \| )?$""")
_CLOSES_A_NAME = re.compile(r"""['"\[\]]| \| |, \w+\]""")


class Judge:
    def __init__(self, target: Target, usage: Usage, modules: Modules, offering: set[str]) -> None:
        """`offering` has the files in which `refs` found the target."""
        self._target, self._usage, self._modules, self._offering = target, usage, modules, offering
        self._path = usage.source.path
        self._family = family_of(self._path)
        self._rivals = [each for file, each in target.rivals if file.path == self._path]
        self._owner = target.definition.owner

    def verdict(self, place: Occurrence) -> str:
        if place.kind == DEFINITION:
            return SURE
        if place.kind in (COMMENT, TEXT):
            return UNRELATED
        if self._family != self._target.family:
            return UNRELATED if place.kind in (NAMESAKE, STRING) else _UNTRACED
        if place.kind == STRING:
            return self._of_string(place)
        if self._usage.is_markup(place):
            return UNRELATED if place.kind == NAMESAKE else "it is in markup, which is not parsed"
        if self._usage.is_mark(place):
            return UNRELATED
        kind, receiver = self._usage.syntax_at(place)
        if self._target.is_member:
            return self._of_member(place, kind, receiver.removesuffix("::"))
        if self._owner and self._family in ("python", SCRIPT) and not self._is_within_owner(place):
            return _UNTYPED if receiver not in ("", KEY, LOCAL) else UNRELATED  # it may have been handed out
        if kind == IMPORT and self._usage.is_module_name(place):
            return UNRELATED
        if place.kind == NAMESAKE:
            return self._of_namesake(place, kind, receiver)
        if self._family in ("python", SCRIPT):
            return self._of_imported(place, receiver)
        return self._of_global(place, receiver)

    def _of_string(self, place: Occurrence) -> str:
        """A name alone, a dotted path or a type in quotes may be looked up. Prose is only a mention."""
        before, after = self._usage.around(place)
        if not (_OPENS_A_NAME.search(before) and _CLOSES_A_NAME.match(after)):
            return UNRELATED
        is_export = self._is_bound and before.endswith(("'", '"')) and self._usage.is_in_public_list(place)
        return SURE if is_export else "a string that may name it"

    def _of_member(self, place: Occurrence, kind: str, receiver: str) -> str:
        if kind == DEFINITION:
            return "it may override this one, or share its interface"
        if place.kind == NAMESAKE:
            may_be_unpacked = self._family == SCRIPT and (receiver == KEY or self._usage.is_unpacked)
            return UNRELATED if receiver in ("", KEY, LOCAL) and not may_be_unpacked else _UNTYPED
        if self._is_within_owner(place) and receiver in (*_SELVES, "", self._usage.go_receiver(place)):
            return SURE
        class_name = self._owner.rpartition(".")[2]
        is_unique = class_name and all(each.owner.rpartition(".")[2] != class_name for _, each in self._target.rivals)
        return SURE if is_unique and class_name in (receiver, self._usage.class_made(place, receiver)) else _UNTYPED

    def _of_imported(self, place: Occurrence, receiver: str) -> str:
        """Python and JavaScript, where `refs` has followed the imports to this file."""
        if receiver and place.kind != IMPORT:
            return SURE
        if self._is_mixed(place):
            return _SHADOWED
        return SURE if self._is_bound or place.kind == IMPORT else _UNTRACED

    def _of_global(self, place: Occurrence, receiver: str) -> str:
        """The other languages, where little but the lack of a rival ties a name to its definition."""
        if self._family == "go":
            return _SHADOWED if self._has_free_rival and not receiver else SURE
        homes = (*self._target.path.rpartition(".")[0].lower().replace("-", "_").split("/"), *_RUST_ROOTS)
        if any(module.lower().rpartition(".")[2] not in homes for module in self._usage.modules):
            return _UNTRACED
        if receiver and place.kind != IMPORT and receiver.removesuffix("::").lower().rpartition(".")[2] not in homes:
            return _UNTYPED
        if self._rivals:
            return _SHADOWED
        is_near = self._path == self._target.path or self._usage.modules
        return SURE if is_near or not self._target.rivals else "something else has that name too"

    def _of_namesake(self, place: Occurrence, kind: str, receiver: str) -> str:
        """What `refs` could not tie to the definition is a doubt unless something else explains it."""
        if kind == DEFINITION:
            return "it may declare this one's type" if self._path.endswith((".pyi", ".d.ts")) else UNRELATED
        if receiver == KEY and kind != IMPORT:
            return SURE if self._is_bound and self._usage.is_exported_key(place) else UNRELATED
        if receiver == LOCAL:
            # A Python local hides the name in all of its function but the defaults. Elsewhere, only in its block.
            may_be_outer = self._family != "python" or self._usage.around(place)[0].rstrip().endswith(("=", ":", " in"))
            return _SHADOWED if self._is_bound and may_be_outer else UNRELATED
        if receiver and kind != IMPORT:
            # A script's functions become members of objects in more ways than can be followed.
            is_a_member = receiver in _SELVES or any(each.is_member for _, each in self._target.rivals)
            return UNRELATED if is_a_member and self._family != SCRIPT else _UNTYPED
        is_from_rival = self._target.rivals and any(map(self._resolved, self._usage.modules))
        return UNRELATED if self._rivals or is_from_rival else _UNTRACED

    def _is_mixed(self, place: Occurrence) -> bool:
        """Whether a bare name here could as well mean something else that this file defines or imports."""
        home = self._target.path
        origins = {home if self._resolved(each) in self._offering else each for each in self._usage.modules}
        origins |= {home} & {self._path}
        is_in_class_body = any(
            place.function in (each.owner, each.qualified) and (each.kind != "method" or place.line < each.line)
            for each in self._rivals
        )
        is_unpacked = self._family == SCRIPT and self._usage.is_unpacked
        return len(origins) > 1 or self._has_free_rival or is_in_class_body or is_unpacked

    def _is_within_owner(self, place: Occurrence) -> bool:
        return self._path == self._target.path and f"{place.function}.".startswith(f"{self._owner}.")

    def _resolved(self, module: str) -> str | None:
        return self._modules.resolve(self._path, module)

    @cached_property
    def _is_bound(self) -> bool:
        """Whether the bare name means the target at the top of this file."""
        if self._target.is_member or self._path not in self._offering:
            return False
        return self._usage.is_declared if self._path == self._target.path else self._usage.is_imported

    @cached_property
    def _has_free_rival(self) -> bool:
        return any(not each.is_member for each in self._rivals)
