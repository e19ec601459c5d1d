"""Teammates whose clones share a bare remote, and who need not have a team server."""

import subprocess

import pytest

from tests.team.mates import Mate
from waypost.base.errors import Refused


class Machine(Mate):
    @classmethod
    def clone(cls, remote, name, *options):
        home = remote.parent / f"{name}'s home"
        home.mkdir()
        (home / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {name}@example.com\n")
        machine = cls(home / "the: shop", home)
        subprocess.run(["git", "clone", "-q", *options, remote.as_uri(), machine.root], env=machine.env, check=True)
        return machine

    def refuses(self, operation, **arguments):
        with pytest.raises(Refused) as refusal:
            self.do(operation, **arguments)
        return str(refusal.value)


def remote_of(repo):
    remote = repo.root.parent / "remote.git"
    repo.git("clone", "-q", "--bare", ".", remote)
    return remote
