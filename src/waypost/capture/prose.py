"""Splitting a paragraph into single claims."""

from __future__ import annotations

import re
from collections.abc import Iterator

from waypost.capture import cues
from waypost.capture.candidate import Candidate, Merit, merits_of
from waypost.capture.paragraphs import Paragraph
from waypost.memory.mentions import PATH, Names, names_in_prose

_IMPERATIVE = re.compile(
    r"(?i)(?:[^,:.]{0,80}[,:] )?(?:use|run|keep|put|write|add|name|place|store|return|call|follow|wrap|prefix|import"
    r"|update|regenerate|treat|pass|mark|define|register|make sure|ensure|no)\b"
)
_TRAP = re.compile(r"(?i)\b(?:gotchas?|pitfalls?|warning|caution|careful|beware|caveats?|known issues?|silently)\b")
_ABOUT_THE_READER = re.compile(
    r"(?i)\b(?:you are an?|this (?:file|document|guide)|best practices|clean code|readab\w+|maintainab\w+|meaningful"
    r"|descriptive|commit secrets|update (?:the )?doc\w+|code standards|concise|as needed|when (?:appropriate"
    r"|possible)|appropriate\w*|proper(?:ly)?)\b"
)
_IS_A_BAN = re.compile(rf"(?i)(?:\S+ ){{0,3}}{cues.PROHIBITION.pattern}")
_STANDS_ALONE = re.compile(r"(?i)never|always|do not|don't|use|prefer|avoid|all|every|we")
_MOST_PATHS, _LONGEST_LEAD, _LONGEST_PASSAGE = 3, 90, 1_500


def claims_in(paragraph: Paragraph, source: str, names: Names, folder: str = "") -> Iterator[Candidate]:
    for at, statement in enumerate(() if paragraph.is_withdrawn else cues.statements_in(paragraph.text)):
        if statement.endswith(":"):
            continue
        # Under "Never", an item says the opposite without its heading.
        is_forbidden = paragraph.ban and not _IS_A_BAN.match(statement)
        context = f"{paragraph.ban}:" if is_forbidden else paragraph.lead * (len(paragraph.lead) <= _LONGEST_LEAD)
        text = cues.as_sentence(f"{context} {statement}")
        around = paragraph.text if len(paragraph.text) <= _LONGEST_PASSAGE else statement
        passage = "\n".join(filter(None, (paragraph.heading, context or paragraph.lead, around)))
        kind = kind_of(f"{paragraph.heading} {text}")
        leans = at and not _STANDS_ALONE.match(statement)
        merits = _merits(text) + merits_of((-0.1, "it is from the middle of a paragraph", leans))
        yield Candidate(text, kind, source, merits, paths_named(text, names, folder), passage)


def paths_named(text: str, names: Names, folder: str = "") -> list[str]:
    """Those that have one reading. Outside backticks, only a word that looks like a file or a folder is tried."""
    quoted = [name for kind, name in names_in_prose(text) if kind == PATH]
    bare = [
        each.rstrip(".") for each in re.findall(r"(?<![\w`/.:-])[\w.-]*\w(?:/[\w./-]*|\.[a-z]{1,4}\b)", text[:2000])
    ]
    found = (names.paths_for(name, folder) for name in dict.fromkeys(quoted + bare))
    return list(dict.fromkeys(paths[0] for paths in found if len(paths) == 1 and paths[0] != "."))[:_MOST_PATHS]


def kind_of(text: str) -> str:
    if re.search(r"(?i)\b(?:we|was|were|had) tried\b|\bdid(?: not|n't) work\b|\babandoned\b|\brolled back\b", text):
        return "failed-approach"
    if re.search(r"(?i)\b(?:decided|chose|opted|decision)\b", text):
        return "decision"
    return "gotcha" if _TRAP.search(text) or (cues.HARM.search(text) and cues.REASON.search(text)) else "convention"


def _merits(text: str) -> list[Merit]:
    is_rule = cues.RULE.search(text) or _IMPERATIVE.match(text) or kind_of(text) != "convention"
    return cues.flaws_of(text) + merits_of(
        (0.15, "it is a rule, a decision or a warning", is_rule),
        (0.05, "it says what not to do", cues.PROHIBITION.search(text) or cues.CHOICE.search(text)),
        (0.15, "it gives a reason", cues.REASON.search(text)),
        (0.1, "it names something in particular", cues.is_specific(text) or re.search(r"\d", text)),
        (-0.2, "it could be said of any project", _ABOUT_THE_READER.search(text)),
        (-0.25, "it leans on the text before it", cues.dangles(text)),
        (
            -0.05,
            "it is about the place where it stands",
            re.search(r"\b(?:here|this (?:folder|directory|package))\b", text),
        ),
    )
