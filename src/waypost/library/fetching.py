"""Getting a package through the user's own package manager, and so with their registry, proxy and login."""

from __future__ import annotations

import os
import subprocess
import sys
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from waypost.base import scopes
from waypost.base.budget import one_line
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE, names_in, tail
from waypost.base.programs import on_path, startable
from waypost.base.project import Project
from waypost.base.redact import sanitize
from waypost.library.contents import Contents, in_archive, in_distribution
from waypost.library.installed import copies_in
from waypost.library.source import NPM, Source

_SECONDS = 180
# A source archive would be built to learn its name, and that runs its code.
_NO_BUILD = ("--no-deps", "--only-binary", ":all:", "--quiet")


def fetch(project: Project, source: Source, folder: str, *, is_for_a_person: bool, prefers_uv: bool) -> Contents:
    if not source.is_sound:
        raise Refused("its name or version is not one that a registry has.")
    with TemporaryDirectory() as scratch:
        if source.kind == NPM:
            command = [_found("npm"), "pack", "--ignore-scripts", "--workspaces=false", "--pack-destination", scratch]
            _run(
                [*command, "--loglevel=error", source.requirement],
                _with_npmrc(project, folder, is_for_a_person) or scratch,
            )
        elif (pip := _pip()) and not (prefers_uv and on_path("uv")):
            options = ["--ignore-requires-python", "--no-input", "--disable-pip-version-check", "--dest", scratch]
            _run([*pip, "download", *_NO_BUILD, *options, source.requirement], scratch)
        else:
            options = ["--no-python-downloads", "--link-mode=copy", "--python", sys.executable, "--target", scratch]
            _run([_found("uv", "pip or uv"), "pip", "install", *_NO_BUILD, *options, source.requirement], scratch)
        for copy in copies_in(scratch):
            return in_distribution(copy.folder)
        for name in names_in(scratch):
            if name.endswith((".tgz", ".whl")):
                return in_archive(os.path.join(scratch, name))
    raise Refused("the package manager gave no archive.")


def _with_npmrc(project: Project, folder: str, is_for_a_person: bool) -> str:
    """The folder whose `.npmrc` names a registry. It came through git, and can send any variable to any host."""
    for each in sorted({"", folder, *scopes.enclosing(folder)}, key=len, reverse=True):
        if b"registry" in tail(os.path.join(project.root, each, ".npmrc"), MEGABYTE):
            if not is_for_a_person:
                raise Refused("the project's .npmrc names a registry, so ask the user to run `waypost docs sync`.")
            return os.path.join(project.root, each)
    return ""


def _pip() -> list[str]:
    pip = on_path("pip3") or on_path("pip")
    return [sys.executable, "-P", "-m", "pip"] if find_spec("pip") else [pip] if pip else []


def _found(program: str, called: str = "") -> str:
    if not (path := on_path(program)):
        raise Refused(f"it is not installed here, and {called or program} is not on PATH to fetch it.")
    return path


def _run(command: list[str], folder: str) -> None:
    try:
        done = subprocess.run(
            startable(command), cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Refused(f"fetching it took over {_SECONDS} s.") from None
    if done.returncode:
        lines = [
            each
            for each in done.stderr.decode(errors="replace").split("\n")
            if not each.lower().startswith(("warn", "npm warn", "npm error a complete log"))
        ]
        said = one_line(sanitize(" ".join(lines), 2_000), 300)
        wheels = " Only wheels are fetched, so install one that has none." * (":all:" in command)
        raise Refused(f"it could not be fetched ({said}).{wheels}")
