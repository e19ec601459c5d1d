"""One version of a shelf. The server checks what is published, and a client what it fetches."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import BaseModel, Field, field_validator

from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.loops.pins import digest_of

RULES, GUARDRAILS = "pages/rules.md", "memory/guardrail/"
_NAME, _VERSION = r"[a-z0-9][a-z0-9-]{0,39}", r"[0-9a-z][0-9a-z.+-]{0,39}"
_STEM = r"[a-z0-9][a-z0-9_-]{0,79}"
_PATH = rf"loops/{_STEM}\.yaml|validators/{_STEM}\.py|skills/{_STEM}/SKILL\.md|{RULES}|{GUARDRAILS}{_STEM}\.md"
_MOST_FILES, _LARGEST = 1000, 2 * MEGABYTE

Name = Annotated[str, Field(pattern=f"^{_NAME}$")]
Version = Annotated[str, Field(pattern=f"^{_VERSION}$")]


class Edition(BaseModel):
    name: Name
    version: Version
    files: dict[str, str]
    """Each text, by its path below `.waypost/`."""

    @field_validator("files")
    @classmethod
    def _are_definitions(cls, files: dict[str, str]) -> dict[str, str]:
        if not 0 < len(files) <= _MOST_FILES or sum(map(len, files.values())) > _LARGEST:
            raise ValueError(f"a shelf has from 1 to {_MOST_FILES:,} files, and {_LARGEST:,} characters at most")
        for path, text in files.items():
            if not re.fullmatch(_PATH, path):
                raise ValueError(f"{path[:100]!r} is not a loop, validator, skill or rule with a plain name")
            if re.search("[\0\r]|^\ufeff", text):
                raise ValueError(f"{path} is not plain text with LF line endings")
        return files

    @property
    def sha256(self) -> str:
        return digest_of(self.files)


class Published(BaseModel):
    name: Name
    version: Version
    sha256: str


class Catalogue(BaseModel):
    editions: list[Published]
    """The earliest first."""


def name_and_version(given: str) -> tuple[str, str]:
    if not (found := re.fullmatch(f"({_NAME})(?:@({_VERSION}))?", given.strip().lower())):
        raise Refused(f"{given[:80]!r} is not a shelf. Write NAME or NAME@VERSION, as in acme@1.2.0.")
    return found[1], found[2] or ""
