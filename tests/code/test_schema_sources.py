"""Each tool's migrations and models, in small applications."""

from textwrap import dedent

import pytest


@pytest.fixture
def schema(repo):
    """Write files, and give each table's line of text by its name, and the warnings if there are any."""

    def read(files):
        for path, text in files.items():
            repo.write(path, dedent(text))
        lines = [line for line in repo.run("schema").splitlines() if not line.startswith("#")]
        warnings = [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")]
        lines = lines[: len(lines) - len(warnings)]
        tables = {head.split()[0]: body.strip() for head, body in zip(lines[::2], lines[1::2], strict=True)}
        return tables | ({"warnings": warnings} if warnings else {})

    return read


def django(needs, *operations, more=""):
    return (
        "from django.db import migrations, models\nclass Migration(migrations.Migration):\n"
        f"    {more}\n    dependencies = {needs}\n"
        f"    operations = [{', '.join(f'migrations.{each}' for each in operations)}]\n"
    )


def alembic(revision, before, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    header = f"revision: str = {revision!r}\ndown_revision = {before!r}\n"
    return f"{header}def upgrade():\n{body}def downgrade():\n    op.drop_table('users')\n"


def laravel(up):
    return f"""<?php return new class extends Migration {{
        const TEAMS = 'teams';
        public function up(): void {{ {up} }}
        public function down(): void {{ Schema::drop('users'); }}
    }};"""


def rails(body):
    return f"class Step < ActiveRecord::Migration[7.1]\n{body}\nend\n"


KEY = "('id', models.AutoField(primary_key=True))"


def test_django_follows_its_graph_and_renames_across_apps(schema):
    assert schema(
        {
            "site/settings.py": "AUTH_USER_MODEL = 'crew.Member'",
            "people/apps.py": "class Config(AppConfig):\n    label = 'crew'\n",
            "people/migrations/0001.py": django([], f"CreateModel('Member', [{KEY}], {{'db_table': 'members'}})"),
            "shop/migrations/start.py": django(
                [],
                f"CreateModel(name='Tag', fields=[{KEY}, ('old', models.TextField())])",
                f"CreateModel('Item', [{KEY}, ('tags', models.ManyToManyField(to='shop.tag'))])",
                f"CreateModel('Gone', [{KEY}])",
                "AddField('item', 'owner', models.ForeignKey(to=settings.AUTH_USER_MODEL))",
            ),
            "shop/migrations/later.py": django(
                [("shop", "start")],
                "RenameModel('Tag', 'Label')",
                "RenameField('item', 'owner', 'seller')",
                "AlterField('item', 'seller', models.ForeignKey(settings.AUTH_USER_MODEL, null=True))",
                "RemoveField(model_name='label', name='old')",
                "DeleteModel('Gone')",
                "RunSQL('CREATE TABLE audit (at date)', 'DROP TABLE audit')",
                "Reshuffle('item')",
            ),
        }
    ) == {
        "audit": "at date?",
        "members": "id AutoField pk",
        "shop_item": "id AutoField pk, seller_id ForeignKey? -> members.id",
        "shop_item_tags": "id AutoField pk, item_id ForeignKey -> shop_item.id, label_id ForeignKey -> shop_label.id",
        "shop_label": "id AutoField pk",
        "warnings": ["not understood: Reshuffle (shop/migrations/later.py:5)"],
    }


def test_a_squashed_migration_stands_in_for_those_it_replaces(schema):
    assert schema(
        {
            "shop/migrations/1.py": django([], f"CreateModel('Old', [{KEY}])"),
            "shop/migrations/9.py": django([], f"CreateModel('Item', [{KEY}])", more="replaces = [('shop', '1')]"),
            "shop/migrations/2.py": django([("shop", "1")], "AddField('item', 'n', models.IntegerField())"),
        }
    ) == {"shop_item": "id AutoField pk, n IntegerField"}


def test_django_models_serve_an_app_without_migrations(schema):
    assert schema(
        {
            "core/bases.py": """
                from django.db import models
                class Dated(models.Model):
                    at = models.DateField(null=True)
                    class Meta:
                        abstract = True
            """,
            "shop/models.py": """
                class Item(Dated):
                    parent = models.ForeignKey("self", models.CASCADE, db_column="up")
                    likes = models.ManyToManyField("self")
                class Book(Item):
                    isbn = models.CharField(max_length=13)
                class Cheap(Item):
                    class Meta:
                        proxy = True
                class Settings(BaseModel):
                    size: int = Field(default=1)
            """,
        }
    ) == {
        "shop_book": "item_ptr_id OneToOneField pk -> shop_item.id, isbn CharField(13)",
        "shop_item": "id AutoField pk, at DateField?, up ForeignKey -> shop_item.id",
        "shop_item_likes": "id AutoField pk, from_item_id ForeignKey -> shop_item.id, "
        "to_item_id ForeignKey -> shop_item.id",
    }


def test_alembic_follows_its_chain_through_a_merge(schema):
    assert schema(
        {
            "db/versions/z.py": alembic(
                "z",
                None,
                "for name in ('users', 'posts'):",
                "    op.create_table(name, sa.Column('id', sa.Integer()), sa.PrimaryKeyConstraint('id'))",
            ),
            "db/versions/m.py": alembic(
                "m",
                "z",
                "with op.batch_alter_table('posts') as batch:",
                "    batch.add_column(sa.Column('by', sa.Integer, nullable=False))",
                "    batch.add_column(sa.Column('editor', sa.Integer, sa.ForeignKey('users.id')))",
                "    batch.create_foreign_key(None, 'users', ['by'], ['id'])",
            ),
            "db/versions/n.py": alembic("n", "z", "op.execute(sa.text('ALTER TABLE users ADD bio text'))"),
            "db/versions/a.py": alembic(
                "a",
                ("m", "n"),
                "op.rename_table('users', 'people')",
                "op.alter_column('people', 'id', new_column_name='key', type_=sa.String(length=9))",
                "op.drop_constraint(op.f('posts_editor_fkey'), 'posts', type_='foreignkey')",
            ),
        }
    ) == {
        "people": "key String(9) pk, bio text?",
        "posts": "id Integer pk, by Integer -> people.key, editor Integer?",
    }


def test_a_cycle_is_reported_and_the_rest_is_shown(schema):
    create = "op.create_table('{}', sa.Column('n', sa.Integer))"
    found = schema({f"versions/{a}.py": alembic(a, b, create.format(a)) for a, b in ("ab", "ba")})
    warning = "not understood: a cycle of dependencies (versions/b.py:1)"
    assert found == {"a": "n Integer?", "b": "n Integer?", "warnings": [warning]}


def test_sqlalchemy_models_in_each_style(schema):
    assert schema(
        {
            "app/base.py": """
                from sqlalchemy.orm import DeclarativeBase
                class Base(DeclarativeBase): pass
                class Keyed:
                    id: Mapped[int] = mapped_column(primary_key=True)
            """,
            "app/people.py": """
                class User(Keyed, Base):
                    __tablename__ = "users"
                    nick: Mapped[Optional[str]]
                    posts: Mapped[list["BlogPost"]] = relationship()
                class Admin(User):
                    level = Column("rank", Integer)
                class BlogPost(db.Model):
                    id = db.Column(db.Integer, primary_key=True)
                    user_id = db.Column(db.ForeignKey(User.id), nullable=False)
                likes = db.Table("likes", db.Column("post", db.Integer, db.ForeignKey("blog_post.id")))
            """,
            "app/heroes.py": """
                class HeroBase(SQLModel):
                    name: str = Field(max_length=20)
                class Hero(HeroBase, table=True):
                    id: int | None = Field(default=None, primary_key=True)
                    user_id: int | None = Field(foreign_key="users.id")
                    user: User = Relationship()
                class HeroPublic(HeroBase):
                    id: int
            """,
        }
    ) == {
        "blog_post": "id Integer pk, user_id -> users.id",
        "hero": "id int pk, user_id int? -> users.id, name str(20)",
        "likes": "post Integer? -> blog_post.id",
        "users": "nick str?, id int pk, rank Integer?",
    }


def test_prisma_models_with_mapped_names_and_an_implicit_join_table(schema):
    text = """
        model User {
          id    Int    @id @map("user_id") // not @map("this")
          site  String @default("http://x") @map("url")
          posts Post[]
          @@map("users")
        }
        model Post {
          id     Int   @id
          byId   Int?  @map("by")
          author User? @relation(fields: [byId], references: [id])
          tags   Tag[]
        }
        model Tag {
          name  String
          posts Post[]
          @@id([name])
        }
    """
    assert schema({"prisma/schema.prisma": text}) == {
        "_PostToTag": "A Int -> Post.id, B String -> Tag.name",
        "Post": "id Int pk, by Int? -> users.user_id",
        "Tag": "name String pk",
        "users": "user_id Int pk, url String",
    }


@pytest.mark.parametrize(("version", "nick"), [("^10.0", "nick text?"), ("^11.0", "nick text")])
def test_laravel_applies_up_in_the_order_of_time(schema, version, nick):
    assert schema(
        {
            "composer.json": f'{{"require": {{"laravel/framework": "{version}"}}}}',
            "database/migrations/2020_01_01_000000_a.php": laravel("""
                Schema::create(self::TEAMS, fn (Blueprint $table) => $table->id());
                Schema::create('users', function (Blueprint $t) {
                    $t->string('nick', 20)->nullable();
                    $t->foreignId('team_id')->nullable()->constrained();
                    $t->foreignIdFor(Team::class, 'old_team')->constrained();
                    $t->morphs('owner');
                    $t->timestamps();
                });"""),
            "modules/x/migrations/2021_01_01_000000_b.php": laravel("""
                Schema::rename('teams', 'crews');
                $change = function (Blueprint $table) {
                    $table->text('nick')->change();
                    $table->dropForeign('users_old_team_foreign');
                    $table->dropMorphs('owner');
                    $table->dropTimestamps();
                    $table->renameColumn('`old_team`', 'former');
                };
                Schema::table('users', $change);
                foreach (['a', 'b'] as $name) { DB::statement("ALTER TABLE crews ADD {$name} int"); }"""),
        }
    ) == {
        "crews": "id bigIncrements pk, a int?, b int?",
        "users": f"{nick}, team_id unsignedBigInteger? -> crews.id, former unsignedBigInteger",
    }


def test_rails_applies_change_and_up_but_not_down(schema):
    assert schema(
        {
            "db/migrate/9_start.rb": rails("""
                def change
                  create_table(:people) { |t| t.string :name, :nick, limit: 9 }
                  create_table :categories, id: :uuid
                  create_table :seats, primary_key: [:row] do |t|
                    t.integer :row
                    t.references :person, null: false, foreign_key: true
                    t.belongs_to :owner, polymorphic: true
                    t.timestamps
                  end
                  create_join_table :people, :categories
                  reversible { |way| way.down { drop_table :people } }
                end"""),
            "db/migrate/10_next.rb": rails("""
                def up
                  rename_table :people, :users
                  change_table(:users) { |t| t.rename :name, :title }
                  %w[created updated].each { |event| remove_column :seats, "#{event}_at" }
                  remove_reference :seats, :owner, polymorphic: true
                  add_foreign_key :categories_people, :categories
                  execute <<~SQL.squish
                    ALTER TABLE users DROP COLUMN nick
                  SQL
                  Model.tables.each { |table| add_column table, :x, :text }
                end
                def down
                  drop_table :users
                end"""),
        }
    ) == {
        "categories": "id uuid pk",
        "categories_people": "person_id bigint, category_id bigint -> categories.id",
        "seats": "row integer pk, person_id bigint -> users.id",
        "users": "id bigint pk, title string(9)?",
        "warnings": ["not understood: a computed name (db/migrate/10_next.rb:12)"],
    }


def test_code_is_read_and_never_run(schema, repo):
    create = "op.create_table('t', sa.Column('n', sa.Integer))"
    assert schema({"versions/a.py": "open('ran', 'w')\n" + alembic("a", None, create)}) == {"t": "n Integer?"}
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize(
    "rest",
    [
        ["def broken(:"],
        ["x = " + "[" * 3000 + "]" * 3000],
        ["x = 'ab'", *["x = x + x"] * 80],
        ["x = [1] + [2]", *["x = [*x, *x]"] * 80],
        [" " * depth + "for x in [1, 2, 3]:" for depth in range(40)] + [" " * 40 + "f()"],
    ],
    ids=["syntax", "nesting", "text", "lists", "loops"],
)
def test_code_that_cannot_be_followed_gets_a_warning(schema, rest):
    found = schema({"versions/a.py": alembic("a", None, "op.create_table('t', sa.Column('n', sa.Integer))", *rest)})
    assert found["t"] == "n Integer?"
    assert "versions/a.py" in found["warnings"][0]
