"""Which files are part of the project: those that neither git nor `.waypost/ignore` hides."""

from __future__ import annotations

import os

from waypost.base.git import about_files, git
from waypost.base.project import FOLDER, Project

IGNORE_FILE = f"{FOLDER}/ignore"


def visible_files(project: Project, under: str = ".") -> set[str]:
    """Git's list, which may name files that were deleted."""
    ours = os.path.join(project.root, IGNORE_FILE)
    also = [f"--exclude-from={ours}"] if os.path.isfile(ours) else []
    where = ("-z", "--", f":(literal){under}")
    listed = about_files(project, "ls-files", "--cached", "--others", "--exclude-standard", *also, *where)
    hidden = about_files(project, "ls-files", "--cached", "--ignored", *also, *where)() if also else []
    # An untracked repository is listed as a folder. An `:(exclude)` pathspec would also drop some deep paths.
    return {path.removesuffix("/") for path in listed() if not path.startswith(f"{FOLDER}/")}.difference(hidden)


def hidden_among(project: Project, paths: list[str]) -> set[str]:
    """Those that `.waypost/ignore` hides, whether or not they still exist."""
    ours = os.path.join(project.root, IGNORE_FILE)
    if not paths or not os.path.isfile(ours):
        return set()
    asking = ("-c", f"core.excludesFile={ours}", "check-ignore", "--no-index", "-z", "--stdin")
    names = "".join(f"./{path}\0" for path in paths)
    return {path.removeprefix("./") for path in about_files(project, *asking, stdin=names)()}


def unignored(project: Project, folders: list[str]) -> list[str]:
    """The folders in which a new file could be visible."""
    if not folders:
        return []
    # The leading `./` keeps a name that starts with a colon from being read as a pathspec.
    names = "".join(f"./{folder}\0" for folder in folders)
    ignored = set(about_files(project, "check-ignore", "--no-index", "-z", "--stdin", stdin=names)())
    return [folder for folder in folders if f"./{folder}" not in ignored]


def rule_files(project: Project) -> list[str]:
    """The full paths of the files, `.gitignore` apart, whose change can hide or show others."""
    settings = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    paths = [os.path.join(project.root, IGNORE_FILE), os.path.expanduser("~/.gitconfig"), f"{settings}/config"]
    paths.append(git(project, "config", "--path", "core.excludesFile").strip() or f"{settings}/ignore")
    if project.git_dir:
        paths += [f"{project.git_dir}/index", f"{project.common_dir}/info/exclude", f"{project.common_dir}/config"]
    return [os.path.realpath(os.path.join(project.root, path)) for path in paths]
