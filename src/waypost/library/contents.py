"""A package's or a folder's files as texts. An archive is read in memory, so no name in it can lead anywhere."""

from __future__ import annotations

import csv
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.code.sources import LARGEST_FILE, as_source, is_secret, read_source

_MOST_FILES, _MOST_KEPT, _MOST_UNPACKED = 100_000, 200 * MEGABYTE, 2_000 * MEGABYTE
_WANTED = re.compile(
    r"(?i)\.(?:pyi?|[cm]?[jt]sx?|mdx?|markdown|rst|txt|html?)$|(?:^|/)(?:package\.json|metadata|readme|changes|changelog"
    r"|history|news)$"
)
_FOREIGN = re.compile(r"(?:^|/)(?:node_modules|__pycache__|_?vendor(?:ed)?|\.[^/]*)/")


class Contents(dict[str, str]):
    """By path."""

    def __init__(self) -> None:
        super().__init__()
        self._seen = self._kept = self._unpacked = 0

    def wants(self, path: str, size: int) -> bool:
        """It is asked of every file, and so keeps the limits."""
        is_wanted = bool(_WANTED.search(path) and not _FOREIGN.search(path)) and size <= LARGEST_FILE
        self._seen, self._kept, self._unpacked = self._seen + 1, self._kept + size * is_wanted, self._unpacked + size
        if self._seen > _MOST_FILES or self._kept > _MOST_KEPT or self._unpacked > _MOST_UNPACKED:
            limits = f"{_MOST_FILES:,} files, {_MOST_KEPT // MEGABYTE} MB of text or {_MOST_UNPACKED // MEGABYTE:,} MB"
            raise Refused(f"it is over the limit of {limits} in all.")
        return is_wanted and not is_secret(path) and not os.path.isabs(path)

    def put(self, path: str, content: bytes) -> None:
        source = as_source(path, content)
        if source.text and not source.skipped:
            self[path] = source.text


def in_folder(folder: str, paths: Iterator[str] | None = None) -> Contents:
    """No link is followed."""
    contents, folder = Contents(), os.path.realpath(folder)
    for path in sorted(_files_under(folder) if paths is None else paths):
        whole = os.path.join(folder, path)
        is_inside = paths is None or os.path.realpath(whole).startswith(os.path.join(folder, ""))
        if is_inside and os.path.lexists(whole) and contents.wants(path, os.lstat(whole).st_size):
            source = read_source(folder, path)
            contents |= {path: source.text} if source.text and not source.skipped else {}
    return contents


def in_distribution(info: str) -> Contents:
    """The files that a `.dist-info` folder lists."""
    site, name = os.path.split(info)
    listed = (row[0] for row in csv.reader(read_source(info, "RECORD").text.split("\n")) if row)
    return in_folder(site, iter({f"{name}/METADATA", *filter(_WANTED.search, listed)}))


def in_archive(path: str) -> Contents:
    contents = Contents()
    try:
        if path.endswith(".whl"):
            with zipfile.ZipFile(path) as wheel:
                for info in wheel.infolist():
                    if contents.wants(info.filename, info.file_size):
                        contents.put(info.filename, wheel.read(info))
            return contents
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                name = member.name.removeprefix("./").partition("/")[2]
                if contents.wants(name, member.size) and member.isfile() and (file := archive.extractfile(member)):
                    contents.put(name, file.read())
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError):
        raise Refused("its archive is damaged.") from None
    return contents


def _files_under(folder: str) -> Iterator[str]:
    count = 0
    for inside, folders, names in os.walk(folder):
        folders[:] = [each for each in folders if not _FOREIGN.match(f"{each}/") and each not in ("venv", "env")]
        start = os.path.relpath(inside, folder).replace(os.sep, "/")
        yield from (f"{start}/{name}".removeprefix("./") for name in names)
        if (count := count + len(names)) > _MOST_FILES:
            raise Refused(f"it has over {_MOST_FILES:,} files. Name the folder that has the docs.")
