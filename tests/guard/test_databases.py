import pytest

from waypost.base.project import Project
from waypost.code.paths import PathFilter
from waypost.code.visible import visible_files
from waypost.guard.databases import EAV, KEY_VALUE, ONE_TO_ONE, anti_patterns

USERS = "CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE);\n"
SETTINGS = "CREATE TABLE settings (key text PRIMARY KEY, value text);\n"
OWNER = "user_id int NOT NULL REFERENCES users (id)"


def rules(repo, *wanted):
    project = Project(str(repo.root))
    paths = PathFilter(project, project.root, wanted)
    return [each.rule for each in anti_patterns(project, sorted(visible_files(project)), paths)]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("profiles (user_id int PRIMARY KEY REFERENCES users (id), bio text)", [ONE_TO_ONE]),
        (f"profiles (id int PRIMARY KEY, {OWNER} UNIQUE, bio text)", [ONE_TO_ONE]),
        (f"profiles (\n  id int,\n  {OWNER},\n  UNIQUE (user_id)\n)", [ONE_TO_ONE]),
        (f'profiles (id int, {OWNER});\nCREATE UNIQUE INDEX one ON "profiles"("user_id")', [ONE_TO_ONE]),
        (f"orders (id int PRIMARY KEY, {OWNER}, code text UNIQUE)", []),
        (f"orders (id int, {OWNER}, day date, UNIQUE (user_id, day))", []),
        (f"orders (id int, {OWNER});\nCREATE UNIQUE INDEX open ON orders (user_id) WHERE is_open", []),
        (f"orders (id int, {OWNER}); CREATE TABLE notes (user_id int UNIQUE)", []),
        (f"orders (\n  {OWNER} -- not unique\n)", []),
        (f"members ({OWNER}, team_id int, PRIMARY KEY (user_id, team_id))", []),
        ("facts (entity_id int, attribute text, value text)", [EAV]),
        (f"usermeta (id int, {OWNER}, meta_key text, meta_value text)", [EAV]),
        (f"answers ({OWNER}, attribute_id int, value_text text, value_int int, value_date date)", [EAV]),
        ("app_config (id int, name text, value text, updated_at date)", [KEY_VALUE]),
        (f"user_preferences ({OWNER}, pref_key text, pref_value text)", [KEY_VALUE]),
        ("site_settings (id int, title text, theme text)", []),
        ("tax_rates (id int, name text, value numeric)", []),
        ("cache (key text, value text, expiration int)", []),
    ],
)
def test_tables_are_judged_by_their_shape(repo, sql, expected):
    repo.write("db/schema.sql", f"{USERS}CREATE TABLE {sql};\n")
    assert rules(repo) == expected


MODELS = {
    "shop/models.py": """\
from django.db import models
class Customer(models.Model):
    name = models.TextField()
class Profile(models.Model):
    customer = models.OneToOneField(Customer, models.CASCADE)
class Login(models.Model):
    user = models.OneToOneField("auth.User", models.CASCADE)
class Firm(Customer):
    vat = models.TextField()
""",
    "shop/tables.py": """\
from sqlalchemy import Column, ForeignKey, Integer
class Customer(Base):
    __tablename__ = "customers"
    id = Column(Integer, primary_key=True)
class Order(Base):
    __tablename__ = "orders"
    customer_id = Column(Integer, ForeignKey("customers.id"), unique=False)
class Profile(Base):
    __tablename__ = "profiles"
    customer_id = Column(Integer, ForeignKey("customers.id"), unique=True)
""",
    "prisma/schema.prisma": """\
model User {
  id Int @id
}
model Profile {
  id     Int  @id
  user   User @relation(fields: [userId], references: [id])
  userId Int  @unique
}
""",
    "db/schema.rb": """\
ActiveRecord::Schema.define do
  create_table "users" do |t|
  end
  create_table "votes" do |t|
    t.bigint "user_id", null: false
    t.index ["user_id", "day"], unique: true
    t.index %i[user_id story_id], unique: true
  end
  create_table "profiles" do |t|
    t.bigint "user_id", null: false
    t.index ["user_id"], unique: true
  end
  add_foreign_key "votes", "users"
  add_foreign_key "profiles", "users"
end
""",
}


@pytest.mark.parametrize("path", MODELS)
def test_a_split_is_found_in_each_tools_spelling(repo, path):
    repo.write(path, MODELS[path])
    assert rules(repo) == [ONE_TO_ONE]


def test_what_a_later_migration_undid_is_not_reported(repo):
    repo.write("migrations/1_up.sql", f"{USERS}{SETTINGS}CREATE TABLE profiles (id int, {OWNER} UNIQUE);")
    assert sorted(rules(repo)) == [KEY_VALUE, ONE_TO_ONE]
    repo.write("migrations/2_up.sql", "DROP TABLE settings; ALTER TABLE profiles DROP CONSTRAINT profiles_user_id_key;")
    assert rules(repo) == []


def test_schemas_in_tests_are_read_only_when_named(repo):
    repo.write("tests/schema.sql", SETTINGS)
    assert (rules(repo), rules(repo, "tests"), rules(repo, "cart.py")) == ([], [KEY_VALUE], [])


def test_a_comment_above_the_table_suppresses(repo):
    repo.write("schema.sql", f"-- waypost-ignore\n{SETTINGS}")
    assert rules(repo) == []


def test_an_anti_pattern_is_reported_and_does_not_fail(repo):
    repo.write("schema.sql", USERS + SETTINGS)
    (found,) = repo.json("guard")["results"]
    assert [found[key] for key in ("path", "line", "rule", "severity")] == ["schema.sql", 2, KEY_VALUE, "important"]
