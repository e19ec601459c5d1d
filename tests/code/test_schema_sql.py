"""SQL: its dialects, the order of its files, and agreement with a real database."""

import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.code.schema.database import Database
from waypost.code.schema.sql_statements import sql_changes


def applied(sql):
    return Database(("a.sql", change) for change in sql_changes(sql))


def tables(sql):
    return {table.name: table.render().split("\n  ")[1] for table in applied(sql).shown("")}


def test_postgresql():
    assert tables(r"""
        CREATE TABLE public."User" (id serial, key text DEFAULT 'C:\', at timestamp(3) with time zone, tags int[]);
        CREATE TABLE auth.log (a int, b int, CHECK (a > b), FOREIGN KEY (a, b) REFERENCES "User" (id, key));
        CREATE TABLE IF NOT EXISTS auth.log (other int);
        CREATE FUNCTION f() RETURNS void AS $x$ BEGIN; DROP TABLE "User"; END $x$;
        COPY "User" (key) FROM stdin;
it's; DROP TABLE auth.log;
\.
        ALTER TABLE ONLY "User" ADD CONSTRAINT u PRIMARY KEY (id), ALTER key SET NOT NULL, DROP COLUMN tags;
        DO $$ BEGIN IF true THEN ALTER TABLE "User" RENAME key TO name; END IF; END $$;
    """) == {
        "User": "id serial pk, name text, at timestamp(3) with time zone?",
        "auth.log": "a int?, b int?, (a, b) -> User(id, name)",
    }


def test_mysql():
    assert tables(r"""
        # it's a comment
        CREATE TABLE `a` (`id` int unsigned AUTO_INCREMENT, n text COMMENT 'it\'s', PRIMARY KEY (`id`), KEY k (n(9)));
        CREATE TABLE b (x int, y int, FOREIGN KEY (x) REFERENCES a (id), FOREIGN KEY (y) REFERENCES a (id));
        ALTER TABLE b DROP FOREIGN KEY b_ibfk_1, DROP INDEX i, MODIFY x bigint NOT NULL, ADD (p int, q int);
        ALTER TABLE a CHANGE id no int NOT NULL;
        RENAME TABLE a TO c, b TO d;
    """) == {"c": "no int pk, n text?", "d": "x bigint, y int? -> c.no, p int?, q int?"}


def test_sql_server():
    sql = "CREATE TABLE [dbo].[A] ([Id] [int] IDENTITY(1,1))\nGO\nALTER TABLE A ADD B nvarchar(max)\nGO\n"
    assert tables(sql) == {"A": "Id int, B nvarchar(max)?"}


@pytest.mark.parametrize(("ending", "key"), [("", " -> a.id"), (" CASCADE", "")])
def test_a_key_outlives_a_rebuilt_table_unless_the_drop_cascades(ending, key):
    sql = f"""CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (x int REFERENCES a);
        CREATE TABLE new_a (id int PRIMARY KEY); DROP TABLE a{ending}; ALTER TABLE new_a RENAME TO a;"""
    assert tables(sql)["b"] == f"x int?{key}"


def test_dropping_a_unique_constraint_leaves_the_foreign_key():
    sql = "CREATE TABLE b (x int UNIQUE REFERENCES a (id)); ALTER TABLE b DROP CONSTRAINT b_x_{};"
    assert tables(sql.format("key")) == {"b": "x int? -> a.id"}
    assert tables(sql.format("fkey")) == {"b": "x int?"}


def test_a_broken_statement_is_reported_and_the_next_is_read():
    database = applied("CREATE TABLE a (x int;\nCREATE TABLE b (y int);")
    assert (list(database.tables), database.doubts) == (["b"], [("a.sql", 1, "a syntax error")])


@pytest.mark.parametrize("piece", ["(", "'", "/*", "$a$ $b$", "[a", "{", "CREATE TABLE ", "DO $$ "])
def test_long_runs_of_openings_are_survived(piece):
    assert "a" in applied("CREATE TABLE a (x int); CREATE TABLE b " + piece * 30_000).tables


WORDS = (
    "CREATE ALTER DROP RENAME TABLE ADD COLUMN CONSTRAINT PRIMARY FOREIGN KEY REFERENCES TO CHANGE LIKE a b ( ) , ; ."
)


@given(st.lists(st.sampled_from([*WORDS.split(), "ALTER TABLE a", "CREATE TABLE a (", "'", '"']), max_size=25))
def test_any_order_of_words_leaves_other_tables_alone(words):
    assert tables("CREATE TABLE kept (x int);" + " ".join(words))["kept"] == "x int?"


TABLES, COLUMNS = st.sampled_from("abc"), st.sampled_from("xyz")
STATEMENTS = st.one_of(
    st.builds("CREATE TABLE {} (id int PRIMARY KEY NOT NULL, {} text NOT NULL)".format, TABLES, COLUMNS),
    st.builds("ALTER TABLE {} ADD {} int REFERENCES parent (id)".format, TABLES, COLUMNS),
    st.builds("ALTER TABLE {} RENAME TO {}".format, TABLES | st.just("parent"), TABLES),
    st.builds("ALTER TABLE {} RENAME {} TO {}".format, TABLES, COLUMNS | st.just("id"), COLUMNS),
    st.builds("ALTER TABLE {} DROP COLUMN {}".format, TABLES, COLUMNS),
    st.builds("DROP TABLE {}".format, TABLES),
)


@given(st.lists(STATEMENTS, min_size=10, max_size=40))
def test_it_agrees_with_sqlite(statements):
    accepted = []
    with closing(sqlite3.connect(":memory:")) as real:
        for statement in ["CREATE TABLE parent (id int PRIMARY KEY NOT NULL)", *statements]:
            with suppress(sqlite3.OperationalError):
                real.execute(statement)
                accepted.append(statement)
        each_table = "FROM sqlite_master t, pragma_{}(t.name) c WHERE t.type = 'table'"
        columns = real.execute(f'SELECT t.name, c.name, NOT "notnull", pk {each_table.format("table_info")}').fetchall()
        keys = real.execute(f'SELECT t.name, "from", "table", "to" {each_table.format("foreign_key_list")}').fetchall()
    shown = applied(";".join(accepted)).shown("")
    assert {(t.name, c.name, c.nullable, c.primary_key) for t in shown for c in t.columns} == set(columns)
    found = {(k.table, *k.columns, k.target, *k.target_columns) for t in shown for k in t.foreign_keys}
    assert found == {key for key in keys if key[2] in {table.name for table in shown}}


START, RENAME, UNDO = "CREATE TABLE a (x int);", "ALTER TABLE a RENAME TO b;", "DROP TABLE a; DROP TABLE b;"


@pytest.mark.parametrize(
    "files",
    [
        {"V1_9__start.sql": START, "V1.10__scale_down.sql": RENAME, "U1.10__scale_down.sql": UNDO},
        {"V1__start.sql": START, "R__last.sql": RENAME},
        {"2_a.up.sql": START, "10_b.up.sql": RENAME, "10_b.down.sql": UNDO},
        {"001.do.a.sql": START, "002.do.b.sql": RENAME, "002.undo.b.sql": UNDO},
        {"2020-01_a/up.sql": START, "2020-02_b/up.sql": RENAME, "2020-02_b/down.sql": UNDO},
        {"1.sql": f"-- +goose Up\n{START}\n-- +goose Down\n{UNDO}", "2.sql": RENAME},
        {"1.sql": f"\ufeff-- migrate:down\r\n{UNDO}\r\n-- migrate:up\r\n{START}", "2.SQL": RENAME},
    ],
    ids=["flyway", "repeatable", "migrate", "postgrator", "diesel", "goose", "dbmate"],
)
def test_files_go_up_in_the_order_of_their_versions(repo, files):
    for name, text in files.items():
        repo.write(f"db/{name}", text)
    answer = repo.json("schema")
    assert ([table["name"] for table in answer["results"]], answer["warnings"]) == (["b"], [])
