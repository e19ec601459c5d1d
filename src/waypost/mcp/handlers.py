"""Answering each kind of request."""

from __future__ import annotations

import asyncio
import json
import os
from functools import partial
from typing import TYPE_CHECKING, Any

import mcp_types as types
from anyio.abc import TaskGroup
from mcp.server.context import ServerRequestContext
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from waypost.base.errors import Refused
from waypost.base.project import Project
from waypost.mcp import prompts
from waypost.mcp.conversation import Conversation
from waypost.mcp.elicitation import Answer, Questions, can_ask
from waypost.mcp.tools import definitions, may_reach_a_gate
from waypost.operations.warmth import keep_warm
from waypost.proxies import CHAINED, PATH, SEPARATOR

if TYPE_CHECKING:
    from waypost.mcp.chain import Chain

Context = ServerRequestContext[Any]

_A_QUIET_MOMENT = 0.05
_MOST_CONVERSATIONS = 100


class Handlers:
    def __init__(self, cwd: str, tasks: TaskGroup, *, puts_gates: bool) -> None:
        self._cwd, self._tasks = cwd, tasks
        self._may_chain = CHAINED not in os.environ
        self._puts_gates = puts_gates and self._may_chain
        self._project = Project.find(cwd)
        self._own = [types.Tool.model_validate(tool) for tool in definitions()]
        self._questions = Questions()
        self._conversations: dict[tuple[str, str], Conversation] = {}
        self._chain: Chain | None = None
        self._waiting: asyncio.TimerHandle | None = None

    async def list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        # The list goes out first. Nobody chose Waypost for a project that is not set up, so nothing is built there.
        if self._project and self._project.is_set_up():
            asyncio.get_running_loop().call_later(_A_QUIET_MOMENT, keep_warm, self._project)
        if chain := self._proxies():
            return types.ListToolsResult(tools=self._own + await chain.tools(), ttl_ms=0, cache_scope="private")
        return types.ListToolsResult(tools=self._own)

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if SEPARATOR in params.name and (chain := self._proxies()):
            return await self._pass_on(chain, context, params.name, params.arguments or {})
        conversation = self._conversation(context)
        call = partial(conversation.call, *_who(context))
        answer: types.InputRequiredResult | Answer | None = None
        if params.request_state or params.input_responses:  # the same call again, which must not take a second step
            answer = self._questions.answer_in(params)
            text, failed = ("", False) if answer else call("loop", {"action": "status"})
        else:
            text, failed = call(params.name, params.arguments or {})
            can_decide = self._puts_gates and not failed and may_reach_a_gate(params.name, params.arguments or {})
            if can_decide and can_ask(context.session) and (question := conversation.question_at_gate()):
                answer = await self._questions.ask(context.session, *question)
        if isinstance(answer, types.InputRequiredResult):
            return answer
        if answer:
            text, failed = call("run", {"operation": answer[0], "arguments": answer[1]}, is_the_users_answer=True)
        if self._waiting:
            self._waiting.cancel()
        self._waiting = asyncio.get_running_loop().call_later(_A_QUIET_MOMENT, self._write_journals)
        return _said(text, failed)

    async def list_prompts(self, context: Context, params: object) -> types.ListPromptsResult:
        return prompts.list_prompts(self._cwd)

    async def get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        return prompts.get_prompt(self._cwd, params.name, params.arguments or {})

    def close(self) -> None:
        self._write_journals()
        if self._chain:
            self._chain.stop()

    async def _pass_on(
        self, chain: Chain, context: Context, name: str, arguments: dict[str, Any]
    ) -> types.CallToolResult:
        """Only the name and the arguments go on, so a proxied server never sees a gate's token or its answer."""
        result, entry = _said("The call was cancelled.", True), None
        try:
            entry = chain.entry_of(name)
            wants_progress = "progress_token" in (context.meta or {})
            result = await chain.call(
                entry, name, arguments, context.session.report_progress if wants_progress else None
            )
        except Refused as error:
            result = _said(str(error), True)
        finally:
            request = f"{name} {json.dumps(arguments, ensure_ascii=False)}"
            reply = "\n".join(each.text if each.type == "text" else f"[{each.type}]" for each in result.content)
            request, reply = (entry.masked(request), entry.masked(reply)) if entry else (request, reply)
            self._conversation(context).note_proxied(*_who(context), request, reply, result.is_error)
        is_object = isinstance(result.structured_content, dict | None)
        if not is_object and context.session.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:  # these allow only that
            result.structured_content = {"result": result.structured_content}
        return result

    def _proxies(self) -> Chain | None:
        """A project without proxies does not pay for their imports."""
        project = self._project if self._may_chain else None
        if not self._chain and project and os.path.exists(os.path.join(project.root, PATH)):
            from waypost.mcp.chain import Chain

            self._chain = Chain(project, self._tasks)
        return self._chain

    def _conversation(self, context: Context) -> Conversation:
        """Several clients may share the HTTP server. In the newer protocol, only their names tell them apart."""
        key = (_who(context)[0], context.request.headers.get("mcp-session-id", "")) if context.request else ("", "")
        conversation = self._conversations.pop(key) if key in self._conversations else Conversation(self._cwd)
        self._conversations[key] = conversation  # last, so that the longest idle is the one to go
        if len(self._conversations) > _MOST_CONVERSATIONS:
            self._conversations.pop(next(iter(self._conversations))).write_journal()
        return conversation

    def _write_journals(self) -> None:
        for conversation in self._conversations.values():
            conversation.write_journal()


def _who(context: Context) -> tuple[str, str]:
    """The client's name and its session, which Codex names in each call."""
    client = context.session.client_params
    return client.client_info.name if client else "", str(dict(context.meta or {}).get("threadId") or "")


def _said(text: str, failed: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)
