"""Small stores in the other tools' formats."""

import apsw

_TABLES = """
PRAGMA journal_mode = WAL;
CREATE TABLE memories (
    id, kind DEFAULT 'GOTCHA', claim, status DEFAULT 'UNVERIFIED', created_by DEFAULT 'human',
    created_at DEFAULT '2025-03-01T10:00:00.000Z', verified_at, superseded_by, pinned DEFAULT 0, guardrail_level,
    applies_when
);
CREATE TABLE memory_scopes (memory_id, scope_type, value);
CREATE TABLE evidence (memory_id, type, payload);
CREATE TABLE proposals (
    id, kind DEFAULT 'GOTCHA', claim, paths, evidence, source DEFAULT 'commit-miner', rationale,
    status DEFAULT 'PENDING'
);
"""
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


class Dimag:
    """It stays open, as under a running server, so its rows are only in the log."""

    def __init__(self, repo):
        (repo.root / ".aidimag").mkdir()
        self.db = apsw.Connection(str(repo.root / ".aidimag/memory.db"))
        self.db.execute(_TABLES).fetchall()

    def insert(self, table, **row):
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])

    def remember(self, key, claim, paths=(), evidence=(), **columns):
        self.insert("memories", id=key, claim=claim, **columns)
        for path in paths:
            self.insert("memory_scopes", memory_id=key, scope_type="path", value=path)
        for kind, payload in evidence:
            self.insert("evidence", memory_id=key, type=kind, payload=payload)


def imported(repo, *arguments, **options):
    """The outcomes by source."""
    return {each["source"]: each for each in repo.json("import", *arguments, **options)["results"]}


def kept(repo):
    """The files of `.waypost/` that would be committed."""
    listed = repo.git("ls-files", "-z", "-co", "--exclude-standard", ".waypost").split("\0")[:-1]
    return {path: repo.read(path) for path in listed if (repo.root / path).exists()}
