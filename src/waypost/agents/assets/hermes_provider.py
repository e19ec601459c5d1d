"""Waypost as a MemoryProvider for Hermes Agent. Written by `waypost init`, which replaces any edit.

It runs in Hermes's own environment, so it uses only the standard library and the `waypost` program.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]

LAUNCH = ["waypost"]
_SECONDS = 10
_PROPOSE = {
    "name": "waypost_propose",
    "description": "Suggest a lasting fact about this project, with its reason. A person reviews it.",
    "parameters": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


class Waypost(MemoryProvider):  # type: ignore[misc]
    _session = _brief = ""
    _is_primary = _is_in_a_project = False

    @property
    def name(self) -> str:
        return "waypost"

    def is_available(self) -> bool:
        return bool(shutil.which(LAUNCH[0]))

    def initialize(self, session_id: str, **context: Any) -> None:
        """A subagent or a scheduled run reads, and leaves no trace."""
        self._session, self._is_primary = session_id, context.get("agent_context", "primary") == "primary"
        self._is_in_a_project = bool(self._hook("SessionStart", {"WAYPOST_PROBE": "1"}))
        self._brief = self._hook("SessionStart") if self._is_primary else ""

    def system_prompt_block(self) -> str:
        return self._brief

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        if not self._is_primary:
            return self._run("recall", "--", query[:4000]) if self._is_in_a_project else ""
        return self._hook("UserPromptSubmit", prompt=query)

    def sync_turn(self, user_content: str, assistant_content: str, **_: Any) -> None:
        if self._is_primary:
            self._hook("Stop", last_assistant_message=assistant_content)

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self._session = new_session_id

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return [_PROPOSE]

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        reply = self._run("propose", "--json", "--", str(args.get("text", ""))) if self._is_in_a_project else ""
        return reply or json.dumps({"error": "Waypost is not set up in this folder."})

    def on_memory_write(self, action: str, target: str, content: str, metadata: object = None) -> None:
        """What Hermes notes about its user is not the project's business."""
        if self._is_primary and self._is_in_a_project and target == "memory" and action != "remove":
            self._run("propose", "--", content)

    def on_session_end(self, messages: list[dict[str, Any]]) -> None:
        turns = [f"{each['role']}: {each['content']}" for each in messages if _is_spoken(each)]
        if self._is_primary and self._is_in_a_project and turns:
            self._run("mine", "chats", "--excerpt", "-", stdin="\n".join(turns)[-900_000:])

    def _hook(self, event: str, variables: dict[str, str] | None = None, **payload: str) -> str:
        stdin = json.dumps({"session_id": self._session, **payload})
        reply = self._run("hook", "hermes", event, stdin=stdin, variables=variables)
        return str(json.loads(reply)["hookSpecificOutput"]["additionalContext"]) if reply else ""

    def _run(self, *arguments: str, stdin: str = "", variables: dict[str, str] | None = None) -> str:
        """Whatever goes wrong, Hermes goes on."""
        try:
            return subprocess.run(
                [*LAUNCH, *arguments],
                input=stdin,
                cwd=os.environ.get("TERMINAL_CWD") or None,
                env=os.environ | {"AI_AGENT": "hermes"} | (variables or {}),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            ).stdout.strip()
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return ""


def _is_spoken(message: dict[str, Any]) -> bool:
    return message.get("role") in ("user", "assistant") and isinstance(message.get("content"), str)


def register(context: Any) -> None:
    context.register_memory_provider(Waypost())
