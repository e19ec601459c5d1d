"""The names that a file takes from other files, and those that it passes on."""

from __future__ import annotations

import re

from waypost.base.syntax import ECMASCRIPT, line_of
from waypost.code.invocations import items, literal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ast_grep_py import SgNode

    from waypost.code.source_file import SourceFile

Import = tuple[str, str, str, int]
"""The local name, the module as written, the name in that module, and the line.

The name in the module is `MODULE` for the module itself, and `DEFAULT` for JavaScript's default export. A star import
has `*` for both names. `export {a as b}` and `export default a` have no module, since they rename within the file.
"""
MODULE, DEFAULT = "", "default"

IMPORT_NODES = {
    "python": ("import_statement", "import_from_statement"),
    "go": ("import_spec",),
    "rust": ("use_declaration",),
    "java": ("import_declaration",),
    "kotlin": ("import_header",),
    "scala": ("import_declaration",),
    "csharp": ("using_directive",),
    "php": ("namespace_use_declaration",),
    "swift": ("import_declaration",),
    "c": ("preproc_include",),
    "cpp": ("preproc_include", "using_declaration"),
} | dict.fromkeys(ECMASCRIPT, ("import_statement",))

_REQUIRE = r"^\(?(await\s+)?(require|import)\("
_EXCHANGES = {
    "rule": {
        "any": [
            {"kind": "import_statement"},
            {"kind": "export_statement"},
            {"kind": "variable_declarator", "has": {"field": "value", "regex": _REQUIRE}},
            {"kind": "assignment_expression", "has": {"field": "left", "regex": r"^(module\.)?exports\b"}},
        ]
    }
}


def imports_in(source: SourceFile, root: SgNode | None = None) -> list[Import]:
    language = source.language
    if language not in IMPORT_NODES or language in ("c", "cpp"):
        return []
    root = root or source.root
    if language in ECMASCRIPT:
        return [each for node in root.find_all(_EXCHANGES) for each in _ecmascript(node)]  # type: ignore[call-overload]
    read = {"python": _python, "go": _go}.get(language, _by_path)
    return [
        each for node in root.find_all(any=[{"kind": kind} for kind in IMPORT_NODES[language]]) for each in read(node)
    ]


def _python(node: SgNode) -> Iterator[Import]:
    source = node.field("module_name")
    if source and node.text().endswith("*"):
        yield "*", source.text(), "*", line_of(node)
    for each in node.field_children("name"):
        name, alias = (each.field("name") or each).text(), each.field("alias")
        local = alias.text() if alias else name
        yield (local, source.text(), name, line_of(each)) if source else (local, name, MODULE, line_of(each))


def _go(node: SgNode) -> Iterator[Import]:
    module, alias = literal(node.field("path")) or "", node.field("name")
    yield alias.text() if alias else re.sub(r"/v\d+$", "", module).rpartition("/")[2], module, MODULE, line_of(node)


def _by_path(node: SgNode) -> Iterator[Import]:
    """The languages whose imports are all `a.b.C`, with `as D` or `D =`, alone or in braces."""
    text = re.sub(r"^((pub(\(\w+\))?|global|import|use|using|static|function|const)\s+)+|//.*", "", node.text())
    text = re.sub(r"^(\w+)\s*=\s*([\w.]+)", r"\2 as \1", text).replace("::", ".").replace("\\", ".")
    prefixes, line = [""], line_of(node)
    for found in re.finditer(r"([\w.*]++)(?:\s++(?:as|=>)\s++(\w+))?\s*+(\{)?|\}", text):
        if found[0] == "}":
            prefixes = prefixes[:-1] or [""]
        elif found[3]:
            prefixes.append(prefixes[-1] + found[1])
        else:
            module, _, name = (prefixes[-1] + found[1]).strip(".").rpartition(".")
            yield found[2] or name, module or name, name, line + text.count("\n", 0, found.start())


def _ecmascript(node: SgNode) -> Iterator[Import]:
    kind, line = node.kind(), line_of(node)
    if kind == "variable_declarator":
        yield from _required(node.field("name"), node.field("value"))
    elif kind == "assignment_expression":
        left = node.field("left")
        yield from _exported(left.text().partition("exports")[2].strip(".") if left else "", node.field("right"))
    elif node.text().startswith("export default"):
        value = node.field("value") or node.field("declaration")
        yield from _exported("", value)
    else:
        module = literal(node.field("source")) or ""
        clauses = [
            part for part in items(node) if part.kind() in ("import_clause", "export_clause", "namespace_export")
        ]
        if module and not clauses and kind == "export_statement":
            yield "*", module, "*", line
        for part in (inner for clause in clauses for inner in items(clause)):
            for each in items(part) if part.kind() == "named_imports" else [part]:
                if name := each.field("name"):
                    yield (each.field("alias") or name).text(), module, name.text(), line_of(each)
                else:
                    is_default = kind == "import_statement" and each.kind() == "identifier"
                    yield each.text().split()[-1], module, DEFAULT if is_default else MODULE, line_of(each)


def _required(target: SgNode | None, value: SgNode | None) -> Iterator[Import]:
    found = value and re.match(
        rf"""{_REQUIRE}\s*['"`](?P<module>[^'"`]+)['"`]\s*\)\)?(\.(?P<name>\w+)$)?""", value.text()
    )
    if not (found and target):
        return
    if target.kind() != "object_pattern":
        yield target.text(), found["module"], found["name"] or MODULE, line_of(target)
    for each in items(target) if target.kind() == "object_pattern" else ():
        key, local = each.field("key") or each.field("left") or each, each.field("value") or each.field("left") or each
        yield local.text(), found["module"], key.text(), line_of(each)


def _exported(name: str, value: SgNode | None) -> Iterator[Import]:
    """`exports.name = value`, or with no name, `module.exports = value` or `export default value`."""
    if value is None:
        return
    if found := re.fullmatch(r"""require\(['"]([^'"]+)['"]\)(?:\.(\w+))?""", value.text()):
        yield name or "*", found[1], found[2] or (MODULE if name else "*"), line_of(value)
    elif value.kind() == "object" and not name:
        for each in items(value):
            key, inner = each.field("key"), each.field("value")
            if key and inner:
                yield from _exported(key.text(), inner)
    elif named := value if value.kind() == "identifier" else value.field("name"):
        yield name or DEFAULT, "", named.text(), line_of(named)
