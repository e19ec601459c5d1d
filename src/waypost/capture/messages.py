"""What a commit's message teaches: why it undid another, what caused a fault, or why it chose one way."""

from __future__ import annotations

import re

from waypost.base.record import Record
from waypost.capture import cues
from waypost.capture.candidate import Candidate, Merit, merits_of
from waypost.capture.quirks import Quirks

_REVERTS = re.compile(r"(?i)this reverts commits? ([\da-f]{7,64})")
_REVERT_SUBJECT = re.compile(r'(?i)(?:revert(?:\([^()]*\))?:? +)"(.*)"|revert(?:\([^()]*\))?: (.*)')
_REASONS = re.compile(r":\s*\n(?: *[*-] .*\n?(?: +\w.*\n?)*)+")
_NOISE = re.compile(
    r"(?im)^(?:[\w-]+-(?:by|id|to):.*|(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see|issue|related(?: to)?"
    r"|reverts)\b:? "
    r"*(?:\S*#\d+|https?://\S+|[A-Z]+-\d+)\b.*|(?: {4}|\t|#(?!\d)|[>|]|-{3,}|\$ |\(cherry.picked).*|https?://\S+"
    r"|\[\w+\]:? \S+)$"
    r"|(?:this reverts commits? [\da-f]{7,64}(?:, reversing\s+changes made to [\da-f]+)?[.,]?)|\(?https?://\S+"
)
_PREFIX = re.compile(
    r"(?i)^(?:\[[^\]]*\] *|(?:feat|fix|chore|refactor|perf|build|ci|test|docs|style)(?:\([^()]*\))?!?: *)+"
)
_FIX = re.compile(
    r"(?i)\b(?:fix\w*|prevent\w*|avoid\w*|work ?around|correct|handle|don't|do not|stop|guard|ensure|pin)\b"
)
_DECISION = re.compile(
    r"(?i)\b(?:switch\w*|replac\w+|migrat\w+|drop\w*|instead of|rather than|in favou?r of|decided)\b"
)
_ROUTINE = re.compile(
    r"(?i)\b(?:bump\w*|typos?|readme|changelog|translations?|locale|release|lint\w*|rubocop|whitespace|formatting"
    r"|wording"
    r"|comments?|docs?|document\w*|unused|dead code|clean ?up|deprecat\w+|warnings?|upgrade|(?:add\w*"
    r"|skip) (?:\w+ )?tests?|remove (?:\w+ ){0,3}(?:tests?|specs?))\b"
)
_OF_ITS_MOMENT = re.compile(
    r"(?i)(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bnot )(?<!\bthe )(?<!\ba )"
    r"\b(?!decided|opted)[a-z]{3,}ed (?:the|a|an|to|it|as)\b"
    r"|\b(?:would|ran|hung|previously|currently|used to|(?<!cause )was(?! caused by)|were|had"
    r"|forgot\w*|accidental\w*|mistake\w*|introduced"
    r"|no longer"
    r"|any ?more"
    r"|now that|until now|recently|existing|old|before this|missed|left ?over|redundant|unused|unnecessary)\b|#\d+"
)
_OF_THE_CHANGE = re.compile(
    r"(?i)\W*(?:this (?:commit|change|pr|patch|fix\w*)|also|add|added|adds|update[sd]?|i|my|implements?|fixes"
    r"|prevents?|demonstrates|introduces?|fix|let's)\b"
)
_NO_LESSON = re.compile(
    r"(?i)\b(?:accident\w*|by mistake|wrong branch|premature\w*|too early|temporar\w+|for now|not (?:yet )?ready|until"
    r"|no longer|any ?more|now|not needed|unnecessary|re-?(?:apply|land|introduce)|will)\b"
)
_DOES_NOT = re.compile(r"(?i)\b(?:(?:does|do|did|will) ?(?:not|n't)|cannot|can't|won't|because|caus\w+)\b")
_TIDYING = re.compile(
    r"(?i)\b(?:allocat\w+|refactor\w*|simplif\w+|simpler|cleaner|readab\w+|optimi[sz]\w+|hot path|no need|no point"
    r"|extract"
    r"|tidy|eagerly|lazily|rename|faster|speeds? up|consisten\w+|margins?|padding|spacing|alignment)\b"
)
_FOLLOWS_ON = re.compile(r"(?i)(?:this|that|so|instead|otherwise|as a result|for example)\b")
_REFERS_BACK = re.compile(r"(?i)^(?:\S+ ){1,4}(?:this|that|these|those|it|them)\b")
_LONGEST_BODY, _LONGEST_LESSON, _MOST_PARAGRAPHS = 4_000, 330, 4


class Commit(Record):
    hash: str
    time: int
    author: str
    subject: str
    body: str

    @property
    def reverts(self) -> list[str]:
        return _REVERTS.findall(self.body.lower())

    @property
    def reverted_subject(self) -> str:
        """Only git's own forms count, and not any message with the word in it."""
        found = _REVERT_SUBJECT.match(self.subject)
        return (found[1] or found[2] or "") if found else ""

    @property
    def source(self) -> str:
        tickets = dict.fromkeys(
            re.findall(r"(?<![\w/&])#\d+|\b(?!UTF|SHA|ISO|RFC)[A-Z]{2,10}-\d+\b", f"{self.subject} {self.body}")
        )
        return f"commit {self.hash[:10]}" + f" ({', '.join([*tickets][:3])})" * bool(tickets)


def failed_approach(commit: Commit, tried: str) -> Candidate:
    """`tried` is the subject of the commit that it undid."""
    # A list with no lead is the subjects of a squashed branch.
    body = _REASONS.sub(lambda listed: re.sub(r"(?m)^ *[*-] +", "\n", listed[0]), commit.body[:_LONGEST_BODY])
    sentences = [each for paragraph in _paragraphs(body) for each in cues.sentences_in(paragraph)]
    why = _up_to_the_limit(
        [
            cues.as_sentence(each)
            for each in sentences
            if tried not in each and 'Revert "' not in each and len(each.split()) > 2
        ]
    )
    stated = cues.REASON.search(commit.subject.replace(tried, ""))
    why = why or (commit.subject.replace(tried, "")[stated.start() :].strip(", ") if stated else "")
    merits = merits_of(
        (0.1, "it is a real revert", True),
        (0.05, "it says why it was undone", why),
        (0.15, "it says what went wrong", cues.HARM.search(why) or _DOES_NOT.search(why)),
        (0.05, "it names something in particular", cues.is_specific(why)),
        (-0.2, "the approach was not at fault", _NO_LESSON.search(why)),
        (-0.2, "it is routine upkeep", _ROUTINE.search(tried) and not cues.HARM.search(why)),
    )
    text = f'Tried and reverted: "{_title(tried)}". {cues.as_sentence(why or "no reason was recorded")}'
    return _candidate(commit, text, "failed-approach", merits + cues.flaws_of(why or text))


def lesson_of(commit: Commit, quirks: Quirks) -> Candidate | None:
    """The best lesson is about how something behaves, in the present. What the code did before the fix is history."""
    title = _title(commit.subject)
    passages = [cues.sentences_in(each) for each in _paragraphs(commit.body)[:_MOST_PARAGRAPHS]]
    passages += [[title]] * bool(re.search(r"(?i)\w (?:because|due to|caused by) ", title))
    weighed = [
        (merits, sentences, at)
        for sentences in passages
        for at, sentence in enumerate(sentences)
        if len(sentence) > 25 and not sentence.endswith(":") and (merits := _worth_of(sentence, quirks))
    ]
    if not weighed or "[bot]" in commit.author:
        return None
    merits, sentences, at = max(weighed, key=lambda each: sum(worth for worth, _ in each[0]))
    start = at - 1 if at and (cues.dangles(sentences[at]) or _REFERS_BACK.search(sentences[at])) else at
    end = at + 2 if _FOLLOWS_ON.match("".join(sentences[at + 1 : at + 2])) else at + 1
    why = _up_to_the_limit(sentences[start:end], at - start + 1)
    is_fix = _FIX.search(commit.subject)
    is_decision = not is_fix and (_DECISION.search(commit.subject) or cues.CHOICE.search(why))
    if not (is_fix or is_decision or max(worth for worth, _ in merits) >= 0.1):
        return None
    merits += merits_of(
        (-0.05, "only its subject says why", why == title),
        (0.05, "it fixes a fault or states a decision", is_decision or is_fix),
        (-0.1, "it leans on the text before it", cues.dangles(why) and sentences[start] != passages[0][0]),
        (-0.15, "it is routine upkeep", _ROUTINE.search(commit.subject)),
        (-0.15, "it only tidies or tunes", _TIDYING.search(f"{commit.subject} {why}")),
    )
    has_a_title = why != title and not title.startswith("Merge commit from")
    text = f"{cues.as_sentence(title)} " * has_a_title + cues.as_sentence(why)
    return _candidate(commit, text, "decision" if is_decision else "gotcha", merits + cues.flaws_of(why))


def _worth_of(sentence: str, quirks: Quirks) -> list[Merit]:
    """Nothing for a sentence that explains nothing."""
    is_a_quirk, has_a_reason = quirks.are_in(sentence), cues.REASON.search(sentence)
    if not (is_a_quirk or has_a_reason):
        return []
    return merits_of(
        (0.2, "it says how a library, tool or platform behaves", is_a_quirk),
        (0.05, "it gives a reason", has_a_reason),
        (0.1, "it is about security", cues.DANGER.search(sentence)),
        (
            0.03,
            "it says what goes wrong, or cannot be relied on",
            cues.HARM.search(sentence) or cues.LIMITATION.search(sentence),
        ),
        (-0.1, "it is about the code as it was", _OF_ITS_MOMENT.search(sentence)),
        (
            -0.1,
            "it tells of the change and not of its cause",
            _OF_THE_CHANGE.match(sentence) or "this commit" in sentence.lower(),
        ),
    )


def _candidate(commit: Commit, text: str, kind: str, merits: list[Merit]) -> Candidate:
    passage = f"{commit.subject}\n\n{commit.body}"
    return Candidate(text.strip(), kind, commit.source, merits, [], passage, [{"commit": commit.hash}])


def _paragraphs(body: str) -> list[str]:
    """Its prose. A squashed branch's list of subjects is none."""
    prose = _NOISE.sub("", re.sub(r"(?s)```.*?(?:```|\Z)", "\n\n", body[:_LONGEST_BODY].replace("\r", "")))
    prose = "\n\n* ".join(f"\n\n{prose.strip()}".split("\n\n* ")[:2])  # after its first, they are about other things
    paragraphs = (each.strip() for each in re.split(r"\n\s*\n", prose))
    return [" ".join(each.split()) for each in paragraphs if each and not re.search(r"(?m)^\s*[*-] ", each)]


def _up_to_the_limit(sentences: list[str], fewest: int = 1) -> str:
    text = " ".join(sentences[:fewest])
    for each in sentences[fewest:]:
        if len(text) + len(each) > _LONGEST_LESSON or each.endswith(":"):
            break
        text += f" {each}"
    return text


def _title(subject: str) -> str:
    return re.sub(r"(?: *\((?:#|!|close[sd]? #|fix(?:es)? #)\d+\))+$", "", _PREFIX.sub("", subject)).strip() or subject
