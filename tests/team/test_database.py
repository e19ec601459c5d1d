import subprocess
import sys

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from waypost.base.errors import Refused
from waypost.server.accounts import ensure_project
from waypost.server.database import Database
from waypost.server.tables import metadata, projects

# Alembic's context is global, so replicas have to be processes. Forking spares each its imports.
START_TOGETHER = """
import multiprocessing, sys
from waypost.server.database import Database

def start():
    barrier.wait()
    Database(sys.argv[1])

forking = multiprocessing.get_context("fork")
barrier = forking.Barrier(3)
replicas = [forking.Process(target=start) for _ in range(3)]
for replica in replicas:
    replica.start()
sys.exit(any([replica.join() or replica.exitcode for replica in replicas]))
"""


def test_migrations_make_the_tables_that_the_code_declares(team):
    with team.running.database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_failed_transaction_leaves_nothing(team):
    with pytest.raises(Refused), team.running.database.writing() as db:
        ensure_project(db, "half-made")
        ensure_project(db, "no such name")
    with team.running.database.writing() as db:
        assert not db.scalar(sa.select(projects.c.id).where(projects.c.name == "half-made"))


def test_replicas_may_start_together_and_an_older_one_refuses_a_newer_schema(database_url):
    done = subprocess.run([sys.executable, "-c", START_TOGETHER, database_url], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    database = Database(database_url)
    with database.writing() as db:
        db.exec_driver_sql("INSERT INTO alembic_version VALUES ('from-the-future')")
    database.close()
    with pytest.raises(Refused, match="newer Waypost"):
        Database(database_url)


@pytest.mark.parametrize("url", ["mysql://a:hunter2@localhost/b", "team.db", "sqlite://", "postgres://a:hunter2@b:c/d"])
def test_an_unusable_url_is_refused_without_its_password(url):
    with pytest.raises(Refused, match="must be postgresql://") as refusal:
        Database(url)
    assert "hunter2" not in str(refusal.value)
