"""Handoffs as refs on a git remote. Each is a commit with no parent, which no clone or pull fetches."""

from __future__ import annotations

import re
from functools import cached_property

from waypost.base.errors import Refused
from waypost.base.git import NO_PROMPTS, git
from waypost.base.project import Project
from waypost.team.handoffs.parcel import LARGEST_HANDOFF, LARGEST_PATCH, Handoff, Label, unpacked
from waypost.team.handoffs.workbench import Workbench

_REFS = "refs/waypost/handoffs"
_HANDOFF, _PATCH = "handoff.json", "patch.json"
_NOBODY = ("-c", "user.name=Waypost", "-c", "user.email=waypost@localhost")


def remote_of(project: Project) -> str:
    """The one that `git push` would use."""
    remotes, branch = git(project, "remote").split(), project.branch()
    settings = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    wanted = [*(git(project, "config", each).strip() for each in settings), "origin"] if remotes[1:] else []
    return next((name for name in (*wanted, *remotes) if name in remotes), "")


class GitRemote:
    def __init__(self, bench: Workbench, remote: str, *, may_prompt: bool) -> None:
        self._bench, self._remote = bench, remote
        self.place = f"the git remote {remote}"
        self.warnings: list[str] = []
        bench.variables |= {} if may_prompt else NO_PROMPTS

    def labels(self) -> list[Label]:
        return [each for each in self._readable() if not each.has_expired]

    def has(self, key: str) -> bool:
        return key in self._commits

    def handoff(self, key: str) -> Handoff:
        return unpacked(Handoff, self._file(key, _HANDOFF, LARGEST_HANDOFF)).model_copy(update={"id": key})

    def patch(self, key: str) -> str:
        return self._file(key, _PATCH, LARGEST_PATCH)

    def put(self, handoff: Handoff, patch: str) -> None:
        """A remote forgets nothing by itself, so the same push clears away the author's old ones."""
        files = {_HANDOFF: handoff.model_dump_json(), _PATCH: patch}
        blobs = {name: self._bench.git("hash-object", "-w", "--stdin", stdin=text) for name, text in files.items()}
        entries = "".join(f"100644 blob {blob.strip()}\t{name}\n" for name, blob in blobs.items())
        tree = self._bench.git("mktree", stdin=entries).strip()
        identity = () if git(self._bench.project, "var", "GIT_COMMITTER_IDENT") else _NOBODY
        commit = self._bench.git(*identity, "commit-tree", "-m", "Waypost handoff", "--no-gpg-sign", tree).strip()
        old = {each.id for each in self._readable() if each.has_expired and each.author == handoff.author}
        self._push(f"+{commit}:{_REFS}/{handoff.id}", *(f":{_REFS}/{key}" for key in old - {handoff.id}))

    def drop(self, key: str) -> None:
        self._push(f":{_REFS}/{key}")

    @cached_property
    def _commits(self) -> dict[str, str]:
        listed = self._bench.git("ls-remote", "--", self._remote, f"{_REFS}/*")
        return {key: commit for commit, key in re.findall(rf"(?m)^(\w+)\t{_REFS}/([0-9a-f]{{8}})$", listed)}

    def _readable(self) -> list[Label]:
        if self._commits:
            quietly = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--no-prune")
            fetch = ("-c", "fetch.negotiationAlgorithm=noop", "-c", "fetch.writeCommitGraph=false", "fetch")
            self._bench.git(*fetch, *quietly, "--", self._remote, *self._commits.values())
        found = []
        for key in self._commits:
            try:
                found.append(unpacked(Label, self._file(key, _HANDOFF, LARGEST_HANDOFF)).model_copy(update={"id": key}))
            except Refused as error:
                self.warnings.append(f"{key} is passed over: {error}")
        return found

    def _file(self, key: str, name: str, limit: int) -> str:
        place = f"{self._commits[key]}:{name}"
        if int(self._bench.git("cat-file", "-s", place)) > limit:
            raise Refused(
                f"its {name} is larger than any that Waypost writes. `waypost handoff drop {key}` removes it."
            )
        return self._bench.git("cat-file", "blob", place)

    def _push(self, *refspecs: str) -> None:
        # Hooks before a push are meant for branches, and often run a whole test suite.
        alone = ("--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no")
        # Given the remote's name, git could make a tracking ref to a commit that is gone with the workbench.
        url = self._bench.git("remote", "get-url", "--push", "--", self._remote).rstrip("\n")
        self._bench.git("push", *alone, "--", url, *refspecs)
