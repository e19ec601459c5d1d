"""Finding where an anchor's code is now."""

from __future__ import annotations

import re
from collections import Counter
from math import sqrt

from waypost.base.syntax import language_of
from waypost.code.index.terms import stems
from waypost.code.roles import SOURCE, SUPPORT, role_of
from waypost.memory.anchors.anchor import FINGERPRINT, Anchor
from waypost.memory.anchors.document import Document
from waypost.memory.anchors.statements import Statement
from waypost.memory.anchors.tokens import is_literal, is_name, is_prose, terms_of
from waypost.memory.anchors.wording import Wording
from waypost.memory.tree import Tree

_SAME_NAME, _SURE, _LIKELY = 0.3, 0.8, 0.55
_MOST_WORDS, _MOST_FILES = 5, 6


def recalled(kept: list[str]) -> list[Statement]:
    """An anchor's statements. An excerpt may be cut or redacted, so its fingerprint is the stored one."""
    statements = [Statement(each[FINGERPRINT + 1 :], 0, None) for each in kept]
    for statement, each in zip(statements, kept, strict=True):
        statement.fingerprint = each[:FINGERPRINT]
    return statements


def fingerprints(anchor: Anchor) -> list[str]:
    return [anchor.statements[at : at + FINGERPRINT] for at in range(0, len(anchor.statements), FINGERPRINT)]


def likeness(one: Statement, other: Statement) -> float:
    """From 0 to 1. Names and values count for more than punctuation."""
    if one.fingerprint == other.fingerprint:
        return 1
    return 2 * _weight(_pieces(one) & _pieces(other)) / (_weight(_pieces(one) + _pieces(other)) or 1)


def _pieces(statement: Statement) -> Counter[str]:
    return Counter(piece for token in statement.tokens for piece in (terms_of(token) if is_prose(token) else [token]))


def _weight(pieces: Counter[str]) -> float:
    return sum(count * (1 if is_name(piece) or is_literal(piece) else 0.3) for piece, count in pieces.items())


def locate(tree: Tree, anchor: Anchor) -> tuple[Document, str] | None:
    """The file and the holder: the one of that name, or else the one most like it, here or in another file."""
    document = tree.document(anchor.path)
    if document and anchor.symbol and anchor.symbol in document.holders:
        return document, anchor.symbol
    best = _likeliest(anchor, document)
    for other in _other_files(tree, anchor) if best[0] < _SURE else ():
        found = _likeliest(anchor, other)
        best = found if found[0] > best[0] + 0.1 else best
    return (best[1], best[2]) if best[1] and best[0] >= _LIKELY else None


def restated_in(tree: Tree, anchor: Anchor, wording: Wording) -> Document | None:
    """A file of settings that says the same in another syntax, as when `setup.cfg` becomes `pyproject.toml`."""
    said = (
        frozenset().union(*(each.terms for each in recalled(anchor.says)), stems(anchor.symbol)) & wording.terms.keys()
    )
    is_settings = not language_of(anchor.path) or anchor.path.rpartition("/")[2] == "setup.py"
    for document in _other_files(tree, anchor, settings=True) if is_settings and len(said) > 1 else ():
        missing = (said - each.terms for each in document.statements)
        if any(len(terms) <= len(said) // 4 and not terms & wording.numbers for terms in missing):
            return document
    return None


def helpers_of(tree: Tree, document: Document, holder: str, new: list[Statement], *, anywhere: bool) -> list[Statement]:
    """The code that a holder has begun to call, into which some of it may have moved."""
    called = {token for each in new for token in each.tokens} - {holder.rpartition(".")[2]}
    found = [
        each
        for name, held in document.holders.items()
        if name != holder and name in document.definitions and not document.is_class(name)
        if name.rpartition(".")[2] in called or name.startswith(f"{holder}.") or holder.startswith(f"{name}.")
        for each in held
    ]
    names = sorted({name for each in new for name in re.findall(r"(\w{6,})\(", each.text)})[:_MOST_WORDS]
    for name, paths in tree.holding(names).items() if anywhere and names else ():
        homes = [path for path in paths if role_of(path) == SOURCE and path != document.path]
        for other in filter(None, map(tree.document, homes if len(homes) <= _MOST_FILES else [])):
            found += [each for each in other.statements if each.holder.rpartition(".")[2] == name]
    return found


def _other_files(tree: Tree, anchor: Anchor, *, settings: bool = False) -> list[Document]:
    """Those with the anchor's rarest words. A copy in a test or a build is not where code moved to."""
    words = {
        word for each in recalled(anchor.says or anchor.given) for word in re.findall(r"[A-Za-z_]\w{2,}", each.text)
    }
    name = anchor.symbol.rpartition(".")[2]
    wanted = [*[name] * name.isidentifier(), *sorted(words, key=lambda word: (-len(word), word))[:_MOST_WORDS]]
    scores = Counter[str]()
    for paths in tree.holding(wanted).values():
        paths = [path for path in paths if role_of(path) in (SOURCE, SUPPORT, role_of(anchor.path))]
        scores.update({path: 1000 // len(paths) + 1 for path in paths})
    is_code = bool(language_of(anchor.path)) and not settings
    ranked = (path for path, _ in scores.most_common() if path != anchor.path and bool(language_of(path)) == is_code)
    return list(filter(None, map(tree.document, list(ranked)[:_MOST_FILES])))


def _likeliest(anchor: Anchor, document: Document | None) -> tuple[float, Document | None, str]:
    says, before, name = recalled(anchor.says or anchor.given), fingerprints(anchor), anchor.symbol.rpartition(".")[2]
    wanted = frozenset().union(*(each.terms for each in says))
    best: tuple[float, Document | None, str] = (0, None, "")
    for holder, held in document.holders.items() if document and says else ():
        is_namesake = holder.rpartition(".")[2] == name
        if document and not is_namesake and len(wanted & document.code_terms[holder]) < len(wanted) / 4:
            continue
        sizes = [sqrt(len(each.tokens) + 1) for each in says]
        core = sum(size * max(likeness(old, each) for each in held) for size, old in zip(sizes, says, strict=True))
        prints = {each.fingerprint for each in held}
        rest = sum(each in prints for each in before) / len(before) if before else core / sum(sizes)
        score = 0.75 * core / sum(sizes) + 0.25 * rest + _SAME_NAME * bool(is_namesake and name)
        best = (score, document, holder) if score > best[0] else best
    return best
