"""Facts that a hook's payload lacks, read from the last lines of the session's transcript."""

from __future__ import annotations

import time

from waypost.base.files import MEGABYTE, tail
from waypost.base.jsonlines import dig, objects_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from waypost.clients.payloads import Hook

_NEAR_THE_END = 96 * 1024


def codex_exit_status(transcript: str, call: str) -> int | None:
    """Codex tells a hook a command's output, but not whether it failed."""
    if not transcript or not call:
        return None
    # The record is written beside the hook's start, so on a busy machine it can trail by a moment.
    for size, pause in ((_NEAR_THE_END, 0), (4 * MEGABYTE, 0), (4 * MEGABYTE, 0.02), (4 * MEGABYTE, 0.1)):
        time.sleep(pause)
        status = dig(_last_record(transcript, f'"{call}"'.encode(), size), "payload", "item", "exit_code")
        if isinstance(status, int):
            return status
    return None


def context_use(hook: Hook) -> tuple[int, int]:
    """The tokens in the last model request, and the size of the window. Each is 0 where the client does not say."""
    used: list[Any] = []
    window = None
    if hook.client == "claude" and hook.listener == hook.session:
        usage = dig(_last_record(hook.transcript, b'"input_tokens"'), "message", "usage")
        used = [dig(usage, f"{kind}input_tokens") for kind in ("", "cache_read_", "cache_creation_")]
        window = dig(hook.payload, "context_window", "context_window_size")
    elif hook.client == "codex":
        info = dig(_last_record(hook.transcript, b'"last_token_usage"'), "payload", "info")
        used, window = [dig(info, "last_token_usage", "input_tokens")], dig(info, "model_context_window")
    elif hook.client == "copilot":
        usage = dig(_last_record(hook.transcript, b'"session.usage_record"'), "data", "usage")
        used, window = [dig(usage, "inputTokens")], dig(usage, "maxPromptTokens")
    elif hook.client == "gemini":
        used = [dig(_last_record(hook.transcript, b'"tokens":'), "tokens", "input")]
    elif hook.client == "opencode":
        used, window = [dig(hook.payload, "context", "used")], dig(hook.payload, "context", "window")
    return sum(part for part in used if isinstance(part, int)), window if isinstance(window, int) else 0


def _last_record(transcript: str, holding: bytes, size: int = _NEAR_THE_END) -> dict[str, Any]:
    ending = tail(transcript, size)
    found = ending.rfind(holding)
    if found < 0:
        return {}
    line = ending[ending.rfind(b"\n", 0, found) + 1 :].partition(b"\n")[0]
    return next(objects_in([line]), {})
