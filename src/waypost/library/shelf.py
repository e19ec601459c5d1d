"""The user's cache of distilled docs, shared by all their projects. Each version has its own folder."""

from __future__ import annotations

import json
import os
import time
from zlib import crc32

from platformdirs import user_cache_dir

from waypost.base.clock import DAY
from waypost.base.files import names_in, write_atomically
from waypost.base.jsonlines import object_at
from waypost.base.record import Record, plain
from waypost.library.source import Source

_FORMAT = 1
"""Raise it with any change to what is stored, or to how it is derived."""
_FRESH_FOR = 30 * DAY


class Volume(Record):
    source: Source
    version: str
    """As the package states it."""
    digest: str
    """Of its files. It names the folder of its index."""
    origin: str
    checked: float
    branches: dict[str, int]
    copies: list[str]
    """The installed copies that are known to have these very files."""

    @property
    def index(self) -> str:
        return os.path.join(folder_of(self.source), self.digest)

    @property
    def is_due(self) -> bool:
        return not self.source.is_pinned and abs(time.time() - self.checked) > _FRESH_FOR

    def save(self) -> None:
        write_atomically(os.path.join(folder_of(self.source), "volume.json"), json.dumps(plain(self)).encode())


def volume_of(source: Source) -> Volume | None:
    volume = _read(folder_of(source))
    return volume if volume and volume.source == source and os.path.isdir(volume.index) else None


def all_volumes() -> list[Volume]:
    return [volume for name in sorted(names_in(_root())) if (volume := _read(os.path.join(_root(), name)))]


def folder_of(source: Source) -> str:
    readable = "".join(each if each.isalnum() or each == "." else "-" for each in f"{source.name}-{source.version}")
    return os.path.join(_root(), f"{source.kind}-{readable[:60]}-{crc32(ascii(plain(source)).encode()):08x}")


def _root() -> str:
    return os.path.join(user_cache_dir("waypost", appauthor=False), f"docs-{_FORMAT}")


def _read(folder: str) -> Volume | None:
    fields = object_at(os.path.join(folder, "volume.json"), source=dict)
    if fields.keys() != set(Volume._fields):
        return None
    return Volume(Source(**fields.pop("source")), **fields)
