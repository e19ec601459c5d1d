"""The paths that callers name, held to the files that the project shows."""

from __future__ import annotations

import os

from waypost.base import scopes
from waypost.base.errors import Refused
from waypost.base.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from waypost.code.index.catalog import Catalog, File
    from waypost.code.sources import Source


def locate(project: Project, cwd: str, path: str) -> str:
    """From the root. Answers give paths from the root, so those work from any folder too."""
    spelt = path.replace("\\", "/") if not os.path.lexists(os.path.join(cwd, path)) else path
    start = cwd if os.path.lexists(os.path.join(cwd, spelt)) else project.root
    relative = project.relative(spelt, start)
    if relative is None:
        raise Refused(f"{path[:200]} leads outside the project. Use a path inside it, and not a link to elsewhere.")
    if not os.path.exists(os.path.join(project.root, relative)):
        raise Refused(f"{path[:200]} does not exist.{_suggestion(project, relative)}")
    return relative


def visible_source(project: Project, path: str, limit: int) -> Source:
    """A located file's text. It asks git and not the index, so it never waits for a build."""
    from waypost.code.sources import MINIFIED, read_source
    from waypost.code.visible import visible_files

    if os.path.isdir(os.path.join(project.root, path)):
        raise Refused(f"{path} is a folder. `waypost ls` lists it.")
    if path not in visible_files(project, path):
        raise Refused(f"{path} is ignored, or in a submodule, so Waypost does not read it.")
    source = read_source(project.root, path, limit)
    if source.skipped not in ("", MINIFIED):
        raise Refused(f"{path} is not read: {source.skipped}.")
    return source


class PathFilter:
    """Some files, folders and globs. With none it is false, and covers everything."""

    def __init__(self, project: Project, cwd: str, wanted: Sequence[str]) -> None:
        if any(map(scopes.has_too_many_wildcards, wanted)):
            raise Refused(f"a path may have at most {scopes.MOST_WILDCARDS} wildcards.")
        # Brackets are a glob's, unless a folder has them in its name, as `app/[id]` does.
        globs = [each for each in wanted if scopes.is_glob(each) and not exists(project, cwd, each)]
        self._globs = [_rooted(project, cwd, each) for each in globs]
        self._plain = tuple(f"{locate(project, cwd, each)}/" for each in wanted if each not in globs)

    def __bool__(self) -> bool:
        return bool(self._globs or self._plain) and "./" not in self._plain

    def covers(self, path: str) -> bool:
        return not self or f"{path}/".startswith(self._plain) or any(scopes.covers(glob, path) for glob in self._globs)

    def files(self, catalog: Catalog) -> list[File]:
        if self._globs or not self:
            return [file for file in catalog.files_under() if self.covers(file.path)]
        return list({file.id: file for each in self._plain for file in catalog.files_under(each[:-1])}.values())


def exists(project: Project, cwd: str, path: str) -> bool:
    return any(os.path.lexists(os.path.join(start, path)) for start in (cwd, project.root))


def _rooted(project: Project, cwd: str, glob: str) -> str:
    """The folder that a glob starts with is found as any path is."""
    glob = glob.strip().replace("\\", "/")
    folder = glob.replace("?", "*").partition("*")[0].rpartition("/")[0]
    return scopes.tidy(locate(project, cwd, folder) + glob[len(folder) :] if folder else glob)


def _suggestion(project: Project, path: str) -> str:
    from waypost.code.visible import visible_files

    name = "/" + path.rpartition("/")[2].lower()
    alike = [each for each in visible_files(project) if f"/{each}".lower().endswith(name) and each != path]
    alike.sort(key=lambda each: (not each.lower().endswith(path.lower()), len(each), each))
    return f" Did you mean {' or '.join(alike[:3])}?" if alike else " `waypost ls` lists what does."
