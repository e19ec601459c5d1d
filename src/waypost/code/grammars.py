"""Which nodes of each grammar are definitions."""

from __future__ import annotations

from waypost.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WRAPPER = "wrapper"
"""Not a definition, but the start of the one that it holds, as a decorator is."""
BY_KEYWORD = "keyword"
"""One node serves for classes, structs and the like, so its keyword gives the kind."""
BY_VALUE = "value"
"""A function or a class if that is what it is given, else a variable."""


class Shape(Record):
    kind: str
    name: str = "name"
    """The field that holds the name. Without one, the name is the first identifier among the children."""
    only: dict[str, Any] = {}
    """An ast-grep rule that the node must also meet."""


class Grammar(Record):
    shapes: dict[str, Shape]
    lead_ins: tuple[str, ...] = ("//", "/*", "*", "@")
    """How the comments and annotations above a definition begin."""


def _inside(*parents: str | dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"inside": {"any": [{"kind": each} if isinstance(each, str) else each for each in parents], **more}}


def _with(field: str, *kinds: str, **more: Any) -> dict[str, Any]:
    return {"has": {"field": field, **({"any": [{"kind": kind} for kind in kinds]} if kinds else more)}}


def _plain(**nodes_by_kind: str) -> dict[str, Shape]:
    return {node: Shape(kind) for kind, nodes in nodes_by_kind.items() for node in nodes.split()}


FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_HAS_BODY = _with("body", regex="")
_NOT_LOCAL = {"not": _inside("statements")}
_AT_TOP = _inside("lexical_declaration", "variable_declaration", **_inside("program", "export_statement"))
_JAVASCRIPT = _plain(
    function="function_declaration generator_function_declaration function_expression",
    method="method_definition",
) | {
    "class_declaration": Shape("class"),
    "variable_declarator": Shape(
        BY_VALUE,
        only={
            "all": [
                _with("name", "identifier"),
                {"any": [_with("value", *FUNCTION_VALUES, "class"), _AT_TOP]},
                {"not": _with("value", regex=r"^require\(")},
            ]
        },
    ),
    "assignment_expression": Shape(
        BY_VALUE,
        "left",
        {"any": [_with("right", *FUNCTION_VALUES, "class"), _with("left", regex=r"^(module\.)?exports\.\w+$")]},
    ),
    "pair": Shape(
        BY_VALUE, "key", {"any": [_with("value", *FUNCTION_VALUES), _with("key", regex="^[A-Z]+_[A-Z0-9_]+$")]}
    ),
}
_TYPESCRIPT = (
    _JAVASCRIPT
    | _plain(
        function="function_signature",
        method="method_signature abstract_method_signature",
        interface="interface_declaration",
        type="type_alias_declaration",
        enum="enum_declaration",
        module="internal_module",
    )
    | {"abstract_class_declaration": Shape("class"), "public_field_definition": Shape(BY_VALUE)}
)
_C = _plain(macro="preproc_def preproc_function_def", constant="enumerator") | {
    "function_definition": Shape("function", "declarator"),
    "declaration": Shape("declaration", "declarator"),
    "type_definition": Shape("type", "declarator"),
    "struct_specifier": Shape("struct", only=_HAS_BODY),
    "union_specifier": Shape("union", only=_HAS_BODY),
    "enum_specifier": Shape("enum", only=_HAS_BODY),
}
_CPP = _C | {
    "class_specifier": Shape("class", only=_HAS_BODY),
    "namespace_definition": Shape("module"),
    "alias_declaration": Shape("type"),
    "field_declaration": Shape("declaration", "declarator"),
    "template_declaration": Shape(WRAPPER),
}

GRAMMARS = {
    "python": Grammar(
        {
            "function_definition": Shape("function"),
            "class_definition": Shape("class"),
            "decorated_definition": Shape(WRAPPER),
            "assignment": Shape("variable", "left", _with("left", "identifier")),
            "type_alias_statement": Shape("type", "left"),
        },
        ("#",),
    ),
    "javascript": Grammar(_JAVASCRIPT | {"field_definition": Shape(BY_VALUE, "property")}),
    "typescript": Grammar(_TYPESCRIPT),
    "tsx": Grammar(_TYPESCRIPT),
    "go": Grammar(
        _plain(
            function="function_declaration",
            method="method_declaration method_elem",
            type="type_alias",
            constant="const_spec",
            variable="var_spec",
        )
        | {"type_spec": Shape(BY_KEYWORD)}
    ),
    "rust": Grammar(
        _plain(
            function="function_item function_signature_item",
            struct="struct_item",
            enum="enum_item",
            union="union_item",
            trait="trait_item",
            type="type_item associated_type",
            constant="const_item enum_variant",
            variable="static_item",
            macro="macro_definition",
        )
        | {"impl_item": Shape("impl", "type"), "mod_item": Shape("module", only=_HAS_BODY)},
        ("//", "/*", "#["),
    ),
    "java": Grammar(
        _plain(
            method="method_declaration constructor_declaration",
            interface="interface_declaration annotation_type_declaration",
            enum="enum_declaration",
            record="record_declaration",
            constant="enum_constant",
        )
        | {
            "class_declaration": Shape("class"),
            "field_declaration": Shape("variable", "declarator"),
            "constant_declaration": Shape("constant", "declarator"),
        }
    ),
    "kotlin": Grammar(
        {
            "class_declaration": Shape(BY_KEYWORD, ""),
            "object_declaration": Shape("object", ""),
            "function_declaration": Shape("function", ""),
            "property_declaration": Shape("variable", "", _NOT_LOCAL),
            "type_alias": Shape("type", ""),
            "enum_entry": Shape("constant", ""),
        }
    ),
    "scala": Grammar(
        _plain(
            function="function_definition function_declaration",
            object="object_definition",
            trait="trait_definition",
            enum="enum_definition",
            type="type_definition",
        )
        | {"class_definition": Shape("class"), "val_definition": Shape("variable", "pattern")}
    ),
    "csharp": Grammar(
        _plain(
            method="method_declaration constructor_declaration",
            function="local_function_statement",
            interface="interface_declaration",
            struct="struct_declaration",
            record="record_declaration",
            enum="enum_declaration",
            type="delegate_declaration",
            property="property_declaration",
            constant="enum_member_declaration",
            module="namespace_declaration",
        )
        | {
            "class_declaration": Shape("class"),
            "variable_declarator": Shape(
                "variable", only=_inside("variable_declaration", **_inside("field_declaration"))
            ),
        }
    ),
    "c": Grammar(_C),
    "cpp": Grammar(_CPP),
    "php": Grammar(
        _plain(
            function="function_definition",
            method="method_declaration",
            interface="interface_declaration",
            trait="trait_declaration",
            enum="enum_declaration",
            constant="enum_case",
            variable="property_element",
        )
        | {"class_declaration": Shape("class"), "const_element": Shape("constant", "")}
    ),
    "ruby": Grammar(
        _plain(function="method", method="singleton_method", module="module")
        | {"class": Shape("class"), "assignment": Shape("constant", "left", _with("left", "constant"))},
        ("#",),
    ),
    "swift": Grammar(
        _plain(
            function="function_declaration protocol_function_declaration",
            method="init_declaration",
            protocol="protocol_declaration",
            type="typealias_declaration",
            constant="enum_entry",
        )
        | {"class_declaration": Shape(BY_KEYWORD), "property_declaration": Shape("variable", only=_NOT_LOCAL)}
    ),
    "lua": Grammar(_plain(function="function_declaration"), ("--",)),
    "bash": Grammar(
        _plain(function="function_definition")
        | {"variable_assignment": Shape("variable", only=_inside("program", "declaration_command"))},
        ("#",),
    ),
}
