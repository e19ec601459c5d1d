"""Reading the Markdown that people and agents keep in a job's folder."""

from __future__ import annotations

import re

from waypost.base import scopes
from waypost.base.record import Record

_ITEM = re.compile(r"([ \t]*)(?:[-*+]|\d{1,4}[.)])[ \t]+(?:\[ ?(.??) ?\](?!\S))?")
_UNDERLINED = r"(?m)^([^\W\d].{0,100})\n(={3,}|-{3,})[ \t]*$"
_NO_QUESTION = r"(?i)\W*(?:none|n/a|nothing|no (?:open )?questions?)\b[^?]*$"
CRITERION = r"(?i)\bAC[- ]?(\d{1,4})\b"


class Item(Record):
    text: str
    line: int
    box: str | None
    """What is between its brackets, if it has them."""
    is_nested: bool


class Part(Record):
    """A heading and what stands under it."""

    title: str
    level: int
    line: int
    lines: list[str] = []
    items: list[Item] = []


class Task(Record):
    text: str
    done: bool
    phase: str
    line: int


class Spec(Record):
    goal: str
    scope: list[str]
    criteria: dict[str, str]
    """By id, such as `AC1`."""
    repeated_ids: list[str]
    open_questions: list[str]


def parts_of(markdown: str) -> list[Part]:
    """Comments are left out, and nothing in a code block is a heading or an item."""
    parts, fence, item = [Part("", 0, 1)], "", None
    markdown = markdown.replace("\N{NO-BREAK SPACE}", " ")  # pasted from a web page, it would hide an open task
    visible = re.sub(r"(?ms)^[ \t]*<!--.*?(?:-->|\Z)", lambda found: "\n" * found[0].count("\n"), markdown)
    visible = re.sub(_UNDERLINED, lambda found: f"{'#' if found[2][0] == '=' else '##'} {found[1]}\n", visible)
    for number, line in enumerate(visible.split("\n"), 1):
        words = line.strip()
        if fence or words.startswith(("```", "~~~")):
            fence = "" if fence and words.startswith(fence) else fence or words[:3]
            item = None
        elif line.startswith("#") and words.lstrip("#")[:1] in (" ", "\t"):
            parts.append(Part(words.strip("#*: \t"), len(words) - len(words.lstrip("#")), number))
            item = None
            continue
        elif found := _ITEM.match(line):
            is_nested = len(found[1].expandtabs()) > 1 and any(not each.is_nested for each in parts[-1].items[:1])
            parts[-1].items.append(item := Item(line[found.end() :].strip(), number, found[2], is_nested))
        elif item and words and line[0] in " \t":
            item.text += f" {words}"
        else:
            item = None
        parts[-1].lines += [words] * bool(words)
    return parts


def tasks_in(markdown: str) -> list[Task]:
    return [
        Task(" ".join(item.text.split()), item.box.lower() == "x", part.title, item.line)
        for part in parts_of(markdown)
        for item in part.items
        if item.box is not None
    ]


def spec_in(markdown: str) -> Spec:
    parts = parts_of(markdown)
    goal, scope, criteria, questions = (
        _section(parts, title) for title in ("goal", "scope", "acceptance criteria", "open questions")
    )
    stated: dict[str, str] = {}
    repeated = []
    ids = [re.match(CRITERION, each.text.lstrip("*(")) for each in criteria.items]
    for at, (item, named) in enumerate(zip(criteria.items, ids, strict=True)):
        heads_a_group = any(ids[at + 1 : at + 2]) and criteria.items[at + 1].is_nested
        if not named and (item.is_nested or heads_a_group):
            continue
        position = len(stated) + 1
        key = f"AC{int(named[1]) if named else position}"
        repeated += [key] * (key in stated)
        stated[key] = item.text.lstrip("*(")[named.end() :].lstrip("*):.- ") if named else item.text
    unanswered = [
        each.text
        for each in questions.items
        if (each.box is not None or not each.is_nested)
        and each.box not in ("x", "X")
        and not re.match(_NO_QUESTION, each.text)
    ]
    unanswered += [line for line in questions.lines if "?" in line and not questions.items]
    return Spec(
        " ".join(goal.lines), [path for each in scope.items for path in _paths(each)], stated, repeated, unanswered
    )


def criteria_named(text: str) -> set[str]:
    return {f"AC{int(number)}" for number in re.findall(CRITERION, text)}


def substance(markdown: str) -> list[str]:
    """The lines, without what an editor or a tick may change: boxes, bullets, spacing and empty lines."""
    lines = (f"- {line[found.end() :]}" if (found := _ITEM.match(line)) else line for line in markdown.split("\n"))
    return [" ".join(line.split()) for line in lines if line.strip()]


def _section(parts: list[Part], title: str) -> Part:
    """With the parts below it, apart from one that says what is left out."""
    whole, level = Part(title, 0, 1), 0
    for part in parts:
        name = part.title.lower().lstrip("0123456789. ")
        if re.match(rf"(?:in )?{title}s?(?:$|\s*[^\w\s]| and )", name):
            level = part.level
        elif part.level <= level or name.startswith(("out of", "non-", "not ")):
            level = 0
        if level:
            whole.lines += part.lines
            whole.items += part.items
    return whole


def _paths(item: Item) -> list[str]:
    """What comes before a colon: paths in backticks, or else a single word."""
    if item.text.startswith("`"):
        return [scopes.tidy(each) for each in re.findall(r"`([^`]+)`", item.text.partition(": ")[0])]
    words = item.text.partition(": ")[0].split()
    return [scopes.tidy(words[0].rstrip(":,"))] if len(words) == 1 or (words and "/" in words[0]) else []
