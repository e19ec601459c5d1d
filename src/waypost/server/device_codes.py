"""Logging in by device code, after RFC 8628.

The device code becomes the key on approval. So the server never holds a key that it has yet to hand over.
"""

from __future__ import annotations

import re
import secrets
import time
from typing import Any

import sqlalchemy as sa
from starlette.exceptions import HTTPException

from waypost.server.accounts import Key, checked_holder, digest_of, grant, key_for, new_token
from waypost.server.tables import logins

LIFETIME = 15 * 60
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_MOST_FROM_ONE_ADDRESS = 200


def start(db: sa.Connection, project: str, name: str, address: str) -> dict[str, Any]:
    db.execute(logins.delete().where(logins.c.expires < time.time()))
    if db.execute(sa.select(sa.func.count()).where(logins.c.address == address)).scalar_one() >= _MOST_FROM_ONE_ADDRESS:
        raise HTTPException(429, "too many logins from this address wait for approval. Try again later.")
    token, code = new_token(), "".join(secrets.choice(_LETTERS) for _ in range(8))
    who = {"project": project, "name": checked_holder(name), "address": address}
    db.execute(logins.insert().values(code=code, digest=digest_of(token), expires=time.time() + LIFETIME, **who))
    return {"device_code": token, "user_code": f"{code[:4]}-{code[4:]}", "expires_in": LIFETIME}


def is_approved(db: sa.Connection, token: str) -> bool:
    # In this order, since an approval may be committed between the two.
    if db.scalar(sa.select(logins.c.code).where(logins.c.digest == digest_of(token), logins.c.expires > time.time())):
        return False
    if (key := key_for(db, token)) and not key.revoked:
        return True
    raise HTTPException(400, "the code expired before an admin approved it. Run `waypost login` again.")


def approve(db: sa.Connection, admin: Key, code: str, role: str, name: str) -> dict[str, str]:
    """A code is taken once, and only by an admin of the project that it asks for."""
    typed = re.sub(r"[\W_]", "", code).upper()
    waiting = (logins.c.code == typed, logins.c.project == admin.project, logins.c.expires > time.time())
    login = db.execute(logins.delete().where(*waiting).returning(logins)).first()
    if login is None:
        raise HTTPException(404, f"no login to {admin.project} waits with that code. It may have expired.")
    name, role = name.strip() or login.name, role.strip().lower()
    key_id = grant(db, admin.project_id, name, role, login.digest)
    return {"id": key_id, "name": name, "role": role, "address": login.address}


def described(approval: dict[str, str]) -> str:
    return "{id} for {name} as {role}, asked from {address}".format_map(approval)
