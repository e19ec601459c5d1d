"""Telling which changes to a definition bear on a claim."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise
from keyword import iskeyword

from waypost.code.index.terms import folded, stems
from waypost.memory.anchors.anchor import Anchor
from waypost.memory.anchors.document import Document
from waypost.memory.anchors.inlining import with_new_names_inlined
from waypost.memory.anchors.locating import fingerprints, helpers_of, likeness, recalled
from waypost.memory.anchors.statements import Statement
from waypost.memory.anchors.tokens import is_literal, is_name, is_operator, is_prose, terms_of
from waypost.memory.anchors.wording import Wording
from waypost.memory.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

Change = tuple[Statement | None, Statement | None]
"""What was there, and what is."""

_THE_SAME_STATEMENT = 0.45
_SMALL_EDIT = 3
_CONDITIONS = ("if", "elif", "else", "unless", "while")
_EXPORTING = ("prototype", "module", "exports", "default", "=", ".", "self", "object")


class Comparison:
    def __init__(
        self, tree: Tree, anchor: Anchor, wording: Wording, document: Document, holder: str, *, is_main: bool
    ) -> None:
        self._is_main = is_main
        self._anchor, self._wording, self._document, self._holder = anchor, wording, document, holder
        self._says, self._given = recalled(anchor.says), recalled(anchor.given)
        self._before = fingerprints(anchor)
        known = {*self._before, *(each.fingerprint for each in self._says + self._given)}
        names = {
            token
            for each in self._says + self._given
            for before, token in pairwise(["", *each.tokens])
            if before != "."
        }
        self._held = with_new_names_inlined(document, holder, known, names)
        self._new = [each for each in self._held if each.fingerprint not in known]
        is_missing = not {each.fingerprint for each in self._says} <= {each.fingerprint for each in self._held}
        self._helpers = helpers_of(tree, document, holder, self._new, anywhere=is_missing)
        self._terms = wording.terms.keys() - (stems(anchor.symbol) if document.is_code else [])
        self._still_said = frozenset[str]()
        self._tokens = {token for each in self._held for token in each.tokens}
        self._terms_left = frozenset().union(*(each.terms for each in self._held + self._helpers))

    def changes(self) -> list[Change]:
        found = [(old, self._counterpart(old)) for old in self._says + self._given]
        same = (old for old, now in found if now and now.fingerprint == old.fingerprint and old in self._says)
        self._still_said = frozenset().union(*(old.terms for old in same))
        changed = [(old, now) for old, now in found if (self._differs(old, now) if now else self._is_missed(old))]
        return [*changed, *self._reordered(), *((None, each) for each in self._additions([now for _, now in found]))]

    def _counterpart(self, old: Statement) -> Statement | None:
        same = [each for each in self._held + self._helpers if each.fingerprint == old.fingerprint]
        same += [each for each in self._helpers if each.tokens == old.tokens]
        if same:
            return next((each for each in same if not self._reads_another_variable(old, each)), same[0])
        was_header = (
            len(self._before) > 1
            and self._anchor.symbol.rpartition(".")[2] in old.tokens[:8]
            and old.fingerprint in self._before[:3]
        )
        if was_header and (header := next((each for each in self._new if each.is_header), None)):
            return header
        pool = [
            each
            for each in self._new + self._helpers
            if not each.is_header or len(self._held) == 1 or len(self._before) == 1
        ]
        best = max(pool, key=lambda each: likeness(old, each) + 0.05 * (each.holder == self._holder), default=None)
        return best if best and likeness(old, best) >= _THE_SAME_STATEMENT else None

    def _reads_another_variable(self, old: Statement, now: Statement) -> bool:
        """Two statements of one shape differ by a rename only if the old name has gone."""
        is_assigned = old.tokens[1:2] == ["="]
        pairs = (
            zip(old.tokens[is_assigned:], now.tokens[is_assigned:], strict=True)
            if len(old.tokens) == len(now.tokens)
            else ()
        )
        return now.holder == self._holder and any(was != token and was in now.locals() for was, token in pairs)

    def _differs(self, old: Statement, now: Statement) -> bool:
        """A statement that says what the claim says may hardly change. One that supports it may, but for its values."""
        is_core = (old in self._says and self._is_main) or not self._says
        if old.fingerprint == now.fingerprint:
            return is_core and self._reads_another_variable(old, now)
        lost, gained = self._difference(old, now)
        if not lost and not gained:
            is_rearranged = old.tokens != now.tokens and Counter(old.tokens) == Counter(now.tokens)
            is_mirrored = not {"==", "!="}.isdisjoint(old.tokens) and {"<", ">", "<=", ">=", "-"}.isdisjoint(old.tokens)
            is_unseen = not old.is_whole and not any(map(is_prose, now.tokens))
            return is_core and ((is_rearranged and not is_mirrored) or is_unseen)
        has_new_value = any(map(is_literal, gained))
        if any(map(self._wording.quotes, lost if now.is_header else set(lost) - self._tokens)):
            return True
        if len(lost + gained) > _SMALL_EDIT and self._is_redundant(old):
            return False
        if (_terms(lost) & self._terms) - (now.terms if is_core else self._terms_left):
            return True
        if has_new_value and any(map(is_literal, lost)):
            return True
        if any(map(is_operator, lost + gained)):
            return is_core or (self._is_main and _opens_with(old, ("for", *_CONDITIONS)))
        if (_terms(gained) - old.terms) & self._terms:
            return is_core
        # Another parameter, or another argument, leaves true what was said of the rest.
        is_signature = now.is_header and len(self._held) > 1
        # Where a value is kept matters less than what is done with it.
        is_replaced = any(
            token[0].isupper() or is_literal(token) or f"{token}(" in old.text
            for token in lost
            if is_name(token) or is_literal(token)
        )
        return (
            is_core
            and not is_signature
            and (has_new_value or is_replaced or len(self._held) == 1 or self._wording.is_closed)
        )

    def _is_redundant(self, old: Statement) -> bool:
        """Statements that have not changed say all that this one said of the claim."""
        is_covered = bool(self._still_said) and old.terms & self._terms <= self._still_said
        return is_covered and not self._wording.is_about_order

    def _difference(self, old: Statement, now: Statement) -> tuple[list[str], list[str]]:
        """The tokens that went and came, apart from renames, the wording of messages and the way of exporting."""
        was, has = Counter(old.tokens), Counter(now.tokens)
        lost, gained = list((was - has).elements()), list((has - was).elements())
        renamed, new_names = _variables(old).intersection(lost) - self._tokens, _variables(now).intersection(gained)
        ignored = renamed | new_names if renamed and len(renamed) <= len(new_names) else set()
        if any(map(is_prose, old.tokens)) and any(map(is_prose, now.tokens)):
            ignored |= {token for token in lost + gained if self._only_fills_a_message(token)}
        respelt = set(map(folded, filter(is_name, lost))) & set(map(folded, filter(is_name, gained)))
        ignored |= {token for token in lost + gained if folded(token) in respelt}
        if now.is_header:
            ignored |= {*self._anchor.symbol.split("."), *self._holder.split("."), *_EXPORTING}
        return [each for each in lost if each not in ignored], [each for each in gained if each not in ignored]

    def _only_fills_a_message(self, token: str) -> bool:
        is_telling = token[0].isdigit() or token in self._wording.words
        return not is_telling

    def _is_missed(self, old: Statement) -> bool:
        """A statement with no counterpart is no loss if it was rewritten, and all that the claim speaks of is left."""
        if (old.terms & self._terms) - self._terms_left or not self._says:
            return True
        if not self._is_main or (self._new and self._is_redundant(old)):
            return False
        is_a_check = _opens_with(old, ("raise", *_CONDITIONS)) or not {"if", "?"}.isdisjoint(old.tokens)
        has_number = any(
            is_literal(token) and any(map(str.isdigit, token)) and token not in self._tokens for token in old.tokens
        )
        return (not self._new and len(old.tokens) > 1) or (old in self._says and (is_a_check or has_number))

    def _reordered(self) -> list[Change]:
        was = list(dict.fromkeys(each.fingerprint for each in self._says))
        now = {each.fingerprint: each for each in self._held if each.fingerprint in was}
        pairs = zip((each for each in was if each in now), now, strict=True) if self._wording.is_about_order else ()
        return list[Change]((now[old], now[new]) for old, new in pairs if old != new)[:1]

    def _additions(self, counterparts: list[Statement | None]) -> Iterator[Statement]:
        """New conditions, new code about the claim's subject, and new cases where the claim rules others out."""
        kept = [each for each in counterparts[: len(self._says)] if each and each.holder == self._holder]
        guards = {around for each in kept for around in each.ancestors()}
        unchanged = set(self._held).difference(self._new)
        said = () if self._wording.is_a_trap else (*self._says, *self._given, *unchanged)
        unsaid = self._terms.difference(*(each.terms for each in said))
        delegates = {each.holder.rpartition(".")[2] for each in counterparts if each and each.holder != self._holder}
        for each in self._new if self._before and self._says and self._is_main else ():
            if each in counterparts or each.is_import or each.is_header or not delegates.isdisjoint(each.tokens):
                continue
            is_a_guard = each in guards and _opens_with(each, _CONDITIONS)
            is_a_case = self._wording.is_exhaustive and any(self._is_a_case_beside(each, other) for other in kept)
            code = (token for token in each.tokens if not is_prose(token) and token not in _EXPORTING)
            if not self._document.is_code:
                yield from [each] * self._wording.is_closed
            elif is_a_guard or is_a_case or unsaid & _terms(code):
                yield each

    def _is_a_case_beside(self, new: Statement, old: Statement) -> bool:
        is_alike = new.parent is old.parent and likeness(new, old) >= _THE_SAME_STATEMENT
        return is_alike and (self._wording.is_closed or new.tokens[:1] == old.tokens[:1])


def _variables(statement: Statement) -> set[str]:
    """The names that are not members, calls, constants or keywords."""
    names = (token for before, token in pairwise(["", *statement.tokens]) if before != "." and token[0].islower())
    return {name for name in names if not (iskeyword(name) or is_literal(name) or f"{name}(" in statement.text)}


def _opens_with(statement: Statement, keywords: tuple[str, ...]) -> bool:
    return any(token in keywords for token in statement.tokens[:1])


def _terms(tokens: Iterable[str]) -> set[str]:
    return {term for token in tokens for term in terms_of(token)}
