"""Publishing this project's own definitions as a shelf, so that what is shared has been tried somewhere."""

from __future__ import annotations

from pydantic import ValidationError

from waypost.base.budget import counted
from waypost.base.errors import Refused
from waypost.base.logins import team_server
from waypost.base.project import FOLDER, Project
from waypost.base.result import Result
from waypost.guard.secrets import first_secret
from waypost.loops.definitions import Definitions
from waypost.loops.shelves import Shelf, sources
from waypost.loops.skills import Skills
from waypost.team.shelves.edition import Edition, name_and_version
from waypost.team.shelves.rules import own_rules


class Release(Result):
    name: str
    version: str
    sha256: str
    files: list[str]
    dry_run: bool

    def render(self) -> str:
        what = f"{self.name}@{self.version}, {counted(len(self.files), 'file')}"
        if self.dry_run:
            return "\n".join([*self.files, f"Would publish {what}, for good, to every project on the team server."])
        return f"Published {what}. A project takes it with `waypost shelf pin {self.name}@{self.version}`."


def publish(project: Project, shelf: str, *, dry_run: bool) -> Release:
    name, version = name_and_version(shelf)
    if not version:
        raise Refused(f"give the version too, as in {name}@1.0.0.")
    server = team_server(project)
    _demand_sound(project)
    files = _definitions(project) | own_rules(project)
    if not files:
        raise Refused(f"there is nothing to publish: {FOLDER}/ has no loop, validator, skill, rules page or guardrail.")
    for finding in filter(None, map(first_secret, files, files.values())):
        raise Refused(f"{FOLDER}/{finding.path}:{finding.line} seems to hold a secret. Leave the value out.")
    try:
        edition = Edition(name=name, version=version, files=files)
    except ValidationError as error:
        raise Refused(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
    if not dry_run:
        server.post("/shelves", {"edition": edition.model_dump()})
    return Release(name, version, edition.sha256, sorted(files), dry_run)


def _demand_sound(project: Project) -> None:
    definitions = Definitions(project)
    definitions.every_fault()
    definitions.demand_sound()
    for each in (validator for loop in definitions.loops.values() for validator in loop.validators):
        if each.file and not each.file.startswith(FOLDER):
            raise Refused(f"a loop uses {each.file}, which a shelf cannot carry. Move it to {FOLDER}/validators/.")


def _definitions(project: Project) -> dict[str, str]:
    own, files = [Shelf(project)], dict[str, str]()
    for folder, endings in (("loops", (".yaml", ".yml")), ("validators", (".py",))):
        found = sources(own, (f"{FOLDER}/{folder}",), endings)
        files |= {f"{folder}/{name}{endings[0]}": source.text() for name, (source, *_) in found.items()}
    return files | {f"skills/{name}/SKILL.md": source.text() for name, source in Skills(project, own).files().items()}
