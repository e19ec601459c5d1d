"""Making a member's worktree, and taking it away without losing work."""

from __future__ import annotations

import os
import re

from waypost.base.budget import counted, one_line
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.git import ask_uncommitted, git, head
from waypost.base.project import FOLDER, Project
from waypost.base.result import Result
from waypost.code.index.access import ask
from waypost.code.sources import is_secret
from waypost.guard.diffs import commit_of
from waypost.handoff.opening import open_board
from waypost.handoff.requests import checkpoint
from waypost.memory.proposals import Proposals
from waypost.swarm.members import Member, enrol, member_named, members_of, strike_off

_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|site-packages|\.waypost)/")
_MOST_SQUASHES = 50
_NOT_SET_UP = "Waypost's set-up is not committed, so no hook fires there. Commit it, or run `waypost init` there."


class Created(Result):
    name: str
    path: str
    branch: str
    task: str
    files: int
    warnings: list[str]

    def render(self) -> str:
        then = 'Start an agent there, and say "continue".' if self.task else "Start an agent there."
        made = f"{self.name}: {self.path}, on {self.branch}, with {counted(self.files, 'file')} indexed."
        return "\n".join([made, then, *(f"warning: {each}" for each in self.warnings)])


class Removed(Result):
    name: str
    kept_branch: str

    def render(self) -> str:
        return f"Removed {self.name}." + f" Its commits stay on {self.kept_branch}." * bool(self.kept_branch)


def create(project: Project, caller: Caller, name: str, task: str, base: str) -> Created:
    name, branch = name.lower(), f"swarm/{name.lower()}"
    if not re.fullmatch(r"[a-z\d][a-z\d_-]{0,39}", name):
        raise Refused("a member's name is up to 40 letters, digits, - and _.")
    if not head(project):
        raise Refused("a swarm needs a git repository with a commit.")
    if name in (each.name for each in members_of(project)):
        raise Refused(f"the swarm has a member {name} already. See `waypost swarm list`.")
    path = os.path.join(f"{project.folder_of('') or project.root}-swarm", name)
    if os.path.lexists(path) and (not os.path.isdir(path) or os.listdir(path)):
        raise Refused(f"{path} is in the way. Move it, or choose another name.")
    commit, is_new = commit_of(project, base or "HEAD"), not _tip_of(project, branch)
    if base and not is_new:
        raise Refused(f"the branch {branch} exists. Leave out --base to go on with it, or choose another name.")
    git(project, "worktree", "add", *(("-b", branch, path, commit) if is_new else (path, branch)))
    checkout = Project(os.path.realpath(path))
    enrol(project, Member(name, checkout.worktree, branch, commit))
    notes = {"goal": task, "steps": [], "decisions": [], "dead_ends": [], "next": ""}
    key = checkpoint(checkout, Caller(caller.is_person, caller.client), notes).task if task.strip() else ""
    files = ask(checkout, lambda index: index.catalog.size()[0])
    is_set_up = git(checkout, "ls-files", "--", FOLDER)
    return Created(name, checkout.root, branch, key, files, [_NOT_SET_UP] * (not is_set_up))


def remove(project: Project, name: str, *, force: bool) -> Removed:
    """A branch whose work is nowhere else always stays."""
    member = member_named(project, name)
    checkout, advice = project.sibling(member.worktree), "or have a person add --force."
    if member.worktree == project.worktree:
        raise Refused(f"this is {member.name}'s own worktree. Run it from another.")
    if not checkout and not force and (folder := project.folder_of(member.worktree)):
        raise Refused(f"{folder} is gone. If it moved, run `git worktree repair` there; if not, `git worktree prune`.")
    if checkout and not force and (files := _unsaved(checkout)):
        listed = one_line(", ".join(files), 200)
        raise Refused(f"{member.name} has {counted(len(files), 'uncommitted file')} ({listed}). Save them, {advice}")
    own_branch = (checkout.branch() if checkout else "") or member.branch
    tip = head(checkout) if checkout else _tip_of(project, member.branch)
    is_merged = _is_merged(project, tip, member, own_branch)
    if not is_merged and not force:
        raise Refused(f"{member.name} has commits that are not merged. Merge {own_branch}, {advice}")
    if not is_merged and tip != _tip_of(project, own_branch):  # a detached HEAD
        git(project, "branch", own_branch := f"{member.branch}-{tip[:8]}", tip)
    if checkout:
        Proposals(checkout)  # takes in what a sandbox had to leave in the worktree
        open_board(checkout)
    if folder := project.folder_of(member.worktree):
        git(project, "worktree", "remove", *["--force"] * force, folder)
    if _is_merged(project, _tip_of(project, member.branch), member, own_branch):
        git(project, "branch", "-D", member.branch)
    strike_off(project, member)
    return Removed(member.name, own_branch * (not is_merged))


def _unsaved(checkout: Project) -> list[str]:
    """Git would delete ignored files without a word. Builds can be made again, and a `.env` or a repository cannot."""
    ignored = git(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-standard").split("\0")
    precious = [path for path in ignored if (is_secret(path) or path.endswith("/")) and not _INSTALLED.search(path)]
    return [*ask_uncommitted(checkout)(), *precious, *_changed_unseen(checkout)]


def _changed_unseen(checkout: Project) -> list[str]:
    """Files that git was told to skip, or to assume unchanged."""
    entries = (each.split("\t", 1) for each in git(checkout, "ls-files", "-z", "-v", "-s").split("\0")[:-1])
    skipped = {path: about for about, path in entries if about[0] != "H" and os.path.isfile(f"{checkout.root}/{path}")}
    now = git(checkout, "hash-object", "--", *skipped).split() if skipped else []
    return [path for (path, about), blob in zip(skipped.items(), now, strict=True) if blob not in about]


def _is_merged(project: Project, tip: str, member: Member, own_branch: str) -> bool:
    """Into a local branch other than its own, or by a squash or a rebase into the one checked out here."""
    if not tip or tip == member.base:
        return True
    holders = git(project, "for-each-ref", "--format=%(refname)", "--contains", tip, "refs/heads").split()
    if set(holders) - {f"refs/heads/{each}" for each in (member.branch, own_branch)}:
        return True
    # Merging it into a commit that has its changes already changes nothing.
    names = git(project, "diff", "--name-only", "-z", member.base, tip, "--").split("\0")[:-1][:100]
    since = (
        "--reverse",
        "--format=%H %T",
        "--no-show-signature",
        f"{tip}..HEAD",
        "--",
        *(f":(literal){n}" for n in names),
    )
    commits = [line.split() for line in git(project, "log", *since).splitlines()[:_MOST_SQUASHES]]
    commits.append(git(project, "rev-parse", "HEAD", "HEAD^{tree}").split())
    return any(git(project, "merge-tree", "--write-tree", commit, tip).strip() == tree for commit, tree in commits)


def _tip_of(project: Project, branch: str) -> str:
    return git(project, "rev-parse", "-q", "--verify", f"refs/heads/{branch}").strip()
