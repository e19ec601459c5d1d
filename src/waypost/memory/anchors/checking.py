"""A verdict on a claim's anchors, once a file that they are in has changed."""

from __future__ import annotations

from waypost.code.index.terms import stems
from waypost.code.roles import SOURCE, SUPPORT, role_of
from waypost.memory.anchors.anchor import FINGERPRINT, Anchor
from waypost.memory.anchors.comparing import Change, Comparison
from waypost.memory.anchors.document import Document
from waypost.memory.anchors.locating import locate, recalled, restated_in
from waypost.memory.anchors.making import excerpt
from waypost.memory.anchors.wording import Wording
from waypost.memory.tree import Tree
from waypost.memory.verdict import RECHECK, STALE, VERIFIED, Verdict

_MOST_CHANGES, _MOST_FILES = 3, 8


def verdict_on(tree: Tree, claim: str, anchors: list[Anchor]) -> Verdict:
    wording = Wording(claim)
    verdicts: list[Verdict] = []
    homes: list[Document] = []
    moved: dict[str, str] = {}
    for anchor in anchors:
        place, what = locate(tree, anchor), anchor.symbol or "the code that it rests on"
        if place:
            homes.append(place[0])
            if changes := Comparison(
                tree, anchor, wording, *place, is_main=_is_main(anchor, anchors, wording)
            ).changes():
                line = next(
                    (now.line for _, now in changes if now and now.holder == place[1]),
                    place[0].holders[place[1]][0].line,
                )
                verdicts.append(
                    Verdict(RECHECK, f"{place[1] or 'code'} changed at {place[0].path}:{line}", _diff(changes))
                )
        elif restated := restated_in(tree, anchor, wording):
            homes.append(restated)
        else:
            is_gone = not tree.exists(anchor.path)
            reason = f"{anchor.path} is gone" if is_gone else f"{what} is no longer in {anchor.path}"
            verdicts.append(
                Verdict(
                    STALE if is_gone else RECHECK,
                    reason,
                    _diff([(each, None) for each in recalled(anchor.says or anchor.given)]),
                )
            )
            continue
        owner = anchor.symbol.rpartition(".")[0]
        if place and owner in wording.names and "method" in wording.words and not place[1].startswith(f"{owner}."):
            verdicts.append(Verdict(RECHECK, f"{what} is now {place[1]} in {place[0].path}"))
        if homes[-1].path != anchor.path:
            moved.setdefault(anchor.path, homes[-1].path)
            moved[f"{anchor.path}:{anchor.symbol}"] = homes[-1].path
            if wording.places(anchor.path):
                verdicts.append(Verdict(RECHECK, f"{what} moved from {anchor.path} to {homes[-1].path}"))
    for anchor in anchors:
        verdicts += filter(None, (_on_name(tree, name, anchor, homes) for name in anchor.names))
    news = "".join(f", now in {path}" for path in list(moved.values())[:1])
    worst = min(
        verdicts, key=lambda each: each.status != STALE, default=Verdict(VERIFIED, f"its code says the same{news}")
    )
    return Verdict(
        worst.status, worst.reason, worst.diff or next((each.diff for each in verdicts if each.diff), []), moved
    )


def _is_main(anchor: Anchor, anchors: list[Anchor], wording: Wording) -> bool:
    """The others only explain a few words of the claim, and may be there by chance."""
    is_first_in_file = anchor is next(each for each in anchors if each.path == anchor.path)
    title = set(stems(anchor.symbol.rpartition(".")[2]))
    is_named = bool(title) and title <= wording.terms.keys()
    return is_first_in_file or is_named or len(anchor.statements) < 4 * FINGERPRINT


def _on_name(tree: Tree, name: str, anchor: Anchor, homes: list[Document]) -> Verdict | None:
    if any(each and each.has_name(name) for each in (*homes, tree.document(anchor.path))):
        return None
    paths = [path for path in tree.holding([name])[name] if role_of(path) in (SOURCE, SUPPORT, role_of(anchor.path))]
    documents = filter(None, map(tree.document, paths[:_MOST_FILES]))
    if len(paths) > _MOST_FILES or any(each.has_name(name) for each in documents):
        return Verdict(RECHECK, f"{name} is no longer in {anchor.path}")
    return Verdict(STALE, f"{name} is gone")


def _diff(changes: list[Change]) -> list[str]:
    lines = [
        f"{sign} {excerpt(each)}"
        for change in changes[:_MOST_CHANGES]
        for sign, each in zip("-+", change, strict=True)
        if each
    ]
    return lines + [f"({len(changes) - _MOST_CHANGES} more)"] * (len(changes) > _MOST_CHANGES)
