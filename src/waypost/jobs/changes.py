"""What a job has changed: each path, with the blob that git would store, whether it is committed yet or not."""

from __future__ import annotations

import os
from hashlib import file_digest, sha256

from waypost.base import config
from waypost.base.errors import Refused
from waypost.base.git import about_files, git, head
from waypost.base.project import FOLDER, Project
from waypost.jobs.job import JOBS, Job

USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
# Only a person changes memory, and reviewing a job's learnings should not undo its approval.
_NOT_THE_WORK = (f"{JOBS}/", f"{FOLDER}/memory/")


def base_for(project: Project, wanted: str) -> tuple[str, str]:
    """The branch that a new job will be merged into, and the commit that its changes count from."""
    if wanted := wanted or config.load(project)["workflow.base"]:
        base = git(project, "rev-parse", "-q", "--verify", "--abbrev-ref", "--end-of-options", wanted).strip()
        if not base:
            raise Refused(f"the base {wanted[:80]!r} is not a branch here. Fetch it, or give another with --base.")
    else:
        refs = [f"refs/{'remotes' if '/' in each else 'heads'}/{each}" for each in USUAL_BASES]
        listed = git(project, "for-each-ref", "--format=%(refname) %(symref:short)", *refs)
        found = dict(line.split(" ") for line in listed.splitlines())
        base = next((found[ref] or name for ref, name in zip(refs, USUAL_BASES, strict=True) if ref in found), "")
        base = base or project.branch()
    return base, git(project, "merge-base", "HEAD", base).strip() or head(project)


def is_on(project: Project, base: str) -> bool:
    return project.branch() in (base, base.removeprefix("origin/"))


def fork_point(project: Project, job: Job) -> str:
    """It moves on when the branch catches up with its base. On a local base itself, commits are the job's own."""
    if not job.base_commit:
        return ""
    bases = [job.base_commit, *[job.base] * (project.branch() != job.base)]
    since = git(project, "merge-base", "HEAD", *bases).strip()
    return since or git(project, "merge-base", "HEAD", job.base_commit).strip()


def changed_files(project: Project, since: str, *, committed: bool = False) -> dict[str, str]:
    """A deleted file has no blob. With `committed`, HEAD is compared in place of the working tree."""
    untracked = list if committed else about_files(project, "ls-files", "-z", "--others", "--exclude-standard")
    start = since or git(project, "hash-object", "-t", "tree", "--stdin").strip()
    options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative", "--ignore-submodules=dirty")
    fields = git(project, "diff", *options, start, *["HEAD"] * committed, "--").split("\0")[:-1]
    before, files, on_disk = {}, {}, []
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, status = header[1:].split(" ")
        before[path] = old if old_mode == new_mode or status == "D" else ""
        files[path] = new if new.strip("0") else ""
        on_disk += [path] * (not files[path] and status != "D")
    on_disk += [path.rstrip("/") for path in untracked()]
    files |= _blobs(project, [path for path in on_disk if is_work(path)])
    return {path: blob for path, blob in sorted(files.items()) if blob != before.get(path) and is_work(path)}


def patch_hashes(project: Project, since: str, path: str = ".", *, committed: bool = False) -> list[str]:
    """For each text file, of its name, its changed lines and those next to them. No setting of git's changes them."""
    form = ("-U1", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic", "--no-renames")
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-prefix", "--diff-filter=M")
    command = ("-c", "core.quotePath=true", "-c", "diff.suppressBlankEmpty=false", "--literal-pathspecs", "diff")
    shown = git(project, *command, *form, *plain, since, *["HEAD"] * committed, "--", path) if since else ""
    parts = (each.removesuffix("\n").split("\n") for each in f"\n{shown}".split("\ndiff --git ")[1:] if "\n@@ " in each)
    kept = ("\n".join(line for line in lines if not line.startswith(("index ", "@@ "))) for lines in parts)
    return [sha256(os.fsencode(each)).hexdigest() for each in kept]


def is_work(path: str) -> bool:
    return not path.startswith(_NOT_THE_WORK)


def _blobs(project: Project, paths: list[str]) -> dict[str, str]:
    """Git does the hashing, so that line endings and filters count as they will in the commit."""
    if not project.git_dir:
        return {path: _plain_hash(os.path.join(project.root, path)) for path in paths}
    blobs, ordinary = {}, []
    for path in paths:
        place = os.path.join(project.root, path)
        if os.path.islink(place):
            blobs[path] = git(project, "hash-object", "--stdin", stdin=os.readlink(place)).strip()
        elif os.path.isdir(place):
            blobs[path] = head(Project(place))
        else:
            ordinary.append(path)
    quoted = (path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for path in ordinary)
    listed = "".join(f'"{path}"\n' for path in quoted)
    hashes = git(project, "hash-object", "--stdin-paths", stdin=listed).split() if ordinary else []
    if len(hashes) != len(ordinary):
        raise Refused("git could not read a changed file, which may have just been deleted. Try again.")
    return blobs | dict(zip(ordinary, hashes, strict=True))


def _plain_hash(place: str) -> str:
    if os.path.islink(place) or not os.path.isfile(place):
        return os.path.realpath(place)
    with open(place, "rb") as file:
        return file_digest(file, "sha256").hexdigest()
