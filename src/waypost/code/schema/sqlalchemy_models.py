"""The models of SQLAlchemy, Flask-SQLAlchemy and SQLModel."""

from __future__ import annotations

import re
from functools import partial

from waypost.code.inflection import snake_case
from waypost.code.schema import changes as c
from waypost.code.schema.dry_run import DryRun
from waypost.code.schema.lineage import Declared, lineages
from waypost.code.schema.scan import MODELS, Description, Scan, common_folder, enclosing, grouped
from waypost.code.schema.sqlalchemy_parts import COLUMNS, column, create_table, foreign_key, table_parts, type_name
from waypost.code.schema.values import Attribute, Call, Class, listed, name_of, sized, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.schema.database import Step
    from waypost.code.source_file import SourceFile

_LIBRARIES = ("sqlalchemy", "flask_sqlalchemy", "sqlmodel")
_SIGNS = r"\b(Column|mapped_column|Table)\(|\bMapped\[|\bSQLModel\b|__tablename__|\btable=True|\bdb\.Model\b"
_LOWER_CASE, _SNAKE_CASE = "{lower}", "{snake}"


class Mapped(Declared):
    table: str
    """Its own name for its table, or the rule by which it and its subclasses get theirs."""
    schema: str
    is_abstract: bool
    members: dict[str, list[c.Change]]
    """What each attribute adds to a table."""
    annotations: dict[str, list[c.Change]]
    """The same for those that only SQLModel takes for columns."""


class MappedFile(c.Fact):
    classes: list[Mapped]
    changes: list[c.Change]


def descriptions(scan: Scan) -> Iterator[Description]:
    if not scan.holding("", *_LIBRARIES):
        return
    candidates = scan.holding(".py", *_LIBRARIES, "__tablename__", "db.Column", "db.Model.class", "Mapped")
    files = scan.read(candidates, _mapped_file)
    for paths in grouped(files, partial(enclosing, scan.projects)).values():
        steps: list[Step] = [(path, change) for path in paths for change in files[path].changes]
        steps += _model_steps([each for path in paths for each in files[path].classes])
        if defining := [path for path, change in steps if isinstance(change, c.CreateTable)]:
            yield Description("SQLAlchemy", MODELS, common_folder(defining), steps)


def _mapped_file(source: SourceFile) -> MappedFile | None:
    if not re.search(_SIGNS, source.text) or re.search(r"(?m)^down_revision\b|^from django\b", source.text):
        return None
    run = DryRun(source)
    tables = [
        call for call in run.calls if call.name == "Table" and any(name_of(a) == "Column" for a in call.arguments)
    ]
    # Flask-SQLAlchemy's Table may go without the metadata.
    changes = [create_table(call, call.arguments[1 if name_of(call.get(1)) == "Column" else 2 :]) for call in tables]
    return MappedFile([_mapped(source.path, each) for each in run.classes], [*run.doubts, *changes])


def _mapped(path: str, found: Class) -> Mapped:
    arguments, name = found.get("__table_args__"), found.get("__tablename__")
    options = next((each for each in listed(arguments) if isinstance(each, dict)), {})
    rule = _LOWER_CASE if name_of(name) == "lower" else _SNAKE_CASE if "snake" in name_of(name) else ""
    table = rule or text_of(name) or (_LOWER_CASE if found.keywords.get("table") is True else "")
    is_abstract = found.get("__abstract__") is True or "__table__" in found.attributes
    mapped = Mapped(
        path, found.line, found.name, found.bases, table, text_of(options.get("schema")), is_abstract, {}, {}
    )
    for key, attribute in found.attributes.items():
        if not key.startswith("__") and "." not in key:
            mapped.members[key] = list(_member(key, attribute))
            mapped.annotations[key] = list(_annotation(key, attribute))
    constraints = [each for each in listed(arguments) if name_of(each).endswith("KeyConstraint")]
    mapped.members["__table_args__"] = list(table_parts(found.line, "", constraints))
    return mapped


def _member(name: str, attribute: Attribute) -> Iterator[c.Change]:
    value, annotated = attribute.value, re.fullmatch(r"(?s)[\"']?(?:\w+\.)*Mapped\[(.*)\][\"']?", attribute.annotation)
    if isinstance(value, Call) and value.name in ("deferred", "column_property"):
        value = value.get(0)
    if annotated and value is None:
        value = Call("mapped_column", attribute.line, None, [], {})
    if isinstance(value, Call) and value.name in COLUMNS:
        kind, nullable = _annotated_type(annotated[1]) if annotated else ("", True)
        yield from column(value, "", name, kind, nullable or value.name == "Column")


def _annotation(name: str, attribute: Attribute) -> Iterator[c.Change]:
    value = attribute.value
    is_data = attribute.annotation and not re.search("ClassVar|Mapped", attribute.annotation)
    if not is_data or name.startswith("_") or name_of(value) == "Relationship":
        return
    field = value if isinstance(value, Call) and value.name == "Field" else Call("", attribute.line, None, [], {})
    kind, nullable = _annotated_type(attribute.annotation)
    if isinstance(own := field.keywords.get("sa_column"), Call):
        yield from column(own, "", name, kind)
        return
    kind = type_name(field.keywords.get("sa_type")) or sized(kind, field.keywords.get("max_length"))
    nullable = field.keywords.get("nullable", nullable) is True
    yield c.AddColumn(attribute.line, "", name, kind, nullable, bool(field.flag("primary_key")))
    if end := field.keywords.get("foreign_key"):
        yield foreign_key(field, "", [name], end)


def _annotated_type(annotation: str) -> tuple[str, bool]:
    """The type, and whether it allows None."""
    written = re.sub(r"[\s\"']|\b\w++\.", "", annotation)
    kind = re.sub(r"^Optional\[(.*)\]$|^Union\[(.*),None\]$|\|None$|^None\|", r"\1\2", written)
    return kind, kind != written


def _model_steps(classes: list[Mapped]) -> Iterator[Step]:
    # Parents come first, since a child may add to a parent's table.
    family = sorted(lineages(classes), key=lambda each: len(each[1]))
    tables: dict[int, str] = {}
    for model, ancestors, outside in family:
        tables[id(model)] = _table_name(model, ancestors, outside, any(tables.get(id(each)) for each in ancestors))
    by_class = {model.name: tables[id(model)] for model in classes if tables[id(model)]}
    for model, ancestors, outside in family:
        parent = next((each for each in ancestors if tables[id(each)]), None)
        table = tables[id(model)] or (tables[id(parent)] if parent else "")
        if not table or model.is_abstract:
            continue
        members: dict[str, list[c.Change]] = {}
        is_sqlmodel = any(base.endswith("SQLModel") for base in outside)
        for owner in [model, *(ancestors if parent is None else ancestors[: ancestors.index(parent)])]:
            for name, changes in owner.members.items():
                members.setdefault(name, changes or owner.annotations.get(name, []) if is_sqlmodel else changes)
        body = [each.on(table) for changes in members.values() for each in changes]
        for key in (each for each in body if isinstance(each, c.AddForeignKey)):
            key.target = by_class.get(key.target, key.target)
        if tables[id(model)]:
            yield model.path, c.CreateTable(model.line, table, body)
        else:
            yield from ((model.path, change) for change in body)


def _table_name(model: Mapped, ancestors: list[Mapped], outside: list[str], has_parent_table: bool) -> str:
    """Nothing for a mixin, an abstract class, or a class that shares its parent's table."""
    is_base = model.table in (_LOWER_CASE, _SNAKE_CASE) and not any(model.annotations.values())
    if model.is_abstract or not model.bases or (is_base and not ancestors and "SQLModel" not in outside):
        return ""
    name = model.table or next((each.table for each in ancestors if c.COMPUTED in each.table), "")
    if not name and "db.Model" in outside:
        own = (change for changes in model.members.values() for change in changes)
        has_key = any(isinstance(change, c.AddColumn) and change.primary for change in own)
        name = _SNAKE_CASE if has_key or not has_parent_table else ""
    name = {_LOWER_CASE: model.name.lower(), _SNAKE_CASE: snake_case(model.name)}.get(name, name)
    return name and c.qualified(next((each.schema for each in (model, *ancestors) if each.schema), ""), name)
