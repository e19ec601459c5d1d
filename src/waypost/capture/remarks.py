"""What is worth keeping in a conversation: the user's corrections, and decisions and dead ends with their reasons."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from waypost.capture import cues
from waypost.capture.candidate import Candidate, merits_of
from waypost.capture.paragraphs import paragraphs_in
from waypost.capture.prose import paths_named
from waypost.clients.events import Event
from waypost.handoff import prompts
from waypost.memory.mentions import Names

_LASTING = re.compile(
    r"(?i)\b(?:we (?:always|never|only|use|prefer|keep|avoid|don't|do not|put|run)|(?:must|should) (?:always|never)"
    r"|from now on|going forward|in (?:the )?future|in this (?:repo\w*|project|codebase)|our convention|as a rule"
    r"|remember (?:that|to))\b|(?:^|[,;:] |please )(?:always|never(?! mind)) "
)
_CORRECTING = re.compile(r"(?i)\b(?:don't|do not|stop \w+ing|instead|rather than|use \S+(?: \S+)?,? not)\b")
_DECIDING = re.compile(
    r"(?i)\b(?:let's (?:go with|use|stick)|we'll (?:go with|use)|(?:we|i)(?:'ve)? (?:decided|chose|went with|opted))\b"
)
_DEAD_END = re.compile(
    r"(?i)\b(?:did(?: not|n't) work|does(?: not|n't) work|won't work|(?:we|i) (?:already )?tried|dead end|not viable)\b"
)
_OPENING = re.compile(
    r"(?i)^(?:(?:no+|nope|wait|stop|actually|wrong|again|ugh|hey|ok(?:ay)?|so|but|and|also|please"
    r"|note)[,.!:\u2014-]+\s*|(?:please|remember that|actually) )+"
)
_FOR_THIS_TASK = re.compile(
    r"(?i)\b(?:this time|right now|just now|today|yet|for this (?:one|task|pr|change)|you just|that one)\b"
)
_LONGEST_READ = 8_000


def candidates_in(events: Iterable[Event], source: str, names: Names) -> Iterator[Candidate]:
    said = ""
    for event in events:
        if event.kind == "prompt":
            words = prompts.own_words(event.text)[:_LONGEST_READ]
            passage = f"Agent: {said[-600:]}\nUser: {words}" if said else f"User: {words}"
            yield from _from(words, passage, source, names, is_user=True, objects=prompts.objects(words) and bool(said))
        elif event.kind in ("said", "stop") and event.text:
            said = event.text[:_LONGEST_READ]
            yield from _from(said, f"Agent: {said}", source, names, is_user=False, objects=False)
        elif event.kind == "checkpoint":
            for key, kind in (("decisions", "decision"), ("dead_ends", "failed-approach")):
                for text in event.data.get(key, ()):
                    merits = [*_merits(text), (0.1, "an agent saved it in a checkpoint")]
                    yield Candidate(cues.as_sentence(text), kind, source, merits, paths_named(text, names), text)


def _from(words: str, passage: str, source: str, names: Names, *, is_user: bool, objects: bool) -> Iterator[Candidate]:
    words = words.replace("\u2019", "'")
    if not any(each.search(words) for each in (_DECIDING, _DEAD_END, *(_LASTING, _CORRECTING) * is_user)):
        return
    # Quoted and pasted text is someone else's.
    for paragraph in paragraphs_in(re.sub(r"(?m)^>.*", "", words)):
        for statement in cues.statements_in(_OPENING.sub("", paragraph.text)):
            text = _OPENING.sub("", statement)
            is_lasting = is_user and _LASTING.search(cues.REASON.split(text)[0])
            is_dead_end, is_decided = _DEAD_END.search(text), _DECIDING.search(text)
            if not (is_lasting or is_dead_end or is_decided or (is_user and _CORRECTING.search(text))):
                continue
            merits = _merits(text) + merits_of(
                (0.2, "the user said that it holds in general", is_lasting),
                (0.05, "the user was correcting the agent", objects),
                (0.05, "it is a decision or a dead end", is_dead_end or is_decided),
                (
                    -0.15,
                    "it gives no reason",
                    (is_dead_end or is_decided) and not is_lasting and not cues.REASON.search(text),
                ),
            )
            kind = (
                "convention"
                if is_lasting
                else "failed-approach"
                if is_dead_end
                else "decision"
                if is_decided
                else "convention"
            )
            yield Candidate(
                cues.as_sentence(text), kind, source, merits, paths_named(text, names), passage, is_spoken=is_user
            )


def _merits(text: str) -> list[tuple[float, str]]:
    return cues.flaws_of(text) + merits_of(
        (0.1, "it gives a reason", cues.REASON.search(text)),
        (0.05, "it names something in particular", cues.is_specific(text)),
        (-0.2, "it is about that task alone", _FOR_THIS_TASK.search(text)),
        (
            -0.2,
            "it leans on what was said before",
            cues.dangles(text) or re.search(r"(?i)\b(?:do|use|touch|change) (?:that|this|it)\W*$", text),
        ),
    )
