"""Comments that warn whoever would change the code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from waypost.capture import cues
from waypost.capture.candidate import Candidate, merits_of
from waypost.code.definitions import VALUES
from waypost.code.outline import outline

CUES = (
    "do not", "don't", "must", "never", "warning", "important", "danger", "careful", "caution", "in sync", "if you",
    "when you", "remember to", "also update", "also change", "should match", "intentional", "deliberate", "on purpose",
    "workaround", "work around", "can't", "cannot", "order matters", "need to", "needs to", "has to", "have to",
)  # fmt: skip
"""A file without one of these is not opened."""

_COMMENT = re.compile(r"[ \t]*(?:#+(?![\[!{]|include|define|if|else|endif|pragma)|//+!?|/\*+|\*(?!\w)|--(?= ))(.*)")
_MARKED = re.compile(
    r"(?:^|[.!] )\W{0,3}(?:WARNING|IMPORTANT|CAUTION|DANGER|NEVER|(?i:warning|important|caution|careful)\W{0,2}[:!,])"
    r"|\bDO NOT\b"
)
_COUPLED = re.compile(
    r"(?i)\b(?:(?:keep(?! (?-i:\w+[A-Z]))|stay|(?:must|should|to) (?:be|remain)) (?:\S+ ){0,4}in synch?"
    r"|(?:must|should|sure to|needs? to) also (?:be )?(?:update|change|add)|also update |remember to (?:update|add)"
    r"|(?:if|when) you (?:change|add|update|modify|rename|remove)\b"
    r"|(?:must|should|needs? to) (?:match|mirror|agree with) (?:\S+ ){0,5}\S*(?-i:\w\w\.[a-zA-Z]|[A-Z]_[A-Z]))"
)
_HANDS_OFF = re.compile(
    r"(?i)\b(?:(?:do not|don't|(?<!is )(?<!are )never|must not|cannot|can't) (?:be |just |simply )?"
    r"(?:remove|change|reorder|rename|move|use|call|replace|delete|import|cache|log|upgrade|rely)d?"
    r"|(?:must|needs? to|ha(?:s|ve) to) (?!succeed|complete)(?:\w+ ){1,3}(?:before|after|first|last)"
    r"|intentional(?:ly)?|deliberate(?:ly)?|on purpose|order matters|work ?around)\b"
)
_WHY_NOT = re.compile(
    r"(?i)\b(?:(?:do not|don't|cannot|can't) (?:be )?(?:use|call)d?|work ?around|intentionally|deliberately)\b"
)
_NOT_A_WARNING = re.compile(
    r"(?i)copyright|licen[cs]e|generated|@(?:param|returns?|throws)|:param|mypy|pyright|type.ignore|ignoring error"
    r"|eslint-|@ts-|noqa|rubocop:|nolint|[;{}]$|```"
)
# A library that was copied in has a banner for minifiers to keep.
_BANNER, _COPIED = re.compile(r"/\*!|@license|@preserve"), re.compile(r"(?:^|/)(?:deps|external|libs)/")
_DOCUMENTING = ("///", "//!", "/**", "*", "#:")
_LONGEST_BLOCK = 12


def warnings_in(path: str, text: str) -> Iterator[Candidate]:
    if _BANNER.search(text[:1_500]) or _COPIED.search(path):
        return
    definitions = None
    lines = text.split("\n")
    for first, last, comment in _blocks(lines):
        if len(comment.split()) < 5 or _NOT_A_WARNING.search(comment):
            continue
        is_coupled, is_hands_off, is_marked = (each.search(comment) for each in (_COUPLED, _HANDS_OFF, _MARKED))
        if not (is_coupled or is_hands_off or is_marked):
            continue
        definitions = outline(path, text) if definitions is None else definitions
        described = [each for each in definitions if each.first <= last + 1 and last < each.line <= last + 3]
        around = [each for each in definitions if each.line <= first <= each.last and each.kind not in VALUES]
        holder = next(iter(described + around[::-1]), None)
        said = _warning_part(comment)
        # In Go, only its first word tells a doc comment from any other.
        documents = lines[first - 1].lstrip().startswith(_DOCUMENTING) or (
            holder and comment.startswith(f"{holder.name} ")
        )
        merits = merits_of(
            (0.3, "it ties this code to something elsewhere", is_coupled and cues.is_specific(said)),
            (
                -0.1,
                "it says little",
                len(said.split()) < 8 and not (is_hands_off or is_coupled or cues.HARM.search(said)),
            ),
            (-0.1, "it documents the interface", documents and not is_coupled),
            (0.1, "it warns against a change", is_hands_off),
            (0.05, "it says why the obvious way is wrong", _WHY_NOT.search(said)),
            (0.2, "it is marked as a warning", is_marked),
            (0.07, "it gives a reason", cues.REASON.search(said)),
            (0.07, "it says what would go wrong", cues.HARM.search(said)),
            (0.02, "it names something in particular", cues.is_specific(said)),
            (
                -0.15,
                "it means little away from its line",
                not (holder or is_coupled or is_marked) and re.search(r"(?i)\b(?:this|these|here)\b", said),
            ),
        )
        claim = f"In {f'`{holder.qualified}`' if holder else path}: {cues.as_sentence(said)}"
        passage = "\n".join(lines[max(first - 3, 0) : last + 8])
        yield Candidate(
            claim,
            "invariant" if is_coupled else "gotcha",
            f"{path}:{first}",
            merits + cues.flaws_of(said),
            [path],
            passage,
        )


def _blocks(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """Each paragraph of whole-line comments, with its first and last line."""
    said: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        found = _COMMENT.match(line[:400])
        if words := found[1].strip(" \t/*-=#:") if found else "":
            said.append(words)
        elif said:
            if len(said) <= _LONGEST_BLOCK:
                yield (
                    number - len(said),
                    number - 1,
                    re.sub(r"</?(?:summary|remarks|para)>", "", " ".join(said)).strip(),
                )
            said = []


def _warning_part(comment: str) -> str:
    """A long comment is cut to the sentence that warns, with its neighbours."""
    sentences = cues.sentences_in(comment)
    signs = (_COUPLED, _HANDS_OFF, _MARKED)
    at = next((at for at, each in enumerate(sentences) if any(cue.search(each) for cue in signs)), 0)
    said = " ".join(sentences if len(comment) < 350 else sentences[max(at - 1, 0) : at + 2])
    return re.sub(r"^(?i:note(?: that)?|nb|warning|important|hack|xxx)\W+", "", said)
