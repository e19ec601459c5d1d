"""Putting a library's docs on the shelf."""

from __future__ import annotations

import os
import posixpath
import shutil
import time
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from tempfile import mkdtemp

from waypost.base.caller import is_for_the_gateway
from waypost.base.errors import Refused
from waypost.base.files import names_in
from waypost.base.project import Project
from waypost.code.visible import visible_files
from waypost.library import contents, shelf
from waypost.library.distilling import distil
from waypost.library.entry import BRANCHES
from waypost.library.finding import build
from waypost.library.resolving import Need
from waypost.library.shelf import Volume
from waypost.library.source import FOLDER, NPM, PYPI, URL

_MOST_COPIES = 50


def stock(project: Project, need: Need, *, is_for_a_person: bool) -> tuple[Volume, bool]:
    """Also whether anything has changed. Until the new docs are whole, the old ones stay."""
    try:
        files, origin = _read(project, need, is_for_a_person)
        return _shelve(need, files, origin)
    except Refused as error:
        raise Refused(
            f"{need.source.requirement if need.source.kind in (NPM, PYPI) else need.source.name}: {error}"
        ) from None


def _read(project: Project, need: Need, is_for_a_person: bool) -> tuple[contents.Contents, str]:
    source = need.source
    if source.kind == FOLDER:
        if not os.path.isdir(source.place):
            raise Refused("its folder is gone.")
        inside = project.relative(source.place)
        # Ignored files are as closed to an agent here as they are to `read`.
        shown = None if inside is None else visible_files(project, inside)
        paths = (
            None
            if shown is None or (not shown and is_for_a_person)
            else (posixpath.relpath(each, inside) for each in shown)
        )
        return contents.in_folder(source.place, paths), FOLDER
    if folder := need.copy.folder if need.copy else source.place * (source.kind != URL):
        return (contents.in_folder if source.kind == NPM else contents.in_distribution)(folder), "installed"
    if is_for_the_gateway():
        raise Refused("a request in a file may not use the network. Ask the user to run `waypost docs sync`.")
    if source.kind == URL:
        from waypost.library.pages import pages_at

        files, missed = pages_at(source.place)
        need.warnings += missed
        return files, URL
    from waypost.library.fetching import fetch

    prefers_uv = need.why.endswith("uv.lock")
    return fetch(project, source, need.folder, is_for_a_person=is_for_a_person, prefers_uv=prefers_uv), "fetched"


def _shelve(need: Need, files: contents.Contents, origin: str) -> tuple[Volume, bool]:
    digest = sha256()
    for path in sorted(files):
        digest.update(f"{path}\0{files[path]}\0".encode(errors="replace"))
    volume = shelf.volume_of(need.source)
    copies = [need.copy.stamp] if need.copy else []
    if volume and volume.digest == digest.hexdigest()[:16]:
        volume.checked, volume.copies = time.time(), [*dict.fromkeys(copies + volume.copies)][:_MOST_COPIES]
        volume.origin = volume.origin if need.copy else origin
        volume.save()
        return volume, False
    version, entries = distil(files, is_a_package=need.source.kind in (NPM, PYPI))
    if not entries:
        raise Refused(
            "it has no Markdown, text, HTML, Python, JavaScript or TypeScript that is not minified or over 4 MB."
        )
    counts = Counter(branch for each in entries for branch in set(each.branches))
    branches = {branch: counts[branch] for branch in BRANCHES if counts[branch]}
    volume = Volume(
        need.source, " ".join(version.split())[:60], digest.hexdigest()[:16], origin, time.time(), branches, copies
    )
    folder = shelf.folder_of(need.source)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    draft = mkdtemp(prefix=".", dir=folder)
    try:
        build(draft, entries)
        with suppress(OSError):  # another process has made the same
            os.rename(draft, volume.index)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    volume.save()
    for name in set(names_in(folder)) - {volume.digest, "volume.json"}:
        shutil.rmtree(os.path.join(folder, name), ignore_errors=True)
    return volume, True
