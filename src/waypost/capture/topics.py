"""Grouping the journal's sessions by what they were about."""

from __future__ import annotations

import math
from collections import Counter

from waypost.base.budget import counted, one_line
from waypost.base.clock import stamp
from waypost.base.record import Record
from waypost.base.result import Result
from waypost.base.words import split_words
from waypost.memory.likeness import terms_in
from waypost.memory.volunteering import COMMON_TERMS

_TELLING_TERMS, _ALIKE, _MOST_LISTED = 12, 0.3, 3
_MOST_CANDIDATES = 50


class Work(Record):
    """What one session did."""

    session: str
    began: float
    ended: float
    requests: list[str] = []
    files: list[str] = []
    summaries: list[str] = []
    failures: int = 0
    fixed: int = 0


class Topic(Result):
    name: str
    sessions: int
    first: str
    last: str
    requests: list[str]
    files: list[str]
    outcome: str
    """The latest summary, which nobody has reviewed."""
    failures: int
    fixed: int

    def render(self) -> str:
        span = self.first + f" to {self.last}" * (self.last != self.first)
        failed = f", {counted(self.failures, 'failure')} of which {self.fixed:,} passed later" * bool(self.failures)
        lines = [f"{self.name}: {counted(self.sessions, 'session')}, {span}{failed}"]
        lines += [f"  > {each}" for each in self.requests] + [f"  files: {', '.join(self.files)}"] * bool(self.files)
        return "\n".join(lines + [f"  last finished (unreviewed): {self.outcome}"] * bool(self.outcome))


def topics_of(works: list[Work]) -> list[Topic]:
    """The largest first."""
    texts = [" ".join([*each.requests[:5], *each.summaries[:3]])[:2_000] for each in works]
    groups = grouped([{*terms_in(text), *each.files[:20]} for text, each in zip(texts, works, strict=True)])
    everywhere = Counter(word for text in texts for word in set(split_words(text)))
    return [
        _topic([works[at] for at in group], [texts[at] for at in group], everywhere)
        for group in sorted(groups, key=len, reverse=True)
    ]


def grouped(documents: list[set[str]]) -> list[list[int]]:
    """Their positions. Each joins the group that shares most of its rarer terms, and is compared with few."""
    counts = Counter(term for each in documents for term in each)
    weights = {term: math.log(1 + len(documents) / count) for term, count in counts.items() if count > 1}
    groups: list[list[int]] = []
    by_term: dict[str, list[int]] = {}
    for at, document in enumerate(documents):
        shared = sorted(
            (each for each in document - COMMON_TERMS if each in weights), key=lambda each: (-weights[each], each)
        )
        terms, votes = shared[:_TELLING_TERMS], Counter[int]()
        for term in terms:
            for group in by_term.get(term, ())[-_MOST_CANDIDATES:]:
                votes[group] += round(100 * weights[term])
        best, weight = (votes.most_common(1) or [(0, 0)])[0]
        if weight and weight >= _ALIKE * 100 * sum(weights[term] for term in terms):
            groups[best].append(at)
            continue
        for term in terms:
            by_term.setdefault(term, []).append(len(groups))
        groups.append([at])
    return groups


def _topic(works: list[Work], texts: list[str], everywhere: Counter[str]) -> Topic:
    here = Counter(word for text in texts for word in dict.fromkeys(split_words(text)))
    telling = [word for word in here if len(word) > 2 and terms_in(word) - COMMON_TERMS]
    files = [path for path, _ in Counter(path for each in works for path in each.files).most_common(_MOST_LISTED)]
    name = ", ".join(sorted(telling, key=lambda word: -(here[word] ** 2) / everywhere[word])[:_MOST_LISTED])
    works = sorted(works, key=lambda each: -each.ended)
    requests = list(dict.fromkeys(one_line(each.requests[0], 110) for each in works if each.requests))[:_MOST_LISTED]
    outcome = next((one_line(each.summaries[-1], 160) for each in works if each.summaries), "")
    span = (stamp(min(each.began for each in works))[:10], stamp(works[0].ended)[:10])
    tally = (sum(each.failures for each in works), sum(each.fixed for each in works))
    return Topic(name or "".join(files[:1]) or "other", len(works), *span, requests, files, outcome, *tally)
