"""Clones of one remote, each with a home of its own, whose operations run in this process."""

import subprocess

import pytest

from tests.scratch import Repo
from tests.team_rig import at_home
from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.operations.spec import Call
from waypost.operations.table import load

PERSON, AGENT = Caller(True, "person"), Caller(False, "claude", "a-session")


class Machine(Repo):
    @classmethod
    def clone(cls, remote, name, *options):
        home = remote.parent / f"{name}'s home"
        home.mkdir()
        (home / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {name}@example.com\n")
        machine = cls(home / "the: shop", home)
        subprocess.run(["git", "clone", "-q", *options, remote.as_uri(), machine.root], env=machine.env, check=True)
        return machine

    def do(self, operation, /, by=PERSON, **arguments):
        with at_home(self):
            return load(operation).run(Call(by, str(self.root)), arguments)

    def refuses(self, operation, /, **arguments):
        with pytest.raises(Refused) as refusal:
            self.do(operation, **arguments)
        return str(refusal.value)


def remote_of(repo):
    remote = repo.root.parent / "remote.git"
    repo.git("clone", "-q", "--bare", ".", remote)
    return remote
