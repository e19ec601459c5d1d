"""Reading a file as source text, or saying why it is not."""

from __future__ import annotations

import os
import stat
import time

from waypost.base.files import MEGABYTE, version_of
from waypost.base.record import Record

LARGEST_FILE = 4 * MEGABYTE
UNSETTLED = 0
"""The version of what must be looked at again."""
TICK = 10_000_000
"""Nanoseconds within which two writes may get the same time stamp."""

BINARY, MINIFIED, SECRET = "binary or UTF-16", "minified", "may hold secrets"
_SECRET_NAMES = (".env", ".envrc", ".netrc", ".pgpass", ".pypirc", ".git-credentials", ".htpasswd", ".dev.vars")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".tfstate", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_SAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist", ".defaults")
_MINIFIED_ENDINGS = (".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map", ".ts.map")
_LONGEST_LINE = 200_000
_LONGEST_AVERAGE_LINE = 1_000


class Source(Record):
    version: int
    text: str = ""
    """Without a BOM. A byte that is not UTF-8 reads as U+FFFD."""
    skipped: str = ""


def read_source(root: str, path: str, limit: int = LARGEST_FILE, *, with_secrets: bool = False) -> Source:
    """A minified file comes with both its text and the reason. A link is never followed."""
    began, version = time.time_ns(), UNSETTLED
    try:
        status = os.lstat(f"{root}/{path}")
        version = settled_version(status, began)
        if reason := _reason_to_leave_closed("" if with_secrets else path, status, limit):
            return Source(version, skipped=reason)
        with open(f"{root}/{path}", "rb", buffering=0) as file:
            content = file.read()
    except OSError as error:
        return Source(version, skipped=f"unreadable ({error.strerror})")
    return as_source(path, content, version)


def as_source(path: str, content: bytes, version: int = UNSETTLED) -> Source:
    if b"\0" in content[:8000]:
        return Source(version, skipped=BINARY)
    text = (content.replace(b"\r\n", b"\n") if b"\r" in content else content).decode("utf-8-sig", "replace")
    return Source(version, text, MINIFIED if _is_minified(path, text) else "")


def settled_version(status: os.stat_result, began: int) -> int:
    """The version, unless a write after the moment `began` could have left it as it is."""
    changed = max(status.st_ctime_ns, status.st_mtime_ns) if os.name == "nt" else status.st_ctime_ns
    tick = TICK if changed % 1_000_000_000 else 2_000_000_000  # some file systems count whole seconds
    return UNSETTLED if began - tick < changed < time.time_ns() + tick else version_of(status)


def is_secret(path: str) -> bool:
    """Whether its name marks it as a store of secrets."""
    name = path.rpartition("/")[2].lower()
    is_marked = name in _SECRET_NAMES or name.startswith(".env.") or name.endswith(_SECRET_ENDINGS)
    return is_marked and not name.endswith(_SAMPLE_ENDINGS)


def _reason_to_leave_closed(path: str, status: os.stat_result, limit: int) -> str:
    if not stat.S_ISREG(status.st_mode):
        kinds = {stat.S_IFLNK: "symbolic link", stat.S_IFDIR: "submodule or nested repository"}
        return kinds.get(stat.S_IFMT(status.st_mode), "not a regular file")
    if is_secret(path):
        return SECRET
    return f"over {limit // MEGABYTE} MB" if status.st_size > limit else ""


def _is_minified(path: str, text: str) -> bool:
    if path.endswith(_MINIFIED_ENDINGS):
        return True
    if len(text) > 10 * _LONGEST_AVERAGE_LINE and len(text) > (text.count("\n") + 1) * _LONGEST_AVERAGE_LINE:
        return True
    return len(text) > _LONGEST_LINE and max(map(len, text.split("\n"))) > _LONGEST_LINE
