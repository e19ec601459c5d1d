"""Reading JavaScript, TypeScript and JSX."""

from __future__ import annotations

import re

from ast_grep_py import SgNode

from waypost.assets.facts import ASSET, IMPORT, LOOKUP, POINTER, Facts, Use
from waypost.base.syntax import line_of, parse

POINTERS = {
    "for", "htmlfor", "list", "form", "popovertarget", "commandfor", "aria-labelledby", "aria-describedby",
    "aria-controls", "aria-owns", "aria-activedescendant", "aria-details", "aria-errormessage", "aria-flowto",
}  # fmt: skip
_SELECTING = ("document.querySelector", "document.querySelectorAll", "$", "jQuery")
_LEADING_ID = re.compile(r"\s*#([A-Za-z_][\w-]*)(?:[\s.:\[>+~][^,\\]*)?")
_WORD = re.compile(r"[\w.:\[\]-]{1,100}")


def read_script(facts: Facts, path: str, text: str, first_line: int = 1) -> None:
    root = parse(path, text)
    facts.keys.update(key.text() for pair in root.find_all(kind="pair") if (key := pair.field("key")))
    for node in root.find_all(any=[{"kind": "string"}, {"kind": "template_string"}]):
        value = node.text()[1:-1]
        if "${" in value:  # the strings inside it have their own turn
            parts = node.children()[1:-1]
            value = "".join("${}" if part.kind() == "template_substitution" else part.text() for part in parts)
        is_literal = len(value) < 500 and "${" not in value and "\\" not in value
        kind, targets = _meaning(node, value) if is_literal else ("", [])
        facts.uses += [Use(kind, target, first_line + line_of(node) - 1) for target in targets]
        if kind == IMPORT and _brings_styles(path, value):
            facts.outside_styles.add(value)
        if not kind:
            facts.skim(f"'{value}'")
            facts.skim_file_names(value)
            if "${" in value:
                facts.words.update(re.findall(r"\}([\w-]+)", value))
            elif _WORD.fullmatch(value):
                facts.words.add(value)


def _brings_styles(path: str, module: str) -> bool:
    """A package's stylesheet, or a Tailwind plugin."""
    return not module.startswith(".") and bool(
        "tailwind.config." in path or re.search(r"[./]s?css\b|/styles?$", module)
    )


def _meaning(node: SgNode, value: str) -> tuple[str, list[str]]:
    parent = node.parent()
    above = parent and parent.parent()
    if not parent or not above:
        return "", []
    if parent.kind() in ("import_statement", "export_statement") and parent.field("source"):
        return IMPORT, [value]
    if parent.kind() == "jsx_attribute" and (tag := above.field("name")):
        name, is_element = parent.children()[0].text().lower(), tag.text().islower()
        if name in POINTERS and (is_element or name == "htmlfor"):
            return POINTER, value.split()
        if name == "src" and is_element and value.startswith("/"):
            return ASSET, [value]
    if parent.kind() == "arguments" and len(parent.children()) == 3 and (function := above.field("function")):
        called = function.text().removeprefix("window.")
        if called in ("import", "require"):
            is_optional = any(each.kind() == "try_statement" for each in above.ancestors())
            return IMPORT, [] if is_optional else [value]
        if called == "document.getElementById":
            return LOOKUP, [value]
        if called in _SELECTING and (selector := _LEADING_ID.fullmatch(value)):
            return LOOKUP, [selector[1]]
    return "", []
