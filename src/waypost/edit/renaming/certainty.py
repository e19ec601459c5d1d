"""Which of a file's references a rename can be sure of. `refs` may guess; a rename may not."""

from __future__ import annotations

import re
from functools import cached_property

from waypost.code.modules import Modules
from waypost.code.refs.kinds import COMMENT, DEFINITION, IMPORT, KEY, LOCAL, NAMESAKE, STRING, TEXT
from waypost.code.refs.occurrences import occurrences
from waypost.code.refs.tracing import Occurrence
from waypost.code.source_file import SourceFile
from waypost.edit.renaming.target import Target, family_of, is_member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.imports import Import
    from waypost.code.refs.kinds import Row

SURE, UNRELATED = "sure", "unrelated"
"""Any other verdict is the reason for a doubt."""
_UNTYPED = "the object's type is not known"
_SHADOWED = "this file has another of that name"
_UNTRACED = "no import leads to the definition"

_SELVES = ("self", "cls", "this", "$this", "Self", "static")
_RUST_ROOTS = ("crate", "super", "self")
_WITH_IMPORTS = ("python", "script")


class Judge:
    def __init__(self, target: Target, source: SourceFile, modules: Modules, offering: set[str]) -> None:
        """`offering` has the files that define the target or import it."""
        self._target, self._name, self._source = target, target.name, source
        self._modules, self._offering = modules, offering
        self._family = family_of(source.path)
        self._rivals = [each for file, each in target.rivals if file.path == source.path]
        self._owner = target.definition.owner

    def verdict(self, place: Occurrence) -> str:
        if place.kind in (COMMENT, TEXT):
            return UNRELATED
        if place.kind == STRING:
            return self._of_string(place)
        if place.kind == DEFINITION:
            return SURE
        if self._family != self._target.family:
            return UNRELATED if place.kind == NAMESAKE else _UNTRACED
        if self._target.is_member:
            return self._of_member(place, *self._syntax[place.line, place.column])
        if place.kind == NAMESAKE:
            return self._of_namesake(place, *self._syntax[place.line, place.column])
        if self._family in _WITH_IMPORTS:
            return self._of_imported(place, self._syntax[place.line, place.column][1])
        return self._of_global(place, self._syntax[place.line, place.column][1])

    def is_bare(self, place: Occurrence) -> bool:
        return self._syntax.get((place.line, place.column), ("", "?"))[1] == ""

    def spelling(self, place: Occurrence, new: str) -> str:
        """In `{ total }`, the key has to stay unless it is the module's export."""
        node = self._node(place) if self._family == "script" else None
        is_shorthand = node and node.kind() == "shorthand_property_identifier"
        return f"{self._name}: {new}" if node and is_shorthand and not _is_exported(node.parent()) else new

    def _of_string(self, place: Occurrence) -> str:
        line = self._source.lines[place.line - 1]
        before, after = line[: place.column], line[place.column + len(self._name) :]
        if self._family != self._target.family or not re.match(r"""['"`]""", after):
            return UNRELATED
        opening = re.search(r"""['"`](\w[\w.]*[.:])?$""", before[-200:])
        if not opening or (opening[0] == "`" and self._family != "script"):
            return UNRELATED
        if self._is_bound and not opening[1] and self._is_inside(place, r"^__all__\b", "expression_statement"):
            return SURE
        return "a string that may name it"

    def _of_member(self, place: Occurrence, kind: str, receiver: str) -> str:
        if kind == DEFINITION:
            return "it may override this one, or share its interface"
        if receiver == LOCAL or (place.kind == NAMESAKE and receiver in ("", KEY)):
            return UNRELATED
        receiver = receiver.removesuffix("::")
        is_in_class = self._source.path == self._target.path and f"{place.function}.".startswith(f"{self._owner}.")
        if place.kind == NAMESAKE:
            return _UNTYPED
        if is_in_class and (receiver in (*_SELVES, "") or receiver == self._go_receiver(place)):
            return SURE
        class_name = self._owner.rpartition(".")[2]
        if any(each.owner.rpartition(".")[2] == class_name for _, each in self._target.rivals):
            return _UNTYPED
        return SURE if class_name in (receiver, self._class_made(place, receiver)) else _UNTYPED

    def _of_imported(self, place: Occurrence, receiver: str) -> str:
        """Python and JavaScript, where `refs` has followed the imports to this file."""
        if self._owner and not f"{place.function}.".startswith(f"{self._owner}."):
            return UNRELATED  # an inner function is not seen from outside
        if place.kind == IMPORT and self._is_module_name(place):
            return UNRELATED
        if receiver and place.kind != IMPORT:
            return SURE
        if self._is_mixed(place):
            return _SHADOWED
        return SURE if self._is_bound or place.kind == IMPORT else _UNTRACED

    def _of_global(self, place: Occurrence, receiver: str) -> str:
        """The other languages, where only the lack of a rival ties a name to its definition."""
        stem = self._target.path.rpartition(".")[0].lower().replace("-", "_").split("/")
        homes = (*stem, *_RUST_ROOTS)
        if self._family == "go":
            return _UNTYPED if receiver == KEY else _SHADOWED if self._has_free_rival else SURE
        if any(module.lower().rpartition(".")[2] not in homes for module in self._sources):
            return _UNTRACED
        if receiver and place.kind != IMPORT and receiver.removesuffix("::").lower().rpartition(".")[2] not in homes:
            return _UNTYPED
        if self._rivals:
            return _SHADOWED
        is_near = self._source.path == self._target.path or self._sources
        return SURE if is_near or not self._target.rivals else "something else has that name too"

    def _of_namesake(self, place: Occurrence, kind: str, receiver: str) -> str:
        """What `refs` could not tie to the definition, but nothing else explains either."""
        if self._owner:
            return UNRELATED
        if receiver == KEY:
            return SURE if self._is_bound and self._is_exported_key(place) else UNRELATED
        if receiver == LOCAL:
            return _SHADOWED if self._is_bound and self._may_be_outer(place) else UNRELATED
        if kind == DEFINITION:
            is_typing = self._source.path.endswith((".pyi", ".d.ts"))
            return "it may declare this one's type" if is_typing else UNRELATED
        if receiver and kind != IMPORT:
            is_explained = receiver in _SELVES or any(is_member(each) for _, each in self._target.rivals)
            return UNRELATED if is_explained else _UNTYPED
        if self._family == "python" and kind == IMPORT and self._is_module_name(place):
            return UNRELATED
        is_from_rival = self._target.rivals and any(map(self._resolved, self._sources))
        return UNRELATED if self._rivals or is_from_rival else _UNTRACED

    def _is_mixed(self, place: Occurrence) -> bool:
        """Whether a bare name here could as well mean something else that this file defines or imports."""
        origins = {self._target.path if self._resolved(each) in self._offering else each for each in self._sources}
        origins |= {self._target.path} & {self._source.path}
        is_in_class_body = any(
            place.function in (each.owner, each.qualified) and (each.kind != "method" or place.line < each.line)
            for each in self._rivals
        )
        return len(origins) > 1 or self._has_free_rival or is_in_class_body or self._is_unpacked

    def _is_module_name(self, place: Occurrence) -> bool:
        """As the first word of `from total import total`."""
        node = self._node(place) if self._family == "python" else None
        for outer in node.ancestors() if node else ():
            if outer.kind() == "import_statement":
                return True
            if module := outer.field("module_name"):
                return (place.line - 1, place.column) < (module.range().end.line, module.range().end.column)
        return False

    def _is_exported_key(self, place: Occurrence) -> bool:
        """As the first word of `module.exports = { total: total }`."""
        pair = (node := self._node(place)) and node.parent()
        value = pair and pair.field("value")
        return bool(
            pair and value and (value.field("name") or value).text() == self._name and _is_exported(pair.parent())
        )

    def _may_be_outer(self, place: Occurrence) -> bool:
        """A Python local hides the name in its whole function, except in a default. Elsewhere, only in its block."""
        if self._family != "python":
            return True
        before = self._source.lines[place.line - 1][: place.column]
        return before.rstrip().endswith(("=", ":", " in"))

    def _class_made(self, place: Occurrence, receiver: str) -> str:
        """The class in `Cart().total`, or of a variable that its function sets once, as `cart = Cart()`."""
        if receiver == "?":
            made = re.search(r"(?<![\w.])(\w+)\([^()]*\)\.$", self._source.lines[place.line - 1][: place.column][-200:])
            return made[1] if made else ""
        scope = self._source.owner_at(place.line)
        if not (scope and receiver.isidentifier()):
            return ""
        body = "\n".join(self._source.lines[scope.line - 1 : scope.last])
        # Any mention but `cart.something` might set it again, so there must be only the one.
        mentions = re.findall(rf"(?m)(?<![\w.]){receiver}\b(?!\.)(?: = (?:new )?(\w+)\([^()\n]*\);?$)?", body)
        return mentions[0] if len(mentions) == 1 else ""

    def _go_receiver(self, place: Occurrence) -> str | None:
        scope = self._source.owner_at(place.line)
        found = scope and self._family == "go" and re.match(r"func \((\w+) ", self._source.lines[scope.line - 1])
        return found[1] if found else None

    def _is_inside(self, place: Occurrence, pattern: str, kind: str) -> bool:
        spans = (
            (node.range() for node in self._source.root.find_all(kind=kind, regex=pattern))
            if self._family == "python"
            else ()
        )
        return any(span.start.line < place.line <= span.end.line + 1 for span in spans)

    def _resolved(self, module: str) -> str | None:
        return self._modules.resolve(self._source.path, module)

    def _node(self, place: Occurrence) -> SgNode | None:
        return self._nodes.get((place.line, place.column))

    @cached_property
    def _nodes(self) -> dict[tuple[int, int], SgNode]:
        """The innermost node at each place that spells the name."""
        nodes = self._source.root.find_all(regex=f"^{re.escape(self._name)}$")
        return {(node.range().start.line + 1, node.range().start.column): node for node in nodes}

    @cached_property
    def _scan(self) -> tuple[list[Row], list[Import]]:
        return occurrences(self._name, self._source)

    @cached_property
    def _syntax(self) -> dict[tuple[int, int], tuple[str, str]]:
        """Each place's kind and receiver, before any tracing."""
        return {(line, column): (kind, receiver) for line, column, kind, receiver, *_ in self._scan[0]}

    @cached_property
    def _sources(self) -> set[str]:
        return {module for local, module, origin, _ in self._scan[1] if module and self._name in (local, origin)}

    @cached_property
    def _is_bound(self) -> bool:
        """Whether the bare name means the target at the top of this file."""
        if self._target.is_member or self._source.path not in self._offering:
            return False
        return self._source.path == self._target.path or any(local in (self._name, "*") for local, *_ in self._scan[1])

    @cached_property
    def _has_free_rival(self) -> bool:
        return any(not is_member(each) for each in self._rivals)

    @cached_property
    def _is_unpacked(self) -> bool:
        """As in `const { total } = order`, which makes a variable that `refs` takes for the import."""
        imported = {line for local, _, _, line in self._scan[1] if local == self._name}
        nodes = self._nodes.items() if self._family == "script" else ()
        return any(
            node.kind() == "shorthand_property_identifier_pattern" and at[0] not in imported for at, node in nodes
        )


def _is_exported(literal: SgNode | None) -> bool:
    assignment = literal and literal.parent()
    left = assignment and assignment.field("left")
    return bool(left and left.text() in ("module.exports", "exports"))
