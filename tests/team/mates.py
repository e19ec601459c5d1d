"""Teammates with a clone each, who call Waypost's operations in this process."""

import shutil

from tests.scratch import Repo
from tests.team_rig import at_home
from waypost.base.caller import Caller
from waypost.operations.spec import Call
from waypost.operations.table import load

A_PERSON, AN_AGENT = Caller(True, "person"), Caller(False, "claude")


class Mate(Repo):
    @classmethod
    def joining(cls, team, origin, name, role="member"):
        """A clone of the origin, logged in."""
        mate = cls(origin.root.parent / name, origin.home.parent / f"{name}'s home")
        mate.home.mkdir()
        (mate.home / ".gitconfig").write_text(f"[user]\nname = {name}\nemail = {name}@example.com\n")
        origin.git("clone", "--quiet", "--template=", ".", mate.root)
        mate.token = team.log_in(mate, role, name)
        return mate

    def in_worktree(self, name):
        self.git("worktree", "add", "--quiet", self.root.parent / name)
        return Mate(self.root.parent / name, self.home)

    def do(self, operation, caller=A_PERSON, **arguments):
        with at_home(self):
            return load(operation).run(Call(caller, str(self.root)), arguments)

    def sync(self, **options):
        return self.do("sync", **options)

    def learn(self, text, **options):
        return self.do("remember", text=text, **options).id

    def knows(self):
        """Each memory's text, by id."""
        return {each.id: each.text for each in self.do("memory list", limit=1000).results}

    def shown(self, key):
        return self.do("memory show", id=key)

    def page(self, name, text=None):
        return self.do("page", name=name, set=text) if text else self.do("page", name=name).text

    def pages(self):
        return {each.name: self.page(each.name) for each in self.do("page").results}

    def waiting(self):
        return {each.id: each for each in self.do("review list").results}

    def pull_from(self, other):
        self.git("pull", "--quiet", "--no-rebase", "--no-edit", other.root, "main")

    def is_clean(self):
        return not self.git("status", "--porcelain")

    def wipe(self, path):
        shutil.rmtree(self.root / path)


def origin_for(team, repo):
    """The repository, with the team's server in its committed settings."""
    team.log_in(repo)
    repo.commit("Name the team server")
    return repo


def on_server(team):
    return {each["key"]: each["content"] for each in team.client().get("/items")["items"]}
