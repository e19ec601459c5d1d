"""A PostgreSQL of its own, on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from glob import glob
from pathlib import Path

INITDB = shutil.which("initdb") or max(glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
# PostgreSQL refuses to run as root.
OWNER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.name == "posix" and os.geteuid() == 0 else {}


class Postgres:
    def __init__(self, *, fsync=False):
        assert INITDB, "PostgreSQL is not installed. On Debian: apt-get install postgresql"
        self._programs = Path(INITDB).resolve().parent
        self._folder = Path(tempfile.mkdtemp(prefix="waypost-postgres-"))
        self._password = secrets.token_hex(8)
        (self._folder / "password").write_text(self._password)
        if OWNER:
            shutil.chown(self._folder, OWNER["user"])
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        access = ("--username=waypost", "--auth=scram-sha-256", "--pwfile=password")
        self._run("initdb", "--pgdata=data", "--no-sync", "--encoding=UTF8", "--locale=C", *access)
        settings = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync={'on' if fsync else 'off'}"
        self._run("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait", "-o", settings)

    def new_database(self, copy_of=None):
        """The URL of an empty database, or of a copy of one that nobody has open."""
        import psycopg

        name, template = f"team_{secrets.token_hex(4)}", copy_of.rpartition("/")[2] if copy_of else "template1"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self._url(name)

    def stop(self):
        self._run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")
        shutil.rmtree(self._folder)

    def _url(self, name):
        return f"postgresql://waypost:{self._password}@127.0.0.1:{self._port}/{name}"

    def _run(self, program, *arguments):
        options = {"cwd": self._folder, "env": {"PATH": os.defpath}, "capture_output": True, "text": True}
        done = subprocess.run([self._programs / program, *arguments], **options, **OWNER)
        assert done.returncode == 0, done.stdout + done.stderr
