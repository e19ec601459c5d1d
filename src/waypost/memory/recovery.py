"""One proposal for each stale memory, which is withdrawn if the memory heals."""

from __future__ import annotations

import time
from zlib import crc32

from waypost.base.project import Project
from waypost.memory.claim import Claim
from waypost.memory.proposals import Draft, Proposals

AUTHOR = "verify"


def draft_recoveries(project: Project, stale: list[tuple[Claim, str]], checked: set[str] | None) -> None:
    """Proposals are shared by worktrees and verdicts are not, so each worktree withdraws only its own."""
    proposals = Proposals(project)
    # A guardrail that fails has been broken, which is no reason to retire it.
    drafts = {
        claim.id: Draft(
            f"{crc32(ascii((claim.id, claim.confirmed)).encode()):010x}",
            "refute",
            claim,
            reason,
            AUTHOR,
            time.time(),
            project.worktree,
        )
        for claim, reason in stale
        if claim.kind != "guardrail"
    }
    for old in proposals.read(key for key, card in proposals.cards.items() if card["author"] == AUTHOR):
        is_ours = old.worktree == project.worktree
        if is_ours and old.claim.id not in drafts and (checked is None or old.claim.id in checked):
            proposals.withdraw(old)
    proposals.add(list(drafts.values()))
