"""Hook payloads in, hook replies out."""

from __future__ import annotations

import os

from waypost.base.jsonlines import as_object, dig, first, text_at
from waypost.base.record import Record
from waypost.clients import homes
from waypost.clients.dialects import event_named_in, in_common_form, sender_of
from waypost.clients.events import INTERRUPTED, Event, why_it_failed
from waypost.clients.tools import call_finished, call_started, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CLAUDE_STYLE = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PreCompact": "compact",
    "Stop": "stop",
    "SessionEnd": "end",
}

# The events that Waypost listens to, by each client's own name for them.
HOOKS: dict[str, dict[str, str]] = {
    "claude": _CLAUDE_STYLE | {"PostToolUseFailure": "failed", "StopFailure": "error"},
    "codex": _CLAUDE_STYLE | {"Interrupt": "interrupt"},
    # PreCompress is left out: it fires before every request, compaction or not.
    "gemini": {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "BeforeTool": "before",
        "AfterTool": "after",
        "AfterAgent": "stop",
        "SessionEnd": "end",
    },
    "copilot": {
        "sessionStart": "start",
        "userPromptSubmitted": "prompt",
        "preToolUse": "before",
        "postToolUse": "after",
        "postToolUseFailure": "failed",
        "preCompact": "compact",
        "errorOccurred": "error",
        "agentStop": "stop",
        "sessionEnd": "end",
    },
    "opencode": {
        "session.created": "start",
        "chat.message": "prompt",
        "tool.execute.before": "before",
        "tool.execute.after": "after",
        "experimental.session.compacting": "compact",
        "session.compacted": "compacted",
        "session.error": "error",
        "session.idle": "stop",
    },
    "cursor": {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preToolUse": "before",
        "postToolUse": "after",
        "postToolUseFailure": "failed",
        "afterAgentResponse": "said",
        "preCompact": "compact",
        "stop": "stop",
        "sessionEnd": "end",
    },
    "vscode": {name: moment for name, moment in _CLAUDE_STYLE.items() if moment != "end"},
    "windsurf": {
        "pre_user_prompt": "prompt",
        "pre_write_code": "before",
        "pre_run_command": "before",
        "post_read_code": "after",
        "post_write_code": "after",
        "post_run_command": "after",
        "post_cascade_response": "stop",
    },
    "devin": {name: moment for name, moment in _CLAUDE_STYLE.items() if moment != "compact"}
    | {"PostCompaction": "compact"},
    # Waypost's own memory provider sends these.
    "hermes": {"SessionStart": "start", "UserPromptSubmit": "prompt", "Stop": "stop"},
}


class Hook(Record):
    """One firing of a client's hook."""

    client: str
    name: str
    moment: str
    session: str
    listener: str
    """Whose context a reply lands in: the session, or one of its subagents."""
    cwd: str
    transcript: str
    payload: dict[str, Any]

    def takes_context(self) -> bool:
        if self.client in ("cursor", "windsurf"):
            return self.client == "cursor" and self.moment in ("start", "after")
        is_a_failure_in_claude = (self.moment, self.client) == ("failed", "claude")
        return is_a_failure_in_claude or self.moment in ("start", "compacted", "prompt", "after")

    def reply(self, context: str) -> dict[str, Any]:
        """No one shape works in every client, and Codex drops a reply that holds two."""
        if self.client in ("copilot", "opencode"):
            return {"additionalContext": context}
        if self.client == "cursor":
            return {"additional_context": context}
        return {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}}

    def refusal(self, reason: str, asks: str) -> dict[str, Any]:
        """Told to ask, Codex runs the tool, Gemini hangs and Cursor goes ahead. So those deny, with a note."""
        can_ask = bool(asks) and self.client in ("claude", "copilot", "vscode")
        if asks and not can_ask:
            reason += f"\nAsk the user first. If they agree, they can run `waypost allow {asks}`."
        decision = {"permissionDecision": "ask" if can_ask else "deny", "permissionDecisionReason": reason}
        if self.client == "cursor":
            return {"permission": "deny", "user_message": reason, "agent_message": reason}
        if self.client in ("gemini", "opencode", "devin", "windsurf"):
            return {"decision": "block" if self.client == "devin" else "deny", "reason": reason}
        return (
            decision if self.client == "copilot" else {"hookSpecificOutput": {"hookEventName": self.name, **decision}}
        )

    @property
    def tool(self) -> str:
        return text_at(self.payload, "tool_name", "toolName", "tool")

    @property
    def arguments(self) -> object:
        return first(self.payload, "tool_input", "toolArgs", "args")


def read_hook(client: str, name: str, payload: dict[str, Any]) -> Hook | None:
    """None for an event that Waypost does not listen to."""
    moment = HOOKS.get(client, {}).get(name)
    if not moment:
        return None
    client = sender_of(client, payload)
    name = (event_named_in(payload) or name) if client == "vscode" else name
    payload = in_common_form(client, name, payload)
    session = text_at(payload, "conversation_id", "session_id", "sessionId", "sessionID") or f"{client}-unnamed"
    roots = payload.get("workspace_roots")
    cwd = text_at(payload, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")
    transcript = text_at(payload, "transcript_path", "transcriptPath") or homes.transcript_of(client, session)
    listener = session + text_at(payload, "agent_id")
    return Hook(
        client, name, moment, session, listener, cwd if os.path.isdir(cwd) else os.getcwd(), transcript, payload
    )


def event_of(hook: Hook) -> Event | None:
    event = _tool_event(hook) if hook.moment in ("before", "after", "failed") else _session_event(hook)
    if event:
        event.client, event.session = hook.client, hook.session
        if hook.transcript and event.kind in ("start", "prompt", "stop"):
            event.data["transcript"] = hook.transcript
    return event


def without_hook_context(prompt: str) -> str:
    """Gemini puts what a session-start hook said in front of the user's first prompt."""
    return prompt.partition("</hook_context>")[2].strip() if prompt.startswith("<hook_context>") else prompt


def _session_event(hook: Hook) -> Event:
    payload = hook.payload
    match hook.moment:
        case "start":
            return Event("start", text_at(payload, "source"))
        case "compacted":
            return Event("start", "compact")
        case "prompt":
            return Event("prompt", without_hook_context(text_at(payload, "prompt")))
        case "said":
            return Event("said", text_at(payload, "text"))
        case "compact":
            return Event("compact")
        case "end":
            return Event("end")
        case "stop" if payload.get("status") not in ("aborted", "error"):
            return Event("stop", text_at(payload, "last_assistant_message", "prompt_response"))
    error = text_of(dig(payload, "error", "data") or payload.get("error"))
    if hook.moment == "interrupt" or payload.get("status") == "aborted" or "aborted" in error.lower():
        return Event("error", INTERRUPTED)
    return Event("error", why_it_failed(error))


def _tool_event(hook: Hook) -> Event | None:
    payload = hook.payload
    tool, arguments = hook.tool, hook.arguments
    call = text_at(payload, "tool_use_id", "callID")
    if hook.moment == "before":
        # Noting a call to Waypost's own MCP server tells that server which session is calling.
        return Event("tool", tool, call=call) if "waypost" in tool else call_started(tool, arguments, call)
    if hook.moment == "failed":
        event = call_finished(tool, arguments, first(payload, "error", "error_message"), call, failed=True)
        if payload.get("is_interrupt"):
            event.exit = None
        return event
    result = first(payload, "tool_response", "toolResult", "tool_result", "tool_output")
    event = call_finished(tool, arguments, as_object(result) or result if hook.client == "cursor" else result, call)
    if hook.client == "codex" and event.kind == "ran":
        from waypost.clients.gauges import codex_exit_status

        event.exit = codex_exit_status(hook.transcript, call)
    elif hook.client == "windsurf" and event.kind == "ran":
        event.exit = None  # it does not say
    return event
