"""Anchoring a claim."""

from __future__ import annotations

from waypost.base import scopes
from waypost.base.budget import one_line
from waypost.base.redact import printable, redact
from waypost.code.definitions import VALUES
from waypost.code.roles import SOURCE, role_of
from waypost.memory.anchors.anchor import Anchor, checksum
from waypost.memory.anchors.choosing import holders_for, statements_for
from waypost.memory.anchors.document import Document
from waypost.memory.anchors.statements import Statement
from waypost.memory.anchors.tokens import is_literal, is_name
from waypost.memory.anchors.wording import Wording
from waypost.memory.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_LONGEST_EXCERPT = 300
_MOST_FILES, _MOST_VALUES, _MOST_STATEMENTS = 4, 3, 400
_ENOUGH_TERMS = 2


def anchors_for(tree: Tree, claim: str, paths: list[str], defining: Callable[[str], list[str]]) -> list[Anchor]:
    """Empty when no code bears on the claim. `defining` gives the files that define a name."""
    wording = Wording(claim)
    files = [path for path in paths if not scopes.is_glob(path) and tree.text(path) is not None]
    if len(files) < len(paths) or not paths:
        for name in wording.symbols:
            homes = [home for home in defining(name) if not paths or any(scopes.covers(each, home) for each in paths)]
            homes = [home for home in homes if role_of(home) == SOURCE] or homes
            files += homes if len(homes) == 1 else []
    documents = filter(None, map(tree.document, list(dict.fromkeys(files))[:_MOST_FILES]))
    return [anchor for document in documents for anchor in _anchors_in(tree, document, wording)]


def _anchors_in(tree: Tree, document: Document, wording: Wording) -> list[Anchor]:
    enough = min(_ENOUGH_TERMS, len(wording.terms))
    names = [name for name in wording.names if document.has_name(name)]
    packages = [word for word in wording.words if len(word) > 4 and word in document.packages]
    if not (names or packages) and len(wording.terms.keys() & document.terms) < enough:
        return []
    chosen = {holder: statements_for(wording, document, holder) for holder in holders_for(wording, document)}
    chosen = {holder: found for holder, found in chosen.items() if found[0]}
    shared = {term for holder in chosen for term in wording.terms if document.mentions(holder, term)}
    names = [name for name in names if not any(name in document.locals_of(holder) for holder in chosen)]
    names += [word for word in packages if word not in names]
    if not chosen or (len(shared) < enough and not names):
        return []
    anchors = [_anchor(document, holder, *found) for holder, found in chosen.items()]
    anchors[0].names = names
    rested_on = [each for says, given in chosen.values() for each in says + given]
    for home, value in _values(tree, document, wording, rested_on):
        if len(anchors) < len(chosen) + _MOST_VALUES and (home is not document or value.holder not in chosen):
            whole = home.holders[value.holder][:12] if value.is_header else [value]
            anchors.append(_anchor(home, value.holder, [], whole))
    return anchors


def _values(
    tree: Tree, document: Document, wording: Wording, readers: list[Statement]
) -> Iterator[tuple[Document, Statement]]:
    """The constants that some statements read. For a number that the claim states, it looks in other files too."""
    read = {token for each in readers for token in each.tokens}
    missing = wording.numbers.difference(*(each.terms for each in readers))
    for each in document.statements:
        definition = document.definitions.get(each.holder)
        if not (each.is_header and definition and definition.kind in VALUES and definition.name in read):
            continue
        if _is_plain_value(each) or wording.terms.keys() & (each.terms - document.name_terms[each.holder]):
            missing -= each.terms
            yield document, each
    constants = sorted(token for token in read if token.isupper() and len(token) > 3 and is_name(token))[:4]
    homes = [path for paths in tree.holding(constants).values() for path in paths] if missing and constants else []
    for home in [document, *filter(None, map(tree.document, [p for p in homes if role_of(p) == SOURCE][:8]))]:
        for each in home.statements if missing else ():
            if (
                each.tokens[-2:-1] == ["="]
                and each.tokens[-1] in missing
                and each.tokens[-3:-2]
                and each.tokens[-3] in read
            ):
                missing -= each.terms
                yield home, each


def _is_plain_value(statement: Statement) -> bool:
    value = statement.tokens[statement.tokens.index("=") + 1 :] if "=" in statement.tokens else []
    return any(map(is_literal, value[:3])) or not any(map(is_name, value))


def _anchor(document: Document, holder: str, says: list[Statement], given: list[Statement]) -> Anchor:
    held = document.holders[holder]
    every = "".join(each.fingerprint for each in held) if len(held) <= _MOST_STATEMENTS else ""
    return Anchor(document.path, holder, [*map(_kept, says)], [*map(_kept, given)], [], every, checksum(document.text))


def _kept(statement: Statement) -> str:
    return f"{statement.fingerprint} {excerpt(statement)}"


def excerpt(statement: Statement) -> str:
    return one_line(printable(redact(statement.text[: 10 * _LONGEST_EXCERPT])), _LONGEST_EXCERPT)
