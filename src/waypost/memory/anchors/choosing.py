"""Choosing the statements that a claim rests on: those that have its words, above all the ones that are rare here."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from math import log, sqrt

from waypost.code.index.terms import stems
from waypost.memory.anchors.document import Document
from waypost.memory.anchors.statements import Statement
from waypost.memory.anchors.tokens import terms_of
from waypost.memory.anchors.wording import Wording, is_code

_IN_A_COMMENT, _AS_A_SYNONYM, _IN_THE_NAME = 0.45, 0.25, 0.6
_NAMED, _NAMED_CLASS, _NAMED_OWNER, _AS_A_WORD = 6.0, 2.4, 7.0, 2.0
_MOST_HOLDERS, _WORTH_A_SECOND = 3, 0.35
_MOST_SAYING, _WORTH_ADDING, _AS_GOOD = 6, 0.12, 0.75
_WHOLLY_TAKEN, _SHORT_BODY, _MOST_GIVEN = 4, 3, 16


def holders_for(wording: Wording, document: Document) -> list[str]:
    """The definitions or sections that the claim is about. Each further one must explain words that are left."""
    chosen: list[str] = []
    wanted, best = dict(wording.terms), 0.0
    while len(chosen) < _MOST_HOLDERS:
        others = (name for name in document.holders if name not in chosen)
        score, name = max(
            ((_aboutness(wording, wanted, document, name, chosen), name) for name in others), default=(0, "")
        )
        if score <= _WORTH_A_SECOND * best:
            break
        chosen.append(name)
        best = best or score
        covered = document.code_terms[name].union(*(each.terms for each in document.holders[name]), stems(name))
        wanted = {term: weight for term, weight in wanted.items() if term not in covered}
    return chosen


def _aboutness(wording: Wording, wanted: dict[str, float], document: Document, holder: str, chosen: list[str]) -> float:
    held, code, comments = document.holders[holder], document.code_terms[holder], document.comment_terms.get(holder, ())
    *owners, name = holder.split(".")
    title = document.name_terms[holder]
    alike = {wording.synonyms[term] for term in code & wording.synonyms.keys()}
    score = 0.0
    for term, weight in wanted.items():
        share = 1 if term in code else _IN_A_COMMENT if term in comments else _AS_A_SYNONYM * (term in alike)
        if share := share + (_IN_THE_NAME / sqrt(len(title)) if term in title else 0):
            score += weight * share * document.rarity(term)
    if not chosen:
        score += sum(2 for each in wording.names if len(each) > 5 and each in document.holder_texts[holder])
    score /= 1 + 0.12 * log(len(held))
    if name in wording.names and not any(name in each.split(".") for each in chosen):
        score += _NAMED_CLASS if document.is_class(holder) else _NAMED * (2 if is_code(name) else 1)
    elif name in wording.words and not chosen and not document.is_class(holder):
        score += _AS_A_WORD
    if not set(owners).isdisjoint(wording.words) and all(map(document.is_class, chosen)):
        score += _NAMED_OWNER
    return score / 2 if held[0].is_import and all(each.is_import for each in held) else score


def statements_for(wording: Wording, document: Document, holder: str) -> tuple[list[Statement], list[Statement]]:
    """Those that say what the claim says, and those that guard them or supply their values."""
    held = document.holders[holder]
    says = _covering(_bearings(wording, document, holder))
    if document.is_code and (len(held) <= _WHOLLY_TAKEN or not says):
        says.update([each for each in held if not each.is_header][: 2 * _MOST_SAYING] or held[:1])
    given = {around for each in says for around in each.ancestors()}
    for each in says:
        body = [inner for inner in held if inner.parent is each and not each.is_header]
        given.update(body if len(body) <= _SHORT_BODY else [])
    read = {token for each in says for token in each.tokens} & document.locals_of(holder)
    last = max((each.line for each in says), default=0)
    given.update(each for each in held if each.tokens[1:2] == ["="] and each.tokens[0] in read and each.line <= last)
    defaults = {name for each in held[:3] if each.is_header for name, sign in pairwise(each.tokens) if sign == "="}
    if any(terms_of(name) & wording.terms.keys() and name not in holder for name in defaults):
        given.update(each for each in held if each.is_header)
    return [each for each in held if each in says], [each for each in held if each in given - says][-_MOST_GIVEN:]


def _bearings(wording: Wording, document: Document, holder: str) -> dict[Statement, dict[str, float]]:
    """The claim's terms in each statement, with their worth. The holder's own name says little about a line of it."""
    held, name = document.holders[holder], holder.rpartition(".")[2]
    own = document.name_terms[holder] if document.is_code else ()
    found: dict[Statement, dict[str, float]] = {}
    for each in held:
        is_title = each.is_header and len(held) > 1
        terms = frozenset().union(*(terms_of(t) for t in each.tokens if t != name)) if is_title else each.terms
        weights = {wording.synonyms[term]: _AS_A_SYNONYM for term in terms & wording.synonyms.keys()}
        weights |= {term: wording.terms[term] for term in terms & wording.terms.keys()}
        scale = 0.7 if is_title else 0 if each.is_import else 1
        found[each] = {
            t: scale * w * document.rarity(t) * (0.3 if t in own else 1) for t, w in weights.items() if scale
        }
    spread = Counter(term for terms in found.values() for term in terms)
    return {
        each: {term: worth / spread[term] ** 0.3 for term, worth in terms.items()}
        for each, terms in found.items()
        if terms
    }


def _covering(bearings: dict[Statement, dict[str, float]]) -> set[Statement]:
    """Few statements that have the terms between them, and any that is nearly as good as the best."""
    totals = {each: sum(terms.values()) for each, terms in bearings.items()}
    best = max(totals.values(), default=0)
    chosen: set[Statement] = set()
    covered: dict[str, float] = {}

    def gain(each: Statement) -> float:
        return sum(max(worth - covered.get(term, 0), 0) for term, worth in bearings[each].items()) + totals[each] / 100

    while bearings and len(chosen) < _MOST_SAYING and gain(pick := max(bearings, key=gain)) > _WORTH_ADDING * best:
        chosen.add(pick)
        covered |= {term: max(worth, covered.get(term, 0)) for term, worth in bearings[pick].items()}
    return chosen.union(
        [each for each in bearings if each not in chosen and totals[each] >= _AS_GOOD * best][:_MOST_SAYING]
    )
