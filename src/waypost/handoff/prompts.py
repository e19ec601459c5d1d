"""Telling a new request from "continue", and the user's words from a client's."""

from __future__ import annotations

import re

_POLITE = r"(?:(?:ok|okay|please|pls|now|so|yes|hi|hey|just|and|alright|let'?s|(?:can|could|would) you)\W+)*"
_CARRY_ON = (
    r"cont(?:inue|inuar|inuez|inua|inúa|iune|nue|inu)|carry on|go on|keep (?:going|working)|where (?:were|are) we"
    r"|what (?:were|was) (?:we|i|you) (?:doing|working on)|weiter(?:machen)?|mach weiter|sigue"
    r"|продолж\w+|继续\w*|繼續\w*|続けて\w*|続き\w*|계속\w*"
)
# These also open new requests, as in "resume uploads after a crash" or "finish the login page".
_PERHAPS = (
    r"resume|proceed|go ahead|pick (?:it |this |things )?up|take over|finish|try again|retry|what'?s (?:next|left)"
)
_FILLER = frozenset(
    "please pls thanks thank now it this that the a my our your with on from off up where what we you i he they "  # noqa: SIM905
    "left stopped were was had been doing working work task job last previous other agent session started going "
    "claude code codex gemini copilot opencode cursor for me at and remaining steps rest of".split()
)
# What may follow "continue" when it is the verb, and not the name of a button.
_COMPLEMENT = r" (?:with|on|where|from|the|but|and|by|to|at|in|our|my|your|this|that|what|please|task|work|\w+ing)\b"
_EXPLANATION = r"\b(?:hit|ran out|reached|crash\w*|died|killed|cut off|stopped|interrupted|froze|handoff|waypost)\b"
_YES = r"ok|okay|k|y|yes|yeah|yep|sure|do it|please"
_PLEASANTRY = r"thanks|thank you|great|good|lgtm|hi|hello|hey"
_CORRECTING = r"(?i)\b(?:no|not|don'?t|never|instead|actually|always|must|only|wrong|stop|rather|avoid|keep)\b"
_OBJECTING = r"(?i)\W*(?:no|nope|wait|but|actually|wrong|(?:that|this|it)(?:'s| is| still| does ?n| did ?n))"
_LOOKING_BACK = r"(?i)\b(?:continu|resum|finish|left off|earlier|previous|remaining|pick up|carry on|handoff)"
# Text that a client sends as if the user had typed it.
_MACHINE_MADE = ("<task-notification", "<system-reminder", "<local-command", "<bash-", "<environment_context", "<turn_")
_HOUSEKEEPING = ("/clear", "/compact", "/exit", "/quit", "/model", "/help", "/status", "/resume", "/mcp", "/hooks")


def own_words(prompt: str) -> str:
    """What the user typed. Empty for a client's notices and housekeeping commands."""
    if "<command-name>" in prompt[:200]:
        prompt = " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", prompt)).strip()
    return "" if prompt.startswith(_MACHINE_MADE) or prompt.partition(" ")[0] in _HOUSEKEEPING else prompt


def continuation(prompt: str) -> list[str] | None:
    """If the prompt asks to carry on, the words that it adds to that. Otherwise None."""
    lowered = prompt[:400].lower().replace("\u2019", "'")
    opening = rf"(?:^\W*|[,.;:!?\n-] *| (?:and|so|then) ){_POLITE}(?:({_CARRY_ON})|{_PERHAPS})(?![\w-])"
    for asked in re.finditer(opening, lowered):
        reason, rest = lowered[: asked.start()], lowered[asked.end() :]
        if reason and (len(reason) > 120 or not re.search(_EXPLANATION, reason)):
            continue
        added = _added_words(rest)
        # The clause counts when it is complete in itself, as in "resume, but use Decimal".
        own = _added_words(re.split(r"[,.;:!?\n]| but ", rest, maxsplit=1)[0])
        names_an_id = len(own) == 1 and re.fullmatch(r"[\da-f-]{6,}|ses_\w+", own[0])
        if not own or names_an_id or rest.startswith(" where") or (asked[1] and re.match(_COMPLEMENT, rest)):
            return added
    return None


def says_nothing(prompt: str) -> bool:
    return _is_made_of(f"{_YES}|{_PLEASANTRY}", prompt)


def agrees(prompt: str) -> bool:
    return _is_made_of(_YES, prompt) and any(map(str.isalpha, prompt))


def corrects(prompt: str) -> bool:
    return re.search(_CORRECTING, prompt) is not None


def objects(prompt: str) -> bool:
    """Whether the prompt disputes what the agent just did."""
    return re.match(_OBJECTING + r"(?:\b|'t)", prompt) is not None


def looks_back(prompt: str) -> bool:
    return re.search(_LOOKING_BACK, prompt) is not None


def _added_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w[\w-]*", text) if word not in _FILLER]


def _is_made_of(words: str, prompt: str) -> bool:
    return len(prompt) < 40 and re.fullmatch(rf"(?:\W*(?:{words})\b)*\W*", prompt.lower()) is not None
