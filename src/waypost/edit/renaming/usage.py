"""How one file uses a name, as far as its syntax tells."""

from __future__ import annotations

import re
from functools import cached_property

from waypost.base.syntax import is_component
from waypost.code.refs.kinds import DEFINITION
from waypost.code.refs.tracing import Occurrence
from waypost.code.source_file import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from waypost.code.imports import Import
    from waypost.code.refs.kinds import Row

_NEARBY = 200
_LONGEST_MARK = 6


class Usage:
    def __init__(self, source: SourceFile, name: str, rows: list[Row], imports: list[Import]) -> None:
        self.source = source
        self._name = name
        self._imports = imports
        self._syntax = {(line, column): (kind, receiver) for line, column, kind, receiver, *_ in rows}

    def syntax_at(self, place: Occurrence) -> tuple[str, str]:
        """Its kind and receiver, before any tracing."""
        return self._syntax.get((place.line, place.column), (place.kind, "?"))

    def around(self, place: Occurrence) -> tuple[str, str]:
        """What stands before and after it on its line."""
        line, end = self.source.lines[place.line - 1], place.column + len(self._name)
        return line[max(place.column - _NEARBY, 0) : place.column], line[end : end + _NEARBY]

    @cached_property
    def modules(self) -> set[str]:
        """Those from which the name is imported, under any alias."""
        return {module for local, module, origin, _ in self._imports if module and self._name in (local, origin)}

    @cached_property
    def is_imported(self) -> bool:
        return any(local in (self._name, "*") and module for local, module, _, _ in self._imports)

    @cached_property
    def is_declared(self) -> bool:
        """Whether a definition makes it a variable, which `exports.total =` and `{ total: … }` do not."""
        return (DEFINITION, "") in self._syntax.values()

    @cached_property
    def is_unpacked(self) -> bool:
        """As in `const { total } = order`, which makes a variable that `refs` takes for the import."""
        imported = {line for local, _, _, line in self._imports if local == self._name}
        patterns = (at for at, node in self._nodes.items() if node.kind() == "shorthand_property_identifier_pattern")
        return any(line not in imported for line, _ in patterns)

    def is_markup(self, place: Occurrence) -> bool:
        """Outside a component's scripts, where it could be code or prose."""
        return is_component(self.source.path) and (place.line, place.column) not in self._nodes

    def is_mark(self, place: Occurrence) -> bool:
        """A short name can also be a string's prefix, an escape or a pattern's flags: `f"`, `\\n`, `/x/g`."""
        before, after = self.around(place)
        if len(self._name) > _LONGEST_MARK or not (before.endswith(("\\", "/", ":", "!")) or after[:1] in ("'", '"')):
            return False
        node = self._nodes.get((place.line, place.column))
        return node is None or node.kind() == "regex_flags"

    def is_module_name(self, place: Occurrence) -> bool:
        """As the first word of Python's `from total import total`."""
        before = self.around(place)[0]
        is_imported_from = re.match(r"\s*from [\w.]+ import ", before) and ";" not in before
        if self.source.language != "python" or is_imported_from:  # the usual case needs no parse
            return False
        node = self._nodes.get((place.line, place.column))
        for outer in node.ancestors() if node else ():
            if outer.kind() == "import_statement":
                return True
            if module := outer.field("module_name"):
                return (place.line - 1, place.column) < (module.range().end.line, module.range().end.column)
        return False

    def is_in_public_list(self, place: Occurrence) -> bool:
        """In Python's `__all__`."""
        node = self._nodes.get((place.line, place.column)) if "__all__" in self.source.text else None
        statements = (each for each in node.ancestors() if each.kind() == "expression_statement") if node else ()
        return any(each.text().startswith("__all__") for each in statements)

    def is_exported_key(self, place: Occurrence) -> bool:
        """As the first word of `module.exports = { total: total }`."""
        node = self._nodes.get((place.line, place.column))
        pair = node and node.parent()
        value = pair and _is_exported(pair.parent()) and pair.field("value")
        return bool(value and (value.field("name") or value).text() == self._name)

    def is_also_a_key(self, place: Occurrence) -> bool:
        """As in `{ total }`, unless that is the module's export, which is renamed with its importers."""
        node = self._nodes.get((place.line, place.column))
        return bool(node and node.kind() == "shorthand_property_identifier" and not _is_exported(node.parent()))

    def class_made(self, place: Occurrence, receiver: str) -> str | None:
        """The class in `Cart().total`, or of a variable that its function sets once, as `cart = Cart()`."""
        if receiver == "?":
            made = re.search(r"(?<![\w.])(\w+)\([^()]*\)\.$", self.around(place)[0])
            return made and made[1]
        scope = self.source.owner_at(place.line)
        if not (scope and receiver.isidentifier()):
            return None
        body = "\n".join(self.source.lines[scope.line - 1 : scope.last])
        # Any mention but `cart.something` might set it again, so there must be only the one.
        mentions = re.findall(rf"(?m)(?<![\w.]){receiver}\b(?!\.)(?: = (?:new )?(\w+)\([^()\n]*\);?$)?", body)
        return (mentions[0] or None) if len(mentions) == 1 else None

    def go_receiver(self, place: Occurrence) -> str | None:
        """What a Go method calls its own object."""
        scope = self.source.owner_at(place.line)
        found = scope and re.match(r"func \((\w+) ", self.source.lines[scope.line - 1])
        return found[1] if found else None

    @cached_property
    def _nodes(self) -> dict[tuple[int, int], SgNode]:
        """The innermost node at each place that spells the name."""
        nodes = self.source.root.find_all(regex=f"^{re.escape(self._name)}$")
        return {(node.range().start.line + 1, node.range().start.column): node for node in nodes}


def _is_exported(literal: SgNode | None) -> bool:
    assignment = literal and literal.parent()
    left = assignment and assignment.field("left")
    return bool(left and left.text() in ("module.exports", "exports"))
