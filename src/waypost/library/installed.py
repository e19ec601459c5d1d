"""Finding a package's installed copy, by looking and never by running."""

from __future__ import annotations

import os

from waypost.base.files import MEGABYTE, names_in, tail, version_of
from waypost.base.jsonlines import as_object
from waypost.base.project import Project
from waypost.base.record import Record
from waypost.library.source import PYPI, canonical

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_INFO = ".dist-info"
_PYTHON = "python.exe" if os.name == "nt" else "python3"


class Copy(Record):
    package: str
    version: str
    folder: str
    """The package's own for npm, and its `.dist-info` for Python."""
    is_local: bool = False
    """It is a link to someone's working copy, or came from git or a file."""

    @property
    def stamp(self) -> str:
        """Another after it has been installed again."""
        return f"{self.folder} {version_of(os.stat(self.folder))}"


def installed_copy(project: Project, kind: str, name: str, folder: str) -> Copy | None:
    """The one that code in this folder of the project would get."""
    if kind == PYPI:
        return next(
            (each for site in _sites(project, folder) for each in copies_in(site) if each.package == name), None
        )
    for above in _upwards(project, folder):
        place = os.path.realpath(os.path.join(above, "node_modules", name))
        stated = as_object(tail(os.path.join(place, "package.json"), MEGABYTE).decode("utf-8-sig", "replace"))
        if stated.get("name"):
            return Copy(str(stated["name"]), str(stated.get("version", "")), place, "node_modules" not in place)
    return None


def copies_in(site: str) -> Iterator[Copy]:
    for entry in names_in(site):
        if entry.endswith(_INFO):
            package, _, version = entry.removesuffix(_INFO).rpartition("-")
            folder = os.path.join(site, entry)
            yield Copy(canonical(PYPI, package), version, folder, os.path.exists(f"{folder}/direct_url.json"))


def package_with_module(project: Project, module: str, folder: str) -> str:
    """Code says `yaml`, and the registry `pyyaml`."""
    starts = (f"\n{module}/".encode(), f"\n{module}.py,".encode())
    for copy in (each for site in _sites(project, folder) for each in copies_in(site)):
        listed = b"\n" + tail(os.path.join(copy.folder, "RECORD"), 16 * MEGABYTE)
        if any(start in listed for start in starts):
            return copy.package
    return ""


def _sites(project: Project, folder: str) -> Iterator[str]:
    """Of one environment: the project's own, or else the one that is active."""
    own = (os.path.join(above, name) for above in _upwards(project, folder) for name in (".venv", "venv", "env"))
    active = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    with_python = (each for each in os.get_exec_path() if os.path.exists(os.path.join(each, _PYTHON)))
    # Windows has an installation's Python at its top, and only a virtual environment's in a folder.
    on_path = (each if os.path.isdir(os.path.join(each, "Lib")) else os.path.dirname(each) for each in with_python)
    for prefix in (*own, *active, *[*on_path][:1]):
        inner = ("Lib", *(os.path.join("lib", each) for each in names_in(os.path.join(prefix, "lib")) if "py" in each))
        if sites := [site for each in inner if os.path.isdir(site := os.path.join(prefix, each, "site-packages"))]:
            yield from sites
            return


def _upwards(project: Project, folder: str) -> Iterator[str]:
    parts = [each for each in folder.split("/") if each not in ("", ".")]
    return (os.path.join(project.root, *parts[:depth]) for depth in range(len(parts), -1, -1))
