"""Git with an index and an object store of its own, so that nothing in `.git` is written."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from waypost.base.errors import Refused
from waypost.base.git import demand
from waypost.base.project import Project

_SETTINGS = ("core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false", "core.safecrlf=false")


@contextmanager
def workbench(project: Project) -> Iterator[Workbench]:
    if not project.common_dir:
        raise Refused("this project is not in git, which a patch needs. Share the brief alone.")
    with TemporaryDirectory(prefix="waypost-") as folder:
        os.mkdir(os.path.join(folder, "objects"))
        yield Workbench(project, folder)


class Workbench:
    def __init__(self, project: Project, folder: str) -> None:
        self.project, self.folder = project, folder
        self.variables = {
            "GIT_INDEX_FILE": os.path.join(folder, "index"),
            "GIT_OBJECT_DIRECTORY": os.path.join(folder, "objects"),
        }
        # A file, since the variable for this would split a path that has a colon in it.
        os.mkdir(os.path.join(folder, "objects", "info"))
        with open(os.path.join(folder, "objects", "info", "alternates"), "wb") as alternates:
            alternates.write(os.fsencode(os.path.join(project.common_dir or "", "objects")))

    def git(self, *arguments: str, stdin: str = "") -> str:
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        return demand(self.project, *settings, "--literal-pathspecs", *arguments, stdin=stdin, variables=self.variables)

    def tree_of(self, commit: str) -> str:
        """Before the first commit, the empty tree."""
        return commit or self.git("mktree").strip()

    def take_from_disk(self, paths: Collection[str]) -> None:
        """A folder that stands where a file stood counts as that file's removal."""
        files = {path for path in paths if os.path.isfile(os.path.join(self.project.root, path))}
        for action, chosen in (("--force-remove", set(paths) - files), ("--add", files)):
            if chosen:
                self.git("update-index", action, "--replace", "-z", "--stdin", stdin=_listed(chosen))

    def staged(self) -> dict[str, tuple[str, str]]:
        """Each path's mode and object."""
        rows = (each.split("\t", 1) for each in self.git("ls-files", "--stage", "-z").split("\0")[:-1])
        return {path: (fields.split()[0], fields.split()[1]) for fields, path in rows}

    def check_out(self, paths: Iterable[str]) -> Project:
        """Into a folder of its own, with the line endings that this checkout uses."""
        folder = os.path.join(self.folder, "files")
        self.git("checkout-index", f"--prefix={folder}/", "-z", "--stdin", stdin=_listed(paths))
        return Project(folder)


def _listed(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)
