"""One run of a miner: what it has read goes through the funnel, by way of a model if that was asked for."""

from __future__ import annotations

from collections.abc import Callable, Collection

from waypost.base.caller import Caller
from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.capture.candidate import WORTH_PROPOSING
from waypost.capture.funnel import MOST_PROPOSED, Funnel, Mined
from waypost.capture.ledger import Ledger


class Mining:
    def __init__(
        self,
        project: Project,
        caller: Caller,
        limit: int,
        progress: Callable[[int, int], None] | None,
        *,
        with_model: bool,
    ) -> None:
        if with_model and not caller.is_person:
            raise Refused(
                "only a person may spend on a model. `waypost mine passages` lets you do its reading yourself."
            )
        self.ledger, self.limit = Ledger(project), max(1, min(limit, MOST_PROPOSED))
        self.progress = progress or (lambda done, total: None)
        self._model = None
        if with_model:
            from waypost.capture.models import Model

            self._model = Model(self.ledger)

    def propose(self, miner: str, mined: Mined, origins: Collection[str] | None = None) -> Mined:
        """With `origins`, only what came from those."""
        funnel = Funnel(self.ledger, f"mine {miner}")
        if self._model:
            from waypost.capture.extraction import extract

            extract(self._model, funnel, self.ledger.best(miner, 2 * self.limit, origins), mined, self.progress)
        else:
            funnel.drain(miner, self.limit, origins)
        mined.results, mined.known = funnel.proposals(), funnel.known
        mined.omitted = self.ledger.count(miner, WORTH_PROPOSING)
        return mined
