"""The changes that SQL statements make, in PostgreSQL's, MySQL's, SQLite's and SQL Server's spellings."""

from __future__ import annotations

import re
from itertools import pairwise

from waypost.code.schema import changes as c
from waypost.code.schema.sql_tokens import Cursor, Token, statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_VERBS = ("CREATE", "ALTER", "DROP", "RENAME")
_TABLE_PREFIXES = ("OR REPLACE", "UNLOGGED", "VIRTUAL", "FOREIGN", "CACHED", "MEMORY")
_NOT_RUN = frozenset({"FUNCTION", "PROCEDURE", "TRIGGER", "GRANT", "REVOKE", "PUBLICATION", "EXTENSION"})
_AFTER_TYPE = frozenset(
    {"NOT", "NULL", "DEFAULT", "PRIMARY", "REFERENCES", "UNIQUE", "CHECK", "CONSTRAINT", "COLLATE", "GENERATED", "AS"}
    | {"AUTO_INCREMENT", "AUTOINCREMENT", "IDENTITY", "COMMENT", "ON", "AFTER", "FIRST", "USING", "CHARSET", "FOREIGN"}
    | {"CODEC", "MATERIALIZED", "ALIAS", "TTL", "UNINDEXED"}
)
_OTHER_PARTS = ("UNIQUE", "CHECK", "FULLTEXT", "SPATIAL", "PERIOD FOR", "EXCLUDE USING", "EXCLUDE (", "DEFAULT")
_MAY_BE_COLUMNS = ("KEY", "INDEX", "PROJECTION", "PARTITION")
_SIZED_TYPES = re.compile(r"(?i)n?(var)?(char|binary)2?|(tiny|small|big)?int|decimal|numeric|enum|nullable")


def sql_changes(text: str, line: int = 1, *, is_nested: bool = False) -> Iterator[c.Change]:
    if not re.search(r"(?i)\b(table|sp_rename)\b", text):
        return
    for tokens in statements(text, line):
        if tokens and tokens[0].word == "DO" and not is_nested:
            for block in (token for token in tokens if token.kind == "block"):
                yield from sql_changes(block.text, block.line, is_nested=True)
        elif not any(token.word in _NOT_RUN for token in tokens[:4]) or (tokens[1:2] and tokens[1].word == "TABLE"):
            yield from _statement(tokens)


def embedded_sql(text: str, line: int) -> Iterator[c.Change]:
    """The changes of SQL that a migration in another language runs."""
    if re.fullmatch(r"\s*\{[^{}]*\}\s*", text):
        yield c.unclear(line, "computed SQL")
    yield from sql_changes(text, line)


def _statement(tokens: list[Token]) -> Iterator[c.Change]:
    """There may be several verbs, and words before them, as in `IF ... THEN` or a script without semicolons."""
    cursor, starts = Cursor(tokens), []
    while cursor:
        at, token = cursor.at, cursor.next()
        if token.word in _VERBS:
            cursor.take(*_TABLE_PREFIXES)
            if cursor.take("TABLE"):
                starts.append((at, cursor.at))
        elif token.word in ("EXECUTE", "SP_RENAME") and cursor.peek().kind in ("string", "block"):
            yield c.unclear(token.line, token.text)
    for (start, after), (end, _) in pairwise([*starts, (len(tokens), 0)]):
        if tokens[end - 1].kind == "unclosed":
            yield c.unclear(tokens[start].line, "a syntax error")
        else:
            read = {"CREATE": _create, "ALTER": _alter, "DROP": _drop, "RENAME": _rename}[tokens[start].word]
            yield from read(Cursor(tokens[after:end]), tokens[start].line)


def _table_name(cursor: Cursor) -> str:
    schema, name = "", cursor.next().name
    while cursor.take("."):
        schema, name = name, cursor.next().name
    return c.qualified(schema, name)


def _create(cursor: Cursor, line: int) -> Iterator[c.Change]:
    unless_present = cursor.take("IF NOT EXISTS")
    table = _table_name(cursor)
    body: list[c.Change] = []
    if cursor.take("USING", "ON CLUSTER"):
        cursor.next()
    if cursor.take("LIKE", "PARTITION OF"):
        body.append(c.CopyColumns(line, table, _table_name(cursor)))
    elif cursor.peek().word == "(":
        body = [change for item in Cursor(cursor.next().inner).items() for change in _part(item, table)]
        if cursor.take("INHERITS"):
            body[:0] = [c.CopyColumns(line, table, _table_name(each)) for each in Cursor(cursor.next().inner).items()]
    else:
        body.append(c.unclear(line, f"the columns of {table}"))
    if not table.startswith("#"):  # SQL Server's temporary tables
        yield c.CreateTable(line, table, body, unless_present)


def _drop(cursor: Cursor, line: int) -> Iterator[c.Change]:
    cursor.take("IF EXISTS")
    cascade = any(token.word == "CASCADE" for token in cursor.tokens)
    return (c.DropTable(line, _table_name(item), cascade) for item in cursor.items())


def _rename(cursor: Cursor, line: int) -> Iterator[c.Change]:
    for item in cursor.items():
        old = _table_name(item)
        item.take("TO")
        yield c.RenameTable(line, old, _table_name(item))


def _alter(cursor: Cursor, line: int) -> Iterator[c.Change]:
    cursor.take("IF EXISTS")
    cursor.take("ONLY")
    table = _table_name(cursor)
    cursor.take("WITH CHECK", "WITH NOCHECK")
    for action in cursor.items():
        yield from _action(action, table)


def _action(cursor: Cursor, table: str) -> Iterator[c.Change]:
    """Actions that leave names, types and keys as they are give nothing."""
    line = cursor.peek().line
    if cursor.take("ADD"):
        is_column = cursor.take("COLUMN")
        cursor.take("IF NOT EXISTS")
        for item in Cursor(cursor.next().inner).items() if cursor.peek().word == "(" else [cursor]:
            yield from _column(item, table) if is_column else _part(item, table)
    elif cursor.take("DROP"):
        yield from _dropped(cursor, table, line)
    elif cursor.take("RENAME"):
        yield from _renamed(cursor, table, line)
    elif cursor.take("CHANGE COLUMN", "CHANGE"):
        cursor.take("IF EXISTS")
        yield c.RenameColumn(line, table, cursor.next().name, cursor.peek().name)
        yield from _redefined(cursor, table)
    elif cursor.take("MODIFY COLUMN", "MODIFY"):
        cursor.take("IF EXISTS")
        yield from _redefined(cursor, table)
    elif cursor.take("ALTER COLUMN", "ALTER"):
        yield from _altered(cursor, table, line)
    elif cursor.take("SET SCHEMA"):
        yield c.RenameTable(line, table, c.qualified(cursor.next().name, table.rpartition(".")[2]))
    elif c.COMPUTED in cursor.peek().text:
        yield c.unclear(line, "computed SQL")


def _dropped(cursor: Cursor, table: str, line: int) -> Iterator[c.Change]:
    if cursor.take("PRIMARY KEY"):
        yield c.SetPrimaryKey(line, table, [])
    elif cursor.take("FOREIGN KEY IF EXISTS", "FOREIGN KEY"):
        yield c.DropForeignKey(line, table, cursor.next().name)
    elif cursor.take("CONSTRAINT IF EXISTS", "CONSTRAINT"):
        yield c.DropConstraint(line, table, cursor.next().name)
    elif not (cursor.peek().word in (*_MAY_BE_COLUMNS, "CHECK") and cursor.peek(1).kind != "end"):
        cursor.take("COLUMN")
        cursor.take("IF EXISTS")
        yield from (c.DropColumn(line, table, name) for name in cursor.names() or [cursor.next().name])


def _renamed(cursor: Cursor, table: str, line: int) -> Iterator[c.Change]:
    if cursor.peek(1).word != "TO" and cursor.take("INDEX", "KEY"):
        return
    is_constraint = cursor.take("CONSTRAINT")
    if is_constraint or cursor.take("COLUMN IF EXISTS", "COLUMN") or cursor.peek(1).word == "TO":
        old, _, new = cursor.next().name, cursor.next(), cursor.next().name
        yield (c.RenameConstraint if is_constraint else c.RenameColumn)(line, table, old, new)
    else:
        cursor.take("TO", "AS")
        new = _table_name(cursor)
        yield c.RenameTable(line, table, new if "." in new else c.qualified(table.rpartition(".")[0], new))


def _altered(cursor: Cursor, table: str, line: int) -> Iterator[c.Change]:
    if cursor.peek().word in ("CONSTRAINT", "INDEX", "CHECK"):
        return
    if cursor.peek(1).word not in ("SET", "DROP", "TYPE", "ADD", "RESTART", "RESET", "RENAME"):
        yield from _redefined(cursor, table)
        return
    column = cursor.next().name
    if cursor.take("TYPE", "SET DATA TYPE"):
        yield c.AlterColumn(line, table, column, _type(cursor))
    elif cursor.take("SET NOT NULL"):
        yield c.AlterColumn(line, table, column, nullable=False)
    elif cursor.take("DROP NOT NULL", "SET NULL"):
        yield c.AlterColumn(line, table, column, nullable=True)
    elif cursor.take("RENAME TO"):
        yield c.RenameColumn(line, table, column, cursor.next().name)


def _redefined(cursor: Cursor, table: str) -> Iterator[c.Change]:
    for change in _column(cursor, table):
        if isinstance(change, c.AddColumn):
            yield c.AlterColumn(change.line, table, change.column, change.type, change.nullable)
            if change.primary:
                yield c.SetPrimaryKey(change.line, table, [change.column])
        else:
            yield change


def _part(cursor: Cursor, table: str) -> Iterator[c.Change]:
    """One item of a table's definition."""
    line, constraint = cursor.peek().line, ""
    if cursor.take("CONSTRAINT IF NOT EXISTS", "CONSTRAINT") and cursor.peek().word not in ("PRIMARY", "FOREIGN"):
        constraint = cursor.next().name
    is_primary = cursor.take("PRIMARY KEY")
    if is_primary or cursor.take("FOREIGN KEY"):
        while cursor and cursor.peek().word != "(":
            cursor.next()
        columns = cursor.names()
        if is_primary and columns:
            yield c.SetPrimaryKey(line, table, columns, constraint)
        elif cursor.take("REFERENCES"):
            yield c.AddForeignKey(line, table, columns, _table_name(cursor), cursor.names(), constraint)
        else:
            yield c.unclear(line, f"a key of {table}")
    elif cursor.take("LIKE"):
        yield c.CopyColumns(line, table, _table_name(cursor))
    elif not (constraint or cursor.take(*_OTHER_PARTS) or _is_index(cursor) or cursor.peek(1).word == "="):
        yield from _column(cursor, table)


def _is_index(cursor: Cursor) -> bool:
    """`KEY by_name (name)` is an index, but `key varchar(20)` is a column."""
    if cursor.peek().word not in _MAY_BE_COLUMNS or _SIZED_TYPES.fullmatch(cursor.peek(1).text):
        return False
    if cursor.peek(2).word == "(":
        return not any(token.text.isdigit() for token in cursor.peek(2).inner[:1])
    return cursor.peek(1).word == "(" or any(cursor.peek(ahead).word in ("USING", "TYPE") for ahead in range(1, 5))


def _column(cursor: Cursor, table: str) -> Iterator[c.Change]:
    first = cursor.next()
    column = c.AddColumn(first.line, table, first.name, _type(cursor))
    column.nullable = not column.type.endswith("serial")
    constraint = ""
    keys: list[c.Change] = []
    while cursor:
        if cursor.take("NOT NULL", "AS IDENTITY", "IDENTITY", "AUTO_INCREMENT"):
            column.nullable = False
        elif cursor.take("CONSTRAINT"):
            constraint = cursor.next().name
        elif cursor.take("PRIMARY KEY"):
            column.primary = True
            keys += [c.SetPrimaryKey(first.line, table, [first.name], constraint)] if constraint else []
        elif cursor.take("REFERENCES"):
            target = _table_name(cursor)
            keys.append(c.AddForeignKey(first.line, table, [first.name], target, cursor.names(), constraint))
        else:
            cursor.next()
    yield from (column, *keys)


def _type(cursor: Cursor) -> str:
    tokens = []
    while cursor and cursor.peek().word not in _AFTER_TYPE and not cursor.take("CHARACTER SET"):
        tokens.append(cursor.next())
    return _spelt(tokens)


def _spelt(tokens: list[Token], depth: int = 3) -> str:
    pieces, before = [], "mark"
    for token in tokens:
        if token.word == "(":
            pieces.append(f"({_spelt(token.inner, depth - 1) if depth else '…'})")
        else:
            text = token.name if token.kind == "quoted" else token.text.lower() if token.word else token.text
            pieces.append(text if "mark" in (before, token.kind) else f" {text}")
        before = "bracket" if token.word == "(" else token.kind
    return "".join(pieces)
