"""Projects, their keys, and the record of what each key did."""

from __future__ import annotations

import secrets
import time
from hashlib import sha256

import sqlalchemy as sa

from waypost.base.errors import Refused, unknown
from waypost.base.record import Record
from waypost.base.redact import sanitize
from waypost.base.team_server import KEY_PREFIX, checked_project
from waypost.server.tables import audit, keys, projects

ROLES = READER, MEMBER, ADMIN = "reader", "member", "admin"
"""Each may do all that those before it may."""
_LONGEST_NAME = 80


class Key(Record):
    id: str
    name: str
    """Who holds it."""
    role: str
    project_id: int
    project: str
    revoked: float | None = None

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


_BY_DIGEST = (
    sa.select(keys.c.id, keys.c.name, keys.c.role, keys.c.project_id, projects.c.name, keys.c.revoked)
    .join(projects)
    .where(keys.c.digest == sa.bindparam("digest"))
)


def ensure_project(db: sa.Connection, name: str) -> int:
    """The id of the project, which is made if it is new."""
    name = checked_project(name)
    known = db.scalar(sa.select(projects.c.id).where(projects.c.name == name))
    return int(known or db.scalar(projects.insert().values(name=name, created=time.time()).returning(projects.c.id)))


def keys_by_project(db: sa.Connection) -> dict[str, int]:
    """How many each has in use."""
    in_use = sa.func.count(keys.c.id).filter(keys.c.revoked.is_(None))
    counts = sa.select(projects.c.name, in_use).outerjoin(keys).group_by(projects.c.name).order_by(projects.c.name)
    return dict(db.execute(counts).all())


def new_token() -> str:
    return KEY_PREFIX + secrets.token_hex(32)


def digest_of(token: str) -> str:
    """A token is 256 random bits, so a slow or salted hash would add nothing."""
    return sha256(token.encode(errors="replace")).hexdigest()


def add_key(db: sa.Connection, project_id: int, name: str, role: str) -> tuple[str, str]:
    """Its id, and the token, which is not kept."""
    token = new_token()
    return grant(db, project_id, name, role, digest_of(token)), token


def grant(db: sa.Connection, project_id: int, name: str, role: str, digest: str) -> str:
    """Make the token with this digest a key, and return its id."""
    if (role := role.strip().lower()) not in ROLES:
        raise unknown("role", role, ROLES)
    key_id = secrets.token_hex(6)
    about = {"project_id": project_id, "name": checked_holder(name), "role": role, "created": time.time()}
    db.execute(keys.insert().values(id=key_id, digest=digest, **about))
    return key_id


def checked_holder(name: str) -> str:
    if not 0 < len(name.strip()) <= _LONGEST_NAME or not name.isprintable():
        raise Refused(f"a key's holder needs a name of 1 to {_LONGEST_NAME} printable characters.")
    return name.strip()


def key_for(db: sa.Connection, token: str) -> Key | None:
    """It may be revoked."""
    row = db.execute(_BY_DIGEST, {"digest": digest_of(token)}).first()
    return Key(*row) if row else None


def record(db: sa.Connection, key: Key, address: str, action: str, subject: str) -> None:
    who = {"project_id": key.project_id, "key_id": key.id, "name": key.name, "address": address}
    db.execute(audit.insert(), who | {"at": time.time(), "action": action, "subject": sanitize(subject, 500)})
