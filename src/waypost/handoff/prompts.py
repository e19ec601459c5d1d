"""Telling a new request from "continue", and the user's words from a client's."""

from __future__ import annotations

import re

_POLITE = r"(?:(?:ok|okay|please|pls|now|so|yes|hi|hey|just|and|alright|let'?s|(?:can|could|would) you)\W+)*"
_CARRY_ON = (
    r"(?:cont(?:inue|inuar|inuez|inua|inúa|iune|nue|inu)?|resume|proceed|carry on|go on|go ahead|keep (?:going|working)"
    r"|pick (?:it |this |things )?up|take over|finish(?: it| up| this| that)?|try again|retry|where (?:were|are) we"
    r"|what (?:were|was) (?:we|i|you) (?:doing|working on)|what'?s (?:next|left)"
    r"|weiter(?:machen)?|mach weiter|sigue|продолж\w+|继续|繼續|続けて\w*|続き\w*|계속\w*)"
)
_FILLER = frozenset(
    "please pls thanks thank now it this that the a my our your with on from off up where what we you i he they "  # noqa: SIM905
    "left stopped were was had been doing working work task job last previous other agent session started going "
    "claude code codex gemini copilot opencode cursor for me at and".split()
)
_ACKNOWLEDGEMENT = (
    r"(?:\W*(?:ok|okay|k|y|yes|yeah|yep|sure|thanks|thank you|great|good|lgtm|do it|hi|hello|hey|please))*\W*"
)
_CORRECTING = r"(?i)\b(?:no|not|don'?t|never|instead|actually|always|must|only|wrong|stop|rather|avoid|keep)\b"
# Text that a client sends as if the user had typed it.
_MACHINE_MADE = ("<task-notification", "<system-reminder", "<local-command", "<bash-", "<environment_context", "<turn_")
_HOUSEKEEPING = ("/clear", "/compact", "/exit", "/quit", "/model", "/help", "/status", "/resume", "/mcp", "/hooks")
# These verbs also open new requests, as in "resume uploads after a crash" or "finish the login page".
_AMBIGUOUS = ("resume", "retry", "finish", "pick", "take", "cont", "go ahead")


def own_words(prompt: str) -> str:
    """What the user typed. Empty for a client's notices and housekeeping commands."""
    if "<command-name>" in prompt[:200]:
        prompt = " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", prompt)).strip()
    return "" if prompt.startswith(_MACHINE_MADE) or prompt.partition(" ")[0] in _HOUSEKEEPING else prompt


def continuation(prompt: str) -> list[str] | None:
    """If the prompt asks to carry on, the words that it adds to that. Otherwise None."""
    lowered = prompt[:400].lower().replace("\u2019", "'")
    asked = re.match(rf"\W*{_POLITE}({_CARRY_ON})\b", lowered)
    if not asked:
        return None
    rest = lowered[asked.end() :]
    added = [word for word in re.findall(r"[\w-]+", rest) if word not in _FILLER]
    ambiguous = asked[1].startswith(_AMBIGUOUS) and not asked[1].startswith("conti")
    names_an_id = len(added) == 1 and re.fullmatch(r"[\da-f-]{6,}|ses_\w+", added[0])
    refers_back = re.match(r"\s*[,.;:!-]|.{0,12}\b(?:where|what|task|work)\b", rest)
    return None if ambiguous and added and not names_an_id and not refers_back else added


def says_nothing(prompt: str) -> bool:
    return len(prompt) < 40 and re.fullmatch(_ACKNOWLEDGEMENT, prompt.lower()) is not None


def corrects(prompt: str) -> bool:
    return re.search(_CORRECTING, prompt) is not None
