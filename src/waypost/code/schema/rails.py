"""Rails: migrations, and the schema.rb that is written in the same words."""

from __future__ import annotations

import posixpath
import re

from waypost.code.inflection import plural, singular
from waypost.code.schema import changes as c
from waypost.code.schema.dry_run import DryRun
from waypost.code.schema.ordering import natural
from waypost.code.schema.scan import DUMP, MIGRATIONS, Description, Scan, grouped, steps_of
from waypost.code.schema.sql_statements import embedded_sql
from waypost.code.schema.values import Call, Value, name_of, sized, text_of, texts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.source_file import SourceFile

_MIGRATION = r"((?:.*/)?(?:\w+_)?migrate)/(?:.*/)?\d+_[^/]*"
_BLOCKS = ("create_table", "change_table", "create_join_table")
# `t.remove :a` in the block of a table is `remove_columns table, :a`.
_IN_BLOCK = {
    "column": "add_column",
    "references": "add_reference",
    "belongs_to": "add_reference",
    "timestamps": "add_timestamps",
    "foreign_key": "add_foreign_key",
    "change": "change_column",
    "change_null": "change_column_null",
    "rename": "rename_column",
    "remove": "remove_columns",
    "remove_references": "remove_reference",
    "remove_belongs_to": "remove_reference",
    "remove_timestamps": "remove_timestamps",
    "remove_foreign_key": "remove_foreign_key",
}
_HARMLESS = r"index|constraint|default|comment|validate|\?$"
_CHANGES_TABLES = r"^(add|remove|rename|create|drop|change)\w*(_column|_table|_key|_reference|_attachment)|^revert$"
_TIMESTAMPS = ("created_at", "updated_at")


def descriptions(scan: Scan) -> Iterator[Description]:
    files = scan.like("*migrate/*.rb", "*schema.rb")
    changes = scan.read([file for file in files if _home(file.path) or file.path.endswith("schema.rb")], _changes)
    for home, paths in grouped(changes, _home).items():
        if home:
            paths.sort(key=lambda path: natural(posixpath.basename(path)))
            yield Description("Rails", MIGRATIONS, home, steps_of(changes, paths))
        else:
            yield from (Description("Rails", DUMP, path, steps_of(changes, [path])) for path in paths)


def _home(path: str) -> str:
    """`post_migrate` belongs to the main database, but `queue_migrate` and the like each have their own."""
    found = re.fullmatch(_MIGRATION, path)
    return found[1].replace("post_migrate", "migrate") if found else ""


def _changes(source: SourceFile) -> list[c.Change]:
    if not re.search("Migration|ActiveRecord::Schema", source.text):
        return []
    run = DryRun(source, "change", "up")
    version = re.search(r"(?:Migration|Schema)\[(\d\.\d)\]", source.text)
    reader = _Reader(float(version[1]) if version else 4.2 if _home(source.path) else 6.1)
    return run.doubts + [change for call in run.calls for change in reader.read(call)]


class _Reader:
    def __init__(self, version: float) -> None:
        """A migration keeps the defaults of the Rails that it was written for."""
        self._id_type = "bigint" if version >= 5.1 else "integer"
        self._has_null_timestamps = version < 5

    def read(self, call: Call) -> Iterator[c.Change]:
        block = call.receiver
        if not isinstance(block, Call) or block.name not in _BLOCKS:
            if block is None or name_of(block) in ("connection", "self"):
                yield from self._command(call.name, call, call.text(0), call.arguments[1:])
            return
        table = _join_table(block) if block.name == "create_join_table" else block.text(0)
        if call.name in ("references", "belongs_to", "remove_references", "remove_belongs_to"):
            for name in call.arguments:
                yield from self._command(_IN_BLOCK[call.name], call, table, [name])
        elif call.name in _IN_BLOCK:
            yield from self._command(_IN_BLOCK[call.name], call, table, call.arguments)
        elif not re.search(_HARMLESS, call.name):
            yield from (self._column(call, table, text_of(name), call.name) for name in call.arguments)
            if not call.arguments:
                yield c.unclear(call.line, call.name)

    def _command(self, command: str, call: Call, table: str, arguments: list[Value]) -> Iterator[c.Change]:
        line = call.line
        first, second, *_ = [*map(text_of, arguments), "", ""]
        match command:
            case "create_table":
                yield c.CreateTable(line, table, list(self._key(call, table)), bool(call.flag("if_not_exists")))
            case "create_virtual_table":
                names = [each.split()[0] for each in texts_of(call.get(2)) if each.strip() and "=" not in each]
                yield c.CreateTable(line, table, [c.AddColumn(line, table, name, "") for name in names])
            case "create_join_table":
                yield c.CreateTable(line, _join_table(call))
                options = call.keywords.get("column_options")
                keywords = {"null": False, **(options if isinstance(options, dict) else {})}
                for each in (table, first):
                    yield from self._reference(Call("", line, None, [], keywords), _join_table(call), singular(each))
            case "drop_table" | "drop_virtual_table":
                yield c.DropTable(line, table, call.option("force") == "cascade")
            case "drop_join_table":
                yield c.DropTable(line, _join_table(call))
            case "rename_table":
                yield c.RenameTable(line, table, first)
            case "add_column":
                yield self._column(call, table, first, second)
            case "change_column":
                yield c.AlterColumn(line, table, first, _type(call, second), call.flag("null"))
            case "change_column_null":
                yield c.AlterColumn(line, table, first, nullable=arguments[1:2] == [True])
            case "rename_column":
                yield c.RenameColumn(line, table, first, second)
            case "remove_column":
                yield c.DropColumn(line, table, first)
            case "remove_columns":
                yield from (c.DropColumn(line, table, name) for each in arguments for name in texts_of(each))
            case "add_timestamps":
                nullable = call.keywords.get("null", self._has_null_timestamps) is True
                yield from (c.AddColumn(line, table, name, "datetime", nullable) for name in _TIMESTAMPS)
            case "remove_timestamps":
                yield from (c.DropColumn(line, table, name) for name in _TIMESTAMPS)
            case "add_reference" | "add_belongs_to":
                yield from self._reference(call, table, first)
            case "remove_reference" | "remove_belongs_to":
                endings = ("id", "type") if call.keywords.get("polymorphic") else ("id",)
                yield from (c.DropColumn(line, table, f"{first}_{ending}") for ending in endings)
            case "add_foreign_key":
                yield _foreign_key(line, table, f"{singular(first.rpartition('.')[2])}_id", first, call.keywords)
            case "remove_foreign_key":
                columns = texts_of(call.keywords.get("column"))
                target = first or call.option("to_table")
                yield c.DropForeignKey(line, table, "" if columns or target else call.option("name"), columns, target)
            case "execute" | "exec_query":
                yield from embedded_sql(table, line)
            case _ if command != "change_table" and re.search(_CHANGES_TABLES, command):
                if not re.search(_HARMLESS, command):
                    yield c.unclear(line, command)

    def _key(self, call: Call, table: str) -> Iterator[c.Change]:
        kind, name = call.keywords.get("id", True), call.keywords.get("primary_key", "id")
        if isinstance(name, list):
            yield c.SetPrimaryKey(call.line, table, texts_of(name))
        elif kind:
            kind = kind.get("type") if isinstance(kind, dict) else kind
            yield c.AddColumn(call.line, table, text_of(name), self._key_type(kind), primary=True)
        if "as" in call.keywords:
            yield c.unclear(call.line, f"the columns of {table}")

    def _key_type(self, given: Value) -> str:
        return given if isinstance(given, str) and given != "primary_key" else self._id_type

    def _column(self, call: Call, table: str, name: str, kind: str) -> c.Change:
        is_primary = kind == "primary_key" or bool(call.flag("primary_key"))
        kind = _type(call, self._key_type(kind))
        return c.AddColumn(call.line, table, name, kind, call.flag("null") is not False, is_primary)

    def _reference(self, call: Call, table: str, name: str) -> Iterator[c.Change]:
        if call.keywords.get("polymorphic"):
            yield self._column(call, table, f"{name}_type", "string")
        yield self._column(call, table, f"{name}_id", self._key_type(call.keywords.get("type")))
        if key := call.keywords.get("foreign_key"):
            options = key if isinstance(key, dict) else {}
            yield _foreign_key(
                call.line, table, f"{name}_id", text_of(options.get("to_table")) or plural(name), options
            )


def _foreign_key(line: int, table: str, column: str, target: str, options: dict[str, Value]) -> c.Change:
    columns, target_columns = texts_of(options.get("column", column)), texts_of(options.get("primary_key", "id"))
    return c.AddForeignKey(line, table, columns, target, target_columns, text_of(options.get("name")))


def _type(call: Call, kind: str) -> str:
    sizes = [call.keywords.get(each) for each in (("precision", "scale") if kind == "decimal" else ("limit",))]
    return sized(kind, *sizes) + ("[]" if call.flag("array") else "")


def _join_table(call: Call) -> str:
    """A prefix that both tables have is written once."""
    first, second = sorted([call.text(0), call.text(1)])
    shared = posixpath.commonprefix([first, second]).rpartition("_")[0]
    return call.option("table_name") or f"{first}_{second.removeprefix(f'{shared}_')}"
