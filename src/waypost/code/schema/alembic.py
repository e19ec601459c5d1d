"""Alembic's migrations."""

from __future__ import annotations

import posixpath

from waypost.code.schema import changes as c
from waypost.code.schema.dry_run import DryRun
from waypost.code.schema.ordering import CYCLE, dependency_order
from waypost.code.schema.scan import MIGRATIONS, Description, Scan, grouped, steps_of
from waypost.code.schema.sql_statements import embedded_sql
from waypost.code.schema.sqlalchemy_parts import constraint_name, create_table, table_parts, type_name
from waypost.code.schema.values import Call, text_of, texts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.source_file import SourceFile

# An operation -> the position and the keyword of its table, which a batch leaves out.
_TABLE_AT = dict.fromkeys(("add_column", "drop_column", "alter_column", "drop_table"), (0, "table_name"))
_TABLE_AT |= dict.fromkeys(("drop_constraint", "create_primary_key"), (1, "table_name"))
_TABLE_AT |= {"create_foreign_key": (1, "source_table"), "rename_table": (0, "old_table_name")}


class Revision(c.Fact):
    id: str
    needs: list[str]
    changes: list[c.Change]


def descriptions(scan: Scan) -> Iterator[Description]:
    revisions = scan.read(scan.holding(".py", "down_revision"), _revision)
    changes = {path: revision.changes for path, revision in revisions.items()}
    for home, paths in grouped(revisions, _home).items():
        by_id = {revisions[path].id: path for path in paths}
        needs = {path: [by_id[each] for each in revisions[path].needs if each in by_id] for path in paths}
        order, cuts = dependency_order(needs)
        doubts = [(path, c.unclear(1, CYCLE)) for path in cuts]
        lost = (path for path in paths if len(needs[path]) < len(revisions[path].needs))
        doubts += [(path, c.unclear(1, "an earlier revision that is not there")) for path in lost]
        yield Description("Alembic", MIGRATIONS, home, [*doubts, *steps_of(changes, order)])


def _home(path: str) -> str:
    above, found, _ = f"/{path}".rpartition("/versions/")
    return f"{above}/versions"[1:] if found else posixpath.dirname(path)


def _revision(source: SourceFile) -> Revision | None:
    run = DryRun(source, "upgrade")
    if not isinstance(own := run.variables.get("revision"), str):
        return None
    needs = texts_of(run.variables.get("down_revision")) + texts_of(run.variables.get("depends_on"))
    return Revision(own, needs, run.doubts + [change for call in run.calls for change in _read(call)])


def _read(call: Call) -> Iterator[c.Change]:
    if call.name == "create_table":
        yield create_table(call, call.arguments[1:])
    elif call.name in ("execute", "exec_driver_sql"):
        sql = call.get(0, "sqltext")
        if not isinstance(sql, Call) or sql.name in ("text", "DDL"):  # any other call builds a query for rows
            yield from embedded_sql(sql.text(0) if isinstance(sql, Call) else text_of(sql), call.line)
    elif call.name in _TABLE_AT:
        position, keyword = _TABLE_AT[call.name]
        batch = call.receiver
        if isinstance(batch, Call) and batch.name == "batch_alter_table":
            table = c.qualified(batch.text(1, "schema"), batch.text(0, "table_name"))
        else:
            table = c.qualified(call.option("schema") or call.option("source_schema"), call.text(position, keyword))
            del call.arguments[position : position + 1]
        yield from _operation(call, table)


def _operation(call: Call, table: str) -> Iterator[c.Change]:
    line, constraint = call.line, constraint_name(call.get(0, "constraint_name"))
    match call.name:
        case "drop_table":
            yield c.DropTable(line, table)
        case "rename_table":
            yield c.RenameTable(line, table, c.qualified(call.option("schema"), call.text(0, "new_table_name")))
        case "add_column":
            yield from table_parts(line, table, [call.get(0, "column")])
        case "drop_column":
            yield c.DropColumn(line, table, call.text(0, "column_name"))
        case "alter_column":
            name = call.text(0, "column_name")
            yield c.AlterColumn(line, table, name, type_name(call.keywords.get("type_")), call.flag("nullable"))
            if new := call.option("new_column_name"):
                yield c.RenameColumn(line, table, name, new)
        case "create_primary_key":
            yield c.SetPrimaryKey(line, table, texts_of(call.get(1, "columns")), constraint)
        case "create_foreign_key":
            target = c.qualified(call.option("referent_schema"), call.text(1, "referent_table"))
            starts, ends = texts_of(call.get(2, "local_cols")), texts_of(call.get(3, "remote_cols"))
            yield c.AddForeignKey(line, table, starts, target, ends, constraint)
        case "drop_constraint":
            kind = call.text(1, "type_")
            if kind == "primary":
                yield c.SetPrimaryKey(line, table, [])
            elif kind in ("", "foreignkey") and (not constraint or c.COMPUTED in constraint):
                yield c.unclear(line, "a constraint with a computed name")
            elif kind in ("", "foreignkey"):
                yield (c.DropForeignKey if kind else c.DropConstraint)(line, table, constraint)
