"""What travels. Checkouts that agree have the same sheet, so it is fetched once."""

from __future__ import annotations

import json
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from waypost.memory.consensus import MARK_LENGTH

Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f-\x9f]+$", max_length=250)]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{16,64}$")]
Marks = Annotated[str, Field(pattern=rf"^([0-9a-f]{{{MARK_LENGTH}}} )*$")]


class Sheet(BaseModel):
    verdicts: dict[Literal["verified", "unverified", "recheck", "stale"], Marks]

    @classmethod
    def of(cls, statuses: dict[str, str]) -> Sheet:
        marks = sorted(statuses)
        listed = {status: "".join(f"{m} " for m in marks if statuses[m] == status) for status in {*statuses.values()}}
        return cls.model_validate({"verdicts": listed})

    @property
    def text(self) -> str:
        return json.dumps(self.verdicts, sort_keys=True)

    @property
    def hash(self) -> str:
        return sha256(self.text.encode()).hexdigest()


class Report(BaseModel):
    """A checkout's latest on one branch."""

    holder: Line
    checkout: Hash
    commit: Hash
    at: float
    sheet: Hash


class Branch(BaseModel):
    name: Line
    reports: list[Report]
    omitted: int


class Reports(BaseModel):
    branches: list[Branch]
    may_report: bool
