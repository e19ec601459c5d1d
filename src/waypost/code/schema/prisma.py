"""Prisma's models. Its migrations are SQL files like any others."""

from __future__ import annotations

import posixpath
import re

from waypost.code.schema import changes as c
from waypost.code.schema.scan import MODELS, Description, Scan, enclosing, grouped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from waypost.code.schema.database import Step
    from waypost.code.source_file import SourceFile

_STRING = r'"((?:[^"\\\n]|\\.)*+)"'


class PrismaField(c.Fact):
    line: int
    type: str
    mark: str
    """`?`, `[]` or nothing."""
    attributes: str


class PrismaBlock(c.Fact):
    path: str
    line: int
    keyword: str
    name: str
    fields: dict[str, PrismaField] = {}
    attributes: str = ""
    is_closed: bool = False

    @property
    def table(self) -> str:
        return c.qualified(_argument("@@schema", self.attributes), _argument("@@map", self.attributes) or self.name)

    def columns(self, names: list[str]) -> list[str]:
        return [(name in self.fields and _argument("@map", self.fields[name].attributes)) or name for name in names]

    def key(self) -> list[str]:
        marked = [name for name, field in self.fields.items() if re.search(r"@id\b", field.attributes)]
        return marked or _names(r"@@id\([^\[\]\n]{0,200}", self.attributes)


def descriptions(scan: Scan) -> Iterator[Description]:
    files = scan.read(scan.like("*.prisma"), _blocks)
    # A schema may be split over the files in and under the folder that names its datasource.
    mains = {path for path, blocks in files.items() if any(block.keyword == "datasource" for block in blocks)}
    by_folder = {posixpath.dirname(path): path for path in sorted(mains)}

    def home_of(path: str) -> str:
        return path if path in mains else by_folder.get(enclosing(by_folder, path), posixpath.dirname(path))

    for home, paths in grouped(files, home_of).items():
        yield Description("Prisma", MODELS, home, list(_steps([block for path in paths for block in files[path]])))


def _blocks(source: SourceFile) -> list[PrismaBlock]:
    blocks: list[PrismaBlock] = []
    code = re.sub(rf"(?s)({_STRING}?)|//[^\n]*+|/\*.*?(?:\*/|\Z)", _without_comment, source.text)
    for number, line in enumerate(map(str.strip, code.split("\n")), 1):
        if opening := re.match(r"(\w++)\s++(\w++)\s*+\{", line):
            blocks.append(PrismaBlock(source.path, number, opening[1], opening[2], is_closed=line.endswith("}")))
        elif not blocks or blocks[-1].is_closed:
            continue
        elif line.startswith("}"):
            blocks[-1].is_closed = True
        elif line.startswith(("@@", "relationMode")):
            blocks[-1].attributes += f"{line}\n"
        elif field := re.match(r'(\w++)\s++(?:Unsupported\("([^"]*+)"\)|(\w++))(\?|\[\])?(.*)', line):
            blocks[-1].fields[field[1]] = PrismaField(number, field[2] or field[3], field[4] or "", field[5])
    return blocks


def _without_comment(found: re.Match[str]) -> str:
    return found[1] or "\n" * found[0].count("\n")


def _steps(blocks: list[PrismaBlock]) -> Iterator[Step]:
    models = {block.name: block for block in blocks if block.keyword == "model"}
    views = {block.name for block in blocks if block.keyword == "view"}
    # In this mode, Prisma keeps relations itself and the database has no keys.
    has_keys = not any(block.keyword == "datasource" and "prisma" in block.attributes for block in blocks)
    lists: dict[tuple[str, ...], int] = {}
    for model in models.values():
        body: list[c.Change] = [] if model.is_closed else [c.unclear(model.line, "a syntax error")]
        for name, field in model.fields.items():
            if target := models.get(field.type):
                if has_keys and (starts := model.columns(_names(r"\bfields\s*:\s*", field.attributes))):
                    ends = target.columns(_names(r"\breferences\s*:\s*", field.attributes))
                    body.append(c.AddForeignKey(field.line, model.table, starts, target.table, ends))
                elif field.mark == "[]" and "fields" not in field.attributes:
                    relation = (*sorted([model.name, target.name]), _argument("@relation", field.attributes))
                    lists[relation] = lists.get(relation, 0) + 1
                    if lists[relation] == 2:
                        yield model.path, _join_table(field.line, models[relation[0]], models[relation[1]], relation[2])
            elif field.type not in views:
                kind = field.type + field.mark.strip("?")
                body.append(c.AddColumn(field.line, model.table, model.columns([name])[0], kind, bool(field.mark)))
        body.append(c.SetPrimaryKey(model.line, model.table, model.columns(model.key())))
        yield model.path, c.CreateTable(model.line, model.table, body)


def _join_table(line: int, first: PrismaBlock, second: PrismaBlock, relation: str) -> c.Change:
    """What Prisma makes for a relation that has a list at both ends."""
    table = f"_{relation or f'{first.name}To{second.name}'}"
    body: list[c.Change] = []
    for column, model in (("A", first), ("B", second)):
        kind = next((model.fields[name].type for name in model.key() if name in model.fields), "")
        body += [c.AddColumn(line, table, column, kind, False), c.AddForeignKey(line, table, [column], model.table)]
    return c.CreateTable(line, table, body)


def _argument(attribute: str, text: str) -> str:
    found = re.search(rf"{attribute}\((?:[^()]{{0,300}}?name\s*:)?\s*{_STRING}", text)
    return found[1] if found else ""


def _names(before: str, text: str) -> list[str]:
    found = re.search(rf"{before}\[([^\[\]]*+)\]", text)
    return re.findall(r"(?:^|,)\s*+(\w+)", re.sub(r"\([^()]*+\)", "", found[1])) if found else []
