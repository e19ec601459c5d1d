"""The command itself: its forms of output, and which descriptions it believes."""

import re

SHOP = """\
CREATE TABLE users (id bigint PRIMARY KEY, email varchar(80) NOT NULL);
CREATE TABLE orders (id bigint PRIMARY KEY, user_id bigint REFERENCES users);
"""
SHOP_MODELS = "model users {\n  id Int @id\n}\nmodel orders {\n  id Int @id\n}\n"


def names(repo, *options):
    return [table["name"] for table in repo.json("schema", *options)["results"]]


def test_text_gives_each_table_two_lines(repo):
    repo.write("db/migrations/1_shop.sql", SHOP)
    assert repo.run("schema") == (
        "# SQL migrations in db/migrations\n"
        "orders  db/migrations/1_shop.sql:2\n  id bigint pk, user_id bigint? -> users.id\n"
        "users  db/migrations/1_shop.sql:1\n  id bigint pk, email varchar(80)\n"
    )


def test_json_has_columns_keys_and_what_was_left_out(repo):
    repo.write("schema.sql", SHOP)
    answer = repo.json("schema", "--limit", "1")
    [orders] = answer["results"]
    assert (orders["path"], orders["line"], answer["omitted"]) == ("schema.sql", 2, 1)
    assert orders["columns"][1] == {"name": "user_id", "type": "bigint", "nullable": True, "primary_key": False}
    assert orders["foreign_keys"] == [
        {"table": "orders", "columns": ["user_id"], "target": "users", "target_columns": ["id"]}
    ]


def test_one_table_comes_with_the_keys_that_point_at_it(repo):
    repo.write("schema.sql", SHOP)
    assert repo.run("schema", "USERS").endswith("  referenced by orders.user_id\n")
    assert names(repo, "ord") == ["orders"]
    assert "Did you mean 'orders'?" in repo.refusal("schema", "odrers")


def test_a_project_without_a_database_says_so(repo):
    assert repo.run("schema") == "No tables found.\n"


def test_an_edit_shows_in_the_next_call(repo):
    repo.write("migrations/1.sql", SHOP)
    assert names(repo) == ["orders", "users"]
    later = repo.write("migrations/2.sql", "DROP TABLE orders;")
    assert names(repo) == ["users"]
    later.write_text("ALTER TABLE orders RENAME TO carts;")
    assert names(repo) == ["carts", "users"]
    later.unlink()
    assert names(repo) == ["orders", "users"]


def test_mermaid_draws_tables_and_keys(repo):
    repo.write("schema.sql", SHOP)
    assert repo.run("schema", "users", "--mermaid") == (
        'erDiagram\n  t1["users"] {\n    bigint id PK\n    varchar email\n  }\n'
        '  t2["orders"]\n  t2 }o--o| t1 : "user_id"\n'
    )


def test_names_stay_text_in_mermaid(repo):
    name = 'a""] <b>x</b>\n%% click direction TB'
    repo.write("schema.sql", f'CREATE TABLE "{name}" ("{name}" int REFERENCES "{name}", pk int);')
    lines = repo.json("schema", "--mermaid")["mermaid"].splitlines()
    assert len(lines) == 6
    assert not re.search("[<>%]|direction TB", "".join(lines))
    assert [line.count('"') for line in lines] == [0, 2, 2, 2, 0, 2]
    assert lines[3] == '    int _pk "pk"'


def test_a_database_that_is_described_three_times_shows_once(repo):
    repo.write("prisma/migrations/1_shop/migration.sql", SHOP)
    repo.write("prisma/schema.prisma", SHOP_MODELS + "model drafts {\n  id Int @id\n}\n")
    repo.write("db/structure.sql", SHOP)
    answer = repo.json("schema")
    assert [table["database"] for table in answer["results"]] == ["SQL migrations in prisma/migrations"] * 2
    assert answer["warnings"] == ["1 more table only in the Prisma models in prisma (drafts); see --path"]
    assert names(repo, "--path", "prisma/schema.prisma") == ["drafts", "orders", "users"]


def test_one_schema_in_two_dialects_shows_once(repo):
    for dialect in ("mysql", "postgres"):
        repo.write(f"migrations/{dialect}/1.sql", SHOP)
    assert names(repo) == ["orders", "users"]


def test_services_side_by_side_keep_their_own_tables(repo):
    for service in ("billing", "shop"):
        repo.write(f"{service}/go.mod", "module x\n")
        repo.write(f"{service}/migrations/1.sql", SHOP)
    assert names(repo) == ["orders", "users"] * 2
    assert names(repo, "--path", "shop") == ["orders", "users"]


def test_migrations_whose_start_was_deleted_build_on_the_dump(repo):
    repo.write("db/schema.sql", SHOP)
    repo.write("db/migrations/90.sql", "ALTER TABLE users ADD age int;")
    answer = repo.json("schema")
    assert [column["name"] for column in answer["results"][1]["columns"]] == ["id", "email", "age"]
    assert (len(answer["results"]), answer["warnings"]) == (2, [])


def test_tests_are_read_only_when_asked_for_or_alone(repo):
    repo.write("tests/fixtures.sql", "CREATE TABLE dummies (id int);")
    assert names(repo) == ["dummies"]
    repo.write("schema.sql", SHOP)
    assert names(repo) == ["orders", "users"]
    assert "1 file in tests" in repo.json("schema")["warnings"][0]
    assert names(repo, "--path", "tests") == ["dummies"]


def test_a_file_that_the_index_leaves_out_is_named(repo):
    repo.write("schema.sql", SHOP.encode("utf-16"))
    assert repo.json("schema")["warnings"] == ["1 SQL file not read (schema.sql: binary or UTF-16)"]
