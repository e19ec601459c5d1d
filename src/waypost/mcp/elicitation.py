"""Putting a waiting gate to the user through their client, in both eras of the protocol."""

from __future__ import annotations

import os
import time
from typing import Any

import mcp_types as types
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError

_KEY = "gate"
_FIRST_WITHOUT_SERVER_REQUESTS = "2026-07-28"
_LIFE, _MOST_OPEN = 86_400, 100
# The decision has no default, so a client that accepts forms by itself decides nothing.
_FORM: dict[str, Any] = {
    "type": "object",
    "properties": {
        "decision": {"type": "string", "title": "Decision", "enum": ["approve", "reject"]},
        "feedback": {"type": "string", "title": "What should change", "description": "Needed for a rejection"},
    },
    "required": ["decision"],
}

Answer = tuple[str, dict[str, Any]]
"""The operation that the user chose, and its arguments."""


class Questions:
    """An answer counts only if it brings back the token of a question that this process asked, and only once."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, float]] = {}

    async def ask(self, session: ServerSession, message: str, seen: str) -> types.InputRequiredResult | Answer | None:
        if session.protocol_version < _FIRST_WITHOUT_SERVER_REQUESTS:
            try:
                return _answer_in(await session.elicit_form(message, _FORM), seen)
            except (MCPError, ValueError):
                return None
        token = os.urandom(16).hex()
        self._open = dict([*self._open.items()][-_MOST_OPEN:]) | {token: (seen, time.monotonic() + _LIFE)}
        request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=message, requested_schema=_FORM))
        return types.InputRequiredResult(input_requests={_KEY: request}, request_state=token)

    def answer_in(self, retry: types.CallToolRequestParams) -> Answer | None:
        seen, until = self._open.pop(retry.request_state or "", ("", 0))
        return _answer_in((retry.input_responses or {}).get(_KEY), seen) if time.monotonic() < until else None


def can_ask(session: ServerSession) -> bool:
    """An empty capability means forms."""
    declared = session.client_capabilities.elicitation if session.client_capabilities else None
    return declared is not None and (declared.form is not None or declared.url is None)


def _answer_in(reply: object, seen: str) -> Answer | None:
    content = reply.content or {} if isinstance(reply, types.ElicitResult) and reply.action == "accept" else {}
    if content.get("decision") == "approve":
        return "loop approve", {"fingerprint": seen}
    if content.get("decision") == "reject":
        return "loop reject", {"feedback": str(content.get("feedback") or "").strip() or "Ask the user what to change."}
    return None
