"""The columns and constraints that SQLAlchemy's models and Alembic's migrations both write."""

from __future__ import annotations

from waypost.code.schema import changes as c
from waypost.code.schema.values import Call, Name, Value, listed, name_of, sized, text_of, texts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

COLUMNS = ("Column", "mapped_column")
_NOT_TYPES = ("ForeignKey", "Sequence", "Identity", "Computed", "CheckConstraint")


def create_table(call: Call, parts: list[Value]) -> c.CreateTable:
    table = c.qualified(call.option("schema"), call.text(0, "table_name"))
    return c.CreateTable(call.line, table, list(table_parts(call.line, table, parts)), bool(call.flag("if_not_exists")))


def table_parts(line: int, table: str, parts: list[Value]) -> Iterator[c.Change]:
    for part in parts:
        if not isinstance(part, Call):
            yield c.unclear(line, "a computed column")
        elif part.name in COLUMNS:
            yield from column(part, table)
        elif part.name == "PrimaryKeyConstraint":
            yield c.SetPrimaryKey(
                part.line, table, texts_of(part.arguments), constraint_name(part.keywords.get("name"))
            )
        elif part.name == "ForeignKeyConstraint":
            yield foreign_key(part, table, texts_of(part.get(0, "columns")), part.get(1, "refcolumns"))
        elif not part.name.endswith(("Constraint", "Index")):
            yield c.unclear(part.line, part.name)


def column(call: Call, table: str, name: str = "", kind: str = "", nullable: bool = True) -> Iterator[c.Change]:
    """The name, the type and the nullability are what the attribute that holds it suggests."""
    arguments = list(call.arguments)
    name = text_of(arguments.pop(0)) if arguments and isinstance(arguments[0], str) else call.option("name") or name
    types = [each for each in (*arguments, call.keywords.get("type_")) if each and name_of(each) not in _NOT_TYPES]
    kind = type_name(types[0]) if types else kind
    nullable = call.keywords.get("nullable", nullable) is not False
    yield c.AddColumn(call.line, table, name or "{?}", kind, nullable, bool(call.flag("primary_key")))
    for each in arguments:
        if isinstance(each, Call) and each.name == "ForeignKey":
            yield foreign_key(each, table, [name], each.get(0, "column"))


def foreign_key(call: Call, table: str, columns: list[str], ends: Value) -> c.AddForeignKey:
    """An end is `table.column`, with a schema or without, or a model's attribute."""
    names = [end.dotted.replace(".c.", ".") if isinstance(end, Name) else text_of(end) for end in listed(ends)]
    *schema, target = (names[0].rpartition(".")[0] or names[0] if names else "{?}").split(".")
    target_columns = [name.rpartition(".")[2] for name in names if "." in name]
    constraint = constraint_name(call.keywords.get("name"))
    return c.AddForeignKey(call.line, table, columns, c.qualified("".join(schema), target), target_columns, constraint)


def type_name(value: Value) -> str:
    while isinstance(value, Call) and value.name == "with_variant":
        value = value.receiver
    if not isinstance(value, Call):
        return name_of(value).strip("?")
    return sized(value.name, *value.arguments, *map(value.keywords.get, ("length", "precision", "scale")))


def constraint_name(value: Value) -> str:
    """`op.f(name)` only marks a name as final."""
    return value.text(0) if isinstance(value, Call) else text_of(value)
