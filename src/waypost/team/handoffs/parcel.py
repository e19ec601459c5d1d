"""What travels. Whoever reads one checks it, since anyone who can push could have written it."""

from __future__ import annotations

import time
from functools import partial
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from waypost.base.budget import one_line
from waypost.base.clock import DAY
from waypost.base.errors import Refused
from waypost.base.files import MEGABYTE
from waypost.base.redact import printable, sanitize

KEPT_DAYS = 30
LARGEST_HANDOFF = MEGABYTE
LARGEST_PATCH = 6 * MEGABYTE
MOST_FILES = 2_000

Prose = Annotated[str, AfterValidator(partial(sanitize, size=8000))]
Line = Annotated[str, AfterValidator(lambda text: one_line(printable(text), 250))]
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{8}$")]
Object = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})?$")]
"""Git's id for a commit or a file's content. Empty where there is none."""


class Parcel(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Step(Parcel):
    id: Line
    text: Prose
    status: Literal["done", "doing", "blocked", "pending"]


class Failure(Parcel):
    exit: int | None
    lines: Prose
    passed_later: bool


class Notes(Parcel):
    """The part of a task that its brief tells. Sessions, scratch notes and the journal are not in it."""

    client: Line = ""
    request: Prose = ""
    follow_ups: list[Prose] = Field([], max_length=100)
    goal: Prose = ""
    plan: list[Step] = Field([], max_length=100)
    approved_plan: Prose = ""
    decisions: list[Prose] = Field([], max_length=100)
    dead_ends: list[Prose] = Field([], max_length=100)
    next: Prose = ""
    edits_since_next: int = 0
    last_words: Prose = ""
    failures: dict[Prose, Failure] = Field({}, max_length=100)


class Label(Parcel):
    """Enough of a handoff to choose it by."""

    format: Literal[1] = 1
    id: Id
    """Stands for a checkout and a branch, so sharing again replaces it."""
    author: Line
    at: float = Field(ge=0, allow_inf_nan=False)
    branch: Line
    title: Line
    patch: str = Field("", pattern=r"^([0-9a-f]{64})?$")
    """The SHA-256 of the patch, which is fetched apart."""

    @property
    def has_expired(self) -> bool:
        return self.at < time.time() - KEPT_DAYS * DAY


class Handoff(Label):
    head: Object
    task: Id
    notes: Notes
    files: list[Line] = Field([], max_length=MOST_FILES)
    """Those in the patch, or with none, those that the task changed."""
    left_out: dict[Line, Line] = Field({}, max_length=MOST_FILES)
    """Changed files that stayed behind, each with the reason."""


class FilePatch(Parcel):
    path: str = Field(pattern=r"^[^\x00]+$")
    committed: bytes = b""
    """Git's diff from the base to the sender's HEAD."""
    uncommitted: bytes = b""
    result: Object
    earlier: list[Object] = []
    """Versions that travelled before, and that this one supersedes."""


class Patch(Parcel):
    base: Object
    """The sender's latest commit that a remote has."""
    files: list[FilePatch] = Field(max_length=MOST_FILES)


Shape = TypeVar("Shape", bound=Parcel)


def unpacked(shape: type[Shape], content: str | bytes) -> Shape:
    try:
        return shape.model_validate_json(content)
    except ValidationError as error:
        if any(each["loc"] == ("format",) for each in error.errors()):
            raise Refused("a handoff comes from a newer Waypost. Upgrade Waypost to use it.") from None
        raise Refused("the handoff is damaged. Have it shared again.") from None
