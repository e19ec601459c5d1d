"""Laravel's migrations."""

from __future__ import annotations

import posixpath
import re
from functools import partial

from waypost.code.inflection import plural, snake_case
from waypost.code.schema import changes as c
from waypost.code.schema.dry_run import DryRun
from waypost.code.schema.scan import MIGRATIONS, Description, Scan, common_folder, enclosing, grouped, steps_of
from waypost.code.schema.sql_statements import embedded_sql
from waypost.code.schema.values import Call, Name, Value, name_of, sized, text_of, texts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.source_file import SourceFile

_TYPES = (
    r"(?i)(unsigned)?(tiny|small|medium|big|long)?(integer|text|decimal|float|double)|char|string|boolean|enum|set|jsonb?"
    r"|(date|time|datetime|timestamp)(tz)?|year|binary|uuid|ulid|(ip|mac)address|geometry\w*|geography|(ts)?vector"
    r"|(multi)?(point|polygon|linestring)|foreign(id|uuid|ulid)"
)
_STORED_AS = {"foreignId": "unsignedBigInteger", "foreignUuid": "uuid", "foreignUlid": "ulid"}
_DEFAULT_NAMES = {"uuid": "uuid", "ulid": "ulid", "ipAddress": "ip_address", "macAddress": "mac_address"}
_HARMLESS = r"(?i)(drop|rename)?(unique|\w*index|fulltext)|engine|charset|collation|comment|innodb|temporary|get\w+"
# A method -> the nullable columns that it adds, unless it is given another name, and their type.
_SHORTHANDS = {
    "timestamps": (["created_at", "updated_at"], "timestamp"),
    "datetimes": (["created_at", "updated_at"], "dateTime"),
    "softdeletes": (["deleted_at"], "timestamp"),
    "softdeletesdatetime": (["deleted_at"], "dateTime"),
    "remembertoken": (["remember_token"], "string(100)"),
}
_FIRST_TO_REDEFINE = 11
"""From this version, `change()` drops the modifiers that it does not repeat."""


def descriptions(scan: Scan) -> Iterator[Description]:
    changes = scan.read(scan.like("*[mM]igrations/*.php"), _changes)
    if not changes:
        return
    versions = scan.read(scan.like("*composer.json"), _framework_version)
    # An application runs the migrations of all its modules as one series, in the order of their names.
    for root, paths in grouped(changes, partial(enclosing, scan.folders_with("artisan"))).items():
        steps = steps_of(changes, sorted(paths, key=posixpath.basename))
        if versions.get(posixpath.join(root, "composer.json"), 0) >= _FIRST_TO_REDEFINE:
            for _, change in steps:
                if isinstance(change, _Redefine):
                    change.nullable = bool(change.nullable)
        yield Description("Laravel", MIGRATIONS, common_folder(paths), steps)


class _Redefine(c.AlterColumn):
    pass


def _framework_version(source: SourceFile) -> int:
    found = re.search(r'"laravel/framework"\s*:\s*"[^"\d]*(\d{1,3})', source.text)
    return int(found[1]) if found else 0


def _changes(source: SourceFile) -> list[c.Change]:
    if "Illuminate" not in source.text and "Schema::" not in source.text:
        return []
    run = DryRun(source, "up")
    return run.doubts + [change for call in run.calls for change in _read(call)]


def _read(call: Call) -> Iterator[c.Change]:
    receiver, line, table = call.receiver, call.line, call.text(0)
    if _is_schema(receiver):
        if call.name in ("create", "table") and not call.has_block:
            yield c.unclear(line, f"the columns of {table}")
        if call.name == "create":
            yield c.CreateTable(line, table)
        elif call.name in ("drop", "dropIfExists"):
            yield c.DropTable(line, table)
        elif call.name == "rename":
            yield c.RenameTable(line, table, call.text(1))
        elif call.name == "dropColumns":
            yield from (c.DropColumn(line, table, name) for name in texts_of(call.get(1)))
    elif call.name in ("statement", "unprepared"):
        sql = call.get(0)
        yield from embedded_sql(sql.text(0) if isinstance(sql, Call) and sql.name == "raw" else table, line)
    else:
        while isinstance(receiver, Call) and receiver.name == "after":  # `$table->after('a', function ($table) ...`
            receiver = receiver.receiver
        if isinstance(receiver, Call) and receiver.name in ("create", "table") and _is_schema(receiver.receiver):
            yield from _blueprint(call, receiver.text(0))


def _is_schema(value: Value) -> bool:
    if isinstance(value, Call) and value.name == "connection":
        value = value.receiver
    return name_of(value).lower() in ("schema", "getschemabuilder")


def _blueprint(call: Call, table: str) -> Iterator[c.Change]:
    """PHP takes the name of a method in any letter case, and migrations make use of that."""
    line, method, first = call.line, call.name.lower(), call.text(0, "column")
    shorthand = re.sub(r"^(drop|nullable)|tz$", "", method)
    if shorthand in _SHORTHANDS:
        names, kind = _SHORTHANDS[shorthand]
        for name in [first] if isinstance(call.get(0, "column"), str) else names:
            yield c.DropColumn(line, table, name) if method.startswith("drop") else c.AddColumn(line, table, name, kind)
    elif method == "dropmorphs":
        yield from (c.DropColumn(line, table, f"{first}_{ending}") for ending in ("type", "id"))
    elif method.endswith("morphs"):
        kind = next((each for each in ("uuid", "ulid") if each in method), "unsignedBigInteger")
        yield c.AddColumn(line, table, f"{first}_type", "string", "nullable" in method)
        yield c.AddColumn(line, table, f"{first}_id", kind, "nullable" in method)
    elif method == "id" or method.endswith("increments"):
        yield from _column(call, table, first or "id", "bigIncrements" if method == "id" else call.name)
    elif method == "foreignidfor":
        model = snake_case(_model(call))
        yield from _column(call, table, call.text(1, "column") or f"{model}_id", "unsignedBigInteger", plural(model))
    elif method == "addcolumn":
        yield from _column(call, table, call.text(1), first)
    elif re.fullmatch(_TYPES, method):
        kind = _STORED_AS.get(call.name, call.name)
        kind = sized(kind, *call.arguments[1:]) if re.search("string|char|decimal", method) else kind
        yield from _column(call, table, first or _DEFAULT_NAMES.get(call.name, "{?}"), kind)
    else:
        yield from _command(call, table)


def _command(call: Call, table: str) -> Iterator[c.Change]:
    line, names = call.line, texts_of(call.get(0, "columns"))
    match call.name.lower():
        case "dropcolumn" | "removecolumn" | "dropconstrainedforeignid":
            yield from (c.DropColumn(line, table, name) for each in call.arguments for name in texts_of(each))
        case "dropforeignidfor" | "dropconstrainedforeignidfor":
            yield c.DropColumn(line, table, call.text(1) or f"{snake_case(_model(call))}_id")
        case "renamecolumn":
            # Doctrine, which older versions rename with, needs a name in mixed case to be quoted.
            yield c.RenameColumn(line, table, call.text(0, "from").strip('`"'), call.text(1, "to").strip('`"'))
        case "rename":
            yield c.RenameTable(line, table, call.text(0))
        case "drop" | "dropifexists":
            yield c.DropTable(line, table)
        case "primary":
            yield c.SetPrimaryKey(line, table, names)
        case "dropprimary":
            yield c.SetPrimaryKey(line, table, [])
        case "foreign":
            yield from _foreign_key(call, table, names, "", call.text(1, "name"))
        case "dropforeign" if isinstance(call.get(0), list):
            yield c.DropForeignKey(line, table, columns=names)
        case "dropforeign":
            yield c.DropForeignKey(line, table, call.text(0))
        case method if method != "after" and not re.fullmatch(_HARMLESS, method):
            yield c.unclear(line, call.name)


def _column(call: Call, table: str, name: str, kind: str, target: str = "") -> Iterator[c.Change]:
    modifiers = _modifiers(call)
    nullable = modifiers["nullable"].get(0) is not False if "nullable" in modifiers else None
    is_counter = kind.lower().endswith("increments") or (kind.lower().endswith("integer") and call.get(1) is True)
    is_primary = is_counter or "primary" in modifiers or "autoincrement" in modifiers
    if "change" in modifiers:
        yield _Redefine(call.line, table, name, kind, nullable)
        if is_primary:
            yield c.SetPrimaryKey(call.line, table, [name])
    else:
        is_derived = "virtualas" in modifiers or "storedas" in modifiers
        yield c.AddColumn(call.line, table, name, kind, is_derived if nullable is None else nullable, is_primary)
    if call.name.startswith("foreign"):
        yield from _foreign_key(call, table, [name], target or plural(name.rpartition("_")[0] or name), "")


def _foreign_key(call: Call, table: str, columns: list[str], usual_target: str, name: str) -> Iterator[c.Change]:
    modifiers = _modifiers(call)
    if key := modifiers.get("constrained"):
        target, ends = key.text(0, "table") or usual_target, [key.text(1, "column") or "id"]
        yield c.AddForeignKey(call.line, table, columns, target, ends, key.text(2, "indexName"))
    elif "on" in modifiers and "references" in modifiers:
        ends = texts_of(modifiers["references"].get(0))
        yield c.AddForeignKey(call.line, table, columns, modifiers["on"].text(0), ends, name)


def _modifiers(call: Call) -> dict[str, Call]:
    """What follows `constrained()` acts on the key, so a `nullable()` there does nothing for the column."""
    found: dict[str, Call] = {}
    waiting = [call]
    while waiting:
        followers = waiting.pop().followers.values()
        found |= {each.name.lower(): each for each in followers}
        waiting += [each for each in followers if each.name != "constrained"]
    return found


def _model(call: Call) -> str:
    model = call.get(0, "model")
    return (model.dotted.removesuffix("::class") if isinstance(model, Name) else text_of(model)).rpartition("\\")[2]
