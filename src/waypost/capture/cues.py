"""The words by which English prose shows a rule, a reason or a trap, and a sentence that cannot stand alone."""

from __future__ import annotations

import re
from functools import lru_cache

from waypost.capture.candidate import Merit, merits_of


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


REASON = _any_of(
    r"because|since(?! (?:v?\d|then|the (?:last|beginning|start)|version|commit))|otherwise|so that|or else|due to"
    r"|to (?:avoid|prevent)|as (?:it|they|this|that) (?:is|are|can|will|would|\w+s)|, so|turn(?:s|ed) out"
    r"|caus(?:e[sd]|ing)"
    r"|root cause|cause (?:is|was)|which (?:breaks|broke|means|makes|leads|results)|leads? to|result(?:s|ing) in"
)
RULE = _any_of(
    r"must|never|always|do not|don't|should(?: not|n't)?|avoid|prefer|only|needs? to|ha(?:s|ve) to|required?"
)
PROHIBITION = _any_of(r"never|do not|don't|must not|mustn't|should not|shouldn't|avoid|cannot|can't|may not")
LIMITATION = _any_of(
    r"(?:does|do|will|can|is|are) ?(?:not|n't)|cannot|can't|won't|only|requires?|expects?|rejects?|ignores?|silently"
    r"|treats?|assumes?|must|never|no longer|strips?|truncates?|refuses?|limits?|unsupported|incompatible"
)
HARM = _any_of(
    r"break(?:s|ing)?|broke|broken|crash\w*|deadlock\w*|race|leak\w*|corrupt\w*|hang(?:s|ing)?|fail\w*|panic\w*"
    r"|los[te]s?"
    r"|regress\w*|insecure|vulnerab\w*|xss|injection|ssrf|csrf|infinite|overflow\w*|slow\w*|timeouts?|stale|wrong\w*"
    r"|incorrect\w*|invalid|errors?|exceptions?|flak\w+|flicker\w*|unusable|throws?|raises?"
)
DANGER = _any_of(r"xss|csrf|ssrf|injections?|open redirects?|vulnerab\w+|attackers?|spoof\w*|traversal|data loss")
CHOICE = _any_of(
    r"decided|chose|opted|instead of|rather than|in favou?r of|switch(?:ed)? (?:to|from)|go(?:ing)? with|use \S+, not"
)
_PROPER_NAME = re.compile(
    r"(?<=[a-z,;] )(?!(?:I|APIs?|PRs?)\b)[A-Z][A-Za-z\d]+|\b(?!(?:APIs?|PRs?)\b)[A-Z]{2,}[a-z]*\b"
)
_CODE = re.compile(r"`[^`]+`|\w_\w|[a-z][A-Z]|\w\(\)|\w\.[a-z]{2,}\b|\w::\w|(?<!\w)--?[a-z]|\w/\w")
_DANGLING = re.compile(
    r"\W*(?:this|that|these|those|it|its|it's|they|them|such|also|then|but|and|or|so|however|instead|here|now|same|both"
    r"|otherwise|for example|e\.g|in (?:this|that) case|as a result|which|see|the (?:former|latter|same|other))\b",
    re.IGNORECASE,
)
_POINTING = _any_of(
    r"above|below|the following|as follows|like (?:this|so)|(?:previous|next|last) (?:commit|section|step)"
)
_UNSURE = _any_of(
    r"todo|fixme|for now|temporar\w+|maybe|perhaps|probably|hopefully|not sure|no idea|i (?:think|guess|believe"
    r"|suspect)"
    r"|seems?|somehow|for some reason|at the moment|for the time being|wip|later|in the future"
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[ei][ge]\.)(?<!\.\.)(?<!\betc\.)(?<!\bvs\.)\s+(?=[\"'`(\w])"
)
_LONG, _SHORTEST = 420, 5


def sentences_in(text: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(" ".join(text.replace("\u2019", "'").split())) if each]


def dangles(sentence: str) -> bool:
    """It leans on what came before it."""
    return bool(_DANGLING.match(sentence))


def names_code(text: str) -> bool:
    return bool(_CODE.search(text))


def is_specific(text: str) -> bool:
    return names_code(text) or bool(_PROPER_NAME.search(text))


@lru_cache(maxsize=4096)
def particulars_in(text: str) -> frozenset[str]:
    """The code and the proper names in it."""
    words = (each.strip("`.,;:()") for each in text.split())
    quoted = (word for span in re.findall("`([^`]+)`", text) for word in span.split())
    named = (*quoted, *filter(names_code, words), *_PROPER_NAME.findall(text))
    return frozenset(each.strip("().").lower() for each in named)


def statements_in(paragraph: str) -> list[str]:
    """Its sentences, each with those that lean on it."""
    statements: list[str] = []
    for sentence in sentences_in(paragraph):
        if statements and (dangles(sentence) or len(sentence.split()) < _SHORTEST) and len(statements[-1]) < _LONG:
            statements[-1] += f" {sentence}"
        else:
            statements.append(sentence)
    return statements


def as_sentence(text: str) -> str:
    text = text.strip().rstrip(":;, ")
    first = text.partition(" ")[0]
    text = text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
    return text if text.endswith((".", "!", "?")) else f"{text}."


def flaws_of(text: str) -> list[Merit]:
    """What counts against a claim from any source."""
    is_short = len(text.split()) < _SHORTEST
    return merits_of(
        (-0.25, "it sounds temporary or unsure", _UNSURE.search(text) or "?" in re.sub(r"`[^`]*`|\S\?\S", "", text)),
        (-0.25, "it points at text that is not in it", _POINTING.search(text)),
        (-0.15, "it is long", len(text) > _LONG),
        (-0.3, "it is too short to stand alone", is_short and not names_code(text) and not CHOICE.match(text)),
    )
