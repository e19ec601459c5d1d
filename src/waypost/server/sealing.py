"""Encrypting what the server must be able to read back, with a secret that the database never sees."""

from __future__ import annotations

import os
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, tail, write_atomically
from waypost.base.project import user_state
from waypost.server.database import Database

VARIABLE = "WAYPOST_SERVER_SECRET"
_SHORTEST_SECRET, _NONCE = 32, 12


def seal(database: Database, text: str, purpose: str) -> bytes:
    """It opens only for the same `purpose`. Call it in a write transaction, which keeps two from making a secret."""
    secret, nonce = _secret(database) or _new_secret(database), os.urandom(_NONCE)
    return nonce + _cipher(secret).encrypt(nonce, text.encode(), purpose.encode())


def unseal(database: Database, sealed: bytes, purpose: str) -> str:
    with suppress(InvalidTag, ValueError):
        return _cipher(_secret(database)).decrypt(sealed[:_NONCE], sealed[_NONCE:], purpose.encode()).decode()
    raise Refused(f"it cannot open the credential. Give each replica the same {VARIABLE}, or share the token again.")


def _secret(database: Database) -> bytes:
    given = os.environ.get(VARIABLE, "").strip()
    if given and len(given) < _SHORTEST_SECRET:
        raise Refused(f"its {VARIABLE} is under {_SHORTEST_SECRET} characters. `openssl rand -hex 32` makes one.")
    return os.fsencode(given) or (tail(_file(), MEGABYTE).strip() if database.file else b"")


def _new_secret(database: Database) -> bytes:
    """Only a server on SQLite is sure to have no replica."""
    if not database.file:
        raise Refused(f"it has no secret to encrypt the token with. Start each replica with the same {VARIABLE}.")
    secret = os.urandom(32).hex().encode()
    try:
        write_atomically(_file(), secret)
    except OSError as error:
        raise Refused(
            f"it cannot keep a secret in its state folder ({error.strerror}). Start it with {VARIABLE}."
        ) from None
    return secret


def _file() -> str:
    """Outside the database's folder, which is what gets copied as a backup."""
    return os.path.join(user_state(), "server-secret")


def _cipher(secret: bytes) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, None, b"waypost sealing 1").derive(secret))
