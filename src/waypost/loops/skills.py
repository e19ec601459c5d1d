"""Skills: short instructions for an agent, as Agent Skills files."""

from __future__ import annotations

from waypost.base import config
from waypost.base.errors import Refused, unknown
from waypost.base.jsonlines import dig
from waypost.base.project import FOLDER, Project
from waypost.base.redact import printable
from waypost.base.result import Result
from waypost.jobs.documents import parts_of
from waypost.loops.shelves import Shelf, Source, shelves_of, sources, spelt
from waypost.memory import frontmatter

_OVERLAY = "overlay-"
_SAME_OVERLAY = {"javascript": "typescript"}
_BEFORE_QUESTIONS = "Answer the questions in writing first: in the file that a loop names, or else in your reply."


class Skill(Result):
    name: str
    description: str
    file: str
    text: str
    questions: list[str]

    def render(self) -> str:
        return self.text


class Skills:
    def __init__(self, project: Project, shelves: list[Shelf] | None = None) -> None:
        self._project = project
        self._folders = sources(shelves or shelves_of(project), (f"{FOLDER}/skills",), ("",))
        self.names = [name for name in self._folders if not name.startswith(_OVERLAY)]

    def get(self, name: str) -> Skill:
        """With the overlays of the project's languages, if it asks for them."""
        name = spelt(name)
        if name not in self._folders:
            raise unknown("skill", name, self.names)
        source = self._file_of(name)
        fields, text = frontmatter.split(source.text(), source.file)
        description = fields.get("description")
        if not text or not isinstance(description, str) or not 0 < len(description.strip()) <= 1024:
            raise Refused(f"{source.file}:1: a skill needs a 'description' in its front matter, and then its text.")
        asked = (part for part in parts_of(text) if part.title.lower() == "questions")
        questions = [item.text for part in asked for item in part.items if not item.is_nested]
        parts = [_BEFORE_QUESTIONS] * bool(questions) + [text]
        if str(dig(fields, "metadata", "overlays")).lower() == "true" and not name.startswith(_OVERLAY):
            parts += [f"## For {each} code\n{self.get(_OVERLAY + each).text}" for each in self._languages()]
        return Skill(name, " ".join(description.split()), source.file, printable("\n\n".join(parts)), questions)

    def readable(self) -> tuple[list[Skill], list[str]]:
        """Each skill that can be read, and a line for each that cannot."""
        skills, faults = [], []
        for name in self.names:
            try:
                skills.append(self.get(name))
            except Refused as error:
                faults.append(str(error))
        return skills, list(dict.fromkeys(faults))

    def files(self) -> dict[str, Source]:
        """The overlays too."""
        return {name: self._file_of(name) for name in self._folders}

    def _file_of(self, name: str) -> Source:
        folder = self._folders[name][0]
        file = next((each for each in folder.shelf.names(folder.path) if each.lower() == "skill.md"), "SKILL.md")
        return Source(f"{folder.file}/{file}", folder.shelf, f"{folder.path}/{file}")

    def _languages(self) -> list[str]:
        detected = map(str.lower, config.load(self._project)["stack.languages"])
        languages = dict.fromkeys(_SAME_OVERLAY.get(each, each) for each in detected)
        return [each for each in languages if _OVERLAY + each in self._folders]
