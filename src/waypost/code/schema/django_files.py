"""What Django's migrations, models and settings say, one file at a time."""

from __future__ import annotations

import re

from waypost.code.schema import changes as c
from waypost.code.schema.dry_run import DryRun
from waypost.code.schema.lineage import Declared
from waypost.code.schema.sql_statements import embedded_sql
from waypost.code.schema.values import Call, Class, Name, Value, listed, name_of, sized, text_of, texts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.source_file import SourceFile

USER_MODEL = "AUTH_USER_MODEL"
_OPTIONS = ("db_table", "abstract", "proxy", "managed", "app_label", "order_with_respect_to")
_FIELD = r"(?<!Generic)ForeignKey$|.Field$|ParentalKey$|^CompositePrimaryKey$"
_HARMLESS = r"Index|Constraint|Together|Managers|Comment|Extension|Collation|Trigger|RunPython"


class Field(c.Fact):
    type: str
    column: str = ""
    nullable: bool = False
    primary: bool = False
    to: str = ""
    to_field: str = ""
    is_constrained: bool = True
    has_through: bool = False
    db_table: str = ""
    parts: list[str] = []
    """The fields of a composite key."""


class Model(Declared):
    fields: dict[str, Field]
    options: dict[str, str | bool]


class Operation(c.Fact):
    """An operation on one model, under Django's name for it."""

    kind: str
    line: int
    model: str
    name: str = ""
    new: str = ""
    field: Field | None = None
    options: dict[str, str | bool] = {}


class Migration(c.Fact):
    links: dict[str, list[list[str]]]
    """`dependencies`, `replaces` and `run_before`, as pairs of an app and a name."""
    operations: list[Operation | Model | c.Change]


def settings_in(source: SourceFile) -> dict[str, str]:
    names = "label|default_auto_field" if source.path.endswith("apps.py") else f"{USER_MODEL}|DEFAULT_AUTO_FIELD"
    return dict(re.findall(rf"""(?m)^[ \t]*+({names})(?:: str)?\s*=\s*["']([\w.]+)["']""", source.text))


def models_in(source: SourceFile) -> list[Model | c.Change]:
    run = DryRun(source)
    return [*run.doubts, *(_model(source.path, each) for each in run.classes)]


def _model(path: str, found: Class) -> Model:
    values = {name: attribute.value for name, attribute in found.attributes.items() if "." not in name}
    fields = {name: _field(value) for name, value in values.items() if _is_field(value)}
    options = _options({name: found.get(f"Meta.{name}") for name in _OPTIONS})
    return Model(path, found.line, found.name, found.bases, fields, options)


def _is_field(value: Value) -> bool:
    is_stored = isinstance(value, Call) and name_of(value.receiver) not in ("forms", "serializers")
    return is_stored and bool(re.search(_FIELD, name_of(value)))


def migration_in(source: SourceFile) -> Migration | None:
    if not re.search(r"\bclass\s+Migration\b", source.text):
        return None
    run = DryRun(source)
    found = next((each for each in run.classes if each.name == "Migration"), Class("", 1, [], {}))
    links = {
        name: [texts_of(each) for each in listed(found.get(name)) if isinstance(each, list) and len(each) == 2]
        for name in ("dependencies", "replaces", "run_before")
    }
    return Migration(links, [*run.doubts, *_operations(source.path, found.line, found.get("operations"))])


def _operations(path: str, line: int, calls: Value) -> Iterator[Operation | Model | c.Change]:
    for call in listed(calls):
        if not isinstance(call, Call):
            yield c.unclear(line, "a computed operation")
        elif call.name == "SeparateDatabaseAndState":
            # The state is written to match what the other half does to the database.
            state = call.get(1, "state_operations") or call.get(0, "database_operations")
            yield from (each for inner in listed(state) for each in _operation(path, inner, call.line))
        else:
            yield from _operation(path, call, line)


def _operation(path: str, call: Value, line: int) -> Iterator[Operation | Model | c.Change]:
    if not isinstance(call, Call):
        yield c.unclear(line, "a computed operation")
        return
    kind, line, model = call.name, call.line, call.text(0, "model_name") or call.option("name")
    match kind:
        case "CreateModel":
            entries = [each if isinstance(each, list) else [] for each in listed(call.get(1, "fields"))]
            fields = {text_of(each[0]): _field(each[1]) for each in entries if len(each) == 2}
            if len(fields) < len(entries):
                yield c.unclear(line, "a computed field")
            yield Model(
                path,
                line,
                model,
                [_target(each) for each in listed(call.get(3, "bases"))],
                fields,
                _options(call.get(2, "options")),
            )
        case "AddField" | "AlterField":
            yield Operation(kind, line, model, call.text(1, "name"), field=_field(call.get(2, "field")))
        case "RemoveField" | "DeleteModel":
            yield Operation(kind, line, model, call.text(1, "name"))
        case "RenameField":
            yield Operation(kind, line, model, call.text(1, "old_name"), call.text(2, "new_name"))
        case "RenameModel":
            yield Operation(kind, line, call.text(0, "old_name"), new=call.text(1, "new_name"))
        case "AlterModelTable":
            yield Operation(kind, line, model, options={"db_table": call.text(1, "table")})
        case "AlterOrderWithRespectTo":
            option = "order_with_respect_to"
            yield Operation(kind, line, model, options={option: call.text(1, option)})
        case "AlterModelOptions":
            yield Operation(kind, line, model, options={"managed": True} | _options(call.get(1, "options")))
        case "RunSQL" if state := call.get(2, "state_operations"):
            yield from (
                each for inner in listed(state) if name_of(inner) != kind for each in _operation(path, inner, line)
            )
        case "RunSQL":
            for sql in listed(call.get(0, "sql")):
                if name_of(sql) != "noop":
                    yield from embedded_sql(text_of(sql[0] if isinstance(sql, list) and sql else sql), line)
        case _ if not re.search(_HARMLESS, kind):
            yield c.unclear(line, kind)


def _options(given: Value) -> dict[str, str | bool]:
    options = given.items() if isinstance(given, dict) else ()
    kept = ((name, value) for name, value in options if name in _OPTIONS and value is not None)
    return {name: value if isinstance(value, bool) else text_of(value) for name, value in kept}


def _field(call: Value) -> Field:
    if not isinstance(call, Call):
        return Field("")
    sizes = map(call.keywords.get, ("max_length", "max_digits", "decimal_places"))
    field = Field(
        sized(call.name, *sizes), call.option("db_column"), bool(call.flag("null")), bool(call.flag("primary_key"))
    )
    if call.name == "CompositePrimaryKey":
        field.parts = texts_of(call.arguments)
    elif "to" in call.keywords or re.search("ForeignKey|OneToOne|ManyToMany|ParentalKey", call.name):
        field.to = _target(call.get(0, "to"))
        field.to_field = call.option("to_field")
        field.is_constrained = call.flag("db_constraint") is not False
        field.has_through = bool(call.keywords.get("through"))
        field.db_table = call.option("db_table")
    return field


def _target(value: Value) -> str:
    if name_of(value) == "get_user_model":
        return USER_MODEL
    return value.last if isinstance(value, Name) and value.last.isidentifier() else text_of(value) or "{?}"
