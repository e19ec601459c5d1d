"""Tickets' ids: as people type them, and as branches and commit messages hold them."""

from __future__ import annotations

import re

from waypost.base.errors import Refused
from waypost.tickets.shapes import ANY_WORD, IN_A_REPOSITORY, KEY, KEYED, Shape
from waypost.tickets.site import Site

FLAGS = re.ASCII | re.IGNORECASE
_START, _END = r"(?<![a-z\d])", r"(?![a-z\d]|\.\d)"
_NOT_KEYS = "UTF|SHA|ISO|RFC|CVE|CWE|GHSA|PEP|AES|RSA|TLS|HTTP|GPL|LGPL|AGPL|BSD|UCS|GPT|X86"
_UNKNOWN_KEY = rf"(?-i:(?!(?:{_NOT_KEYS})-)[A-Z][A-Z\d_]{{1,19}})"
"""Without a list of keys, only capitals tell `ABC-12` from `step-2`."""
_SQUASHED = r"(?m) \(#\d+\)$"
"""What a forge adds to a subject names the pull request."""
_LONGEST_TEXT, _LONGEST_ID = 10_000, 2_000


class Ids:
    def __init__(self, site: Site) -> None:
        self._site = site

    def typed(self, text: str) -> str:
        """The usual spelling of an id, or of the one in a link."""
        if key := self._spelt(text.strip()):
            return key
        if "://" in text:
            raise Refused("that link does not lead to a ticket of this project's tracker. Give the ticket's id.")
        raise Refused(f"{text[:60]!r} is not a ticket's id here. Give one such as {self.example()}, or a link.")

    def in_text(self, text: str) -> list[str]:
        """In order, but a pull request's number comes last."""
        text = text[:_LONGEST_TEXT]
        ordered = "\n".join([re.sub(_SQUASHED, "", text), *re.findall(_SQUASHED, text)])
        return self._found(ordered, [(each, each.in_text) for each in self._site.tracker.shapes])

    def in_branch(self, name: str) -> list[str]:
        shapes = (each for each in self._site.tracker.shapes if each.branch_label is not None)
        return self._found(name, [(each, f"{each.in_text}|{each.in_branch or '(?!)'}") for each in shapes])

    def for_a_branch(self, key: str) -> str:
        shape = self.shape_of(key)
        if shape.branch_label is None:
            raise Refused(f"{key} belongs to another repository, so a branch here cannot be named after it.")
        return shape.branch_label + key.removeprefix(shape.label)

    def as_branches_have_them(self) -> str:
        """A pattern for what `for_a_branch` gives."""
        shapes = (each for each in self._site.tracker.shapes if each.branch_label is not None and each is not ANY_WORD)
        return "|".join(f"{each.branch_label}{self._core(each)}" for each in shapes)

    def shape_of(self, key: str) -> Shape:
        shapes = self._site.tracker.shapes
        return next(each for each in shapes if re.fullmatch(each.label + each.core.replace("{keys}", KEY), key, FLAGS))

    def example(self) -> str:
        shapes = self._site.tracker.shapes
        samples = ("12", f"{next(iter(self._site.keys), 'ABC')}-12", "86abc12", "1200000000000012", "AbCd1234")
        return next((key for each in samples for shape in shapes[:1] if (key := self._as(shape, each))), "TASK-12")

    def _found(self, text: str, marks: list[tuple[Shape, str]]) -> list[str]:
        if self._site.pattern:
            found = self._by_the_teams_pattern(text)
        else:
            patterns = [f"{_START}(?:{mark})({self._core(shape)}){_END}" for shape, mark in marks]
            matches = (match for each in (*patterns, self._link()) for match in re.finditer(each, text, FLAGS))
            found = ["#".join(match.groups()) for match in sorted(matches, key=re.Match.start)]
        return list(dict.fromkeys(filter(None, map(self._spelt, found))))

    def _by_the_teams_pattern(self, text: str) -> list[str]:
        from waypost.code.patterns import regular_expression

        pattern = regular_expression(self._site.pattern)
        matches = pattern.finditer(text.encode(errors="replace").decode())
        return [each.group(min(pattern.groups, 1)) or "" for each in matches]

    def _spelt(self, text: str) -> str:
        if len(text) > _LONGEST_ID:
            return ""
        if link := re.match(self._link(), text, FLAGS):
            text = "#".join(link.groups())
        if self._site.keys and text.isdecimal():
            text = f"{self._site.keys[0]}-{text}"
        return next(filter(None, (self._as(shape, text) for shape in self._site.tracker.shapes)), "")

    def _as(self, shape: Shape, text: str) -> str:
        marks = f"{shape.in_text}|{shape.in_branch}|"
        if not (found := re.fullmatch(f"(?:{marks})({shape.core.replace('{keys}', KEY)})", text, FLAGS)):
            return ""
        if shape is IN_A_REPOSITORY and text.lower().startswith(f"{self._site.project.lower()}#"):
            return text[len(self._site.project) :]
        return shape.label + (found[1].upper() if shape is KEYED else found[1])

    def _core(self, shape: Shape) -> str:
        return shape.core.replace("{keys}", "|".join(self._site.keys) or _UNKNOWN_KEY)

    def _link(self) -> str:
        return self._site.tracker.link.replace("{url}", re.escape(self._site.url)) or "(?!)"
